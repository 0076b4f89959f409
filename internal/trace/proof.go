package trace

import (
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

const (
	firstLook = 5
	// The arms are compared after 5, 10, 20... runs each. Every look is another chance of a fluke, so those after the
	// first must clear a higher bar, which keeps the whole proof under 0.01.
	firstBar, laterBar = 0.01, 0.001
	largestArm         = 640
)

// finding is a proven cause.
type finding struct {
	runner.Diagnosis
	// rate is how often Failing fails.
	rate float64
}

type proof struct {
	treated, control           arm
	treatedTally, controlTally tally
	p                          float64
}

func (p proof) arms() []report.TraceArm {
	return []report.TraceArm{reportArm(p.treated.label, p.treatedTally), reportArm(p.control.label, p.controlTally)}
}

func reportArm(label string, t tally) report.TraceArm {
	return report.TraceArm{Condition: label, Failed: t.failed, Runs: t.runs}
}

// prove runs two arms in turn, on fresh runs, until the treated one is shown to fail more often or that is hopeless.
// rate is how often the treated arm is expected to fail.
func (q *inquiry) prove(treated, control arm, rate float64) (proof, bool) {
	p := proof{treated: treated, control: control}
	q.progress("comparing: %s, against %s", treated.label, control.label)
	for rounds, look, bar := 0, firstLook, firstBar; look <= largestArm; look, bar = 2*look, laterBar {
		for ; rounds < look; rounds++ {
			if t := q.try(treated); t.sight != unseen {
				p.treatedTally.add(t.sight == failed)
			}
			// A control that fails in any way is no control.
			if t := q.try(control); t.sight != unseen {
				p.controlTally.add(t.sight != passed)
			}
			if q.stopped() {
				return p, false
			}
		}
		// A test that comes and goes by itself gets many chances to split five runs evenly, one for each cause tried.
		if q.solo.mixed() {
			bar = laterBar
		}
		if p.p = fisher(p.treatedTally, p.controlTally); p.p < bar {
			return p, true
		}
		// After this many failures were due, the arms should have begun to part.
		due := float64(look) * rate
		if due >= 5 && p.p > 0.5 || due >= 10 && p.p > 0.2 || due >= 20 && p.p > 0.02 || due >= 40 {
			break
		}
	}
	return p, false
}

// accept enters a proof in the result.
func (q *inquiry) accept(cause, summary string, p proof) *finding {
	q.result.Cause, q.result.Proven, q.result.Summary = cause, true, summary
	q.result.Evidence, q.result.P = p.arms(), p.p
	return &finding{
		Diagnosis: runner.Diagnosis{Test: q.test, Cause: cause, Failure: q.want, Failing: p.treated.Conditions, Passing: p.control.Conditions},
		rate:      p.treatedTally.rate(),
	}
}
