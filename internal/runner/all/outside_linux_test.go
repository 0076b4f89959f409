package all_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/trace"
)

func (w *world) pytest(ctx context.Context, request trace.Request) report.TraceResult {
	w.t.Helper()
	request.Dir, request.Env, request.Budget, request.Runners = w.Dir, w.Env, 20*time.Minute, only("pytest")
	traced, err := trace.Run(ctx, request)
	require.NoError(w.t, err)
	if len(traced.Results) == 0 {
		return report.TraceResult{}
	}
	return traced.Results[0]
}

func (w *world) write(name, text string) {
	require.NoError(w.t, os.MkdirAll(filepath.Dir(filepath.Join(w.Dir, name)), 0o700))
	require.NoError(w.t, os.WriteFile(filepath.Join(w.Dir, name), []byte(text), 0o600))
}

func TestWhatAnEarlierRunLeft(t *testing.T) {
	const imports = "import os\nfrom pathlib import Path\n\n"
	for name, c := range map[string]struct{ before, tests, command, verdict, cause, note string }{
		"a new file, beside one that the wrapper built": {
			tests:   "def test_a():\n    Path('state').touch()\n\ndef test_b():\n    assert Path('built').exists() and not Path('state').exists()\n",
			command: "touch -d 2020-01-01 built; pytest test_it.py", verdict: report.VerdictFlaky, cause: report.CausePolluter, note: "The run left `state` changed"},
		"a tracked file and one in the home": {
			tests:   "def test_a():\n    Path('tracked').write_text('x')\n    (Path.home() / 'x').touch()\n\ndef test_b():\n    assert Path('tracked').read_text() != 'x' and not (Path.home() / 'x').exists()\n",
			command: "pytest test_it.py", verdict: report.VerdictFlaky, cause: report.CausePolluter, note: "`~/x`"},
		"an ignored file that was deleted": {
			tests:   "def test_a():\n    os.remove('dev.db')\n\ndef test_b():\n    assert Path('dev.db').exists()\n",
			command: "pytest test_it.py", verdict: report.VerdictFlaky, cause: report.CausePolluter, note: "The run left `dev.db` changed"},
		"a file that hides the failure": {
			tests:   "def test_a():\n    assert Path('state').exists()\n\ndef test_b():\n    Path('state').touch()\n",
			command: "pytest test_it.py", verdict: report.VerdictFlaky, cause: report.CauseBrittle, note: "only because the run left `state`"},
		"a file from before the command": {
			before: "touch old.db", tests: "def test_b():\n    assert not Path('old.db').exists()\n",
			command: "pytest test_it.py", verdict: report.VerdictBroken, note: "`old.db` as found, and passes with that as git has it. If an earlier run left it, put it back, or set `reset`"},
		"a database": {
			tests:   "def test_b():\n    raise ValueError('duplicate key value violates unique constraint')\n",
			command: "pytest test_it.py", verdict: report.VerdictBroken, note: "set `reset`"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.write("test_it.py", imports+c.tests)
			w.Shell(t, c.before)
			result := w.pytest(t.Context(), trace.Request{Command: []string{"sh", "-c", c.command}})
			require.Equal(t, []string{c.verdict, c.cause}, []string{result.Verdict, result.Cause}, "%+v", result)
			require.Contains(t, strings.Join(result.Notes, "\n"), c.note)
		})
	}
}

// The test never ends by itself, so only the signal leads to its tear-down.
func TestAnInterruptedTestTearsDown(t *testing.T) {
	for name, request := range map[string]trace.Request{
		"rerun":   {Test: "test_it.py::test_waits", Command: []string{"pytest", "test_it.py"}},
		"wrapped": {Command: []string{"sh", "-c", "pytest test_it.py; true"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.write("test_it.py", `import os, signal, threading

signal.signal(signal.SIGINT, signal.default_int_handler)

def test_waits(request):
    request.addfinalizer(lambda: open(os.environ["FAR"] + "/torn-down", "w").close())
    with open("`+w.pipes+`/steps", "w") as steps:
        steps.write(".")
    threading.Event().wait()
`)
			ctx, interrupt := context.WithCancel(t.Context())
			defer w.answer(interrupt)()
			w.pytest(ctx, request)
			require.FileExists(t, filepath.Join(w.far, "torn-down"))
		})
	}
}

func TestATestThatKnowsTheRealHomeGetsIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("test_it.py", "import os\n\ndef test_a():\n    os.environ['HOME'] = '/'\n\ndef test_b():\n    if os.environ['HOME'] != '"+w.home+
		"':\n        raise ValueError(os.environ['HOME'] + ' is not "+w.home+"')\n")
	result := w.pytest(t.Context(), trace.Request{Command: []string{"pytest", "test_it.py"}})
	require.Equal(t, report.CausePolluter, result.Cause, "%+v", result)
}

func TestAnEditableInstallLeadsIntoTheCopy(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("src/shop/__init__.py", "from pathlib import Path\n\nLOCK = Path(__file__).parent / 'lock'\n")
	w.write("test_it.py", `import subprocess, sys
import shop

def test_a():
    shop.LOCK.touch()

def test_b():
    assert not shop.LOCK.exists()

def test_child():
    subprocess.run([sys.executable, "-c", "import shop; shop.LOCK.touch()"], check=True)
`)
	w.Shell(t, `python -m venv --without-pip .venv; site=$(echo .venv/lib/python*/site-packages)
		python -c 'import pytest; print(pytest.__path__[0] + "/..")' >"$site/tools.pth"; echo "$PWD/src" >"$site/shop.pth"`)
	before := w.files(w.Dir)
	result := w.pytest(t.Context(), trace.Request{Test: "test_it.py::test_b", Command: strings.Fields(".venv/bin/python -m pytest test_it.py")})
	require.Equal(t, report.CausePolluter, result.Cause, "%+v", result)
	require.True(t, result.ReproChecked)
	require.Equal(t, before, w.files(w.Dir))
}
