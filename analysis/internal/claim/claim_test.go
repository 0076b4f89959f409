package claim

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/syntax"
)

func TestEveryCategoryIsRecognised(t *testing.T) {
	found := map[string]bool{}
	for sentence, want := range map[string]string{
		"Reads are linearizable.":                              "safety",
		"Two workers never hold the same lease.":               "safety",
		"A slow consumer never blocks the others.":             "liveness",
		"Every accepted job is delivered.":                     "liveness",
		"An acknowledged write is never lost.":                 "durability",
		"Entries survive a crash.":                             "durability",
		"The queue runs in bounded memory.":                    "performance",
		"Releases roll out with zero downtime.":                "operational",
		"Charge is idempotent.":                                "idempotency",
		"A payment is never made twice.":                       "idempotency",
		"A Store is safe for concurrent use.":                  "isolation",
		"Events are delivered in order.":                       "ordering",
		"Each shard has exactly one owner.":                    "membership",
		"One tenant can never read another tenant's invoices.": "boundary",
		"A busy queue cannot starve a quiet one.":              "fairness",
	} {
		c, ok := read(sentence)
		if assert.True(t, ok, sentence) {
			assert.Equal(t, want, c.Category, sentence)
			found[c.Category] = true
		}
	}
	assert.Len(t, found, len(catalog.Categories()))
}

func TestSentencesThatPromiseNothing(t *testing.T) {
	for _, sentence := range []string{
		"A Buffer is not safe for concurrent use.",
		"Delivery order is not guaranteed.",
		"Never run two migrations at the same time.",
		"The caller must ensure that no write is lost.",
		"TODO: make this idempotent.",
		"Is the write durable?",
		"without losing any acknowledged write.",
		"It returns ErrDuplicate if the key cannot be taken.",
		"Get the index for a linearizable read.",
		"Small blocks never use compression.",
		"An iterator cannot be used concurrently.",
		"This page explains why writes are never lost.",
	} {
		_, ok := read(sentence)
		assert.False(t, ok, sentence)
	}
}

func quoted(claims []Claim) map[string]int {
	lines := map[string]int{}
	for _, c := range claims {
		lines[c.Text] = c.Source.Line
	}
	return lines
}

func TestDocumentsAreQuotedWithTheirLines(t *testing.T) {
	for file, c := range map[string]struct {
		text string
		want map[string]int
	}{
		"README.md": {
			"# Hub\n\nIt is small. A **slow** consumer\nnever blocks [the others](x.md).\n\n```\nWrites are never lost.\n```\n<!--\nReads are linearizable.\n-->\n- `Put` is idempotent\n\n| a | Events are delivered in order |\n|---|---|\n",
			map[string]int{"A slow consumer never blocks the others.": 3, "`Put` is idempotent": 12, "Events are delivered in order": 14},
		},
		"docs/a.rst": {
			"Title\n=====\n\n:meth:`~put` is idempotent.\n\nLike this::\n\n    Writes are never lost.\n\n.. code-block:: text\n\n   Reads are linearizable.\n\n``Store`` is thread-safe.\n",
			map[string]int{"`put` is idempotent.": 4, "`Store` is thread-safe.": 14},
		},
		"README": {"Notes\n\nEntries survive a crash, and more.\n", map[string]int{"Entries survive a crash, and more.": 3}},
	} {
		require.True(t, IsDocument(file), file)
		assert.Equal(t, c.want, quoted(FromDocument(file, ".", []byte(c.text))), file)
	}
	assert.True(t, IsDocument("docs/docs/index.md"))
	for _, file := range []string{"CHANGELOG.md", "requirements.txt", "docs/testing-plans/a.md", ".github/x.md", "docs/examples/a/README.md", "Makefile"} {
		assert.False(t, IsDocument(file), file)
	}
}

func open(t *testing.T, files map[string]string, extra ...string) (*Library, *source.Tree) {
	t.Helper()
	tree := fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	head := source.Open(t.Context(), tree)
	return Open(head, slices.Sorted(maps.Keys(files)), extra), head
}

func function(t *testing.T, tree *source.Tree, file, name string) *syntax.Func {
	t.Helper()
	parsed, err := tree.File(file)
	require.NoError(t, err)
	at := slices.IndexFunc(parsed.Funcs, func(f *syntax.Func) bool { return f.FullName() == name })
	require.GreaterOrEqual(t, at, 0, name)
	return parsed.Funcs[at]
}

func TestCommentsAndTestNamesInEveryLanguage(t *testing.T) {
	files := map[string]string{
		"a.go":      "package a\n\n// Put is idempotent.\nfunc Put() {}\n",
		"a.py":      "\ndef put():\n    \"\"\"Put is idempotent.\"\"\"\n",
		"a.ts":      "\n\n/** Put is idempotent. */\nexport function put() {}\n",
		"a.js":      "\n\n/** Put is idempotent. */\nfunction put() {}\n",
		"a.rs":      "\n\n/// Put is idempotent.\npub fn put() {}\n",
		"A.java":    "class A {\n\n  /** Put is idempotent. */\n  void put() {}\n}\n",
		"a_test.go": "package a\n\nfunc TestPutIsIdempotent(t *testing.T) {}\nfunc TestPut(t *testing.T) {}\n",
		"test_a.py": "\n\ndef test_put_is_idempotent():\n    pass\n",
		"a.test.ts": "\n\nit('should not lose a job', () => {});\n",
	}
	_, tree := open(t, files)
	for name := range files {
		parsed, err := tree.File(name)
		require.NoError(t, err)
		if claims := FromSource(parsed); assert.Len(t, claims, 1, name) {
			assert.Equal(t, 3, claims[0].Source.Line, name)
		}
	}
}

func TestOnlyARelatedClaimIsAtStake(t *testing.T) {
	const hub = "package hub\n\ntype Hub struct{}\n\nfunc (h *Hub) Publish() {}\n\n// Flush never blocks.\nfunc (h *Hub) Flush() {}\n"
	blocking := catalog.Risk{Pitfall: "deadlock", Categories: []string{"liveness"}}
	for _, c := range []struct {
		name, document, text string
		large, want          bool
	}{
		{"names the function", "README.md", "`Hub.Publish` never blocks.", true, true},
		{"names it, promises something else", "README.md", "`Hub.Publish` is idempotent.", false, false},
		{"names another function", "README.md", "`Flush` never blocks.", false, false},
		{"names another type's method", "README.md", "`Outbox.Publish` never blocks.", true, false},
		{"names nothing, in a small project", "README.md", "A slow consumer never blocks the others.", false, true},
		{"names nothing, in a large one", "README.md", "A slow consumer never blocks the others.", true, false},
		{"shares words with the code", "README.md", "Publishing to the hub never blocks.", true, true},
		{"shares only the type's name", "README.md", "Starting the Hub never blocks.", true, false},
		{"names nothing, beside the code", "hub/README.md", "A slow consumer never blocks the others.", true, true},
		{"is about another folder", "other/README.md", "A slow consumer never blocks the others.", false, false},
		{"speaks of another package", "README.md", "The mailer never blocks.", false, false},
		{"names a call from elsewhere", "README.md", "Calling `drain()` on the hub never blocks publishing.", true, false},
		{"leans on the sentence before it", "docs/design.md", "It never blocks the others.", false, false},
		{"calls a small project it", "README.md", "It never blocks the others.", false, true},
		{"is named in the settings", "spec/a.adoc", "`Hub.Publish` never blocks.", true, true},
	} {
		files := map[string]string{"hub/hub.go": hub, "mailer/mailer.go": "package mailer\n", c.document: c.text}
		for i := 0; c.large && i < smallScope; i++ {
			files["pad/"+strings.Repeat("p", i+1)+".go"] = "package pad\n"
		}
		library, tree := open(t, files, "spec/")
		subject := Subject{File: "hub/hub.go", Func: function(t, tree, "hub/hub.go", "Hub.Publish")}
		var want []string
		if c.want {
			want = []string{c.text}
		}
		assert.Equal(t, want, slices.Sorted(maps.Keys(quoted(library.AtStake(library.Around(subject.File), subject, blocking)))), "a claim that %s", c.name)
	}
}

func FuzzDocument(f *testing.F) {
	f.Add("# A\n\n- `x` is idempotent.\n\n| a | never blocks |\n```\n")
	f.Add("---\nA\n===\n.. note::\n\n   It never\n   blocks::\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, file := range []string{"a.md", "a.rst"} {
			for _, c := range FromDocument(file, ".", []byte(text)) {
				require.LessOrEqual(t, c.Source.Line, 1+strings.Count(text, "\n"))
			}
		}
	})
}

func TestAnUpsertIsAPromiseAndALazyGetterIsNot(t *testing.T) {
	const upsert = "Update-or-insert the not-yet-started task."
	assert.Equal(t, map[string]int{upsert: 1}, quoted(FromDocument("README.md", ".", []byte(upsert+"\n\nGet or create the shared client.\n"))))
}
