package pytest

import (
	"slices"

	"github.com/org/dtplan-action/internal/runner"
)

// logOrder is what each process of a verbose session ran.
type logOrder struct {
	byWorker map[string][]string
	// first is where each test first failed, and recovered says that it passed after that.
	first     map[string]position
	recovered map[string]bool
}

type position struct {
	worker string
	index  int
}

func (t *transcript) order() logOrder {
	o := logOrder{map[string][]string{}, map[string]position{}, map[string]bool{}}
	distributed := slices.ContainsFunc(t.attempts, func(a attempt) bool { return a.worker != "" })
	for _, a := range t.attempts {
		// xdist also prints each test as it is handed out, with no worker.
		if distributed && a.worker == "" || a.outcome == "SKIPPED" {
			continue
		}
		ran := o.byWorker[a.worker]
		// A failure in teardown, or a retry, prints the test again.
		if len(ran) == 0 || ran[len(ran)-1] != a.test {
			ran = append(ran, a.test)
			o.byWorker[a.worker] = ran
		}
		_, failed := o.first[a.test]
		if a.outcome == "PASSED" {
			o.recovered[a.test] = failed
		} else if !failed {
			o.first[a.test] = position{a.worker, len(ran) - 1}
		}
	}
	return o
}

func (o logOrder) describe(s *runner.Symptom) {
	if at, ok := o.first[s.Test]; ok {
		s.Before, s.Ordered, s.Passed = o.byWorker[at.worker][:at.index:at.index], true, o.recovered[s.Test]
	}
}
