package instrument

import (
	"bytes"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/runner/golang/code"
)

const awkwardSource = `package p // a comment

var _, x = 1, 2

func generic[T any](c chan T, v any) (n int) {
again:
	for range 3 { n++; continue again }
	switch v := v.(type) {
	case int: n = v
	default:
	}
	switch { case n > 1: n--; fallthrough
	default: goto end }
	select { case <-c: ; default: func() { x++ }() }
end:
	if n := n; n > 0 { return n } else if n < 0 { n = 0 }
	panic("no return follows")
}
`

func TestInstrumentedCodeCompilesOnTheSameLines(t *testing.T) {
	file, err := code.ParseSource(token.NewFileSet(), "p.go", []byte(awkwardSource), nil)
	require.NoError(t, err)
	text := File(file, nil)
	for i, line := range strings.Split(string(text), "\n") {
		for _, place := range regexp.MustCompile(`"p\.go:(\d+)"`).FindAllStringSubmatch(line, -1) {
			assert.Equal(t, strconv.Itoa(i+1), place[1])
		}
	}
	// A variable stands in for the hook package.
	text = bytes.Replace(text, []byte(`import _dtplan "testing/dtplan"`), []byte("var _dtplan struct{ Enter, Step, After func(string); Var func(string, any) }"), 1)
	file, err = code.ParseSource(token.NewFileSet(), "p.go", text, nil)
	require.NoError(t, err)
	_, err = (&types.Config{}).Check("p", file.Set, []*ast.File{file.File}, nil)
	require.NoError(t, err, "%s", text)
}

func TestTellsSleepsFromDeadlines(t *testing.T) {
	for body, want := range map[string]string{
		"time.Sleep(d)":   "sleep",
		"<-time.After(d)": "sleep",
		"for i := 0; i < 3; i++ { time.Sleep(d) }":            "sleep",
		"for !ready() { time.Sleep(d) }":                      "poll",
		"for range 9 { if ready() { break }; time.Sleep(d) }": "poll",
		"end := time.Now().Add(d)":                            "deadline",
		"select { case <-done: case <-time.After(d): }":       "deadline",
		"time := clock{}; time.Sleep(d)":                      "",
	} {
		file, err := code.ParseSource(token.NewFileSet(), "p_test.go", []byte(`package p; import "time"; func f() { `+body+" }"), nil)
		require.NoError(t, err)
		got := ""
		if match := regexp.MustCompile(`Wait\("(\w+)"`).FindSubmatch(File(file, nil)); match != nil {
			got = string(match[1])
		}
		assert.Equal(t, want, got, body)
	}
}

func FuzzInstrument(f *testing.F) {
	f.Add(awkwardSource)
	f.Fuzz(func(t *testing.T, text string) {
		if file, err := code.ParseSource(token.NewFileSet(), "p_test.go", []byte(text), nil); err == nil {
			require.Equal(t, strings.Count(text, "\n")+3, bytes.Count(File(file, nil), []byte("\n")))
		}
	})
}

func TestRuntimeIsPatchedOnlyWhereKnown(t *testing.T) {
	assert.ErrorContains(t, Overlay{}.HookRuntime(t.TempDir(), "go1.260.1"), "patches the runtime only of")

	src := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(src, "testing"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(src, "testing/testing.go"), []byte("package testing\n"), 0o600))
	assert.ErrorContains(t, Overlay{}.HookTesting(src), "testing/testing.go is not as dtplan knows it")
}
