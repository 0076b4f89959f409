package scenario

import (
	"fmt"
	"path"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/claim"
	"github.com/org/dtplan-action/analysis/internal/coverage"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// OfNewPromises makes the candidates for the promises that a change adds. Each gets a scenario.
func OfNewPromises(promises []claim.Promise, tests *coverage.Index, systems []report.System) []Candidate {
	var all []Candidate
	told := map[*syntax.Func]bool{}
	for _, p := range promises {
		pitfalls, fits := p.Pitfalls()
		for i, pitfall := range pitfalls {
			c := ofPromise(p, pitfall, tests, systems)
			c.Rule, c.Wanted, c.AtStake[0].Added = report.NewPromise, true, true
			// For a comment it must be plain how the promise would fail, and certain that the change does not try that.
			if i == 0 && fits && c.Verdict.Untested && catalog.PitfallNamed(pitfall).Comments && !told[c.Func] {
				c.Confidence, told[c.Func] = report.Medium, true
			}
			all = gather(all, c)
		}
	}
	return all
}

// gather makes one hypothesis of a promise that is made in several places, as in a guide and in a doc comment.
func gather(all []Candidate, c Candidate) []Candidate {
	at := slices.IndexFunc(all, func(other Candidate) bool {
		return other.Pitfall == c.Pitfall && (other.Func == c.Func || other.AtStake[0].Text == c.AtStake[0].Text)
	})
	if at < 0 {
		return append(all, c)
	}
	if c.Confidence.Rank() > all[at].Confidence.Rank() {
		all[at], c = c, all[at]
	}
	all[at].AtStake = append(all[at].AtStake, c.AtStake...)
	return all
}

// WithPromises adds the candidates of new promises to those of findings. Where a finding already shows how a promise
// fails, the promise becomes what is at stake in it, and its oracle.
func WithPromises(findings, promises []Candidate) []Candidate {
	all := slices.Clone(findings)
	for _, p := range promises {
		at := slices.IndexFunc(findings, func(f Candidate) bool {
			return f.Func == p.Func && f.Pitfall == p.Pitfall && f.Confidence.Rank() >= p.Confidence.Rank()
		})
		if at < 0 {
			all = append(all, p)
			continue
		}
		f := &all[at]
		stated := slices.DeleteFunc(slices.Clone(f.AtStake), func(c report.Claim) bool { return c.Inferred })
		f.AtStake, f.Wanted = slices.Concat(p.AtStake, stated), true
		f.Experiment.Oracle = withPromise(p.AtStake[0].Text, f.Experiment.Oracle)
	}
	return all
}

func withPromise(promise, oracle string) string {
	return fmt.Sprintf("The promise itself: “%s” %s", promise, oracle)
}

// gapScenarios is how many of a project's claims get a scenario.
const gapScenarios = 3

// OfStatedPromises makes the candidates for all of a project's claims, those that most need a test first.
func OfStatedPromises(promises []claim.Promise, tests *coverage.Index, systems []report.System) []Candidate {
	type ranked struct {
		Candidate
		rank []int
	}
	var all []ranked
	for _, p := range promises {
		pitfalls, fits := p.Pitfalls()
		for i, pitfall := range pitfalls {
			c := ofPromise(p, pitfall, tests, systems)
			c.Rule = report.StatedPromise
			// The first difference decides.
			rank := []int{count(c.Verdict.Gap != ""), count(c.Func != nil), count(i == 0), count(fits), count(p.Origin == claim.InDocument), catalog.CategoryNamed(p.Category).Gravity}
			all = append(all, ranked{c, rank})
		}
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return slices.Compare(b.rank, a.rank) })
	candidates, room := make([]Candidate, len(all)), gapScenarios
	for i, c := range all {
		if c.Wanted = room > 0 && c.Func != nil && c.Verdict.Status != report.Covered; c.Wanted {
			room--
		}
		candidates[i] = c.Candidate
	}
	return candidates
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func ofPromise(p claim.Promise, name string, tests *coverage.Index, systems []report.System) Candidate {
	pitfall, keeper := catalog.PitfallNamed(name), p.Code.Keeper(p.Claim, name)
	c := Candidate{
		Hypothesis: report.Hypothesis{
			Key: keyOf(p.Source.File, p.Text, name), Origin: report.OriginRule, Surface: pitfall.Surface, Confidence: report.Low,
			Title: "The promise may not hold when " + pitfall.When, Detail: pitfall.Summary, Trial: pitfall.Provoke, Pitfall: name,
			Evidence: []report.Evidence{{File: p.Source.File, Line: p.Source.Line}},
		},
		Func: keeper, AtStake: []report.Claim{p.Quoted()}, Family: pitfall.Family,
	}
	if keeper != nil {
		c.placeAt(keeper, pitfall)
	}
	c.setExperiment(systems)
	if keeper != nil {
		c.Trial = c.Experiment.Workload + " " + c.Experiment.Oracle
	}
	if p.Origin == claim.InTest {
		c.Verdict = tests.Stated(p.Func)
	} else {
		c.Verdict = tests.Judge(coverage.Question{Func: keeper, Trigger: c.Experiment.Trigger, Aim: phrase.NewSet(pitfall.Tests...), Stems: p.Telling()})
	}
	c.Experiment.Oracle = withPromise(p.Text, c.Experiment.Oracle)
	return c
}

// placeAt ties a promise's hypothesis to the function that has to keep it.
func (c *Candidate) placeAt(keeper *syntax.Func, pitfall catalog.Pitfall) {
	place := report.Evidence{File: keeper.File.Path, Line: keeper.Line, Function: keeper.FullName()}
	name := report.Code(keeper.FullName())
	c.Title = fmt.Sprintf("%s may not keep its promise when %s", name, pitfall.When)
	c.Evidence = append([]report.Evidence{place}, c.Evidence...)
	c.DetailPieces = []report.Piece{
		{Text: "The promise rests on "}, {Text: fmt.Sprintf("%s:%d", path.Base(place.File), place.Line), Place: &place},
		{Text: ". Such promises usually break like this: " + lower(pitfall.Summary)},
	}
	c.Detail = report.Joined(c.DetailPieces)
}
