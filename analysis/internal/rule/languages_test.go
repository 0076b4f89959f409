package rule_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/analysis/internal/changetest"
	"github.com/org/dtplan-action/analysis/internal/rule"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/syntax"
)

// TestOtherLanguages reads changes in which a comment "hit RULE" or "miss RULE" says whether the rule fires in its function.
// Any other finding fails.
func TestOtherLanguages(t *testing.T) {
	for _, c := range changetest.Load(t, "testdata/languages") {
		t.Run(c.Name, func(t *testing.T) {
			before, after, paths := c.Open(t)
			result, err := rule.Check(t.Context(), rule.Input{Base: before, Head: after, Paths: paths})
			require.NoError(t, err)
			for _, path := range paths {
				file, err := after.File(path)
				require.NoError(t, err)
				require.False(t, file.Partial, path)
				var want, got []string
				for _, comment := range file.Comments {
					verdict, name, _ := strings.Cut(strings.TrimSpace(comment.Text), " ")
					require.NotEmpty(t, catalog.RuleNamed(name).Name, comment.Text)
					i := slices.IndexFunc(file.Funcs, func(f *syntax.Func) bool { return f.Line <= comment.Line && comment.Line <= f.EndLine })
					require.GreaterOrEqual(t, i, 0, "%s:%d is in no function", path, comment.Line)
					if verdict == "hit" {
						want = append(want, name+" in "+file.Funcs[i].FullName())
					}
				}
				for _, f := range result.Findings {
					if f.Sites[0].File == path {
						got = append(got, f.Rule+" in "+f.Sites[0].Function)
					}
				}
				assert.ElementsMatch(t, want, slices.Compact(got), path)
			}
		})
	}
}
