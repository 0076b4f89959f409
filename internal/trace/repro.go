package trace

import (
	"slices"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// reproduce finds a shell line that forces the failure, and sees it do so.
func (q *inquiry) reproduce(c runner.Conditions, rate float64) {
	c.Limit, c.Probe, c.Watch = 0, nil, false
	if line := q.suite.Repro(q.ctx, c); line != "" && (rate > 0.9 || c.Race) {
		// With no time left to check it, it is still a better guess than the test alone.
		if checked := q.checkLine(line, c, rate) == failed; checked || q.ctx.Err() != nil {
			q.result.Repro, q.result.ReproChecked = line, checked
			return
		}
	}
	if q.test == "" || q.stopped() {
		return
	}
	// The traced test is named apart, and a pin confined to some lines fails as well without that.
	c.Tests = c.Tests[:len(c.Tests)-1]
	words := writeForce(c)
	if len(words) == 0 {
		words = []string{"alone=on"}
	}
	dir, command := q.suite.Command()
	args := []string{"dtplan", "trace"}
	if dir != "" && dir != "." {
		args = append(args, "-C", dir)
	}
	args = append(args, "--test", q.test)
	for _, word := range words {
		args = append(args, "--force", word)
	}
	if t, err := q.force(words); err == nil && t.sight == failed {
		q.result.Repro, q.result.ReproChecked = proc.Join(slices.Concat(args, []string{"--"}, command)), true
	}
	q.refused = false
}

// needsOurHooks withdraws what a hunt has found, if the framework's own flags set the same conditions and the test then
// passes. Nothing recorded vouches for such a failure, so it is laid on dtplan's way of running tests.
func (q *inquiry) needsOurHooks(c runner.Conditions, rate float64) bool {
	line := q.suite.Repro(q.ctx, c)
	if line == "" || rate <= 0.9 || q.checkLine(line, c, rate) != passed {
		return false
	}
	if q.runner.Env != nil && q.runLine(line, q.runner.Env(q.suite), c, rate) != passed {
		return false
	}
	r := q.result
	*r = report.TraceResult{Runner: r.Runner, Package: r.Package, Test: r.Test, Verdict: r.Verdict, Repro: r.Repro, Runs: r.Runs, Tried: r.Tried, Untried: r.Untried}
	q.note("It failed under dtplan's hooks, but %s sets the same conditions without them and passes. That failure is not the test's.", report.Code(line))
	q.failing, q.failure = nil, runner.Failure{}
	return true
}

// checkLine runs a repro line as a user would, and remembers what it did.
func (q *inquiry) checkLine(line string, c runner.Conditions, rate float64) sight {
	if q.lines[line] == unseen {
		q.lines[line] = q.runLine(line, q.target.Env, c, rate)
	}
	return q.lines[line]
}

// runLine says that a line failed if any of its runs had the signature, and that it passed if all of them succeeded.
func (q *inquiry) runLine(line string, env []string, c runner.Conditions, rate float64) sight {
	others := without(c.Tests, q.test)
	own := func(s runner.Symptom) bool {
		// The record may hold the paths of another machine, which its first sighting here does not.
		same := experiment.SameFailure(q.want, s.Failure) || len(q.shown.Places) > 0 && experiment.SameFailure(q.want, q.shown) && experiment.SameFailure(q.shown, s.Failure)
		return same && (q.test == "" || !slices.Contains(others, s.Test))
	}
	if q.runner.ReproEnv != nil {
		env = slices.Concat(env, q.runner.ReproEnv(q.suite))
	}
	seen := passed
	for range experiment.RunsToSee(min(rate, 0.8)) {
		if q.stopped() || !q.resetOutside(q.target) {
			return unseen
		}
		ran, err := q.target.Run(q.ctx, proc.Command{Args: proc.Shell(line), Dir: q.target.Root, Env: env, Limit: q.budget / 3})
		if err != nil {
			return unseen
		}
		q.result.Runs++
		if ran.Status == 0 {
			continue
		}
		if log, _ := runner.Clean(ran.Output); slices.ContainsFunc(q.runner.ReadLog(q.lab.Back(log)), own) {
			return failed
		}
		seen = failedOtherwise
	}
	return seen
}
