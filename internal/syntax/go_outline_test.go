package syntax

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sameAsParsed returns how many bodies the outline put off.
func sameAsParsed(t *testing.T, src string) (later int) {
	t.Helper()
	whole, err := Parse(t.Context(), "a.go", []byte(src))
	require.NoError(t, err, src)
	outline, err := Outline(t.Context(), "a.go", []byte(src))
	require.NoError(t, err, src)
	require.Len(t, outline.Funcs, len(whole.Funcs), src)
	assert.Equal(t, whole.Comments, outline.Comments, src)
	assert.Equal(t, whole.Vars, outline.Vars, src)
	for i, want := range whole.Funcs {
		got := outline.Funcs[i]
		if got.later != nil {
			later++
		}
		assert.Equal(t, []any{want.Line, want.EndLine, want.Doc, want.Results, want.source}, []any{got.Line, got.EndLine, got.Doc, got.Results, got.source}, src)
		assert.Equal(t, want.Body(), got.Body(), src)
		words := slices.Collect(got.Words())
		for word := range want.Words() {
			assert.True(t, slices.Contains(words, word) || strings.ContainsAny(word, ".*[ ({"), "%q in %s", word, want.Name)
		}
	}
	return later
}

func TestAnOutlineReadsAsTheWholeFileDoes(t *testing.T) {
	parts := []string{
		"// Doc {\nfunc a(x int) {\n\t// inside }\n\tif x /* } */ > 1/2 {\n\t\tgo b(\"}\\\"{\", '}', '\\'', größe)\n\t}\n}\n",
		"func (s *S) b(\n\tx int,\n) (err error) {\n\tq := `\n}\nfunc no() {\n`\n\treturn s.f(q) // why\n}\n",
		"func c() {}\n", "func d() { e() }; func e() {\n\td()\n}\n", "func f()\n",
		"func g() struct {\n\tA int\n} {\n\tpanic(1)\n}\n",
		"var h =\nfunc () {\n\ti()\n}\n", "var j = func() {\n\tk()\n}\n", "type T struct {\n\tA int\n}\n",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		src := "package p\n"
		for range 3 {
			src += parts[random.IntN(len(parts))] + "\n"[:random.IntN(2)]
		}
		sameAsParsed(t, src)
	}
	own, err := filepath.Glob("go*.go")
	require.NoError(t, err)
	for _, name := range own {
		src, err := os.ReadFile(name)
		require.NoError(t, err)
		assert.Positive(t, sameAsParsed(t, string(src)), name)
	}
}

func TestAnOutlineReportsOnlyErrorsOutsideBodies(t *testing.T) {
	file, err := Outline(t.Context(), "a.go", []byte("package p\nfunc a() {\n\tx := \n}\n"))
	require.NoError(t, err)
	assert.Empty(t, file.Funcs[0].Body().Kids)
	_, err = Outline(t.Context(), "a.go", []byte("package p\nfunc a() {\n\tif x {\n}\n"))
	assert.ErrorContains(t, err, "a.go:4")
}
