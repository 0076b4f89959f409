package runnertest

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// Last makes a run in which every test must be seen, and returns the result of the last.
func Last(t *testing.T, suite runner.Suite, c runner.Conditions) (runner.Result, runner.Outcome) {
	t.Helper()
	outcome, err := suite.Run(t.Context(), c)
	require.NoError(t, err)
	require.Len(t, outcome.Results, len(c.Tests), "%+v", outcome)
	return outcome.Results[len(c.Tests)-1], outcome
}

// States takes the steps of a trace once each, since a whole proof for every sort of state would take minutes.
// Each "case" line holds a polluter, its victim and the state, with " | " between. The first patch must cure it.
func (p *Project) States(t *testing.T, r runner.Runner, pkg string) {
	t.Helper()
	for _, line := range p.Settings("run") {
		p.Shell(t, line)
	}
	suite := p.Open(t, r, pkg, nil)
	var out strings.Builder
	for _, line := range p.Settings("case") {
		fields := strings.Split(line, " | ")
		tests, names := fields[:2], fields[2:]
		polluted, watched := Last(t, suite, runner.Conditions{Tests: tests, Watch: true})
		require.Equal(t, runner.Failed, polluted.Status, line)
		i := slices.IndexFunc(watched.Changes, func(c runner.Change) bool { return c.Name == names[0] })
		require.GreaterOrEqual(t, i, 0, "%s is not among %v", names[0], watched.Changes)
		reset, _ := Last(t, suite, runner.Conditions{Tests: tests, Reset: names})
		require.Equal(t, runner.Passed, reset.Status, "%s: %s", line, reset.Message)

		followed, err := suite.Run(t.Context(), runner.Conditions{Tests: tests, Reset: names[:1], Follow: true})
		require.NoError(t, err)
		change := watched.Changes[i]
		if change.Place.File == "" {
			require.NotEmpty(t, followed.Writes, line)
			// The guilty write is the last one before which the victim passes.
			keep := len(followed.Writes)
			for ; keep > 1; keep-- {
				if rewound, _ := Last(t, suite, runner.Conditions{Tests: tests, Reset: names[:1], Follow: true, Keep: keep - 1}); rewound.Status == runner.Passed {
					break
				}
			}
			change.Write = followed.Writes[keep-1]
		}

		fmt.Fprintf(&out, "%s: written at %v, fails at %v\n", change.Name, change.Place, polluted.Places)
		patches, blocker := suite.Patches(t.Context(), runner.Diagnosis{Test: tests[1], Cause: report.CausePolluter, Culprits: tests[:1], State: []runner.Change{change}})
		if len(patches) == 0 {
			out.WriteString("  no patch: " + blocker + "\n")
			continue
		}
		out.WriteString(p.Added(patches[0]))
		cured, _ := Last(t, p.Open(t, r, pkg, patches[0].Files), runner.Conditions{Tests: tests})
		require.Equal(t, runner.Passed, cured.Status, "%s: %s", line, cured.Message)
	}
	p.Want(t, out.String())
}

// Added lists the lines that a patch brings.
func (p *Project) Added(patch runner.Patch) string {
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(patch.Files)) {
		// A patch may create its file.
		old, _ := os.ReadFile(filepath.Join(p.Dir, name))
		for line := range strings.Lines(string(patch.Files[name])) {
			if line != "\n" && !strings.Contains("\n"+string(old), "\n"+line) {
				out.WriteString("  + " + line)
			}
		}
	}
	return out.String()
}
