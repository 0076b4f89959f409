package scenario

import (
	"cmp"
	"slices"
	"strings"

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
		site := f.Evidence[0]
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

// variants says which rules call for which variant of their family's skeleton.
var variants = map[string]string{
	"unguarded-field": "races", "write-under-read-lock": "races", "shared-capture": "races",
	"relock": "hangs", "lock-order": "hangs", "lock-leak": "hangs", "send-under-lock": "stalls", "call-under-lock": "stalls",
	"marked-before-done": "fails", "error-dropped": "fails", "error-branch-removed": "fails", "batch-abandoned": "fails", "check-bypassed": "fails",
	"retry-budget-unspent": "givesUp", "retry-unbounded": "givesUp", "endless-wait": "waits", "pending-dropped": "waits",
	"never-stopped": "leaks", "write-outside-transaction": "twoParts", "ack-before-write": "twoParts",
}

func ofFinding(f finding.Finding, claims *claim.Library, tests *coverage.Index, systems []report.System) Candidate {
	risk, first := catalog.RiskOf(f.Rule, f.Surface), f.Evidence[0]
	c := Candidate{
		Hypothesis: report.Hypothesis{
			Key: keyOf(f.Rule, first.File, first.Function, strings.Join(f.Subjects, " ")), Origin: report.OriginRule,
			Rule: f.Rule, Surface: f.Surface, Confidence: f.Confidence, Title: f.Title, Detail: f.Detail,
			Trial: cmp.Or(f.Trial, catalog.SurfaceNamed(f.Surface).Trial), Pitfall: risk.Pitfall, Evidence: slices.Clone(f.Evidence),
		},
		Func: f.Func, Peer: f.Peer, Subjects: f.Subjects, Family: risk.Family, Variant: variants[f.Rule],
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
	repeats := f.Title == h.Title || slices.ContainsFunc(h.Also, func(r report.Related) bool { return r.Title == f.Title })
	if repeats || len(h.Also) == alsoCited {
		return
	}
	h.Also = append(h.Also, report.Related{Rule: f.Rule, Surface: f.Surface, Confidence: f.Confidence, Title: f.Title, Detail: f.Detail, Trial: f.Trial})
	for _, e := range f.Evidence {
		if !slices.Contains(h.Evidence, e) {
			h.Evidence = append(h.Evidence, e)
		}
	}
}
