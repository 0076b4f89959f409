package analysis

import (
	"fmt"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/answer"
	"github.com/org/dtplan-action/analysis/internal/brief"
	"github.com/org/dtplan-action/analysis/internal/listing"
	"github.com/org/dtplan-action/analysis/internal/model"
	"github.com/org/dtplan-action/analysis/internal/scenario"
	"github.com/org/dtplan-action/internal/report"
)

// takeAnswer adds the answer's hypotheses and claims to the input, as far as the trees bear them out.
func (p *planner) takeAnswer(input *scenario.Input) answer.Checked {
	files := p.listings()
	checked := answer.Check(p.Answer, files, p.shown())
	input.Candidates = scenario.WithProposals(input.Candidates, checked.Hypotheses, p.head)
	input.Claims = append(input.Claims, checked.Claims...)
	p.plan.Reading = &report.Reading{Dropped: checked.Dropped}
	for _, h := range checked.Hypotheses {
		if h.NoTest != "" {
			p.plan.Notes = append(p.plan.Notes, fmt.Sprintf("The model's test for %s:%d was left out, as %s.", h.Places[0].File, h.Places[0].Line, h.NoTest))
		}
		if h.NoPatch != "" {
			p.plan.Notes = append(p.plan.Notes, fmt.Sprintf("The model's patch for %s:%d was left out, as %s.", h.Places[0].File, h.Places[0].Line, h.NoPatch))
		}
	}
	if !p.Project {
		p.countAsRead(files)
	}
	return checked
}

// countAsRead makes the source files that the brief showed planned ones, in whatever language, and names those that it cut.
func (p *planner) countAsRead(files *listing.Set) {
	plan, cut := p.plan, brief.Cut(files)
	for _, l := range files.Changed {
		if l.Role == listing.Source && !slices.Contains(cut, l.Path) {
			same := func(s report.Skipped) bool { return s.File == l.Path }
			plan.Files, plan.Skipped, plan.Unread = append(plan.Files, l.Path), slices.DeleteFunc(plan.Skipped, same), slices.DeleteFunc(plan.Unread, same)
		}
	}
	plan.Files = slices.Compact(slices.Sorted(slices.Values(plan.Files)))
	plan.FileCount = len(plan.Files)
	for _, file := range cut {
		plan.Unread = append(plan.Unread, report.Skipped{File: file, Reason: "the model was not shown all of its changes, as the brief was full"})
	}
}

// describe puts what the answer says of the system before what the code's calls show.
func (p *planner) describe(checked answer.Checked) {
	plan := p.plan
	if plan.Model == nil && len(checked.System) > 0 {
		plan.Model = model.Describe(nil, nil, 0)
	}
	for _, said := range slices.Backward(checked.System) {
		if at := slices.IndexFunc(plan.Model, func(a report.Aspect) bool { return a.Name == said.Name }); at >= 0 {
			plan.Model[at].Facts = slices.Concat(said.Facts, plan.Model[at].Facts)
		}
	}
	plan.MissingClaims = slices.Concat(checked.Missing, plan.MissingClaims)
	for i := range plan.MissingClaims {
		plan.MissingClaims[i].ID = fmt.Sprintf("M%d", i+1)
	}
}
