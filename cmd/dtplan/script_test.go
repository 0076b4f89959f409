package main

import (
	"cmp"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/model/modeltest"
	"github.com/org/dtplan-action/internal/testtool"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"dtplan": main})
}

// TestScripts runs testdata/AREA/*.txtar as TestScripts/AREA/NAME.
func TestScripts(t *testing.T) {
	areas, err := filepath.Glob("testdata/*/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, areas)
	goEnv, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	require.NoError(t, err)
	caches := strings.Split(string(goEnv), "\n")
	source, err := filepath.Abs("../..")
	require.NoError(t, err)

	byArea := map[string][]string{}
	for _, script := range areas {
		area := filepath.Base(filepath.Dir(script))
		byArea[area] = append(byArea[area], script)
	}
	for area, scripts := range byArea {
		t.Run(area, func(t *testing.T) {
			t.Parallel()
			vars := []string{"SOURCE=" + source}
			if area == "runners" {
				vars = append(vars, runnerEnv(t)...)
			}
			testscript.Run(t, testscript.Params{
				Files:         scripts,
				UpdateScripts: *update,
				Cmds:          map[string]func(*testscript.TestScript, bool, []string){"status": expectStatus, "model": startModel, "requests": expectRequests, "shown": expectShown},
				Setup: func(env *testscript.Env) error {
					env.Values[modelOfScript{}] = modeltest.Start(t)
					env.Vars = append(append(env.Vars, vars...),
						"GOCACHE="+caches[0], "GOMODCACHE="+caches[1], "GOFLAGS=-buildvcs=false", "GOPROXY=off",
						"GORACE=atexit_sleep_ms=0", "DTPLAN_TOOLS="+os.Getenv("DTPLAN_TOOLS"),
						"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=test", "GIT_COMMITTER_NAME=test",
						"GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_EMAIL=test@example.com",
						"GIT_AUTHOR_DATE=2026-01-01T00:00:00Z", "GIT_COMMITTER_DATE=2026-01-01T00:00:00Z")
					return nil
				},
			})
		})
	}
}

// runnerEnv lets a script call pytest with Flask, jest and cargo.
func runnerEnv(t *testing.T) []string {
	tool := func(name string) string {
		path := filepath.Join(os.Getenv("DTPLAN_TOOLS"), name)
		if _, err := os.Stat(path); err != nil {
			testtool.Missing(t, path)
		}
		return path
	}
	testtool.Need(t, "cargo")
	home, err := os.UserHomeDir()
	require.NoError(t, err)
	return []string{
		"PATH=" + strings.Join([]string{tool("pytest/bin"), tool("jest/node_modules/.bin"), os.Getenv("PATH")}, ":"),
		"PYTHONPATH=src:" + tool("web-python"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1",
		"RUSTUP_HOME=" + cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup")), "CARGO_NET_OFFLINE=true",
		"npm_config_update_notifier=false",
	}
}

// expectStatus implements "status N PROGRAM ARG...": the program must exit with status N.
func expectStatus(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: status N PROGRAM ARG...")
	}
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := err.(*exec.ExitError) //nolint:errorlint // Exec does not wrap.
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}
