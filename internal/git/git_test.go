package git

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/filetree"
)

type folder struct {
	*testing.T
	dir string
}

func newRepo(t *testing.T, flags ...string) folder {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	f := folder{t, t.TempDir()}
	f.git(append([]string{"init", "-q", "-b", "main"}, flags...)...)
	return f
}

func (f folder) git(args ...string) string {
	f.Helper()
	out, err := exec.Command("git", append([]string{"-C", f.dir, "-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...).CombinedOutput()
	require.NoError(f, err, string(out))
	return strings.TrimSpace(string(out))
}

func (f folder) write(name, text string) {
	f.Helper()
	require.NoError(f, os.MkdirAll(filepath.Dir(filepath.Join(f.dir, name)), 0o777))
	require.NoError(f, os.WriteFile(filepath.Join(f.dir, name), []byte(text), 0o666))
}

func (f folder) commit(subject string) string {
	f.git("add", "-A")
	f.git("commit", "-q", "--allow-empty", "-m", subject)
	return f.git("rev-parse", "HEAD")
}

func (f folder) open(sub string) *Repo {
	repo, err := Open(f.Context(), filepath.Join(f.dir, sub))
	require.NoError(f, err)
	f.Cleanup(func() { assert.NoError(f, repo.Close()) })
	return repo
}

func TestTreesHoldRegularFilesOnly(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		f := newRepo(t, "--object-format="+format)
		names := []string{".gitignore", "a/b/é x.go", "empty"}
		f.write(names[0], "ignored\n")
		f.write(names[1], "package b\n")
		f.write(names[2], "")
		f.write("ignored", "x")
		require.NoError(t, os.Symlink("ignored", filepath.Join(f.dir, "link")))
		commit := f.commit("one")
		repo := f.open("a/b")
		committed, err := repo.Tree(t.Context(), commit)
		require.NoError(t, err)
		onDisk, err := repo.WorkTree(t.Context())
		require.NoError(t, err)
		for _, tree := range []fs.FS{committed, onDisk} {
			require.NoError(t, fstest.TestFS(tree, names...))
			files, err := filetree.Files(tree)
			require.NoError(t, err)
			assert.Equal(t, names, files)
		}
	}
}

func TestASparseCheckoutStillHasEveryFile(t *testing.T) {
	f := newRepo(t)
	f.write("web/index.html", "page")
	f.write("hub/deep/hub.go", "package hub")
	f.commit("first")
	f.git("sparse-checkout", "set", "web")
	require.NoDirExists(t, filepath.Join(f.dir, "hub"))
	f.write("web/index.html", "edited")
	files, err := f.open(".").WorkTree(t.Context())
	require.NoError(t, err)
	for name, want := range map[string]string{"web/index.html": "edited", "hub/deep/hub.go": "package hub"} {
		got, err := fs.ReadFile(files, name)
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
	}
}

func TestChangesInTheWorkTreeRunNoFilter(t *testing.T) {
	f := newRepo(t)
	f.write("kept", "1")
	f.write("edited", "1")
	f.write("old", "moved text")
	base := f.commit("one")
	f.git("mv", "old", "new")
	f.write("edited", "2")
	f.write(".gitattributes", "* filter=mark\n")
	f.git("config", "filter.mark.clean", "touch ran; cat")
	paths, err := f.open(".").ChangedInWorkTree(t.Context(), base)
	require.NoError(t, err)
	assert.Equal(t, []string{".gitattributes", "edited", "new", "old"}, paths)
	assert.NoFileExists(t, filepath.Join(f.dir, "ran"))
}

func TestHistoryCountsAMergedBranchOnce(t *testing.T) {
	f := newRepo(t)
	first := f.commit("first")
	f.git("checkout", "-q", "-b", "topic")
	f.commit("on the branch")
	f.git("checkout", "-q", "main")
	f.git("merge", "-q", "--no-ff", "-m", "merge", "topic")
	repo := f.open(".")
	branch, err := repo.DefaultBranch(t.Context())
	require.NoError(t, err)
	commits, err := repo.History(t.Context(), branch, 5)
	require.NoError(t, err)
	require.Len(t, commits, 2)
	assert.Equal(t, []Commit{{f.git("rev-parse", "HEAD"), "merge", first, commits[0].Time}, {first, "first", "", commits[1].Time}}, commits)
	assert.Equal(t, f.git("log", "-1", "--format=%ct"), strconv.FormatInt(commits[0].Time.Unix(), 10))

	for _, revision := range []string{"nonesuch", "--all", "^main"} {
		_, err = repo.Resolve(t.Context(), revision)
		assert.ErrorContains(t, err, "no commit is named")
	}
}

func TestOnlyACheckoutThatIsNamedMayBeAnotherUsers(t *testing.T) {
	f := newRepo(t)
	head := f.commit("first")
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
	_, err := Open(t.Context(), f.dir)
	require.Error(t, err)
	repo, err := OpenCheckout(t.Context(), f.dir)
	require.NoError(t, err)
	defer repo.Close()
	got, err := repo.Resolve(t.Context(), "HEAD")
	require.NoError(t, err)
	assert.Equal(t, head, got)
}
