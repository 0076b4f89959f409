package rule

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/analysis/internal/changetest"
	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/internal/catalog"
)

var update = flag.Bool("update", false, "rewrite what the fixtures want")

func check(t *testing.T, c *changetest.Change) Result {
	t.Helper()
	base, head, paths := c.Open(t)
	result, err := Check(t.Context(), Input{Base: base, Head: head, Paths: paths})
	require.NoError(t, err)
	require.Empty(t, result.Skipped)
	return result
}

func told(t *testing.T, findings []finding.Finding) string {
	var out strings.Builder
	for _, f := range findings {
		out.WriteString(changetest.Told(t, f))
	}
	return out.String()
}

// A fixture is named RULE or RULE.TOPIC. It wants every finding that any rule makes in it.
func TestRulesFindHitsAndPassNearMisses(t *testing.T) {
	for _, c := range changetest.Load(t, "testdata") {
		t.Run(c.Name, func(t *testing.T) {
			got := told(t, check(t, c).Findings)
			c.Expect(t, got, *update)
			name, _, _ := strings.Cut(c.Name, ".")
			assert.Contains(t, got, " "+name)
			assert.Equal(t, got, told(t, check(t, c.SavedOnWindows()).Findings))
			assert.Empty(t, check(t, c.Undone()).Findings, "what was there before is not the change's")
		})
	}
}

func TestEveryFormOfEveryRuleHasAHit(t *testing.T) {
	hit := map[[2]string]bool{}
	for _, c := range changetest.Load(t, "testdata") {
		for _, f := range check(t, c).Findings {
			hit[[2]string{f.Rule, f.Form}] = true
		}
	}
	for _, r := range rules {
		entry := catalog.RuleNamed(r.Name)
		require.NotEmpty(t, entry.Summary, r.Name)
		assert.Equal(t, entry.Title != "", hit[[2]string{r.Name, ""}], r.Name)
		for form := range entry.Forms {
			assert.True(t, hit[[2]string{r.Name, form}], "%s %s", r.Name, form)
		}
	}
}

func TestAKeyOutlivesAPushThatShiftsEveryLine(t *testing.T) {
	keys := func(c *changetest.Change) (all []string) {
		for _, f := range check(t, c).Findings {
			all = append(all, f.Key)
		}
		return all
	}
	for _, c := range changetest.Load(t, "testdata") {
		assert.Equal(t, keys(c), keys(c.Shifted()), c.Name)
	}
}

func TestSurveyFindsWhatIsAlreadyThere(t *testing.T) {
	for _, c := range changetest.Load(t, "testdata") {
		if c.Name != "send-under-lock" {
			continue
		}
		_, head, paths := c.Open(t)
		result, err := Survey(t.Context(), Input{Head: head, Paths: paths})
		require.NoError(t, err)
		assert.Contains(t, told(t, result.Findings), "`Hub.Publish` sends")
		assert.Contains(t, told(t, result.Findings), "`Hub.Always` waits")
		return
	}
	t.Fatal("the fixture is missing")
}

func TestSettingsNameTheRepositorysOwnEffects(t *testing.T) {
	const code = "package log\nimport \"example.com/disk\"\nfunc Append(d *disk.Disk, b []byte) {\n\td.Add(b)\n%s}\n"
	base, head, paths := changetest.Of("log.go", fmt.Sprintf(code, "\td.Harden()\n"), fmt.Sprintf(code, "")).Open(t)
	for name, want := range map[string]bool{"Disk.Harden": true, "Disk.Other": false} {
		result, err := Check(t.Context(), Input{Base: base, Head: head, Paths: paths, Effects: map[string]string{name: "sync"}})
		require.NoError(t, err)
		assert.Equal(t, want, slices.ContainsFunc(result.Findings, func(f finding.Finding) bool { return f.Rule == "safeguard-removed" }), name)
	}
}

// Each of these has the shape that some rule looks for, without the hazard.
func TestLookalikesFindNothing(t *testing.T) {
	for _, c := range changetest.Load(t, "testdata/lookalikes") {
		assert.Empty(t, told(t, check(t, c).Findings), c.Name)
	}
}
