package bot

import (
	"slices"

	"github.com/org/dtplan-action/internal/report"
)

// planState is what a plan comment remembers.
type planState struct {
	// Warned means that it has shown risks, whose end is worth saying.
	Warned  bool    `json:"warned"`
	Answers Answers `json:"answers,omitempty"`
	// Head is the commit that Reading, Results and Findings are about.
	Head     string                 `json:"head,omitempty"`
	Reading  *report.Reading        `json:"reading,omitempty"`
	Results  []report.ConfirmResult `json:"results,omitempty"`
	Findings []report.StressFinding `json:"findings,omitempty"`
}

// next returns the state after an outcome, and the plan to show. Results last as long as their head does.
func (s planState) next(out Outcome) (planState, *report.Plan) {
	next := planState{Answers: out.Answers, Head: out.PullRequest.HeadSHA, Reading: out.Plan.Reading}
	var fresh []report.ConfirmResult
	for _, r := range out.results {
		fresh = append(fresh, shortened(r))
	}
	if s.Head == next.Head {
		next.Results, next.Findings = s.Results, s.Findings
	}
	next.Results, next.Findings = mergeResults(next.Results, fresh), mergeFindings(next.Findings, out.findings)
	plan := out.Plan.Confirmed(report.Confirmation{Claimed: Untrusted(out.PullRequest), Results: next.Results, Findings: next.Findings})
	// A push is planned before it is run, so its plan cannot say that what stress found is gone.
	next.Warned = s.Warned || len(plan.Risks()) > 0
	return next, plan
}

// line leaves out what would crowd out the plan, starting with what can be had elsewhere: the plan has the tests, and
// an artifact the answers.
func (s planState) line() string {
	s.Results = slices.Clone(s.Results)
	for _, shrink := range []func(){
		func() {
			for i, r := range s.Results {
				if r.Test != nil {
					s.Results[i].Test = &report.ConfirmTest{Name: r.Test.Name}
				}
			}
		},
		func() { s.Answers = nil },
		func() {
			for i := range s.Results {
				s.Results[i].Fix = nil
			}
		},
		func() { s.Findings = nil },
		func() { s.Results = nil },
	} {
		if line := stateLine(s); len(line) < maxComment/3 {
			return line
		}
		shrink()
	}
	return stateLine(s)
}
