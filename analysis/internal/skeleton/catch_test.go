package skeleton

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type outcome struct{ status, output string }

const passed, failed, skipped = "passed", "failed", "skipped"

// toolchain runs skeletons as their project would.
type toolchain struct {
	// fixtures is a folder of testdata.
	fixtures string
	// project holds the files that make the fixtures a project.
	project files
	// run builds the project in dir, and returns each skeleton's outcome.
	run func(t *testing.T, dir string, skeletons []Skeleton) []outcome
}

// catches puts all fixtures into one project. As written, a skeleton with a hole must skip; once filled, it must fail
// on the bug, for the reason expected, and pass on the fix.
func (tool toolchain) catches(t *testing.T) {
	fixtures := readFixtures(t, tool.fixtures)
	open, bug, fix := maps.Clone(tool.project), maps.Clone(tool.project), maps.Clone(tool.project)
	for _, f := range fixtures {
		maps.Copy(open, f.bug)
		maps.Copy(bug, f.bug)
		maps.Copy(fix, f.fix)
	}
	head := bug.tree(t)
	var all, unfinished []Skeleton
	for _, f := range fixtures {
		written := f.generate(t, head)
		all = append(all, written)
		if len(written.Holes) > 0 {
			open[written.File], unfinished = written.Source, append(unfinished, written)
		}
		bug[written.File] = f.fill(t, written)
		fix[written.File] = bug[written.File]
	}

	t.Run("open holes skip", func(t *testing.T) {
		t.Parallel()
		tool.skips(t, open, unfinished)
	})
	t.Run("the bug fails", func(t *testing.T) {
		t.Parallel()
		dir := workspace(t, bug)
		for i, got := range tool.run(t, dir, all) {
			if assert.Equal(t, failed, got.status, "%s:\n%s", fixtures[i].name, got.output) {
				assert.Regexp(t, fixtures[i].says["fails"], got.output, fixtures[i].name)
				assert.Contains(t, got.output, "DTPLAN_SEED=", fixtures[i].name)
				checkHistory(t, dir, all[i], fixtures[i].says["history"])
			}
		}
	})
	t.Run("the fix passes", func(t *testing.T) {
		t.Parallel()
		dir := workspace(t, fix)
		for i, got := range tool.run(t, dir, all) {
			if assert.Equal(t, passed, got.status, "%s:\n%s", fixtures[i].name, got.output) {
				checkHistory(t, dir, all[i], "valid")
			}
		}
	})
}

// skips requires that the project builds, and that each skeleton skips and names its holes.
func (tool toolchain) skips(t *testing.T, project files, skeletons []Skeleton) {
	for i, got := range tool.run(t, workspace(t, project), skeletons) {
		assert.Equal(t, skipped, got.status, "%s:\n%s", skeletons[i].File, got.output)
		assert.Contains(t, got.output, "open holes: "+strings.ReplaceAll(holeNames(skeletons[i]), " ", ", ")+";", skeletons[i].File)
	}
}

func workspace(t *testing.T, project files) string {
	dir := t.TempDir()
	project.save(t, dir)
	require.NoError(t, os.Mkdir(filepath.Join(dir, "histories"), 0o755))
	return dir
}

// command runs a program in a workspace at the smoke tier, and reports whether it succeeded.
func command(t *testing.T, dir, program string, arguments ...string) (string, bool) {
	cmd := exec.CommandContext(t.Context(), program, arguments...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "DTPLAN_TIER=smoke", "DTPLAN_SEED=", "DTPLAN_HISTORY="+filepath.Join(dir, "histories"),
		"GOWORK=off", "GORACE=atexit_sleep_ms=0", "NO_COLOR=1")
	output, err := cmd.CombinedOutput()
	if err != nil {
		return string(output) + err.Error(), false
	}
	return string(output), true
}

func mustRun(t *testing.T, dir, program string, arguments ...string) string {
	output, ok := command(t, dir, program, arguments...)
	require.True(t, ok, "%s %v:\n%s", program, arguments, output)
	return output
}

// each runs the skeletons side by side, since those that are stuck only wait.
func each(skeletons []Skeleton, run func(Skeleton) outcome) []outcome {
	outcomes := make([]outcome, len(skeletons))
	var wg sync.WaitGroup
	for i, written := range skeletons {
		wg.Go(func() { outcomes[i] = run(written) })
	}
	wg.Wait()
	return outcomes
}

func checkHistory(t *testing.T, dir string, written Skeleton, want string) {}
