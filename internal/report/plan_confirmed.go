package report

import (
	"slices"
	"strings"
)

// Confirmation is what the runs of one head have found out about its plan.
type Confirmation struct {
	// Claimed means that the pull request's own code could have written the results. They then only add to the plan.
	Claimed  bool
	Results  []ConfirmResult
	Findings []StressFinding
}

// Confirmed returns a copy of the plan in which the reproduced hypotheses come first, and are high.
func (p *Plan) Confirmed(c Confirmation) *Plan {
	if len(c.Results)+len(c.Findings) == 0 {
		return p
	}
	plan := *p
	plan.Confirmation = &c
	var first, rest []Hypothesis
	for _, h := range p.Hypotheses {
		if plan.ResultOf(h).Verdict != VerdictReproduced {
			rest = append(rest, h)
			continue
		}
		if !c.Claimed {
			h.Confidence = High
		}
		first = append(first, h)
	}
	plan.Hypotheses = append(first, rest...)
	plan.Quiet = len(plan.Risks())+len(c.Findings) == 0
	return &plan
}

// ResultOf returns what became of a hypothesis, or a zero result.
func (p *Plan) ResultOf(h Hypothesis) ConfirmResult {
	if p.Confirmation != nil {
		if i := slices.IndexFunc(p.Confirmation.Results, func(r ConfirmResult) bool { return r.Hypothesis == h.Key }); i >= 0 {
			return p.Confirmation.Results[i]
		}
	}
	return ConfirmResult{}
}

// Cleared reports whether a hypothesis has left the comment: only a model held it, and its test passed.
func (p *Plan) Cleared(h Hypothesis) bool {
	return h.Origin == OriginModel && p.ResultOf(h).Verdict == VerdictNotReproduced && !p.Confirmation.Claimed
}

// Confirmable reports whether running anything could change the plan's comment: it has a risk, whose reach can be
// measured, a test that needs no author, or a Go function or test to stress.
func (p *Plan) Confirmable() bool {
	stressed := func(file string) bool {
		return strings.HasSuffix(file, "_test.go") || strings.HasSuffix(file, ".go") && p.FunctionCount > 0
	}
	return !p.Quiet || slices.ContainsFunc(p.Files, stressed) ||
		slices.ContainsFunc(p.Scenarios, func(s Scenario) bool { return s.Skeleton != "" && len(s.Holes) == 0 })
}
