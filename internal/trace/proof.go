package trace

import (
	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// finding is a proven cause.
type finding struct {
	runner.Diagnosis
	// rate is how often Failing fails.
	rate float64
}

type proof struct {
	treated, control           arm
	treatedTally, controlTally experiment.Tally
	p                          float64
	// failure is the first that the treated arm showed.
	failure runner.Failure
}

func (p proof) arms() []report.TraceArm {
	return []report.TraceArm{reportArm(p.treated.label, p.treatedTally), reportArm(p.control.label, p.controlTally)}
}

func reportArm(label string, t experiment.Tally) report.TraceArm {
	return report.TraceArm{Condition: label, Failed: t.Failed, Runs: t.Runs}
}

// prove runs two arms in turn, on fresh runs, until the treated one is shown to fail more often or that is hopeless.
// rate is how often the treated arm is expected to fail.
func (q *inquiry) prove(treated, control arm, rate float64) (proof, bool) {
	p := proof{treated: treated, control: control}
	q.progress("comparing: %s, against %s", treated.label, control.label)
	compared, proven := experiment.Prove(rate, func(c *experiment.Comparison) (more bool) {
		if t := q.try(treated); t.sight != unseen {
			c.Treated.Add(t.sight == failed)
			if t.sight == failed && p.failure.Kind == "" {
				p.failure = t.own.Failure
			}
		}
		// A control that fails in any way is no control.
		if t := q.try(control); t.sight != unseen {
			c.Control.Add(t.sight != passed)
		}
		// A test that comes and goes by itself gets many chances to split five runs evenly, one for each cause tried.
		c.Wary = q.solo.Mixed()
		return !q.stopped()
	})
	p.treatedTally, p.controlTally, p.p = compared.Treated, compared.Control, compared.P
	return p, proven
}

// accept enters a proof in the result.
func (q *inquiry) accept(cause, summary string, p proof) *finding {
	q.result.Cause, q.result.Proven, q.result.Summary = cause, true, summary
	q.result.Evidence, q.result.P = p.arms(), p.p
	if q.hunting() && p.failure.Kind != "" {
		// The first failure that a hunt met may have had another cause, and other words, at the same line.
		q.shown = p.failure
	}
	return &finding{
		Diagnosis: runner.Diagnosis{Test: q.test, Cause: cause, Failure: q.want, Failing: p.treated.Conditions, Passing: p.control.Conditions},
		rate:      p.treatedTally.Rate(),
	}
}
