package bot

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/diff"
	"github.com/org/dtplan-action/internal/report"
)

const flagsTest = "func TestVerbose(t *testing.T) {\n\tlevel = 3\n}\n"

func fixed() report.TraceResult {
	const mended = "\tdefer func(old int) { level = old }(level)\n\tlevel = 3\n"
	r := polluted("TestQuiet")
	r.Fix = &report.TraceFix{Summary: "restore it", Verified: true,
		Patch: diff.Unified("a/cli/flags_test.go", "b/cli/flags_test.go", flagsTest, strings.Replace(flagsTest, "\tlevel = 3\n", mended, 1)),
		Edits: []report.TraceEdit{{File: "cli/flags_test.go", Line: 2, EndLine: 2, Text: mended}}}
	return r
}

func TestAVerifiedPatchIsSuggestedOnce(t *testing.T) {
	w := newWorld(t, nil)
	w.push(files{"cli/flags_test.go": flagsTest})
	w.publish(w.leg("test (linux)", 1, fixed()))
	w.publish(w.leg("test (macos)", 1, fixed()))
	require.Len(t, w.pull.ReviewComments(), 1)
	suggestion := w.pull.ReviewComments()[0]
	assert.Equal(t, 2, suggestion.Line)
	assert.Contains(t, suggestion.Body, "```suggestion\n"+fixed().Fix.Edits[0].Text+"```")
	assert.Empty(t, w.warnings)
}

func TestAPatchThatCannotBeSuggestedStaysInTheComment(t *testing.T) {
	for name, arrange := range map[string]func(*world, *report.TraceFix){
		"outside the diff":            func(w *world, _ *report.TraceFix) { w.push(files{"cli/flags_test.go": ""}) },
		"lines moved by the merge":    func(w *world, _ *report.TraceFix) { w.push(files{"cli/flags_test.go": "// new\n" + flagsTest}) },
		"a listed file with no patch": func(w *world, _ *report.TraceFix) { w.push(files{"cli/flags_test.go": flagsTest + "\x00"}) },
		"with a new file": func(_ *world, fix *report.TraceFix) {
			fix.Edits = append(fix.Edits, report.TraceEdit{File: "new.go", Text: "x\n"})
		},
		"from Dependabot": func(w *world, _ *report.TraceFix) { w.pull.Author = "dependabot[bot]" },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			w.push(files{"cli/flags_test.go": flagsTest})
			result := fixed()
			arrange(w, result.Fix)
			w.publish(w.leg("test", 1, result))
			assert.Empty(t, w.Requests("POST .*/pulls/"))
			assert.Contains(t, w.only(), "```diff")
		})
	}
}

func TestAnUnverifiedPatchIsNotSuggested(t *testing.T) {
	w := newWorld(t, nil)
	w.push(files{"cli/flags_test.go": flagsTest})
	result := fixed()
	result.Fix.Verified = false
	w.publish(w.leg("test", 1, result))
	assert.Empty(t, w.pull.ReviewComments())
}

func FuzzSide(f *testing.F) {
	f.Add(fixed().Fix.Patch)
	f.Fuzz(func(t *testing.T, patch string) {
		for _, line := range side(fileSection(patch, "cli/flags_test.go"), '-') {
			assert.Contains(t, patch, line.text)
		}
	})
}
