package trace

import (
	"slices"

	"github.com/org/dtplan-action/internal/report"
)

// brittle looks for tests after which one that always fails alone passes.
func (q *inquiry) brittle() *finding {
	if q.test == "" {
		return nil
	}
	q.progress("looking for a test that it needs")
	q.allow(0.25)
	orders := q.candidateOrders()
	if i := slices.Index(q.allTests(), q.test); i > 0 {
		// It was written to pass in the unshuffled order, most likely after its neighbour.
		orders = slices.Insert(orders, 0, q.tests[i-1:i], q.tests[:i])
	}
	for _, order := range orders {
		if len(order) == 0 || !q.more() || !q.solo.Always() {
			break
		}
		t, order := q.runAfter(order, "in other orders", true)
		if t.sight != passed || len(order) == 0 {
			continue
		}
		needs, p, ok := q.shrinkOrder(order, "in other orders", passed, true)
		if !ok {
			continue
		}
		found := q.accept(report.CauseBrittle, "it passes only after "+list(needs), p)
		q.result.Needs, found.Culprits = needs, needs
		q.findState(found, p.control, passed)
		if len(q.result.State) > 0 {
			q.result.Summary = "it relies on " + list(needs) + " to set " + stateList(q.result.State)
		}
		return found
	}
	return nil
}
