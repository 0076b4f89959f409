package bot

import (
	"context"
	"errors"

	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
)

// Outcome is what the bot did about an event.
type Outcome struct {
	// PullRequest is the one concerned, as last seen.
	PullRequest github.PullRequest
	// Plan and Trace are nil unless one was made. They are set even where posting then failed.
	Plan  *report.Plan
	Trace *report.Trace
	// Answers holds what a model said, unless the Reader has a Store. Withheld means that no model could be paid for.
	Answers  Answers
	Withheld bool
	// CommentURL is empty where there is no comment.
	CommentURL string
	// PlanURL is the plan's comment, where a run's results have changed that beside the trace's.
	PlanURL string
	// Skipped says why nothing was done, as a sentence.
	Skipped string
	// Awaited is the attempt whose result a command has promised, if there is one.
	Awaited *Awaited

	// results and findings are what a run has just found out about Plan.
	results  []report.ConfirmResult
	findings []report.StressFinding
}

// Plan plans that head of a pull request without being asked, and keeps its comment current. If a newer push comes
// meanwhile, it posts nothing.
func (b *Bot) Plan(ctx context.Context, pr github.PullRequest) (Outcome, error) {
	out, settings, err := b.Prepare(ctx, pr)
	if err != nil || out.Plan == nil {
		return out, err
	}
	return b.PublishPlan(ctx, out, Push{Number: pr.Number, Head: pr.HeadSHA}, settings)
}

// Prepare is the half of Plan that posts nothing. The outcome has no plan if the settings call for none.
func (b *Bot) Prepare(ctx context.Context, pr github.PullRequest) (Outcome, config.Config, error) {
	out := Outcome{PullRequest: pr}
	settings, err := b.Settings(ctx, pr.BaseSHA)
	if err != nil {
		return out, settings, err
	}
	if out.Skipped = SkipPlan(pr, settings); out.Skipped == "" {
		err = b.plan(ctx, &out, false, false)
	}
	return out, settings, err
}

// SkipPlan says why a pull request is not planned unasked, or returns "".
func SkipPlan(pr github.PullRequest, settings config.Config) string {
	switch {
	case !pr.Open:
		return "The pull request is closed."
	case pr.Draft && !settings.Drafts:
		return "A draft is planned on `/plan`, or with `drafts: true` in `" + config.Path + "`."
	}
	return ""
}

func planRequest(pr github.PullRequest, project bool) PlanRequest {
	// base.sha may lag behind what the author has since merged in, so the branch is asked. Once the pull request is
	// merged, though, the branch holds its head.
	if pr.Open && pr.BaseRef != "" {
		return PlanRequest{Base: pr.BaseRef, Head: pr.HeadSHA, Project: project}
	}
	return PlanRequest{Base: pr.BaseSHA, Head: pr.HeadSHA, Project: project}
}

// PublishPlan is the half of Plan that posts.
func (b *Bot) PublishPlan(ctx context.Context, out Outcome, push Push, settings config.Config) (Outcome, error) {
	if settings.Comment == config.Never {
		return out, nil
	}
	if _, err := b.Await(ctx, push); errors.Is(err, ErrSuperseded) {
		out.Skipped = leftToNewerPush
		return out, nil
	} else if err != nil {
		return out, err
	}
	shown := out.Plan
	comment, err := b.update(ctx, sticky{number: push.Number, kind: "plan"}, func(old string) string {
		var state planState
		state, shown = readState[planState](old).next(out)
		write := render.PlanCommentAfter
		switch {
		case old == "" && (shown.Quiet || settings.Comment == config.WhenAsked):
			return ""
		case shown.Quiet && !out.Plan.Quiet:
			write = render.PlanCleared
		// What a model warned of is not gone just because no model has looked.
		case shown.Quiet && state.Warned && (shown.Reading == nil || shown.Reading.Failure == ""):
			write = render.PlanResolved
		}
		return b.planComment(state, shown, write)
	})
	out.Plan, out.CommentURL = shown, comment.URL
	return out, err
}

func (b *Bot) planComment(state planState, plan *report.Plan, write func(*report.Plan, render.Links, int) string) string {
	line := state.line()
	return line + write(plan, b.Links(plan.Base, plan.Head), len(line))
}

func planCommand(ctx context.Context, b *Bot, ask *request) error {
	kind, project := "plan", equalWords(ask.arguments, "project")
	if project {
		kind = "project-plan"
	} else if ask.arguments != "" {
		return b.answer(ctx, ask, render.CommandUsage("`/plan` takes `project` or nothing."))
	}
	// The answer may come after that of a later push, and must not replace it.
	for asked := true; ; asked = false {
		if err := b.plan(ctx, &ask.Outcome, project, asked); err != nil {
			return err
		}
		now, err := b.GitHub.PullRequest(ctx, b.Repo, ask.PullRequest.Number)
		if err != nil {
			return err
		}
		if project || now.HeadSHA == ask.PullRequest.HeadSHA {
			break
		}
		ask.PullRequest = now
	}
	shown := ask.Plan
	comment, err := b.update(ctx, sticky{number: ask.PullRequest.Number, kind: kind}, func(old string) string {
		var state planState
		state, shown = readState[planState](old).next(ask.Outcome)
		state.Warned = len(shown.Risks()) > 0
		return b.planComment(state, shown, render.PlanCommentAfter)
	})
	if ask.Plan = shown; err != nil {
		return err
	}
	// An edit notifies nobody, and may be a long way up the page.
	if comment.ID < ask.comment.ID {
		err = b.answer(ctx, ask, render.Pointer("The plan", ask.PullRequest.HeadSHA, comment.URL))
	}
	ask.CommentURL = comment.URL
	return err
}
