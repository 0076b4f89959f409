//go:build unix

package wrapper_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/runnertest"
	"github.com/org/dtplan-action/internal/runner/wrapper"
	"github.com/org/dtplan-action/internal/testtool"
)

func TestTestsAreFoundAndNoStepRuns(t *testing.T) {
	testtool.Need(t, "make")
	dir, ran := t.TempDir(), filepath.Join(t.TempDir(), "ran")
	for name, text := range map[string]string{
		"Makefile":         "export MODE = made\nX := $(shell touch $(RAN))\ntest:\n\t+touch $(RAN)\n\ttouch $(RAN) && $(MAKE) -C api unit\n",
		"api/Makefile":     "unit:\n\ttouch $(RAN)\n\tpytest \\\n\t\t-q $(shell pwd)/tests\n",
		"ci/test.sh":       "#!/bin/bash\ncd \"$(dirname \"${BASH_SOURCE[0]}\")/..\"\ntouch $RAN\n. ci/settings\ntimeout 5m pytest --seed $(touch $RAN) \"$@\"\ntouch $RAN\n",
		"ci/settings":      "export MODE=sourced\n",
		"package.json":     `{"scripts": {"pretest": "touch $RAN", "test": "touch $RAN && npm run unit --", "unit": "cross-env MODE=npm jest --ci"}}`,
		"api/package.json": `{"scripts": {"test": "jest"}}`,
		"bin/poetry":       "#!/bin/sh\nshift\nMODE=launched exec \"$@\"\n",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, proc.WriteScript(filepath.Join(dir, name), text))
	}
	target := runnertest.InCopy(t, runner.Target{Root: dir, Dir: dir, Env: []string{"RAN=" + ran, "PATH=" + dir + "/bin:" + os.Getenv("PATH")}})
	for line, want := range map[string]string{
		"make test":                         "./api made pytest -q ./api/tests",
		"ci/test.sh -k slow":                ". sourced pytest -k slow",
		"bash -eo pipefail ci/test.sh":      ". sourced pytest",
		"npm test -- -t adds":               ". npm jest --ci -t adds",
		"npm --prefix api t":                "./api  jest",
		"(cd api); yarn jest a":             ".  jest a",
		"npm test --workspaces":             "",
		"touch $RAN; poetry run pytest -x":  ". launched pytest -x",
		"pip install pytest && touch $RAN":  "",
		"cd api; out=$(MODE=inner pytest )": "./api inner pytest",
	} {
		target.Command = proc.Shell(line)
		var got []string
		for _, call := range wrapper.Read(t.Context(), target) {
			if call.Args[0] == "pytest" || call.Args[0] == "jest" {
				got = append(append(got, call.Dir, proc.Getenv(call.Env, "MODE")), wrapper.Known(call.Args)...)
			}
		}
		assert.Equal(t, want, strings.ReplaceAll(strings.Join(got, " "), target.Root, "."), line)
		require.NoFileExists(t, ran, line)
	}
}
