package silence

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
)

// apply has one finding, of the rule relock, on the given line of the head.
func apply(t *testing.T, file, before, after string, line int) Result {
	t.Helper()
	base, head := source.OpenPair(t.Context(), fstest.MapFS{file: {Data: []byte(before)}}, fstest.MapFS{file: {Data: []byte(after)}}, []string{file})
	f := finding.Finding{Rule: "relock", Entry: catalog.Rule{Title: "Stuck"}, Sites: []finding.Site{{Evidence: report.Evidence{File: file, Line: line}}}}
	if parsed, err := head.File(file); err == nil {
		f.Func = parsed.Funcs[0]
	}
	return Apply([]finding.Finding{f}, base, head, []string{file})
}

func TestWhereACommentReaches(t *testing.T) {
	const code = "package a\n%s\nfunc f() {\n\tg() %s\n%s\n\th() %s\n}\n"
	const ignore = "// dtplan:ignore relock it is fine"
	for name, c := range map[string]struct {
		places [4]any
		left   int
	}{
		"above the function":     {[4]any{ignore, "", "", ""}, 0},
		"at the end of the last": {[4]any{"", ignore, "", ""}, 1},
		"above the line":         {[4]any{"", "", ignore, ""}, 0},
		"on the line":            {[4]any{"", "", "", "/* dtplan:ignore relock: it is fine */"}, 0},
		"for another rule":       {[4]any{"", "", "// dtplan:ignore lock-order x", ""}, 1},
		"only mentioned":         {[4]any{"", "", "// see dtplan:ignore relock", ""}, 1},
		"in a string":            {[4]any{"", "", `_ = "// dtplan:ignore relock x"`, ""}, 1},
	} {
		result := apply(t, "a.go", "", fmt.Sprintf(code, c.places[:]...), 6)
		require.Len(t, result.Findings, c.left, name)
		if c.left == 0 {
			require.Len(t, result.Ignored, 1, name)
			assert.Equal(t, report.Ignored{Rule: "relock", Reason: "it is fine", Title: "Stuck", Added: true, Source: result.Ignored[0].Source}, result.Ignored[0], name)
		}
	}
}

func TestOtherKindsOfFile(t *testing.T) {
	for file, text := range map[string]string{
		"a.py":   "# dtplan:ignore relock x\n@task\ndef f(): g()\n",
		"A.java": "class A {\n  // dtplan:ignore relock x\n  void f() { g(); } }\n",
		"1.sql":  "-- dtplan:ignore relock x\n-- It was never read.\nDROP TABLE t;\n",
		"a.yaml": "a:\n  b:\n    acks: 1 # dtplan:ignore relock x\n",
	} {
		assert.Empty(t, apply(t, file, "", text, 3).Findings, file)
	}
}

func TestOnlyANewCommentCountsAsAdded(t *testing.T) {
	const text = "package a\n// dtplan:ignore relock x\nfunc f() {}\n"
	result := apply(t, "a.go", "\n\n"+text, text+"\n// dtplan:ignore lock-order y\nfunc g() {}\n", 3)
	require.Len(t, result.Ignored, 2)
	assert.Equal(t, []bool{false, true}, []bool{result.Ignored[0].Added, result.Ignored[1].Added})
}

func TestAMisspeltRuleIsPointedOut(t *testing.T) {
	result := apply(t, "a.go", "", "package a\n// dtplan:ignore relok x\nfunc f() {}\n", 3)
	assert.Len(t, result.Findings, 1)
	assert.Equal(t, []string{"The `dtplan:ignore relok` at `a.go:2` silences nothing: there is no such rule. Did you mean `relock`?"}, result.Notes)
}
