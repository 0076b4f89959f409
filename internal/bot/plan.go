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
	// Skipped says why nothing was done, as a sentence.
	Skipped string
	// Awaited is the attempt whose result a command has promised, if there is one.
	Awaited *Awaited
}

// planState is what a plan comment remembers.
type planState struct {
	// Warned means that it has shown risks, whose end is worth saying.
	Warned  bool    `json:"warned"`
	Answers Answers `json:"answers,omitempty"`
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
	switch {
	case err != nil:
	case !pr.Open:
		out.Skipped = "The pull request is closed."
	case pr.Draft && !settings.Drafts:
		out.Skipped = "A draft is planned on `/plan`, or with `drafts: true` in `" + config.Path + "`."
	default:
		err = b.plan(ctx, &out, false, false)
	}
	return out, settings, err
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
	plan := out.Plan
	comment, err := b.update(ctx, sticky{number: push.Number, kind: "plan"}, func(old string) string {
		warned := readState[planState](old).Warned
		switch {
		case old == "" && (plan.Quiet || settings.Comment == config.WhenAsked):
			return ""
		// What a model warned of is not gone just because no model has looked.
		case plan.Quiet && warned && (plan.Reading == nil || plan.Reading.Failure == ""):
			state := planStateLine(true, out.Answers)
			return state + render.PlanResolved(plan, b.Links(plan.Base, plan.Head), len(state))
		}
		return b.planComment(out, warned)
	})
	out.CommentURL = comment.URL
	return out, err
}

func (b *Bot) planComment(out Outcome, warned bool) string {
	state := planStateLine(warned || !out.Plan.Quiet, out.Answers)
	return state + render.PlanCommentAfter(out.Plan, b.Links(out.Plan.Base, out.Plan.Head), len(state))
}

// planStateLine leaves out answers that would crowd out the plan.
func planStateLine(warned bool, answers Answers) string {
	if line := stateLine(planState{warned, answers}); len(line) < maxComment/3 {
		return line
	}
	return stateLine(planState{Warned: warned})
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
	comment, err := b.say(ctx, sticky{number: ask.PullRequest.Number, kind: kind}, b.planComment(ask.Outcome, false))
	if err != nil {
		return err
	}
	// An edit notifies nobody, and may be a long way up the page.
	if comment.ID < ask.comment.ID {
		err = b.answer(ctx, ask, render.Pointer("The plan", ask.PullRequest.HeadSHA, comment.URL))
	}
	ask.CommentURL = comment.URL
	return err
}
