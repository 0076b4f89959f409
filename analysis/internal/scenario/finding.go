package scenario

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/claim"
	"github.com/org/dtplan-action/analysis/internal/coverage"
	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
)

const (
	// MostFindings bounds the findings whose claims and tests are looked up.
	MostFindings = 50
	claimsCited  = 3
	alsoCited    = 4
)

// OfFindings makes one candidate of the findings in each function, and counts those that it had no room for.
// findings has the best first.
func OfFindings(findings []finding.Finding, claims *claim.Library, tests *coverage.Index, systems []report.System) (all []Candidate, omitted int) {
	at := map[report.Evidence]int{}
	for _, f := range findings {
		site := f.Sites[0].Evidence
		if f.Func != nil {
			site.Line = f.Func.Line
		}
		if i, merges := at[site]; merges {
			merge(&all[i].Hypothesis, f)
		} else if len(all) < MostFindings {
			at[site] = len(all)
			all = append(all, ofFinding(f, claims, tests, systems))
		} else {
			omitted++
		}
	}
	return all, omitted
}

func ofFinding(f finding.Finding, claims *claim.Library, tests *coverage.Index, systems []report.System) Candidate {
	risk, first := f.Entry.Risk, f.Sites[0]
	c := Candidate{
		Hypothesis: report.Hypothesis{
			Key: keyOf(f.Key), Origin: report.OriginRule, Rule: f.Rule, Form: f.Form, Surface: f.Entry.Surface, Confidence: f.Entry.Level,
			Title: f.Title(), Detail: f.Detail(), DetailPieces: f.DetailPieces(), Trial: f.Trial(), Pitfall: risk.Pitfall, Evidence: f.Evidence(),
		},
		Func: f.Func, Peer: f.Peer, Subjects: f.Subjects, Family: risk.Family, Variant: f.Entry.Variant,
	}
	c.setExperiment(systems)
	question := coverage.Question{Func: f.Func, Trigger: c.Experiment.Trigger, Aim: phrase.NewSet(catalog.PitfallNamed(risk.Pitfall).Tests...)}
	// Elsewhere the other half is only the example that the code departs from.
	if question.Trigger == catalog.ByConcurrency {
		question.Peer = f.Peer
	}
	c.Verdict = tests.Judge(question)
	stated := claims.AtStake(claims.Around(first.File), claim.Subject{File: first.File, Func: f.Func, Peer: f.Peer, Names: f.Subjects}, risk)
	for _, one := range stated[:min(len(stated), claimsCited)] {
		c.AtStake = append(c.AtStake, one.Quoted())
	}
	if len(stated) == 0 {
		c.AtStake = []report.Claim{{
			Category: risk.Categories[0], Text: risk.Promise, Inferred: true, Origin: "code", Source: report.Place{File: first.File, Line: first.Line},
		}}
	}
	return c
}

func merge(h *report.Hypothesis, f finding.Finding) {
	// A second finding of one kind in one function says little more than the first.
	repeats := f.Rule == h.Rule && f.Form == h.Form || slices.ContainsFunc(h.Also, func(r report.Related) bool { return r.Rule == f.Rule })
	if repeats || len(h.Also) == alsoCited {
		return
	}
	h.Also = append(h.Also, report.Related{
		Rule: f.Rule, Surface: f.Entry.Surface, Confidence: f.Entry.Level, Title: f.Title(), Detail: f.Detail(), Trial: f.Trial(),
	})
	for _, e := range f.Evidence() {
		if !slices.Contains(h.Evidence, e) {
			h.Evidence = append(h.Evidence, e)
		}
	}
}
