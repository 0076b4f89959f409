package diff

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/syntax"
)

const (
	before = "one\ntwo\nthree\nfour\n"
	after  = "one\n2\nthree\nfour\n"
	clean  = "diff --git a/dir/n.txt b/dir/n.txt\nindex 1111111..2222222 100644\n--- a/dir/n.txt\n+++ b/dir/n.txt\n" +
		"@@ -1,4 +1,4 @@\n one\n-two\n+2\n three\n four\n"
)

func tree(pairs ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for pair := range slices.Chunk(pairs, 2) {
		files[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return files
}

func sides(t *testing.T, text string, checkout fs.FS) Change {
	t.Helper()
	files, err := Parse([]byte(text))
	require.NoError(t, err)
	return Sides(files, checkout)
}

func content(t *testing.T, files fs.FS, name string) string {
	t.Helper()
	text, err := fs.ReadFile(files, name)
	require.NoError(t, err)
	return string(text)
}

func TestEverySpellingGivesTheSameSides(t *testing.T) {
	wide := "\xff\xfe"
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide += string([]byte{byte(unit), byte(unit >> 8)})
	}
	spellings := map[string]string{
		"clean":            clean,
		"CR LF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"byte order mark":  "\ufeff" + clean,
		"UTF-16":           wide,
		"no final newline": strings.TrimSuffix(clean, "\n"),
		"coloured":         regexp.MustCompile(`(?m)^.+$`).ReplaceAllString(clean, "\x1b[1m$0\x1b[m"),
		"no prefix":        strings.NewReplacer(" a/", " ", " b/", " ").Replace(clean),
		"mnemonic prefix":  strings.NewReplacer(" a/", " i/", " b/", " w/").Replace(clean),
		"mail": "From " + strings.Repeat("a", 40) + " Mon Sep 17 00:00:00 2001\nSubject: [PATCH] x\n\n--- a/quoted\n+++ b/quoted\n\n---\n dir/n.txt | 2 +-\n\n" +
			clean + "-- \n2.39.5\n\n",
		"diff -u":    "--- old/dir/n.txt\t2026-01-01 00:00:00 +0000\n+++ new/dir/n.txt\t2026-01-02 00:00:00 +0000\n" + clean[strings.Index(clean, "@@"):],
		"no context": clean[:strings.Index(clean, "@@")] + "@@ -2 +2 @@\n-two\n+2\n",
	}
	for name, text := range spellings {
		for side, checkout := range map[string]string{"base": before, "head": after, "base with CR LF": strings.ReplaceAll(before, "\n", "\r\n")} {
			t.Run(name+" at the "+side, func(t *testing.T) {
				change := sides(t, text, tree("dir/n.txt", checkout))
				assert.Equal(t, []string{"dir/n.txt"}, change.Paths)
				assert.Empty(t, change.Partial)
				assert.Equal(t, before, content(t, change.Base, "dir/n.txt"))
				assert.Equal(t, after, content(t, change.Head, "dir/n.txt"))
			})
		}
	}
}

func TestLinesThatLookLikeNamesInventNoFile(t *testing.T) {
	change := sides(t, "diff --git a/q.sql b/q.sql\n--- a/q.sql\n+++ b/q.sql\n@@ -1 +1 @@\n--- a\n+++ b\n@@ -3 +3 @@\n-x\n+y\n", tree("q.sql", "-- a\nkept\nx\n"))
	assert.Equal(t, []string{"q.sql"}, change.Paths)
	assert.Equal(t, "++ b\nkept\ny\n", content(t, change.Head, "q.sql"))
}

func TestBinaryFileThatBecomesExecutableIsListed(t *testing.T) {
	change := sides(t, "diff --git a/tool b/tool\nold mode 100644\nnew mode 100755\nindex 1111111..2222222\nBinary files a/tool and b/tool differ\n", tree())
	assert.Equal(t, map[string]string{"tool": "binary file"}, change.Unread)
}

func TestAddedDeletedAndRenamedFiles(t *testing.T) {
	const text = "diff --git a/new b/new\nnew file mode 100644\n--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+n\n" +
		"diff --git a/gone b/gone\ndeleted file mode 100644\n--- a/gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-g\n" +
		"diff --git a/old name \"b/d/\\303\\251\"\nsimilarity index 100%\nrename from old name\nrename to \"d/\\303\\251\"\n"
	for _, checkout := range []fs.FS{tree("gone", "g\n", "old name", "r\n"), tree("new", "n\n", "d/é", "r\n")} {
		change := sides(t, text, checkout)
		assert.Equal(t, []string{"d/é", "gone", "new", "old name"}, change.Paths)
		assert.Equal(t, "g\nr\n", content(t, change.Base, "gone")+content(t, change.Base, "old name"))
		assert.Equal(t, "n\nr\n", content(t, change.Head, "new")+content(t, change.Head, "d/é"))
		_, err := fs.Stat(change.Head, "gone")
		assert.ErrorIs(t, err, fs.ErrNotExist)
		_, err = fs.Stat(change.Base, "new")
		assert.ErrorIs(t, err, fs.ErrNotExist)
	}
}

func TestPathOutsideTheRepositoryIsNotRead(t *testing.T) {
	change := sides(t, "--- a/../x\n+++ b/../x\n@@ -1 +1 @@\n-a\n+b\n", tree())
	assert.NotContains(t, change.Paths, "../x")
}

func TestDamageIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"dear reviewer,\nplease look\n":                   "no unified diff",
		"<html><body>Sign in</body></html>":               "no unified diff",
		strings.TrimSuffix(clean, " four\n"):              "truncated",
		clean + "+five\n":                                 "more lines than its header counts",
		clean[strings.Index(clean, "@@"):]:                "outside any file",
		"diff --cc n.txt\nindex 1,2..3\n@@@ -1 -1 +1 @@@": "combined diff",
	} {
		_, err := Parse([]byte(text))
		assert.ErrorContains(t, err, want, text)
	}
}

func TestEveryCutAtALineEndIsRefused(t *testing.T) {
	for end := range len(clean) - 1 {
		if clean[end] == '\n' {
			_, err := Parse([]byte(clean[:end+1]))
			assert.Error(t, err, "%q", clean[:end+1])
		}
	}
}

func TestHunksAloneStillParse(t *testing.T) {
	for file, hunk := range map[string]string{
		"a/hub.go": "@@ -20,4 +20,4 @@ func (h *Hub) Publish(m string) {\n \t\tif ok {\n-\t\t\told()\n+\t\t\tfresh()\n \t\t}\n \t}\n",
		"a/hub.py": "@@ -20,2 +20,2 @@ class Hub:\n         if ok:\n-            old()\n+            fresh()\n",
		"a/hub.ts": "@@ -20,3 +20,3 @@ export class Hub {\n     if (ok) {\n-      old();\n+      fresh();\n     }\n",
	} {
		change := sides(t, fmt.Sprintf("--- a/%[1]s\n+++ b/%[1]s\n%s", file, hunk), tree(file, "something else\n"))
		assert.Equal(t, []string{file}, change.Partial)
		parsed, err := syntax.Parse(t.Context(), file, []byte(content(t, change.Head, file)))
		require.NoError(t, err, file)
		require.Len(t, parsed.Funcs, 1, file)
		line := 0
		for n := range parsed.Funcs[0].Body().All() {
			if n.Text == "fresh" {
				line = n.Line
			}
		}
		assert.Equal(t, 21, line, file)
	}
}

func TestRandomEditsRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	starts := []string{"-- ", "++ ", "@@ -", "diff --git ", " ", "x"}
	for range 300 {
		var old, fresh strings.Builder
		for i := range 1 + random.IntN(40) {
			line := fmt.Sprintf("%s%d\n", starts[random.IntN(len(starts))], i)
			side := random.IntN(8)
			if side != 0 || i == 0 {
				old.WriteString(line)
			}
			if side != 1 || i == 0 {
				fresh.WriteString(line)
			}
		}
		text := Unified("a/f", "b/f", old.String(), fresh.String())
		if text == "" {
			continue
		}
		for _, checkout := range []string{old.String(), fresh.String()} {
			change := sides(t, text, tree("f", checkout))
			require.Equal(t, old.String(), content(t, change.Base, "f"), text)
			require.Equal(t, fresh.String(), content(t, change.Head, "f"), text)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(clean)
	f.Add("--- a/x.go\n+++ b/x.go\n@@ -3,2 +3,2 @@ func f() {\n \tcase <-a:\n-\t})\n+\t}\n")
	f.Add("diff --git a/x.py b/y.py\nrename from x.py\nrename to y.py\n--- a/x.py\n+++ b/y.py\n@@ -3 +3 @@ class A:\n-        a\n+        b\n")
	f.Fuzz(func(t *testing.T, text string) {
		files, err := Parse([]byte(text))
		if err != nil {
			return
		}
		for _, file := range Sides(files, tree("dir/n.txt", before)).Paths {
			require.True(t, fs.ValidPath(file), file)
		}
	})
}
