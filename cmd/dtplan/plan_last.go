package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
)

const maxLast = 1000

// replay plans past changes under today's settings, which are the ones being tried out.
func (p *planner) replay(ctx context.Context) error {
	if p.repo == nil {
		return badInput(p.outside)
	}
	// Without a default branch, the current one stands in.
	branch, _ := p.repo.DefaultBranch(ctx)
	tip, err := p.repo.Resolve(ctx, cmp.Or(p.head, branch, "HEAD"))
	if err != nil {
		return badInput(err)
	}
	commits, err := p.repo.History(ctx, tip, p.last)
	if err != nil {
		return badInput(err)
	}
	settings, _, err := p.checkout(ctx)
	if err != nil {
		return badInput(err)
	}
	history := &report.PlanHistory{Kind: "plan-history", Schema: report.Schema}
	progress := p.progress()
	for i, commit := range commits {
		progress("Planning changes", i, len(commits))
		if commit.Parent == "" {
			break
		}
		request, err := p.between(ctx, commit.Parent, commit.ID)
		if err != nil {
			return badInput(err)
		}
		request.Settings = settings
		plan, err := p.read(ctx, request, "")
		if err != nil {
			return err
		}
		if !plan.Quiet {
			history.Comments++
		}
		history.Changes = append(history.Changes, report.PastChange{Commit: commit.ID, Subject: commit.Subject, Plan: plan})
	}
	progress("Planning changes", len(commits), len(commits))
	if len(history.Changes) < p.last && p.repo.Shallow(ctx) {
		fmt.Fprintln(p.stderr, `This clone is shallow; "git fetch --unshallow" gets the older changes.`)
	}
	return p.format.print(p.stdout, views{
		report:   history,
		text:     func() string { return render.PlanHistoryText(history, p.style()) },
		markdown: func() string { return render.PlanHistoryMarkdown(history) },
	})
}
