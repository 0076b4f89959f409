package trace

import (
	"fmt"
	"slices"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

func (q *inquiry) repeated(earlier int) arm {
	label := "on its second run in one process"
	if earlier > 1 {
		label = fmt.Sprintf("on run %d in one process", earlier+1)
	}
	return arm{label, q.after(slices.Repeat([]string{q.test}, earlier)...)}
}

// failsOnRepeat returns after how many runs of its own the test fails, or 0.
func (q *inquiry) failsOnRepeat(before []string) int {
	if !q.can(runner.CanRepeat) {
		q.untried("a second run in one process, which dtplan cannot arrange under " + q.runner.Name)
		return 0
	}
	recorded := len(before) - len(without(before, q.test))
	for _, earlier := range distinct([]int{1, max(1, min(recorded, 100)), 1 + 3*q.round}) {
		if q.fails(q.repeated(earlier)) {
			return earlier
		}
	}
	q.refused = false
	return 0
}

// failedOnFirstRun reports whether the log shows that the test had not run before in its process.
func (q *inquiry) failedOnFirstRun() bool {
	s := q.symptom
	return s.Ordered && !s.Passed && !slices.Contains(s.Before, q.test) && !slices.Contains(s.Before, s.Within)
}

func (q *inquiry) notIdempotent(earlier int) *finding {
	if q.failedOnFirstRun() {
		q.note("It also fails that way when it is run again in one process. That is not the cause here: the log shows it failing on its first run.")
		return nil
	}
	p, ok := q.prove(q.repeated(earlier), q.alone(), 1)
	if !ok {
		return nil
	}
	found := q.accept(report.CauseNonIdempotent, "it fails when it has already run in the same process", p)
	found.Culprits = []string{q.test}
	q.findState(found, p.treated, failed)
	if len(q.result.State) > 0 {
		q.result.Summary = "it leaves " + stateList(q.result.State) + " changed, and so fails when it is run again"
	}
	return found
}
