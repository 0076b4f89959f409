package bot

import (
	"context"
	"errors"
	"slices"

	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/report"
)

const (
	maxJobLog = 64 << 20
	// maxJobLogs bounds the logs read for one run. Beyond a few, a matrix only repeats itself.
	maxJobLogs = 10
)

const noPullRequest = "The run did not test the present head of an open pull request."

// origin is what GitHub vouches for of any leg of a run.
func origin(pr github.PullRequest, run github.Run) Leg {
	return Leg{
		Workflow: run.Workflow, Queue: run.Event == "merge_group", Head: pr.HeadSHA, Commit: run.HeadSHA,
		Run: run.ID, Attempt: run.Attempt, Claimed: Untrusted(pr), Trace: report.NewTrace(report.TraceDone),
	}
}

// JobFailed comments what a failed job's log tells, without waiting for the rest of its run.
func (b *Bot) JobFailed(ctx context.Context, job github.Job) (Outcome, error) {
	run, err := b.GitHub.Run(ctx, b.Repo, job.RunID)
	if err != nil {
		return Outcome{}, err
	}
	pulls, err := b.PullRequestsOf(ctx, run)
	if err != nil || len(pulls) == 0 || run.Attempt > job.Attempt {
		return Outcome{Skipped: noPullRequest}, err
	}
	return b.forEach(ctx, pulls, func(pr github.PullRequest, settings config.Config) (Outcome, error) {
		logged, err := b.readJob(ctx, origin(pr, run), job)
		if err != nil || !logged.failed() {
			return Outcome{PullRequest: pr, Skipped: "The job's log shows no failed test."}, err
		}
		return b.publishLegs(ctx, pr, settings, []Leg{logged.Leg}, nil)
	})
}

// forEach does some work for each pull request, under its own settings, and returns the last outcome.
func (b *Bot) forEach(ctx context.Context, pulls []github.PullRequest, work func(github.PullRequest, config.Config) (Outcome, error)) (out Outcome, failures error) {
	for _, pr := range pulls {
		settings, err := b.Settings(ctx, pr.BaseSHA)
		if out = (Outcome{PullRequest: pr}); err == nil {
			out, err = work(pr, settings)
		}
		failures = errors.Join(failures, err)
	}
	return out, failures
}

// RunCompleted publishes what a finished run found, from its reports or else its logs, or that it passed.
func (b *Bot) RunCompleted(ctx context.Context, run github.Run) (Outcome, error) {
	pulls, err := b.PullRequestsOf(ctx, run)
	if err != nil {
		return Outcome{}, err
	}
	return b.ReportRun(ctx, pulls, run)
}

// ReportRun is RunCompleted for a caller that has asked PullRequestsOf already.
func (b *Bot) ReportRun(ctx context.Context, pulls []github.PullRequest, run github.Run) (Outcome, error) {
	switch {
	case len(pulls) == 0:
		return Outcome{Skipped: noPullRequest}, b.trackBranchRun(ctx, run)
	case run.Conclusion != "success" && !github.Unsuccessful(run.Conclusion):
		return Outcome{PullRequest: pulls[0], Skipped: "The run neither passed nor failed."}, nil
	case len(pulls) > 1 && run.Conclusion == "success":
		if passed, err := b.passedForAll(ctx, pulls, run); !passed {
			return Outcome{PullRequest: pulls[0], Skipped: "Several pull requests have this head, and it is not known which of them has passed."}, err
		}
	}
	// An attempt looks for its request on its own pull request, so that must be known.
	start := b.StartTraces && run.Attempt == 1 && len(pulls) == 1 && github.Failed(run.Conclusion)
	return b.forEach(ctx, pulls, func(pr github.PullRequest, settings config.Config) (Outcome, error) {
		// A green run has reports too: of a plan's tests, and of tests that passed only on a retry.
		reports := b.uploaded(ctx, origin(pr, run))
		planned, unposted := b.publishConfirmed(ctx, pr, settings, reports.confirms)
		out, logs, err := b.publishRun(ctx, pr, settings, run, reports, start)
		out.Plan, out.PlanURL = planned.Plan, planned.CommentURL
		if err != nil || !start || out.CommentURL == "" {
			return out, errors.Join(err, unposted)
		}
		unknown := func(l loggedJob) bool {
			return l.rerun && l.failed() && !l.traced && (!settings.TrackingIssues || !b.Recognize(ctx, new(*l.Trace)))
		}
		if i := slices.IndexFunc(logs, unknown); i >= 0 {
			_, err = b.startTrace(ctx, sticky{number: pr.Number, kind: "rerun"}, run, logs[i], "")
		}
		return out, errors.Join(err, unposted)
	})
}

// publishRun reads the logs of failed jobs only where reports are missing, unless the caller needs them. What could
// be read is published even beside an error.
func (b *Bot) publishRun(ctx context.Context, pr github.PullRequest, settings config.Config, run github.Run, reports runReports, needLogs bool) (Outcome, []loggedJob, error) {
	whole := origin(pr, run)
	legs, unread := reports.legs, reports.unread
	ended := &endedRun{bot: b, Leg: whole, earlier: map[int64][]github.Job{}}
	var logs []loggedJob
	if run.Conclusion == "success" {
		legs = slices.DeleteFunc(legs, func(l Leg) bool { return l.Attempt < run.Attempt })
	} else {
		jobs, err := ended.jobs(ctx)
		if err == nil {
			legs, logs, err = b.readLogs(ctx, whole, jobs, legs, needLogs)
		}
		unread = errors.Join(unread, err)
	}
	// A run that failed before its tests says nothing of them.
	telling := run.Conclusion == "success" && unread == nil || slices.ContainsFunc(legs, Leg.failed)
	if unread != nil && !telling {
		return Outcome{PullRequest: pr}, nil, unread
	}
	out, err := b.publishLegs(ctx, pr, settings, legs, func(state *board) {
		if telling && run.Completed {
			state.finish(whole, func(old Leg) bool { return ended.passed(ctx, old) })
		}
	})
	return out, logs, errors.Join(err, unread, ended.err)
}

// readLogs adds, to the legs that a run uploaded, those that only its logs tell of.
func (b *Bot) readLogs(ctx context.Context, whole Leg, jobs []github.Job, uploaded []Leg, all bool) (legs []Leg, logs []loggedJob, unread error) {
	reportOf := func(name string, attempt int) int {
		return slices.IndexFunc(uploaded, func(l Leg) bool { return l.failed() && !l.Green && l.Name == name && l.Attempt >= attempt })
	}
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(j github.Job) bool {
		return !github.Unsuccessful(j.Conclusion) || !all && reportOf(j.Name, j.Attempt) >= 0
	})
	// When one leg of a matrix fails, the others are cancelled. They must not crowd it out.
	var failed, cancelled []github.Job
	for _, job := range jobs {
		if github.Failed(job.Conclusion) {
			failed = append(failed, job)
		} else {
			cancelled = append(cancelled, job)
		}
	}
	legs = slices.Clone(uploaded)
	for _, job := range append(failed, cancelled...)[:min(len(jobs), maxJobLogs)] {
		logged, err := b.readJob(ctx, whole, job)
		if err != nil {
			unread = errors.Join(unread, err)
			continue
		}
		if i := reportOf(logged.Name, logged.Attempt); i >= 0 {
			logged.traced = traced(uploaded[i].Trace)
		} else if logged.failed() {
			legs = append(legs, logged.Leg)
		}
		logs = append(logs, logged)
	}
	return legs, logs, unread
}

// trackBranchRun files the flakes that a run on one of the repository's own branches has proven.
func (b *Bot) trackBranchRun(ctx context.Context, run github.Run) error {
	if !github.Unsuccessful(run.Conclusion) || run.HeadRepo != b.Repo.String() || run.Event != "push" && run.Event != "schedule" {
		return nil
	}
	settings, err := b.Settings(ctx, run.HeadSHA)
	if err != nil || !settings.TrackingIssues {
		return err
	}
	reports := b.uploaded(ctx, origin(github.PullRequest{}, run))
	for i := range reports.legs {
		b.Track(ctx, settings, run.HeadSHA, 0, &reports.legs[i])
	}
	return reports.unread
}
