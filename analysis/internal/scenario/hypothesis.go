package scenario

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/claim"
	"github.com/org/dtplan-action/analysis/internal/coverage"
	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
)

const (
	// mostJudged bounds the findings whose claims and tests are looked up, and mostHypotheses those that are shown.
	mostJudged     = 200
	mostHypotheses = 50
	claimsCited    = 3
	alsoCited      = 4
	// A stated claim and a missing test add to a finding's weight, but too little to outrank a sharper rule.
	claimNudge, untestedNudge = 3, 1
)

// judged is a finding with what is at stake in it, and what the tests do about it.
type judged struct {
	finding.Finding
	risk    catalog.Risk
	claims  []claim.Claim
	verdict coverage.Verdict
}

// Order sorts findings as the rules rank them, and otherwise by place.
func Order(findings []finding.Finding) {
	slices.SortStableFunc(findings, func(a, b finding.Finding) int {
		return cmp.Or(b.Confidence.Rank()-a.Confidence.Rank(), b.Weight-a.Weight,
			cmp.Compare(a.Evidence[0].File, b.Evidence[0].File), a.Evidence[0].Line-b.Evidence[0].Line, cmp.Compare(a.Rule, b.Rule))
	})
}

// Judged returns the findings that a plan looks into, of those in Order.
func Judged(findings []finding.Finding) []finding.Finding {
	return findings[:min(len(findings), mostJudged)]
}

// addHypotheses returns how many findings it had no room for.
func (b *builder) addHypotheses() (omitted int) {
	var all []judged
	for _, f := range Judged(b.Findings) {
		all = append(all, b.judge(f))
	}
	slices.SortStableFunc(all, func(a, b judged) int {
		return cmp.Or(a.covered()-b.covered(), b.Confidence.Rank()-a.Confidence.Rank(), b.weight()-a.weight())
	})
	omitted = len(b.Findings) - len(all)
	at := map[report.Evidence]int{}
	for _, f := range all {
		if i, merges := at[f.site()]; merges {
			merge(&b.plan.Hypotheses[i], f.Finding)
		} else if len(b.leads) < mostHypotheses {
			at[f.site()] = len(b.leads)
			b.addHypothesis(f)
		} else {
			omitted++
		}
	}
	return omitted
}

// site is what findings must share to be merged: their function, or outside any, their line.
func (f judged) site() report.Evidence {
	site := f.Evidence[0]
	if f.Func != nil {
		site.Line = f.Func.Line
	}
	return site
}

func (f judged) covered() int {
	return map[string]int{report.Covered: 1}[f.verdict.Status]
}

func (f judged) weight() int {
	return f.Weight + min(len(f.claims), 1)*claimNudge + map[string]int{report.Uncovered: untestedNudge}[f.verdict.Status]
}

// borrows reports whether a finding's rule serves all surfaces, and so takes its pitfall from the one that the code is on.
func borrows(f finding.Finding) bool { return catalog.RuleNamed(f.Rule).Surface == "" }

func (b *builder) judge(f finding.Finding) judged {
	f.Trial = cmp.Or(f.Trial, catalog.SurfaceNamed(f.Surface).Trial)
	j := judged{Finding: f, risk: catalog.RiskOf(f.Rule, f.Surface), verdict: coverage.Verdict{Status: report.Uncovered, Gap: report.GapNoTest}}
	subject := claim.Subject{File: f.Evidence[0].File, Func: f.Func, Peer: f.Peer, Names: f.Subjects, Guessed: borrows(f)}
	claims := b.Claims.Around(subject.File)
	if f.Func != nil {
		j.verdict = b.Tests.Judge(b.question(j))
		subject.Callers = b.Tests.Callers(f.Func)
		for _, r := range directly(b.Tests.Reaching(f.Func)) {
			subject.Tests, claims = append(subject.Tests, r.Test.Func), append(claims, claim.FromTest(r.Test.Func)...)
		}
	}
	j.claims = b.Claims.AtStake(claims, subject, j.risk)
	return j
}

func (b *builder) question(f judged) coverage.Question {
	pitfall := catalog.PitfallNamed(f.risk.Pitfall)
	q := coverage.Question{
		Func: f.Func, Trigger: cmp.Or(pitfall.Trigger, catalog.FamilyNamed(f.risk.Family).Trigger),
		Aim: phrase.NewSet(pitfall.Tests...), AnyAge: b.project(), Subjects: f.Subjects, Borrowed: borrows(f.Finding), General: f.General,
	}
	// Elsewhere the other half is only the example that the code departs from.
	if q.Trigger == catalog.ByConcurrency {
		q.Peer = f.Peer
	}
	return q
}

func (b *builder) addHypothesis(f judged) {
	h := report.Hypothesis{
		ID: fmt.Sprintf("H%d", len(b.leads)+1), Rule: f.Rule, Surface: f.Surface, Confidence: f.Confidence,
		Title: f.Title, Detail: f.Detail, Trial: trialOf(f.Finding), Pitfall: f.risk.Pitfall, Evidence: slices.Clone(f.Evidence),
		Coverage: report.Coverage{Status: f.verdict.Status, Gap: f.verdict.Gap, Text: f.verdict.Text, Tests: b.cite(f.verdict.Reaches, f.Func)},
	}
	for _, c := range f.claims[:min(len(f.claims), claimsCited)] {
		h.Claims = append(h.Claims, b.stated(c))
	}
	if len(h.Claims) == 0 {
		h.Claims = []string{b.claimID(report.Claim{
			Category: f.risk.Categories[0], Text: f.risk.Promise, Inferred: true, Origin: "code",
			Source: report.Place{File: f.Evidence[0].File, Line: f.Evidence[0].Line},
		})}
	}
	for _, id := range h.Claims {
		b.plan.Matrix = append(b.plan.Matrix, report.MatrixCell{Claim: id, Hypothesis: h.ID, Status: h.Coverage.Status, Gap: h.Coverage.Gap, Tests: h.Coverage.Tests})
	}
	b.leads, b.plan.Hypotheses = append(b.leads, f), append(b.plan.Hypotheses, h)
}

func merge(h *report.Hypothesis, f finding.Finding) {
	repeats := f.Title == h.Title || slices.ContainsFunc(h.Also, func(r report.Related) bool { return r.Title == f.Title })
	// A weak finding of a rule for all surfaces only says that the function changed, which is known by now.
	vague := f.Confidence == report.Low && borrows(f)
	if repeats || vague || len(h.Also) == alsoCited {
		return
	}
	h.Also = append(h.Also, report.Related{Rule: f.Rule, Surface: f.Surface, Confidence: f.Confidence, Title: f.Title, Detail: f.Detail, Trial: f.Trial})
	for _, e := range f.Evidence {
		if !slices.Contains(h.Evidence, e) {
			h.Evidence = append(h.Evidence, e)
		}
	}
}
