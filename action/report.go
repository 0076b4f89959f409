package action

import (
	"context"
	"errors"

	"github.com/org/dtplan-action/internal/bot"
	"github.com/org/dtplan-action/internal/github"
)

// report posts for a finished run that could not, or may not, post for itself.
func (s *step) report(ctx context.Context) error {
	// Any other pull request's plan is posted by its own job.
	pr, planErr := s.planRun(ctx, bot.Untrusted)
	if pr.Number == 0 && planErr != nil {
		return planErr
	}
	out, err := s.bot.ReportRun(ctx, pr, *s.event.Run)
	s.showOutcome(out)
	return errors.Join(planErr, err, s.showPublished(out))
}

// planRun finds the pull request that the event's run tested and, if that is wanted, plans it afresh.
func (s *step) planRun(ctx context.Context, wanted func(github.PullRequest) bool) (github.PullRequest, error) {
	pr, err := s.bot.PullRequestOf(ctx, *s.event.Run)
	if err != nil || pr.Number == 0 || s.event.Run.Event != "pull_request" || !wanted(pr) {
		return pr, err
	}
	out, err := s.bot.Plan(ctx, pr)
	s.showOutcome(out)
	return pr, errors.Join(err, s.showPlan(out.Plan))
}

func (s *step) command(ctx context.Context) error {
	if !bot.IsCommand(s.event) {
		s.log("The comment gives no command.")
		return nil
	}
	out, err := s.bot.Command(ctx, s.event.Number, *s.event.Comment)
	s.showOutcome(out)
	return errors.Join(err, s.showPlan(out.Plan), s.showPublished(out))
}
