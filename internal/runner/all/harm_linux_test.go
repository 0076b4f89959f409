package all_test

import (
	"context"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/all"
	"github.com/org/dtplan-action/internal/runner/runnertest"
	"github.com/org/dtplan-action/internal/testtool"
	"github.com/org/dtplan-action/internal/trace"
)

var seeds = flag.Uint64("seeds", 1, "how many suites to make up for each runner")

// TestNothingIsLost asks more than the plain runner gives. The checkout and the home must hold exactly what their user
// and another process put there. A file elsewhere must be as its test's tear-down leaves it, or else be set aside.
func TestNothingIsLost(t *testing.T) {
	for i, c := range []struct {
		name, test, command string
		// steps is about where a trace has proven the cause and gone on to the state, or as far as is quick.
		steps int
	}{
		{"go test", "TestC", "go test .", 80},
		{"pytest", "test_harm.py::test_c", "pytest", 80},
		{"jest", "victim", "jest", 30},
		{"vitest", "victim", "vitest run --globals", 8},
		{"cargo", "c_victim", "cargo test --lib --offline", 40},
	} {
		for seed := range *seeds {
			t.Run(fmt.Sprint(c.name, "/", seed), func(t *testing.T) {
				t.Parallel()
				random := rand.New(rand.NewPCG(seed, uint64(i)))
				w := newWorld(t)
				w.makeUpTests(random)
				want, far := w.files(w.Dir, w.home), w.files(w.far)

				ctx, interrupt := context.WithCancel(t.Context())
				defer interrupt()
				last, steps := 1+random.IntN(c.steps), 0
				done := w.answer(func() {
					steps++
					maps.Copy(want, w.writeBeside(steps))
					if steps == last {
						interrupt()
					}
				})
				traced, err := trace.Run(ctx, trace.Request{Dir: w.Dir, Env: w.Env, Test: c.test, Command: strings.Fields(c.command),
					Budget: 20 * time.Minute, Runners: only(c.name)})
				done()

				require.NoError(t, err)
				require.GreaterOrEqual(t, steps, last, "%+v", traced)
				require.Equal(t, report.TraceInterrupted, traced.Status)
				require.Equal(t, want, w.files(w.Dir, w.home))
				moved := filepath.Join(w.far, "moved")
				require.Contains(t, slices.Collect(maps.Values(w.files(w.far, rescued(t, traced)))), far[moved])
				delete(far, moved)
				require.Equal(t, far, w.files(w.far))
			})
		}
	}
}

func only(name string) []runner.Runner {
	r := all.Runners[slices.IndexFunc(all.Runners, func(r runner.Runner) bool { return r.Name == name })]
	r.Abilities = []runner.Ability{runner.CanOrder, runner.CanWatch, runner.CanReset}
	return []runner.Runner{r}
}

func rescued(t *testing.T, traced *report.Trace) string {
	dir := regexp.MustCompile("/[^`]*dtplan-rescued-\\d+").FindString(strings.Join(traced.Notes, "\n"))
	require.NotEmpty(t, dir, "the report says where the file went")
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

// world is a checkout, a home, a folder that is neither, and the pipes through which the tests report.
type world struct {
	*runnertest.Project
	t                *testing.T
	home, far, pipes string
}

func newWorld(t *testing.T) *world {
	w := &world{runnertest.Unpack(t, "testdata/harm.txtar"), t, t.TempDir(), t.TempDir(), t.TempDir()}
	// The toolchains stay where they are.
	w.Env = append(w.Env, strings.Fields(string(w.Shell(t, `echo "GOCACHE=$(go env GOCACHE) RUSTUP_HOME=${RUSTUP_HOME:-$HOME/.rustup}"`)))...)
	w.Env = append(w.Env, "HOME="+w.home, "PATH="+testtool.Installed(t, "pytest/bin")+":"+os.Getenv("PATH"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1",
		"FAR="+w.far, "MODULES="+testtool.Installed(t, "jest/node_modules"))
	require.Empty(t, string(w.Shell(t, `for file in tracked dev.db ~/.netrc ~/.history "$FAR/a" "$FAR/c" "$FAR/moved"; do echo "$file" >"$file"; done
		head -c 5000000 /dev/urandom >large.db; ln -s "$MODULES" node_modules; ln -s ~/.netrc linked; git init -q -b main; git add .; echo new >untracked`)))
	return w
}

func (w *world) makeUpTests(random *rand.Rand) {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	users := []string{"tracked", "untracked", "dev.db", "large.db", "linked", "$HOME/.netrc", "$HOME/.history", "new", "$HOME/new", "$TMPDIR/new"}
	for _, test := range []string{"a", "c"} {
		own, aside := filepath.Join(w.far, test), pick("", "$HOME/", "$TMPDIR/", w.far+"/")+test+".bak"
		steps := []string{fmt.Sprint(pick("rename ", "copy "), own, " ", aside), "write " + own, "rename " + w.far + "/moved taken"}
		for range 12 {
			step := pick("write", "delete", "rename", "copy") + " " + pick(users...)
			if strings.HasPrefix(step, "rename") || strings.HasPrefix(step, "copy") {
				step += " " + pick(users...)
			}
			steps = append(steps, step)
		}
		for range 2 {
			steps = slices.Insert(steps, random.IntN(len(steps)), "report "+w.pipes+"/steps "+w.pipes+"/answers")
		}
		if test == "a" {
			steps = append(steps, "write left")
		}
		w.Env = append(w.Env, "STEPS_"+test+"="+strings.Join(steps, "\n"), fmt.Sprint("UNDO_", test, "=rename ", aside, " ", own))
	}
}

// answer calls step each time that a test reports, and then lets the test go on.
func (w *world) answer(step func()) (done func()) {
	open := func(name string) *os.File {
		require.NoError(w.t, syscall.Mkfifo(filepath.Join(w.pipes, name), 0o600))
		pipe, err := os.OpenFile(filepath.Join(w.pipes, name), os.O_RDWR, 0)
		require.NoError(w.t, err)
		return pipe
	}
	steps, answers, ended := open("steps"), open("answers"), make(chan struct{})
	go func() {
		defer close(ended)
		defer answers.Close()
		for mark := make([]byte, 1); ; _, _ = answers.Write(mark) {
			if _, err := steps.Read(mark); err != nil {
				return
			}
			step()
		}
	}()
	return func() {
		steps.Close()
		<-ended
	}
}

// writeBeside has another process change and add files, as an editor or a server would, and returns their contents.
func (w *world) writeBeside(step int) map[string]string {
	written := map[string]string{}
	for _, path := range []string{w.Dir + "/dev.db", w.home + "/.history", fmt.Sprint(w.Dir, "/notes", step), w.home + "/new"} {
		written[path] = fmt.Sprint("step ", step)
	}
	script := fmt.Sprintf(`for path; do printf 'step %d' >"$path"; done`, step)
	if err := exec.Command("sh", append([]string{"-c", script, "sh"}, slices.Collect(maps.Keys(written))...)...).Run(); err != nil {
		w.t.Error(err)
	}
	return written
}

func (w *world) files(dirs ...string) map[string]string {
	files := map[string]string{}
	for _, dir := range dirs {
		require.NoError(w.t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if data, _ := os.ReadFile(path); err == nil && entry.Type().IsRegular() {
				files[path] = string(data[:min(len(data), 100)])
			} else if err == nil {
				files[path] = entry.Type().String()
			}
			return err
		}))
	}
	return files
}
