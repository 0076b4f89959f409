// Package scenario turns hypotheses into a plan: its claims, coverage, scenarios and their argument. Hypotheses come as
// candidates, which finding.go makes of the rules' findings and promise.go of the project's promises.
package scenario

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/coverage"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/report"
)

// Input is what is known of a change or a project.
type Input struct {
	// Base is nil for a project.
	Base, Head *source.Tree
	// Candidates keep their order among those of one confidence.
	Candidates []Candidate
	// Claims holds further claims to list, which no candidate need put at stake.
	Claims []report.Claim
	// Tests may be nil.
	Tests *coverage.Index
	// Systems holds the stores and brokers that a test needs.
	Systems []report.System
	// Omitted counts the findings that were not made candidates.
	Omitted int
}

type builder struct {
	Input
	plan *report.Plan
	// claimRows and testRows hold indexes of the plan's lists.
	claimRows map[report.Claim]int
	testRows  map[*coverage.Test]int
	keys      map[string]int
}

// Build fills in the plan's claims and its sections from 3 on. The plan's scope, path and least confidence are set.
func Build(plan *report.Plan, input Input) {
	b := &builder{Input: input, plan: plan, claimRows: map[report.Claim]int{}, testRows: map[*coverage.Test]int{}, keys: map[string]int{}}
	b.Candidates = Ranked(input.Candidates)
	for _, c := range b.Candidates {
		b.addHypothesis(c)
	}
	for _, c := range input.Claims {
		b.claimID(c)
	}
	b.addEnvironment(b.addScenarios())
	b.addTechniques()
	b.addAdequacy()
	plan.Quiet = len(plan.Risks()) == 0
}

// Ranked returns the candidates in a plan's order: the surest first, and those that a test covers last.
func Ranked(candidates []Candidate) []Candidate {
	return slices.SortedStableFunc(slices.Values(candidates), func(a, b Candidate) int {
		return cmp.Or(count(a.Verdict.Status == report.Covered)-count(b.Verdict.Status == report.Covered), b.Confidence.Rank()-a.Confidence.Rank())
	})
}

func (b *builder) addHypothesis(c Candidate) {
	h := c.Hypothesis
	h.ID, h.Claims = fmt.Sprintf("H%d", len(b.plan.Hypotheses)+1), nil
	if b.keys[c.Key]++; b.keys[c.Key] > 1 {
		h.Key += fmt.Sprintf("-%d", b.keys[c.Key])
	}
	h.Coverage = report.Coverage{Status: cmp.Or(c.Verdict.Status, report.Unknown), Gap: c.Verdict.Gap, Text: c.Verdict.Text, Tests: b.cite(c)}
	for _, claim := range c.AtStake {
		if id := b.claimID(claim); !slices.Contains(h.Claims, id) {
			h.Claims = append(h.Claims, id)
			b.plan.Matrix = append(b.plan.Matrix, report.MatrixCell{Claim: id, Hypothesis: h.ID, Status: h.Coverage.Status, Gap: h.Coverage.Gap, Tests: h.Coverage.Tests})
		}
	}
	listed := func(g report.CoverageGap) bool { return g.Claim == h.Claims[0] }
	if c.Rule == report.StatedPromise && h.Coverage.Gap != "" && !slices.ContainsFunc(b.plan.Gaps, listed) {
		code := report.Place{File: h.Evidence[0].File, Line: h.Evidence[0].Line}
		b.plan.Gaps = append(b.plan.Gaps, report.CoverageGap{Claim: h.Claims[0], Kind: h.Coverage.Gap, Text: h.Coverage.Text, Source: code})
	}
	b.plan.Hypotheses = append(b.plan.Hypotheses, h)
}

// claimID lists a claim once, wherever it is repeated. A stock promise is listed once for each folder.
func (b *builder) claimID(c report.Claim) string {
	key := report.Claim{Text: c.Text}
	if c.Inferred {
		key.Source.File = path.Dir(c.Source.File)
	}
	row, listed := b.claimRows[key]
	if !listed {
		row, c.ID = len(b.plan.Claims), fmt.Sprintf("C%d", len(b.plan.Claims)+1)
		b.claimRows[key], b.plan.Claims = row, append(b.plan.Claims, c)
	}
	b.plan.Claims[row].Added = b.plan.Claims[row].Added || c.Added
	return b.plan.Claims[row].ID
}

const testsCited = 3

// cite lists the first few of a candidate's tests in the plan, and returns their ids.
func (b *builder) cite(c Candidate) []string {
	var ids []string
	for _, test := range c.Verdict.Tests[:min(len(c.Verdict.Tests), testsCited)] {
		if _, listed := b.testRows[test]; !listed {
			row := test.Describe()
			row.ID = fmt.Sprintf("T%d", len(b.plan.Tests)+1)
			b.testRows[test], b.plan.Tests = len(b.plan.Tests), append(b.plan.Tests, row)
		}
		row := &b.plan.Tests[b.testRows[test]]
		if c.Func != nil && test.Calls(c.Func) && !slices.Contains(row.Reaches, c.Func.FullName()) {
			row.Reaches = append(row.Reaches, c.Func.FullName())
		}
		ids = append(ids, row.ID)
	}
	return ids
}
