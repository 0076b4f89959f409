package gocmd

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/testtool"
)

func TestFindsGoTestInACommand(t *testing.T) {
	testtool.Need(t, "make")
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "api"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "Makefile"), []byte("TAGS=db\ntest:\n\ttouch ran\n\tcd api && MODE=ci go test \\\n\t\t-tags $(TAGS) ./...\n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "ci.sh"), []byte("set -e\nexport MODE=ci\n(cd api; go vet .)\ngo test -short $(touch ran) | tee log\n"), 0o600))
	for line, want := range map[string]string{
		"go test -race -tags a,b -count 1 -coverprofile c.out ./x ./y":   ".  [./x ./y] [-tags=a,b] map[] [] race",
		"go -C api test --run=A/b -test.timeout 5m . -update -args -x y": "api  [.] [] map[run:A/b timeout:5m] [-update -x y]",
		"env GOFLAGS=-short MODE=ci go test":                             ". ci [] [] map[short:true] []",
		"gotestsum --format dots --packages ./x -- -parallel 2":          ".  [./x] [] map[parallel:2] []",
		"go run gotest.tools/gotestsum@latest --junitfile out.xml":       ".  [./...] [] map[] []",
		"make test":    "api ci [./...] [-tags=db] map[] []",
		"bash ci.sh":   ". ci [./...] [] map[short:true] []",
		"./ci.sh":      ". ci [./...] [] map[short:true] []",
		"go build ./x": "",
		"npm test":     "",
	} {
		var got []string
		for _, call := range Invocations(t.Context(), runner.Target{Dir: dir, Scratch: t.TempDir(), Command: proc.Shell(line), Env: []string{"PATH=" + os.Getenv("PATH")}}) {
			relative, _ := filepath.Rel(dir, call.Dir)
			got = append(got, fmt.Sprint(relative, " ", proc.Getenv(call.Env, "MODE"), " ", call.Packages, call.Build, call.Test, call.Extra))
			if call.Race {
				got = append(got, "race")
			}
		}
		assert.Equal(t, want, strings.Join(got, " "), line)
	}
	assert.NoFileExists(t, filepath.Join(dir, "ran"), "reading a command runs none of it")
}

func FuzzReadCall(f *testing.F) {
	f.Add("go test -run A/b -tags x ./... -args -v")
	f.Add("gotestsum --packages ./x -- -C")
	f.Fuzz(func(t *testing.T, line string) {
		for _, call := range ReadCall(strings.Split(line, " "), "/repo", nil) {
			for _, flag := range call.Build {
				require.Regexp(t, `^-\w+=`, flag)
			}
			require.Equal(t, call.Test["run"], strings.Join(SplitPattern(call.Test["run"], '|'), "|"))
		}
	})
}
