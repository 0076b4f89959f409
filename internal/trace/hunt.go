package trace

import (
	"context"
	"time"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// Quarry is a test to hunt in, whose runner and package are known.
type Quarry struct {
	Runner        *runner.Runner
	Package, Test string
	// Place is where it is declared.
	Place report.Place
}

// mostShares keeps the time of one hunt from getting too short to prove anything.
const mostShares = 3

// Hunt searches several tests for a flake, in builds that they share, and returns a result for each. A test is flaky
// only if a cause is proven, or if it both passes and fails by itself. The request's Logs and Test are not used.
func Hunt(ctx context.Context, request Request, quarries []Quarry) (*report.Trace, error) {
	t := newTracer(request)
	err := t.huntAll(ctx, quarries)
	return t.publishable(), err
}

func (t *tracer) huntAll(ctx context.Context, quarries []Quarry) (err error) {
	if len(quarries) == 0 {
		return nil
	}
	t.request.Test = quarries[0].Test
	if err := t.prepare(); err != nil {
		return InputError{err}
	}
	if t.lab, err = experiment.NewLab(t.root); err != nil {
		return err
	}
	defer t.cleanUp()
	t.learnSecrets(nil)
	ctx, cancel := context.WithTimeout(ctx, t.budget)
	defer cancel()
	deadline, _ := ctx.Deadline()
	t.report.Results = make([]report.TraceResult, len(quarries))
	for i, quarry := range quarries {
		l, result := lead{quarry.Runner, runner.Symptom{Package: quarry.Package, Test: quarry.Test}}, &t.report.Results[i]
		*result = l.result()
		result.Symptom.Place = &quarry.Place
		t.budget = time.Until(deadline) / time.Duration(min(len(quarries)-i, mostShares))
		share, cancel := context.WithTimeout(ctx, t.budget)
		t.follow(share, l, result, true)
		cancel()
		if q := t.finished[i]; result.Verdict == report.VerdictFlaky && !result.Proven && (!q.solo.Mixed() || q.dirtied()) {
			result.Verdict = report.VerdictNotReproduced
		}
		t.report.Runs += result.Runs
	}
	return nil
}
