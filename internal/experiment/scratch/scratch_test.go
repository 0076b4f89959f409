//go:build unix

package scratch_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/experiment/scratch"
	"github.com/org/dtplan-action/internal/proc"
)

// world is a checkout, its neighbours and a home folder.
type world struct {
	t         *testing.T
	dir, root string
	env       []string
}

func newWorld(t *testing.T, setUp string) *world {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	w := &world{t, dir, filepath.Join(dir, "shop"), []string{"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Join(dir, "home"),
		"GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com"}}
	w.sh(dir, w.env, "mkdir shop home; cd shop; git init -q; "+setUp)
	return w
}

func (w *world) sh(dir string, env []string, line string) string {
	w.t.Helper()
	ran, err := proc.Run(w.t.Context(), proc.Command{Args: proc.Shell("set -e; " + line), Dir: dir, Env: env})
	require.NoError(w.t, err)
	require.Zero(w.t, ran.Status, "%s", ran.Output)
	return strings.Join(strings.Fields(string(ran.Output)), " ")
}

func (w *world) copy() *scratch.Copy {
	c, err := scratch.New(w.t.Context(), w.t.TempDir(), scratch.Source{Root: w.root, Env: w.env})
	require.NoError(w.t, err)
	w.t.Cleanup(c.Close)
	return c
}

func (w *world) in(c *scratch.Copy, line string) string {
	w.t.Helper()
	return w.sh(c.Root, c.Env(w.env), line)
}

func (w *world) files() map[string]string {
	files := map[string]string{}
	require.NoError(w.t, filepath.WalkDir(w.dir, func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		files[path] = string(data[:min(len(data), 1000)])
		return err
	}))
	return files
}

func TestRunsAreUndoneAndReachNothingOfTheUsers(t *testing.T) {
	w := newWorld(t, `mkdir -p src ~/.shop; echo a >src/a; echo b >b; echo key >~/.shop/key; echo far >../far; ln -s ../far near
		ln -s "$PWD/b" whole; echo '*.db' >.gitignore; git add .; git commit -qm one; echo rows >dev.db`)
	before, c := w.files(), w.copy()
	const look = `cat src/a b near whole dev.db ../far ~/.shop/key; ls . "$TMPDIR"; git log --format=%s; git tag`
	first := w.in(c, look)
	require.Contains(t, first, "a b far b rows far key")
	for range 2 {
		w.in(c, `echo x >whole; echo x >near; echo x >../far; echo x >>dev.db; mv ~/.shop ~/.shop2; touch "$TMPDIR/t" new
			git commit -qam two; git tag v1; rm -r src; ln -s `+w.root+`/src src; mkdir -p ro/in; chmod 500 ro`)
		require.NoError(t, c.Restore())
		require.Equal(t, first, w.in(c, look))
	}
	c.Close()
	require.NoDirExists(t, c.Dir)
	require.Empty(t, c.Rescued())
	require.Equal(t, before, w.files())
}

func TestLargeIgnoredDataIsCopiedOnlyWhenOpened(t *testing.T) {
	w := newWorld(t, `echo data >.gitignore; mkdir data; for f in used unused; do echo start >data/$f; head -c 5000000 /dev/zero >>data/$f; done`)
	before, c := w.files(), w.copy()
	if runtime.GOOS != "linux" {
		require.Equal(t, []string{"data/unused", "data/used"}, c.Omitted)
		return
	}
	for range 2 {
		require.Equal(t, "start", w.in(c, `mv data/used data/moved; head -n1 data/moved; echo gone >data/moved`))
		require.NoError(t, c.Restore())
	}
	var stat syscall.Stat_t
	require.NoError(t, syscall.Stat(filepath.Join(c.Root, "data/unused"), &stat))
	require.EqualValues(t, 5000006, stat.Size)
	require.Zero(t, stat.Blocks)
	require.Equal(t, before, w.files())
}

func TestDependenciesAndNeighboursAreFound(t *testing.T) {
	w := newWorld(t, `printf 'node_modules\n.venv\ntarget\n' >.gitignore; mkdir -p node_modules/left node_modules/@shop packages/cart .venv target ../lib ~/.cargo
		echo left >node_modules/left/index.js; echo cart >packages/cart/index.js; ln -s ../../packages/cart node_modules/@shop/cart
		echo venv >.venv/pyvenv.cfg; touch target/CACHEDIR.TAG; echo lib >../lib/go.mod; echo tool >~/.cargo/config`)
	before, c := w.files(), w.copy()
	require.NoError(t, c.Write("packages/cart/index.js", []byte("patched\n")))
	require.NoError(t, c.Write("node_modules/left/index.js", []byte("instrumented\n")))
	require.ErrorContains(t, c.Write("../lib/go.mod", nil), "outside the repository")
	require.Equal(t, "patched instrumented venv lib tool",
		w.in(c, `cat node_modules/@shop/cart/index.js node_modules/left/index.js .venv/pyvenv.cfg ../lib/go.mod ~/.cargo/config; test ! -e target; mkdir node_modules/.vite`))
	require.Equal(t, before, w.files())
}

func TestKeepAndFork(t *testing.T) {
	w := newWorld(t, `echo old >a; echo b >b; touch stale`)
	c := w.copy()
	require.NoError(t, c.Remove("b"))
	w.in(c, `mkdir built; echo out >built/out; echo new >a; rm stale`)
	require.NoError(t, c.Keep())
	w.in(c, `echo run >built/out; rm a`)
	require.NoError(t, c.Restore())
	require.Equal(t, "out new", w.in(c, `cat built/out a; test ! -e stale`))
	fork, err := c.Fork(t.Context(), t.TempDir())
	require.NoError(t, err)
	defer fork.Close()
	require.Equal(t, "a stale old", w.in(fork, `ls; cat a`))
}

func TestAWorkTreeGetsARepositoryOfItsOwn(t *testing.T) {
	w := newWorld(t, `echo a >a; git add .; git commit -qm one; git worktree add -q ../second`)
	w.root = filepath.Join(w.dir, "second")
	before, c := w.files(), w.copy()
	require.Equal(t, w.root+" two one", c.Back(w.in(c, `git rev-parse --show-toplevel; git status --short; git commit -q --allow-empty -m two; git log --format=%s`)))
	require.Equal(t, before, w.files())
}

func TestPaths(t *testing.T) {
	w := newWorld(t, `mkdir ~/.kube ~/go; touch ~/.kube/config`)
	c := w.copy()
	for text, want := range map[string]string{"@": "#", "--dir=@/a:@": "--dir=#/a:#", "-I@/c": "-I#/c", "sqlite:///@/db": "sqlite:///#/db", "@2/a": "@2/a", "/mnt@": "/mnt@"} {
		paths := strings.NewReplacer("@", w.root, "#", c.Root)
		require.Equal(t, paths.Replace(want), c.Path(paths.Replace(text)))
		require.Equal(t, paths.Replace(text), c.Back(paths.Replace(want)))
	}
	env := c.Env(append(w.env, "KUBECONFIG="+w.dir+"/home/.kube/config", "GOCACHE="+w.root+"/.go"))
	require.Equal(t, proc.Getenv(env, "HOME")+"/.kube/config", proc.Getenv(env, "KUBECONFIG"))
	require.Equal(t, w.root+"/.go", proc.Getenv(env, "GOCACHE"))
	require.Equal(t, w.dir+"/home/go", proc.Getenv(env, "GOPATH"))
}

func TestACacheThatTheUserLacksOutlastsARun(t *testing.T) {
	w := newWorld(t, `touch a`)
	before, c := w.files(), w.copy()
	w.in(c, `for dir in $(go env GOCACHE GOMODCACHE); do mkdir -p "$dir"; echo built >"$dir/entry"; done`)
	require.NoError(t, c.Restore())
	require.Equal(t, "built built", w.in(c, `cat "$(go env GOCACHE)/entry" "$(go env GOMODCACHE)/entry"`))
	require.Equal(t, before, w.files())
}

func TestACheckoutIsCopiedToThePathThatBuildCachesKnow(t *testing.T) {
	w := newWorld(t, `touch a`)
	t.Setenv("TMPDIR", t.TempDir())
	open := func() (string, *scratch.Copy) {
		dir, err := scratch.Folder(w.root)
		require.NoError(t, err)
		c, err := scratch.New(t.Context(), dir, scratch.Source{Root: w.root, Env: w.env})
		require.NoError(t, err)
		return dir, c
	}
	dir, first := open()
	_, beside := open()
	defer beside.Close()
	require.NotEqual(t, first.Root, beside.Root)
	first.Close()
	scratch.RemoveAll(dir)
	_, next := open()
	defer next.Close()
	require.Equal(t, first.Root, next.Root)
}
