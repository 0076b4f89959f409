package script_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/runnertest"
	"github.com/org/dtplan-action/internal/runner/script"
)

func TestHolds(t *testing.T) {
	t.Parallel()
	at := func(line int) report.Place { return report.Place{File: "all.test.js", Line: line} }
	for prefix, framework := range map[string]runner.Runner{"": script.Jest, "all.test.js > ": script.Vitest} {
		t.Run(framework.Name, func(t *testing.T) {
			t.Parallel()
			p := installed(t, runnertest.Unpack(t, "testdata/holds.txtar"))
			suite := p.Open(t, framework, "all.test.js", nil)
			run := func(test string, c runner.Conditions) (runner.Result, runner.Outcome) {
				c.Tests = []string{prefix + test}
				return runnertest.Last(t, suite, c)
			}

			_, watched := run("timers", runner.Conditions{Steps: true, Probe: []runner.SiteKind{runner.SiteSleep}})
			own := slices.DeleteFunc(watched.Steps, func(step runner.Step) bool { return step.Thread != runner.TestThread })
			require.Equal(t, at(38), own[len(own)-1].Place, "the test is still itself after a wait")
			require.Len(t, watched.Sites, 1, "a sleep is still known once it is marked")

			runnertest.StaysSound(t, suite, prefix+"promises", "Queue.run", "callback")
			runnertest.StaysSound(t, suite, prefix+"timers", "tick")
			runnertest.StaysSound(t, suite, prefix+"fake timers", "fs.readFile")
			runnertest.StaysSound(t, suite, prefix+"awaits the outside", "socket", "socket#2", "zlib.gzip", "child_process")

			_, watched = run("awaits the outside", runner.Conditions{Steps: true})
			accepted := slices.IndexFunc(watched.Steps, func(step runner.Step) bool { return step.Thread == "socket#2" })
			require.Equal(t, at(54), watched.Steps[accepted].Place, "a server's socket comes from the line that listens")

			_, watched = run("is refused", runner.Conditions{Steps: true})
			require.Equal(t, runner.TestThread, watched.Steps[len(watched.Steps)-1].Thread, "a call that throws at once cannot be late")

			for test, hold := range map[string]runner.Hold{
				"requests race": {Place: at(75), Thread: "fs.stat", For: 500 * time.Millisecond},
				"a child races": {Place: at(80), Thread: "child_process", For: time.Minute},
			} {
				held, _ := run(test, runner.Conditions{Holds: []runner.Hold{hold}})
				require.Equal(t, runner.Failed, held.Status, test)
			}

			write := runner.Hold{Place: report.Place{File: "store.js", Line: 4}, Thread: "fs.writeFile", For: 400 * time.Millisecond}
			patch := runnertest.ReadsEarly(t, suite, prefix+"reads early", write, at(69))
			suite = p.Open(t, framework, "all.test.js", patch.Files)
			waited, _ := run("reads early", runner.Conditions{Holds: []runner.Hold{write}})
			require.Equal(t, runner.Passed, waited.Status, waited.Message)
		})
	}
}
