package action

import (
	"cmp"
	"context"
	"errors"

	"github.com/org/dtplan-action/analysis"
	"github.com/org/dtplan-action/internal/bot"
	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/remote"
	"github.com/org/dtplan-action/internal/report"
)

// plan plans the event's own head, and shows the result before it tries to post it.
func (s *step) plan(ctx context.Context) error {
	if s.event.Run != nil {
		pulls, err := s.bot.PullRequestsOf(ctx, *s.event.Run)
		return errors.Join(err, s.planAfresh(ctx, pulls))
	}
	if s.event.PullRequest == nil {
		s.output("quiet", "true")
		s.log("Nothing to plan: the event " + s.event.Name + " has no pull request.")
		return nil
	}
	s.bot.Planner, s.bot.Tree = s.planPush, s.checkout.tree
	out, settings, err := s.bot.Prepare(ctx, *s.event.PullRequest)
	if err != nil {
		return err
	}
	if err := s.showPlan(out.Plan); err != nil || out.Plan == nil {
		s.showOutcome(out)
		return err
	}
	if settings.Comment == config.Always {
		s.annotatePlan(out.Plan)
	}
	s.checkNewSettings(ctx)
	out, err = s.bot.PublishPlan(ctx, out, s.push(), settings)
	s.showOutcome(out)
	return err
}

func (s *step) push() bot.Push {
	return bot.Push{Number: s.event.Number, Head: s.event.PullRequest.HeadSHA, Before: s.event.Before}
}

// planPush reads the change through git, which uses up no rate limit, and through the API where git cannot.
func (s *step) planPush(ctx context.Context, request bot.PlanRequest) (*report.Plan, error) {
	change, err := s.readChange(ctx, request)
	if err == nil {
		return request.Reader.Plan(ctx, s.planner(), change)
	}
	s.log("Reading the change through the API, as " + err.Error() + ".")
	if _, err := s.bot.Await(ctx, s.push()); err != nil && !errors.Is(err, bot.ErrSuperseded) {
		return nil, err
	}
	return s.planThroughAPI(ctx, request)
}

func (s *step) readChange(ctx context.Context, request bot.PlanRequest) (change analysis.Request, err error) {
	if _, err := s.checkout.open(ctx); err != nil {
		return change, err
	}
	change.HeadCommit = request.Head
	if change.BaseCommit, err = s.mergeBase(ctx, request); err != nil {
		return change, err
	}
	repo, err := s.checkout.with(ctx, false, change.BaseCommit, change.HeadCommit)
	if err != nil {
		return change, err
	}
	if change.Base, err = repo.Tree(ctx, change.BaseCommit); err != nil {
		return change, err
	}
	if change.Head, err = repo.Tree(ctx, change.HeadCommit); err != nil {
		return change, err
	}
	change.Paths, err = repo.Changed(ctx, change.BaseCommit, change.HeadCommit)
	return change, err
}

// mergeBase asks GitHub unless the whole history is at hand, and fetches that history only if GitHub cannot say.
func (s *step) mergeBase(ctx context.Context, request bot.PlanRequest) (string, error) {
	tip, exact := s.baseTip(ctx)
	if !exact || s.checkout.own.Shallow(ctx) {
		if exact {
			request.Base = tip
		}
		if shared, err := s.bot.GitHub.MergeBase(ctx, s.bot.Repo, request.Base, request.Head); err == nil && shared != "" {
			return shared, nil
		}
	}
	repo, err := s.checkout.with(ctx, true, tip, request.Head)
	if err != nil {
		return "", err
	}
	return repo.MergeBase(ctx, tip, request.Head)
}

// baseTip returns the commit that the pull request would be merged into. The merge commit knows it exactly; the
// event's base.sha may lag, and would bring other people's changes into the plan.
func (s *step) baseTip(ctx context.Context) (commit string, exact bool) {
	pr := s.event.PullRequest
	if _, parents := s.checkout.head(ctx); len(parents) == 2 && parents[1] == pr.HeadSHA {
		return parents[0], true
	}
	return pr.BaseSHA, false
}

// planThroughAPI needs no checkout, so a privileged job never has the pull request's files on its disk.
func (s *step) planThroughAPI(ctx context.Context, request bot.PlanRequest) (*report.Plan, error) {
	change, err := remote.Source{GitHub: s.bot.GitHub, Repo: s.bot.Repo}.Open(ctx, request.Base, request.Head)
	if err != nil {
		return nil, err
	}
	plan, err := request.Reader.Plan(ctx, s.planner(), change.Request(request.Project))
	if err := cmp.Or(change.Close(), err); err != nil {
		return nil, err
	}
	return plan, nil
}

// checkNewSettings tells of a fault in the head's settings, which would otherwise show only after the merge.
func (s *step) checkNewSettings(ctx context.Context) {
	_, err := s.bot.Settings(ctx, s.event.PullRequest.HeadSHA)
	if fault, ok := errors.AsType[*config.Error](err); ok {
		s.annotate(annotation{level: "error", file: fault.File, line: fault.Line, title: "dtplan's settings",
			message: fault.Error() + "\nOnce this is merged, dtplan stops planning."})
	}
}
