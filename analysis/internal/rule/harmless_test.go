package rule

import (
	"math/rand/v2"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/analysis/internal/changetest"
	"github.com/org/dtplan-action/internal/syntax"
)

// The heads of the fixtures are full of hazards. An edit that changes no behaviour must be told of none.
func TestHarmlessEditsFindNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range changetest.Load(t, "testdata") {
		_, head, paths := c.Open(t)
		var declared []string
		selected := map[string]bool{}
		for _, name := range paths {
			if file, err := head.File(name); err == nil {
				for _, f := range file.Funcs {
					if !f.Constructor {
						declared = append(declared, f.Name)
					}
					for n := range f.Body().All() {
						selected[n.Text] = selected[n.Text] || n.Is(syntax.Field) && n.Kid(0).String() != f.Self
					}
				}
			}
		}
		if len(declared) == 0 {
			// The fixture is all SQL or Lua, and is only moved.
			declared = []string{"none"}
		}
		chosen := declared[random.IntN(len(declared))]
		edits := map[string]func(name, text string) (string, string){
			"comments": func(name, text string) (string, string) { return name, commented(random, name, text) },
			"moved": func(name, text string) (string, string) {
				if name == "go.mod" {
					return name, text
				}
				return path.Join(path.Dir(name), "moved_"+path.Base(name)), text
			},
		}
		// A function may share its name with a library's, which must keep it.
		if !selected[chosen] {
			word := regexp.MustCompile(`\b` + chosen + `\b`)
			edits["renamed "+chosen] = func(name, text string) (string, string) { return name, word.ReplaceAllString(text, chosen+"2") }
		}
		for what, edit := range edits {
			assert.Empty(t, check(t, c.Edited(edit)).Findings, "%s, %s", c.Name, what)
		}
	}
}

func commented(random *rand.Rand, name, text string) string {
	marker := map[syntax.Language]string{"": "", syntax.Python: "# lock, retry, sync\n"}
	comment, special := marker[syntax.LanguageOf(name)]
	if !special {
		comment = "// lock, retry, sync\n"
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		if out.WriteString(line); random.IntN(4) == 0 {
			out.WriteString(comment)
		}
	}
	return out.String()
}

// FuzzCheck holds that no two versions of a file make a rule panic, or cite a place outside the head first.
func FuzzCheck(f *testing.F) {
	for _, c := range changetest.Load(f, "testdata") {
		c.Sides(func(name, before, after string) { f.Add(path.Ext(name), before, after) })
	}
	f.Fuzz(func(t *testing.T, extension, before, after string) {
		name := "a" + extension
		if syntax.LanguageOf(name) == "" || strings.Contains(name, "/") {
			return
		}
		base, head, paths := changetest.Of(name, before, after).Open(t)
		result, err := Check(t.Context(), Input{Base: base, Head: head, Paths: paths})
		require.NoError(t, err)
		for _, found := range result.Findings {
			changetest.Told(t, found)
		}
	})
}
