package scenario

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/answer"
	"github.com/org/dtplan-action/analysis/internal/skeleton"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
)

// WithProposals puts a model's hypotheses before the other candidates, and makes one of two that are about the same
// hazard. No candidate is dropped or lowered, since the pull request may have steered the model.
func WithProposals(others []Candidate, proposals []answer.Hypothesis, head *source.Tree) []Candidate {
	var all []Candidate
	others = slices.Clone(others)
	for _, h := range proposals {
		c := ofProposal(h, head)
		if at := slices.IndexFunc(others, func(other Candidate) bool { return sameHazard(h, other) }); at >= 0 {
			c, others = unite(c, others[at]), slices.Delete(others, at, at+1)
		}
		all = append(all, c)
	}
	return append(all, others...)
}

func ofProposal(h answer.Hypothesis, head *source.Tree) Candidate {
	first, said := h.Places[0], h.Scenario
	stock := catalog.SurfaceNamed(h.Surface).Risk
	c := Candidate{
		Hypothesis: report.Hypothesis{
			Key: h.Key, Origin: report.OriginModel, Rule: report.OriginModel, Probability: h.Probability,
			Surface: h.Surface, Confidence: h.Confidence(), Title: h.Title, Detail: h.Mechanism, Evidence: h.Places,
			Trial: strings.Join(strings.Fields(said.Workload+" "+said.Faults+" "+said.Oracle), " "),
		},
		Func: h.Func, Family: stock.Family, Variant: catalog.Outline, Wanted: true,
		Experiment: catalog.Experiment{Workload: said.Workload, Faults: said.Faults, Oracle: said.Oracle, Observe: said.Observability},
	}
	if h.Promise != nil {
		c.AtStake = []report.Claim{*h.Promise}
	} else {
		c.AtStake = []report.Claim{{
			Text: "This does not happen: " + lower(h.Title) + ".", Inferred: true, Origin: "code", Source: report.Place{File: first.File, Line: first.Line},
		}}
	}
	if claim := &c.AtStake[0]; claim.Category == "" {
		claim.Category = append(slices.Clip(stock.Categories), "safety")[0]
	}
	if history := said.History; history != nil {
		c.Experiment.Model, c.Experiment.Checker, c.Experiment.Landed = history.Model, history.Checker, history.Landed
	}
	if b := said.Boundary; b != nil {
		c.Boundary = &report.ScenarioBoundary{
			Keys: b.Keys, Surfaces: b.Surfaces, PositiveControl: b.PositiveControl, NegativeControl: b.NegativeControl, LookAlikes: b.LookAlikes, Oracle: said.Oracle,
		}
	}
	if test := h.Test; test != nil {
		c.Patch = h.Patch
		c.Test = func(plan, scenario string) skeleton.Skeleton { return skeleton.Adopt(*test, head, plan, scenario) }
	}
	return c
}

// sameHazard takes the model's word only where both point into the same function, or quote the same promise.
func sameHazard(h answer.Hypothesis, other Candidate) bool {
	if other.Rule != report.NewPromise && other.Rule != report.StatedPromise && other.Evidence[0] == h.Places[0] && other.Surface == h.Surface {
		return true
	}
	if h.Lead != other.Key {
		return false
	}
	quoted := func(c report.Claim) bool { return !c.Inferred && !h.Promise.Inferred && c.Source == h.Promise.Source }
	return h.Promise != nil && slices.ContainsFunc(other.AtStake, quoted) || slices.ContainsFunc(h.Places, func(a report.Evidence) bool {
		return slices.ContainsFunc(other.Evidence, func(b report.Evidence) bool { return a.File == b.File && a.Function == b.Function })
	})
}

// unite keeps the rule's key. The rule's words lead if they were worth a comment, and the model's scenario always does.
func unite(proposed, found Candidate) Candidate {
	lead, second := found, proposed
	// A defect says more than that a promise is untested.
	promise := found.Rule == report.NewPromise || found.Rule == report.StatedPromise
	if proposed.Confidence == report.Medium && (found.Confidence == report.Low || found.Verdict.Status == report.Covered || promise) {
		lead, second = proposed, found
	}
	lead.Key, lead.Probability, lead.Wanted = found.Key, proposed.Probability, true
	lead.Also = slices.Concat([]report.Related{{
		Rule: second.Rule, Surface: second.Surface, Confidence: second.Confidence, Title: second.Title, Detail: second.Detail,
	}}, found.Also)
	for _, e := range second.Evidence {
		if !slices.Contains(lead.Evidence, e) {
			lead.Evidence = append(slices.Clip(lead.Evidence), e)
		}
	}
	lead.AtStake = slices.SortedStableFunc(slices.Values(slices.Concat(lead.AtStake, second.AtStake)), func(a, b report.Claim) int {
		return count(a.Inferred) - count(b.Inferred)
	})
	if proposed.Experiment.Workload != "" {
		lead.Experiment, lead.Trial, lead.Boundary = proposed.Experiment, proposed.Trial, cmp.Or(proposed.Boundary, lead.Boundary)
		lead.Experiment.Attack, lead.Experiment.Needs = found.Experiment.Attack, found.Experiment.Needs
	}
	if proposed.Test != nil {
		lead.Test, lead.Patch = proposed.Test, proposed.Patch
	}
	return lead
}
