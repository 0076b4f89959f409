package scenario

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/claim"
	"github.com/org/dtplan-action/analysis/internal/coverage"
	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/analysis/internal/model"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

const gapScenarios = 3

var gapWidths = map[string]int{report.GapNoTest: 4, report.GapWeakOracle: 3, report.GapNoFault: 3, report.GapShallow: 2, report.GapNoScale: 1}

// gap is a claim that no test settles.
type gap struct {
	report.CoverageGap
	// code is nil where the claim could not be tied to any.
	code    *syntax.Func
	surface catalog.Surface
	score   int
}

// addProjectClaims puts every claim in the matrix, ranks the gaps, and writes scenarios for the widest.
func (b *builder) addProjectClaims() {
	inMatrix, seen := map[string]bool{}, map[string]bool{}
	for _, cell := range b.plan.Matrix {
		inMatrix[cell.Claim] = true
	}
	claims := b.Claims.Documents()
	for _, file := range b.Sources {
		if file.Test || !model.Aside(file.Path) {
			claims = append(claims, b.Claims.Source(file)...)
		}
	}
	finder := b.Claims.Finder(b.Functions)
	var gaps []gap
	for _, c := range claims {
		// Documents often repeat each other.
		if c.Func == nil && c.Type == nil && seen[c.Text] {
			continue
		}
		seen[c.Text] = true
		if id := b.stated(c); !inMatrix[id] {
			inMatrix[id] = true
			if g := b.assess(id, c, finder.Code(c)); g.Kind != "" {
				gaps = append(gaps, g)
			}
		}
	}
	slices.SortStableFunc(gaps, func(a, b gap) int { return b.score - a.score })
	room := gapScenarios
	for _, g := range gaps {
		b.plan.Gaps = append(b.plan.Gaps, g.CoverageGap)
		if g.code != nil && room > 0 {
			room--
			evidence := []report.Evidence{{File: g.Source.File, Line: g.Source.Line, Function: g.code.FullName()}}
			b.addScenario(finding.Finding{Surface: g.surface.Name, Trial: g.surface.Trial, Evidence: evidence, Func: g.code}, g.surface.Family, []string{g.Claim}, nil)
		}
	}
}

// assess adds a claim's row to the matrix, by the best-tested of the functions that it is about.
func (b *builder) assess(id string, c claim.Claim, code []*syntax.Func) gap {
	category := catalog.CategoryNamed(c.Category)
	g := gap{CoverageGap: report.CoverageGap{Claim: id, Source: c.Source}, surface: catalog.SurfaceNamed(category.Surface)}
	q := coverage.Question{Trigger: category.Trigger, Aim: phrase.NewSet(category.Tests...), Stems: c.Telling(), AnyAge: true}
	var verdict coverage.Verdict
	if c.Origin == claim.InTest {
		verdict = b.Tests.Own(c.Func, q)
	} else if len(code) == 0 {
		verdict = b.Tests.Named(q)
	}
	for _, f := range code {
		q.Func = f
		if v := b.Tests.Judge(q); g.code == nil || gapWidths[v.Gap] < gapWidths[verdict.Gap] {
			verdict, g.code, g.Source = v, f, report.Place{File: f.File.Path, Line: f.Line}
		}
	}
	b.plan.Matrix = append(b.plan.Matrix, report.MatrixCell{Claim: id, Status: verdict.Status, Gap: verdict.Gap, Tests: b.cite(verdict.Reaches, g.code)})
	g.Kind, g.Text = verdict.Gap, verdict.Text
	g.score = category.Gravity * (gapWidths[g.Kind] + map[string]int{claim.InDocument: 3, claim.InComment: 1}[c.Origin])
	if g.code == nil {
		// A test may well exist, under names that say nothing of it.
		g.score /= 3
	} else if !g.code.Exported || g.Kind == report.GapShallow && verdict.Dedicated(g.code) {
		// A function's own test is likely to try what its comment says, whatever the test is called.
		g.score /= 2
	}
	return g
}
