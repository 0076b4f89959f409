package action

import (
	"context"
	"errors"
	"slices"

	"github.com/org/dtplan-action/internal/bot"
	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/sandbox"
)

// report posts for a finished run that could not, or may not, post for itself.
func (s *step) report(ctx context.Context) error {
	if s.event.Run == nil {
		return errors.New("the event names no run")
	}
	pulls, err := s.bot.PullRequestsOf(ctx, *s.event.Run)
	if err != nil {
		return err
	}
	// Any other pull request's plan is posted by its own job.
	planErr := s.planAfresh(ctx, slices.DeleteFunc(slices.Clone(pulls), func(pr github.PullRequest) bool { return !bot.Untrusted(pr) }))
	out, err := s.bot.ReportRun(ctx, pulls, *s.event.Run)
	s.showOutcome(out)
	if out.PlanURL != "" {
		planErr = errors.Join(planErr, s.showPlan(out.Plan))
	}
	return errors.Join(planErr, err, s.showPublished(out))
}

// planAfresh plans pull requests that the event's run tested.
func (s *step) planAfresh(ctx context.Context, pulls []github.PullRequest) (failures error) {
	if s.event.Run.Event != "pull_request" {
		return nil
	}
	for _, pr := range pulls {
		out, err := s.bot.Plan(ctx, pr)
		s.showOutcome(out)
		failures = errors.Join(failures, err, s.showPlan(out.Plan))
	}
	return failures
}

func (s *step) readJobLog(ctx context.Context, name string, download func() ([]byte, error)) (*report.Trace, error) {
	log, err := download()
	if err != nil {
		return nil, err
	}
	read, _, err := s.parsers.ReadLog(ctx, name, log)
	if errors.As(err, new(*sandbox.Failure)) {
		s.warn("The log of job " + name + " was left out: " + err.Error())
		return report.NewTrace(report.TraceRead), nil
	}
	return read, err
}

func (s *step) command(ctx context.Context) error {
	if !bot.IsCommand(s.event) {
		s.log("The comment gives no command.")
		return nil
	}
	answering, cancel := context.WithTimeout(ctx, s.timeLimit())
	defer cancel()
	out, err := s.bot.Command(answering, s.event.Number, *s.event.Comment)
	if err == nil && out.Awaited != nil {
		s.log("Waiting for the job that runs again, to post its trace.")
		out, err = s.bot.Follow(ctx, out, longestAttempt)
	}
	s.showOutcome(out)
	return errors.Join(err, s.showPlan(out.Plan), s.showPublished(out))
}
