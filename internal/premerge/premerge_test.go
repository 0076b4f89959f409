package premerge_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/analysis"
	"github.com/org/dtplan-action/internal/confirm"
	"github.com/org/dtplan-action/internal/premerge"
	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang"
	"github.com/org/dtplan-action/internal/runner/runnertest"
	"github.com/org/dtplan-action/internal/trace"
)

// change unpacks an archive whose lines start with -| if only the base has them, and with +| if only the head does.
func change(t *testing.T, name string) (*runnertest.Project, confirm.Request) {
	p := runnertest.Unpack(t, "testdata/"+name+".txtar")
	base := fstest.MapFS{}
	// A hunt for every other cause is slow, and the subject of the runner's tests.
	brief := golang.Runner
	brief.Abilities = []runner.Ability{runner.CanHold, runner.CanRace}
	// The budget only bounds a hang, so that a loaded machine gets the same result.
	request := confirm.Request{Root: p.Dir, Head: os.DirFS(p.Dir), Base: base, Env: p.Env, Budget: time.Hour, Runners: []runner.Runner{brief}}
	require.NoError(t, fs.WalkDir(request.Head, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		both, err := fs.ReadFile(request.Head, file)
		require.NoError(t, err)
		side := func(own, other string) (text []byte) {
			for line := range strings.Lines(string(both)) {
				if !strings.HasPrefix(line, other) {
					text = append(text, strings.TrimPrefix(line, own)...)
				}
			}
			return text
		}
		old, head := side("-|", "+|"), side("+|", "-|")
		if old != nil {
			base[file] = &fstest.MapFile{Data: old}
		}
		if !slices.Equal(old, head) {
			request.Paths = append(request.Paths, file)
		}
		return os.WriteFile(filepath.Join(p.Dir, file), head, 0o644)
	}))
	plan, err := analysis.Plan(t.Context(), analysis.Request{Base: base, Head: request.Head, Paths: request.Paths})
	require.NoError(t, err)
	plan.Hypotheses, plan.Scenarios, plan.Quiet, request.Plan = nil, nil, true, plan
	require.True(t, plan.Confirmable())
	return p, request
}

func summary(result *report.Confirm) string {
	var lines []string
	for _, f := range result.Findings() {
		detail := f.Cause
		if f.Base != nil {
			detail = "base " + f.Base.Outcome
		}
		if f.Fix != nil {
			detail += ", with a patch"
		}
		lines = append(lines, fmt.Sprintf("%s at %s:%d, %s: %s\n", f.Kind, f.Place.File, f.Place.Line, detail, f.Message))
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

func TestPlantedFaultsAreFound(t *testing.T) {
	t.Parallel()
	p, request := change(t, "faulty")
	result, err := premerge.Run(t.Context(), request)
	require.NoError(t, err)
	t.Log(render.ConfirmText(result, render.Style{}), result.Stress.Untried)
	p.Want(t, summary(result))
	assert.Equal(t, "1 data race, 1 panic, 1 deadlock and 1 new flaky test found", render.ConfirmHeadline(result))

	crash := result.Findings()[slices.IndexFunc(result.Findings(), func(f report.StressFinding) bool { return f.Kind == report.StressPanic })]
	flags, command, isForced := strings.Cut(strings.ReplaceAll(crash.Repro, "'", ""), " -- ")
	require.True(t, isForced, crash.Repro)
	forced, err := trace.Run(t.Context(), trace.Request{Dir: p.Dir, Test: crash.Test, Force: strings.Split(flags, " --force ")[1:], Command: strings.Fields(command), Budget: time.Hour})
	require.NoError(t, err)
	assert.Equal(t, crash.Message, forced.Results[0].Symptom.Message, "the repro line brings it about")
}

func TestASoundChangeIsNotBlamedForOldFaults(t *testing.T) {
	t.Parallel()
	p, request := change(t, "sound")
	var steps []string
	request.Progress = func(line string) { steps = append(steps, line) }
	result, err := premerge.Run(t.Context(), request)
	require.NoError(t, err)
	p.Want(t, summary(result))
	assert.Contains(t, steps, "trying TestCareless on the base")
	assert.Equal(t, 5, result.Stress.Tried)
	assert.Equal(t, []int{2, 1}, []int{result.Stress.Added, result.Stress.Hunted})
	assert.Equal(t, "The plan has no hypothesis to confirm\n", render.ConfirmText(result, render.Style{}))
}

func TestWithNoTimeNothingIsClaimed(t *testing.T) {
	t.Parallel()
	_, request := change(t, "faulty")
	request.Budget = time.Nanosecond
	result, err := premerge.Run(t.Context(), request)
	require.NoError(t, err)
	assert.False(t, result.Found())
	assert.Zero(t, result.Runs)
}
