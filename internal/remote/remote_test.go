package remote

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/githubtest"
	"github.com/org/dtplan-action/internal/textfile"
)

type files = map[string]string

func connect(t *testing.T, server *githubtest.Server) (Source, *githubtest.Repo) {
	client, err := github.New(github.Options{APIURL: server.URL, Token: server.Token("app[bot]", "contents:read"), Attempts: 1})
	require.NoError(t, err)
	return Source{GitHub: client, Repo: github.Repo{Owner: "o", Name: "r"}, Cache: NewCache(1 << 24)}, server.Repo("o/r")
}

func numbered(count int, text string) files {
	all := files{}
	for i := range count {
		all[fmt.Sprintf("d%d/f%d.go", i%7, i)] = fmt.Sprint(text, i)
	}
	return all
}

func readAll(t *testing.T, tree fs.FS) files {
	all := files{}
	require.NoError(t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(tree, name)
		all[name] = string(content)
		return err
	}))
	return all
}

func open(t *testing.T, source Source, head string) *Change {
	change, err := source.Open(t.Context(), "main", head)
	require.NoError(t, err)
	return change
}

func TestOnlyThePullRequestsOwnChangesCount(t *testing.T) {
	source, repo := connect(t, githubtest.New(t))
	fork := repo.Commit("", numbered(10, "old"))
	head := repo.Commit(fork, files{"d1/f1.go": "mine", "d2/f2.go": ""})
	repo.Branches["main"] = repo.Commit(fork, files{"d3/f3.go": "somebody else's"})

	change := open(t, source, head)
	assert.Equal(t, fork, change.BaseCommit)
	assert.Equal(t, []string{"d1/f1.go", "d2/f2.go"}, change.Paths)
	assert.Equal(t, repo.Commits[head].Files, readAll(t, change.Head))
	assert.Equal(t, repo.Commits[fork].Files, readAll(t, change.Base))
	assert.NoError(t, change.Close())
}

func TestThousandsOfFilesCostAFewRequestsAndTheNextPushFewer(t *testing.T) {
	server := githubtest.NewUnchecked(t)
	source, repo := connect(t, server)
	head := repo.Commit(repo.Commit("", numbered(3001, "old")), numbered(3001, "new"))

	change := open(t, source, head)
	assert.Len(t, change.Paths, 3001)
	assert.Equal(t, numbered(3001, "old"), readAll(t, change.Base))
	assert.Equal(t, numbered(3001, "new"), readAll(t, change.Head))
	require.NoError(t, change.Close())
	assert.Len(t, server.Requests("/repos/"), 11, "compare, and for each side a tree, three blobs and the tarball")

	change = open(t, source, repo.Commit(head, files{"d0/f0.go": "newer"}))
	readAll(t, change.Base)
	readAll(t, change.Head)
	require.NoError(t, change.Close())
	assert.Len(t, server.Requests("/repos/"), 11+3, "compare, the new tree and the new blob")
}

func TestAttributesCannotHideOrAlterAFile(t *testing.T) {
	server := githubtest.NewUnchecked(t)
	source, repo := connect(t, server)
	head := repo.Commit(repo.Commit("", numbered(10, "old")), files{
		".gitattributes": "hidden.go export-ignore\nstamp.go export-subst\n", "z/hidden.go": "package z", "z/stamp.go": "// $Format:%H$",
	})
	change := open(t, source, head)
	assert.Equal(t, repo.Commits[head].Files, readAll(t, change.Head))
	assert.Len(t, server.Requests("/tarball/"), 1)
	assert.NoError(t, change.Close())
}

func TestAFailedRequestIsReportedEvenIfTheReaderIgnoresIt(t *testing.T) {
	server := githubtest.NewUnchecked(t)
	source, repo := connect(t, server)
	change := open(t, source, repo.Commit(repo.Commit("", files{"a.go": "1"}), files{"a.go": "2", "b.go": "3"}))
	server.Fault(githubtest.Fault{Match: "/blobs/", Status: http.StatusNotFound})

	_, err := fs.ReadFile(change.Head, "a.go")
	require.Error(t, err)
	assert.NotErrorIs(t, err, fs.ErrNotExist, "the file is not absent")
	_, err = fs.ReadFile(change.Head, "b.go")
	require.Error(t, err)
	assert.Len(t, server.Requests("/blobs/"), 1)
	assert.True(t, github.IsNotFound(change.Close()))
}

func TestAnOversizedFileIsRefusedWithoutARequest(t *testing.T) {
	server := githubtest.NewUnchecked(t)
	source, repo := connect(t, server)
	change := open(t, source, repo.Commit(repo.Commit("", files{"a.go": "1"}), files{"big.go": strings.Repeat("x", maxFileSize+1)}))
	_, err := fs.ReadFile(change.Head, "big.go")
	assert.ErrorIs(t, err, textfile.ErrTooLarge)
	assert.Empty(t, server.Requests("/blobs/|/tarball/"))
	assert.NoError(t, change.Close())
}

func TestOnePlanCannotUseUpTheRateLimit(t *testing.T) {
	server := githubtest.NewUnchecked(t)
	source, repo := connect(t, server)
	added := numbered(maxRequests+10, "new")
	added[".gitattributes"] = "*.go export-ignore"
	change := open(t, source, repo.Commit(repo.Commit("", files{"a": "1"}), added))
	refused := 0
	for name := range added {
		if _, err := fs.ReadFile(change.Head, name); errors.Is(err, errBudget) {
			refused++
		}
	}
	assert.Positive(t, refused)
	assert.Len(t, server.Requests("/git/|/tarball/"), maxRequests)
	assert.NoError(t, change.Close(), "the planner lists those files as unread")
}

// Names are drawn from a few, so that files turn into folders and back. Every other listing is truncated.
func TestRandomTreesAreReadExactly(t *testing.T) {
	source, repo := connect(t, githubtest.NewUnchecked(t))
	source.Cache = NewCache(4000)
	random := rand.New(rand.NewPCG(4, 4))
	var grow func(prefix string, into files) files
	grow = func(prefix string, into files) files {
		for _, name := range []string{"a", "b b", "ü#?"} {
			if kind := random.IntN(4); kind == 0 && len(prefix) < 12 {
				grow(prefix+name+"/", into)
			} else if kind < 3 {
				into[prefix+name] = []string{"", "one", "two\r\n"}[random.IntN(3)]
			}
		}
		return into
	}
	for round := range 60 {
		before, after := grow("", files{}), grow("", files{})
		base, head := fmt.Sprintf("%040x", 2*round), fmt.Sprintf("%040x", 2*round+1)
		repo.Add(githubtest.Commit{SHA: base, Files: before})
		repo.Add(githubtest.Commit{SHA: head, Parents: []string{base}, Files: after})
		repo.TreeLimit = round % 2 * 3

		changed := map[string]bool{}
		for _, sides := range [][2]files{{before, after}, {after, before}} {
			for name, text := range sides[0] {
				if other, ok := sides[1][name]; !ok || other != text {
					changed[name] = true
				}
			}
		}
		change, err := source.Open(t.Context(), base, head)
		require.NoError(t, err)
		assert.ElementsMatch(t, slices.Collect(maps.Keys(changed)), change.Paths)
		assert.Equal(t, before, readAll(t, change.Base))
		assert.Equal(t, after, readAll(t, change.Head))
		require.NoError(t, change.Close())
		assert.LessOrEqual(t, source.Cache.used, 4000)
	}
}

func TestTheCacheIsNotSharedBetweenRepositories(t *testing.T) {
	server := githubtest.NewUnchecked(t)
	source, repo := connect(t, server)
	head := repo.Commit("", files{"secret.go": "1"})
	require.NoError(t, open(t, source, head).Close())

	server.Repo("other/r")
	source.Repo.Owner = "other"
	_, err := (&session{Source: source, ctx: t.Context()}).listing(head)
	assert.True(t, github.IsNotFound(err))
}
