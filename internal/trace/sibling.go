package trace

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/runner"
)

// likeSibling spares the search for a subtest that fails on the same line as one whose cause is known. That one's proof
// is repeated on it, and its root stands for both.
func (q *inquiry) likeSibling() *finding {
	for _, earlier := range q.finished {
		known, e := earlier.found, earlier.result
		if known == nil || e.SameAs != "" || !q.isSibling(earlier) || slices.Contains(known.Failing.Tests, q.test) || slices.Contains(known.Passing.Tests, q.test) {
			continue
		}
		inItsPlace := func(label string, c runner.Conditions) arm {
			c.Tests = slices.Clone(c.Tests)
			for i, test := range c.Tests {
				if test == earlier.test {
					c.Tests[i] = q.test
				}
			}
			return arm{label, c}
		}
		treated, control := inItsPlace(e.Evidence[0].Condition, known.Failing), inItsPlace(e.Evidence[1].Condition, known.Passing)
		if len(treated.Holds) == 1 {
			treated.label = pauseLabel(treated.Holds[0])
		}
		if !q.shows(treated, failed, min(experiment.RunsToSee(known.rate), 20)) {
			continue
		}
		p, ok := q.prove(treated, control, known.rate)
		if !ok {
			continue
		}
		found, r := q.accept(e.Cause, e.Summary, p), q.result
		found.Culprits, found.State, found.Sites = known.Culprits, known.State, known.Sites
		r.Polluters, r.Needs, r.State, r.Root, r.RootSummary, r.Related = e.Polluters, e.Needs, e.State, e.Root, e.RootSummary, e.Related
		r.SameAs, e.Also, q.twin = e.Test, append(e.Also, r.Test), earlier
		return found
	}
	return nil
}

func (q *inquiry) isSibling(other *inquiry) bool {
	return other.symptom.Package == q.symptom.Package && parentOf(other.symptom) != "" && parentOf(other.symptom) == parentOf(q.symptom) &&
		!experiment.Unsigned(q.want) && experiment.SameFailure(other.want, q.want)
}

// parentOf returns the test of which another is a subtest or a case, or "".
func parentOf(s runner.Symptom) string {
	if name, _, cased := strings.Cut(s.Test, "["); s.Within == "" && cased {
		return name
	}
	return s.Within
}
