// Package scenario turns findings and claims into a plan's hypotheses, coverage and scenarios.
package scenario

import (
	"fmt"
	"path"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/claim"
	"github.com/org/dtplan-action/analysis/internal/coverage"
	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// Input is what is known of a change or a project.
type Input struct {
	// Base is nil for a project.
	Base, Head *source.Tree
	Findings   []finding.Finding
	// Functions holds the changed functions, or all of a project's.
	Functions []*syntax.Func
	// Sources holds a project's parsed files.
	Sources []*syntax.File
	Claims  *claim.Library
	Tests   *coverage.Index
}

type builder struct {
	Input
	plan     *report.Plan
	claimIDs map[report.Claim]string
	testRows map[*coverage.Test]int
	// leads holds the leading finding of each of the plan's hypotheses.
	leads []judged
}

// Build fills in the plan's claims and its sections from 3 on. The plan's scope, path and least confidence are set.
func Build(plan *report.Plan, input Input) {
	b := &builder{Input: input, plan: plan, claimIDs: map[report.Claim]string{}, testRows: map[*coverage.Test]int{}}
	omitted := b.addHypotheses()
	b.addScenarios()
	if b.project() {
		b.addProjectClaims()
	} else {
		b.addChangedFunctions()
	}
	b.addTechniques()
	b.addAdequacy(omitted)
	plan.Quiet = len(plan.Risks()) == 0
}

func (b *builder) project() bool { return b.plan.Scope == report.ScopeProject }

func (b *builder) stated(c claim.Claim) string {
	return b.claimID(report.Claim{Category: c.Category, Text: c.Text, Origin: c.Origin, Source: c.Source})
}

func (b *builder) claimID(c report.Claim) string {
	key := c
	if c.Inferred {
		key.Source = report.Place{File: path.Dir(c.Source.File)}
	}
	if b.claimIDs[key] == "" {
		c.ID = fmt.Sprintf("C%d", len(b.plan.Claims)+1)
		b.claimIDs[key], b.plan.Claims = c.ID, append(b.plan.Claims, c)
	}
	return b.claimIDs[key]
}

const testsCited = 3

// cite lists the best few tests in the plan, as reaching f if that is known, and returns their ids.
func (b *builder) cite(reaches []coverage.Reach, f *syntax.Func) []string {
	var ids []string
	for _, r := range reaches[:min(len(reaches), testsCited)] {
		if _, listed := b.testRows[r.Test]; !listed {
			row := r.Test.Describe()
			row.ID = fmt.Sprintf("T%d", len(b.plan.Tests)+1)
			b.testRows[r.Test], b.plan.Tests = len(b.plan.Tests), append(b.plan.Tests, row)
		}
		row := &b.plan.Tests[b.testRows[r.Test]]
		if f != nil && !slices.Contains(row.Reaches, f.FullName()) {
			row.Reaches = append(row.Reaches, f.FullName())
		}
		ids = append(ids, row.ID)
	}
	return ids
}

// addChangedFunctions lists what is promised of the changed functions, and which tests call them, risk or no risk.
func (b *builder) addChangedFunctions() {
	const mostListed = 15
	for _, f := range b.Functions[:min(len(b.Functions), 4*mostListed)] {
		for _, c := range b.Claims.Around(f.File.Path) {
			if len(b.plan.Claims) < mostListed && b.Claims.Names(c, f) {
				b.stated(c)
			}
		}
		if direct := directly(b.Tests.Reaching(f)); len(b.plan.Tests) < mostListed {
			b.cite(direct, f)
		}
	}
}

func directly(reaches []coverage.Reach) []coverage.Reach {
	if end := slices.IndexFunc(reaches, func(r coverage.Reach) bool { return r.Steps > 0 }); end >= 0 {
		return reaches[:end]
	}
	return reaches
}
