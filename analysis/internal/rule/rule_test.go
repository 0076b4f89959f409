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
	"github.com/org/dtplan-action/internal/report"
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

// A fixture is named RULE or RULE.LANGUAGE. It wants the findings of that rule, and every other one of high confidence.
// Low ones are left out, except for the rule that has no others.
func ruleOf(c *changetest.Change) string {
	name, _, _ := strings.Cut(c.Name, ".")
	return name
}

func told(c *changetest.Change, findings []finding.Finding) string {
	var out strings.Builder
	for _, f := range findings {
		if f.Rule == ruleOf(c) && (f.Confidence != report.Low || f.Rule == newFailure.name) || f.Confidence == report.High {
			fmt.Fprintf(&out, "%s %s %s %s\n  %s.\n  %s\n", f.Evidence[0].Function, f.Rule, f.Surface, f.Confidence, f.Title, f.Detail)
		}
	}
	return out.String()
}

func TestRulesFindHitsAndPassNearMisses(t *testing.T) {
	for _, c := range changetest.Load(t, "testdata") {
		t.Run(c.Name, func(t *testing.T) {
			got := told(c, check(t, c).Findings)
			c.Expect(t, got, *update)
			assert.Contains(t, got, " "+ruleOf(c)+" ")
			assert.NotContains(t, got, "%!")
			assert.Equal(t, got, told(c, check(t, c.SavedOnWindows()).Findings))
			assert.Empty(t, check(t, c.Undone()).Findings, "what was there before is not the change's")
		})
	}
}

func TestEveryRuleHasAFixtureAndEverySurfaceASharpRule(t *testing.T) {
	fixtures := map[string]bool{}
	sharp := map[string]bool{}
	for _, c := range changetest.Load(t, "testdata") {
		fixtures[ruleOf(c)] = true
		for _, f := range check(t, c).Findings {
			sharp[f.Surface] = sharp[f.Surface] || f.Confidence == report.High && f.Rule == ruleOf(c)
		}
	}
	for _, r := range rules {
		assert.NotEmpty(t, catalog.RuleNamed(r.name).Summary, r.name)
		assert.True(t, fixtures[r.name], "%s has no fixture", r.name)
	}
	for _, surface := range catalog.Surfaces() {
		assert.True(t, sharp[surface.Name], "no rule is sure of anything on %s", surface.Name)
	}
}

func TestEvidenceStartsInTheHeadAndIsWhatTheTextCites(t *testing.T) {
	for _, c := range changetest.Load(t, "testdata") {
		for _, f := range check(t, c).Findings {
			first := f.Evidence[0]
			assert.False(t, first.Base, "%s: %s", c.Name, f.Title)
			assert.True(t, f.Func.Line <= first.Line && first.Line <= f.Func.EndLine, "%s: %s", c.Name, f.Title)
			for _, cited := range citation.FindAllString(f.Detail, -1) {
				assert.True(t, slices.ContainsFunc(f.Evidence, func(e report.Evidence) bool {
					return strings.HasSuffix(fmt.Sprintf("/%s:%d", e.File, e.Line), "/"+cited)
				}), "%s: %s cites %s", c.Name, f.Rule, cited)
			}
		}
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
		assert.Contains(t, told(c, result.Findings), "Hub.Publish send-under-lock")
		assert.Contains(t, told(c, result.Findings), "Hub.Always send-under-lock")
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

// Each of these has the shape that its rule looks for, without the hazard.
func TestLookalikesCauseNoComment(t *testing.T) {
	for _, c := range changetest.Load(t, "testdata/lookalikes") {
		for _, f := range check(t, c).Findings {
			if f.Confidence != report.Low {
				assert.NotEqual(t, ruleOf(c), f.Rule, "%s: %s", c.Name, f.Title)
			}
		}
	}
}
