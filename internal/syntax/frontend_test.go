//go:build cgo

package syntax

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var updateOutlines = flag.Bool("update-outlines", false, "rewrite testdata/*.outline")

var samples = []string{"worker.py", "queue.ts", "producer.js", "view.tsx", "queue.test.ts", "node.rs", "Latch.java"}

func readSample(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func parseText(t testing.TB, name, text string) *File {
	t.Helper()
	file, err := Parse(t.Context(), name, []byte(text))
	require.NoError(t, err)
	require.Empty(t, malformed(file), text)
	return file
}

func TestOutlines(t *testing.T) {
	for _, name := range samples {
		t.Run(name, func(t *testing.T) {
			got := outline(parseText(t, name, readSample(t, name)))
			if *updateOutlines {
				require.NoError(t, os.WriteFile(filepath.Join("testdata", name+".outline"), []byte(got), 0o644))
			}
			assert.Equal(t, readSample(t, name+".outline"), got)
		})
	}
}

func TestSpellingLeavesNoTrace(t *testing.T) {
	for _, c := range []struct{ file, one, other string }{
		{"a.py", "def f(a):\n x = g('a\\'b', 1000)\n return x", "def f(a: int) -> T:\n '''Doc.'''\n y: int\n x: T = (g(\n\"a'\" \"b\", # why\n1_000,\n))\n return (x)"},
		{"a.py", "def f():\n if a: b()\n elif c is not None: d()", "def f():\n if (a):\n  b()\n else:\n  if c != None: d()"},
		{"a.py", "def f():\n with a, b: c()", "def f():\n with a:\n  with b: c()"},
		{"a.ts", "const f = a => g(a, 'x', {b})", "function f<T>(a: T): U { return g<T>((a as V)!, `x`, { b: b, }); }"},
		{"a.js", "function f() { if (a) b(); else c() }", "function f() { if (a) { b() } else { /* why */ c(); } }"},
		{"a.rs", "fn f() -> u8 { g(a, 1) }", "fn f() -> u8 { return g::<T>(&mut *a, 1u8 as u8,); }"},
		{"a.rs", "fn f() { let a = b; g() }", "fn f() { let mut a: T = b; g(); }"},
		{"A.java", "class A { void f() { n = g(x -> { h(x); }); } }", "class A { void f() { this.n = (T) this.<T>g(new F<T>() { public void on(T x) { h(x); } }); } }"},
		{"A.java", "class A { synchronized void f() { g(); } }", "class A { void f() { synchronized (this) { g(); } } }"},
	} {
		var bodies [2]strings.Builder
		for i, text := range []string{c.one, c.other} {
			file := parseText(t, c.file, text)
			require.Len(t, file.Funcs, 1, text)
			outlineNode(&bodies[i], file.Funcs[0].Body(), "", false)
		}
		assert.Equal(t, bodies[0].String(), bodies[1].String(), c.other)
	}
}

func TestUnknownSyntaxSparesTheRest(t *testing.T) {
	for name, text := range map[string]string{
		"a.py":   "def new[T = int](x):\n    return t'{x}'\n\ndef kept():\n    save()\n",
		"a.ts":   "export type * from 'a';\ninterface A<in out T> {}\nfunction kept() { save(); }",
		"a.js":   "function old() { using x = open(); }\nfunction kept() { save(); }",
		"a.rs":   "unsafe extern \"C\" { safe fn a(); }\nfn new() { let p = &raw const x; run(async || 1); }\nfn kept() { save(); }",
		"A.java": "import module java.base;\nclass A { void kept() { save(); } }",
	} {
		file := parseText(t, name, text)
		assert.True(t, file.Partial, name)
		last := file.Funcs[len(file.Funcs)-1]
		assert.Equal(t, "kept", last.Name, name)
		assert.Equal(t, "save", last.Body().Kid(0).Last(), name)
	}
}

func height(n *Node) int {
	below := 0
	if n != nil {
		for _, kid := range n.Kids {
			below = max(below, height(kid))
		}
	}
	return below + 1
}

func TestDepthIsBounded(t *testing.T) {
	const levels = 3000
	for name, text := range map[string]string{
		"calls.js":  "function f() { " + strings.Repeat("g(", levels) + strings.Repeat(")", levels) + " }",
		"Sum.java":  "class A { int f() { return a" + strings.Repeat("+a", levels) + "; } }",
		"elif.py":   "def f():\n if a: b()\n" + strings.Repeat(" elif a: b()\n", levels),
		"macros.rs": "fn f() { " + strings.Repeat("m!(", levels) + strings.Repeat(")", levels) + " }",
	} {
		file := parseText(t, name, text)
		assert.True(t, file.Partial, name)
		assert.Less(t, height(file.Funcs[0].Body()), 600, name)
	}
}

func TestAnEndedContextSpoilsNoLaterParse(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := Parse(ctx, "a.py", []byte("x = 1"))
	require.NoError(t, err)
	cancel()
	_, err = Parse(ctx, "a.py", []byte("x = 1"))
	require.ErrorIs(t, err, context.Canceled)
	assert.Len(t, parseText(t, "a.py", "x = 1").Vars, 1)
}

func TestTestPaths(t *testing.T) {
	for _, file := range []string{"tests/util.py", "a/test_b.py", "conftest.py", "a.spec.tsx", "src/__tests__/a.js", "src/log_test.rs", "src/a/tests.rs", "m/src/test/java/A.java", "LockIT.java"} {
		assert.True(t, IsTest(file), file)
	}
	for _, file := range []string{"latest.py", "contest/a.py", "src/attest.ts", "src/protests.rs", "src/main/java/Contest.java", "AUDIT.java"} {
		assert.False(t, IsTest(file), file)
	}
}

// Cutting a piece out of sound code gives the broken trees that error recovery really makes.
func TestDamagedFilesGiveWellFormedTrees(t *testing.T) {
	for _, name := range samples {
		text := readSample(t, name)
		for start := 0; start < len(text); start += 97 {
			parseText(t, name, text[:start]+text[min(len(text), start+1+start%13):])
		}
	}
}

func FuzzFrontEnds(f *testing.F) {
	for i, name := range samples {
		f.Add(uint8(i), readSample(f, name))
	}
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		parseText(t, samples[int(which)%len(samples)], text)
	})
}
