package analysis

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/claim"
	"github.com/org/dtplan-action/analysis/internal/scenario"
	"github.com/org/dtplan-action/analysis/internal/silence"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// newPromises returns what the change promises about the functions that it changes.
func (p *planner) newPromises(changed []*syntax.Func) []claim.Promise {
	return claim.Added(claim.Change{Base: p.base, Head: p.head, Paths: p.plan.Files, Funcs: changed, Extra: p.settings.Claims})
}

// siftPromises drops the hypotheses about new promises that the repository has asked not to hear.
func (p *planner) siftPromises(candidates []scenario.Candidate) []scenario.Candidate {
	return slices.DeleteFunc(candidates, func(c scenario.Candidate) bool {
		return slices.Contains(p.settings.Disable, c.Rule) || silence.Excused(p.head, c.Func, c.Rule)
	})
}

// claimsListed bounds the claims that a change's plan lists with no hypothesis.
const claimsListed = 15

// documented returns what the doc comments of the changed functions promise.
func documented(changed []*syntax.Func) []report.Claim {
	var claims []report.Claim
	for _, f := range claim.InProduct(changed) {
		for _, c := range claim.FromFunc(f) {
			claims = append(claims, c.Quoted())
		}
	}
	return claims[:min(len(claims), claimsListed)]
}

// library opens the claims of the head. A project's plan leaves out what the settings ignore, and what examples promise.
func (p *planner) library() *claim.Library {
	files := slices.DeleteFunc(slices.Clone(p.headFiles()), func(file string) bool {
		return p.Project && (!p.wanted(file) || !claim.OfProduct(file)) && !config.MatchAny(p.settings.Claims, file)
	})
	return claim.Open(p.head, files, p.settings.Claims)
}

// statedPromises returns each claim of a project that has no hypothesis yet, with its code where that can be told.
func statedPromises(library *claim.Library, sources []*syntax.File, funcs []*syntax.Func, found []scenario.Candidate) []claim.Promise {
	claims := library.Documents()
	for _, file := range sources {
		if kind := source.KindOf(file.Path); kind == source.Product || kind == source.Test {
			claims = append(claims, library.Source(file)...)
		}
	}
	finder, seen := claim.NewFinder(claim.InProduct(funcs)), map[string]bool{}
	for _, candidate := range found {
		for _, c := range candidate.AtStake {
			seen[c.Text] = true
		}
	}
	var promises []claim.Promise
	for _, c := range claims {
		if !seen[c.Text] {
			seen[c.Text] = true
			promises = append(promises, claim.Promise{Claim: c, Code: finder.Code(c)})
		}
	}
	return promises
}
