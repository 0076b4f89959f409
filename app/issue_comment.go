package app

import (
	"context"
	"strings"
	"time"

	"github.com/org/dtplan-action/app/internal/queue"
	"github.com/org/dtplan-action/internal/bot"
	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/report"
)

func commandTask(d delivery) (queue.Task, bool) {
	if !bot.IsCommand(d.Event) {
		return queue.Task{}, false
	}
	o := d.order()
	o.Number, o.Comment, o.Author = d.Number, d.Comment.ID, d.Comment.Author
	// The command is the first line. The rest is not ours to store.
	o.Body, _, _ = strings.Cut(strings.TrimLeft(d.Comment.Body, "\uFEFF \t\r\n"), "\n")
	return o.pack(d.Installation, kindCommand, o.Repository, o.Comment), true
}

func (v *visit) command(ctx context.Context) error {
	out, err := v.bot.Command(ctx, v.Number, github.Comment{ID: v.Comment, Author: v.Author, Body: v.Body})
	switch {
	case err != nil:
	case out.Trace != nil:
		// A passing run must clear what /trace has just published.
		return v.noteRed(ctx, out.PullRequest.HeadRef)
	case out.Plan != nil:
		// The comment may show another head now, and a forced push can bring back the noted one.
		err = v.memory.SetNote(ctx, plannedNote(v.Number), "", time.Now())
		// A fork's model reads only now, and its confirm job looks for the tests in the check run.
		if err == nil && out.Plan.Scope == report.ScopeChange && out.Plan.Reading != nil && !out.Withheld {
			err = v.check(ctx, out.PullRequest, planCheck(out.Plan, v.bot.Links(out.Plan.Base, out.Plan.Head)))
		}
	}
	return err
}
