package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/skeleton"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
)

const (
	mostScenarios = 12
	// A quiet plan still offers a start on the findings that the answer to /plan shows.
	quietScenarios = 3
)

// A recorded history can refute claims of these categories.
var modelled = []string{"safety", "durability", "idempotency", "isolation", "ordering", "membership"}

var historyFields = []string{
	"operation id", "process", "invoke time", "completion time", "type", "key", "input", "output", "error", "time-out mark", "node", "fault epoch",
}

// addScenarios returns the candidate that each scenario was written for.
func (b *builder) addScenarios() (leads []Candidate) {
	// The risks lead the hypotheses, and those are in the candidates' order.
	risks := len(b.plan.Risks())
	for i, c := range b.Candidates {
		h := b.plan.Hypotheses[i]
		offered := risks == 0 && i < quietScenarios && c.Rule != report.StatedPromise && h.Coverage.Status != report.Covered
		if i >= risks && !c.Wanted && !offered {
			continue
		}
		if at := slices.IndexFunc(leads, c.sameTest); at >= 0 {
			share(&b.plan.Scenarios[at], h)
		} else if len(leads) < mostScenarios {
			leads = append(leads, c)
			b.addScenario(c, h)
		}
	}
	return leads
}

// share has a scenario try a further hypothesis.
func share(s *report.Scenario, h report.Hypothesis) {
	s.Hypotheses = append(s.Hypotheses, h.ID)
	if !slices.Contains(s.Claims, h.Claims[0]) {
		s.Claims = append(s.Claims, h.Claims[0])
	}
}

// sameTest reports whether one test serves two candidates: the halves of a pair, or two lines of one migration.
func (c Candidate) sameTest(other Candidate) bool {
	switch {
	case c.Test != nil, other.Test != nil, c.Rule != other.Rule, c.Origin != report.OriginRule:
		return false
	case c.Func == nil:
		return other.Func == nil && c.Evidence[0].File == other.Evidence[0].File
	}
	return c.Func == other.Peer && c.Peer == other.Func
}

func (b *builder) addScenario(c Candidate, h report.Hypothesis) {
	e := c.Experiment
	s := report.Scenario{
		ID: fmt.Sprintf("S%d", len(b.plan.Scenarios)+1), Name: strings.TrimSuffix(c.AtStake[0].Text, "."),
		Hypotheses: []string{h.ID}, Claims: slices.Clone(h.Claims), Family: c.Family, Summary: cmp.Or(c.Trial, e.Workload),
		Workload: e.Workload, Faults: e.Faults, Oracle: e.Oracle, Observability: e.Observe,
	}
	if e.Attack != "none" {
		s.Attack = e.Attack
	}
	for _, tier := range skeleton.Tiers {
		s.Tiers = append(s.Tiers, report.Tier{Name: tier.Name, Operations: tier.Operations, Seconds: int(tier.Duration.Seconds()), Faults: tier.Faults, Seeds: tier.Seeds})
	}
	written, err := b.skeleton(c, s)
	if err != nil {
		s.NoSkeleton = err.Error()
	}
	s.TargetFile, s.Skeleton, s.Run, s.Holes = written.File, written.Source, written.Run, written.Holes
	s.Test, s.Control, s.Patch = written.Test, written.Control, c.Patch
	// The stock boundary would not fit a model's scenario.
	stock := c.Origin == report.OriginRule
	if c.threatens(modelled...) || !stock && e.Model != "" {
		s.Model = modelOf(e, written.Check)
	}
	if s.Boundary = c.Boundary; s.Boundary == nil && stock && c.threatens("boundary", "fairness") {
		s.Boundary = b.boundaryOf(s.ID, c, !c.threatens("boundary"))
	}
	b.plan.Scenarios = append(b.plan.Scenarios, s)
}

func (b *builder) skeleton(c Candidate, s report.Scenario) (skeleton.Skeleton, error) {
	if c.Test != nil {
		return c.Test(b.plan.Path, s.ID), nil
	}
	request := skeleton.Request{
		Func: c.Func, Peer: c.Peer, Place: report.Place{File: c.Evidence[0].File, Line: c.Evidence[0].Line}, Subjects: c.Subjects,
		Family: c.Family, Variant: c.Variant, Experiment: c.Experiment, Base: b.Base, Head: b.Head,
		Plan: b.plan.Path, Scenario: s.ID, Claim: c.AtStake[0].Text, Risk: c.Title, Aim: s.Summary,
	}
	if c.Func != nil && b.Tests != nil {
		request.Example = b.Tests.Example(c.Func)
	}
	for _, earlier := range b.plan.Scenarios {
		request.Taken = append(request.Taken, earlier.TargetFile)
	}
	return skeleton.Generate(request)
}

func (c Candidate) threatens(categories ...string) bool {
	return slices.ContainsFunc(c.AtStake, func(claim report.Claim) bool { return slices.Contains(categories, claim.Category) })
}

// modelOf writes section 7.M. recorded holds the checker's flags if the skeleton records a history.
func modelOf(e catalog.Experiment, recorded string) *report.ScenarioModel {
	checker := "The scenario's own oracle."
	switch {
	case recorded != "":
		checker = report.Code("dtplan check HISTORY "+recorded) + ", on the history that the skeleton records"
	case e.Checker != "":
		checker = report.Code("dtplan check HISTORY " + e.Checker)
	}
	_, model, _ := strings.Cut(recorded, "--model ")
	return &report.ScenarioModel{
		Model: cmp.Or(model, e.Model, "what the oracle states"), History: historyFields, Checker: checker,
		Fault: e.Faults, Landed: cmp.Or(e.Landed, "The test records the fault as it injects it."),
		Ambiguous: "A time-out is unknown, not failed: the operation may take effect then, later or never. A run in which no fault landed proves nothing.",
		Shrink:    "Keep the seed. Halve the operations, then the faults, for as long as it still fails; the checker names the few operations that conflict.",
	}
}
