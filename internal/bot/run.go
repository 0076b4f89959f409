package bot

import (
	"context"
	"slices"
	"strings"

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

// PullRequestOf finds the open pull request whose present head a run tested. Its number is 0 if there is none.
// It goes by what GitHub says of the run, never by what the run says.
func (b *Bot) PullRequestOf(ctx context.Context, run github.Run) (github.PullRequest, error) {
	if number := Queued(run.HeadBranch); run.Event == "merge_group" && number != 0 {
		return b.Await(ctx, Push{Number: number})
	}
	owner, _, _ := strings.Cut(run.HeadRepo, "/")
	if run.Event != "pull_request" || owner == "" {
		return github.PullRequest{}, nil
	}
	pulls, err := b.GitHub.PullRequestsFrom(ctx, b.Repo, owner, run.HeadBranch)
	for _, pr := range pulls {
		if pr.HeadSHA == run.HeadSHA && pr.HeadRepo == run.HeadRepo {
			return pr, nil
		}
	}
	return github.PullRequest{}, err
}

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
	pr, err := b.PullRequestOf(ctx, run)
	if err != nil || pr.Number == 0 || run.Attempt > job.Attempt {
		return Outcome{Skipped: noPullRequest}, err
	}
	settings, err := b.Settings(ctx, pr.BaseSHA)
	if err != nil {
		return Outcome{PullRequest: pr}, err
	}
	logged, err := b.readJob(ctx, origin(pr, run), job)
	if err != nil || !logged.failed() {
		return Outcome{PullRequest: pr, Skipped: "The job's log shows no failed test."}, err
	}
	return b.publishLegs(ctx, pr, settings, []Leg{logged.Leg}, nil)
}

// RunCompleted publishes what a finished run found, from its reports or else its logs, or that it passed.
func (b *Bot) RunCompleted(ctx context.Context, run github.Run) (Outcome, error) {
	pr, err := b.PullRequestOf(ctx, run)
	if err != nil {
		return Outcome{}, err
	}
	return b.ReportRun(ctx, pr, run)
}

// ReportRun is RunCompleted for a caller that has asked PullRequestOf already.
func (b *Bot) ReportRun(ctx context.Context, pr github.PullRequest, run github.Run) (Outcome, error) {
	switch {
	case pr.Number == 0:
		return Outcome{Skipped: noPullRequest}, b.trackBranchRun(ctx, run)
	case run.Conclusion != "success" && !github.Failed(run.Conclusion):
		return Outcome{PullRequest: pr, Skipped: "The run neither passed nor failed."}, nil
	}
	settings, err := b.Settings(ctx, pr.BaseSHA)
	if err != nil {
		return Outcome{PullRequest: pr}, err
	}
	out, logs, err := b.publishRun(ctx, pr, settings, run, b.StartTraces && run.Attempt == 1)
	if err != nil || !b.StartTraces || run.Attempt > 1 || out.CommentURL == "" {
		return out, err
	}
	unknown := func(l loggedJob) bool {
		return l.rerun && l.failed() && !l.traced && (!settings.TrackingIssues || !b.Recognize(ctx, new(*l.Trace)))
	}
	if i := slices.IndexFunc(logs, unknown); i >= 0 {
		_, err = b.startTrace(ctx, sticky{number: pr.Number, kind: "rerun"}, run, logs[i], "")
	}
	return out, err
}

// publishRun reads the logs of failed jobs only where reports are missing, unless the caller needs them.
func (b *Bot) publishRun(ctx context.Context, pr github.PullRequest, settings config.Config, run github.Run, needLogs bool) (Outcome, []loggedJob, error) {
	whole := origin(pr, run)
	var legs []Leg
	var logs []loggedJob
	if run.Conclusion != "success" {
		var err error
		if legs, logs, err = b.readRun(ctx, whole, needLogs); err != nil {
			return Outcome{PullRequest: pr}, nil, err
		}
	}
	out, err := b.publishLegs(ctx, pr, settings, legs, func(state *board) {
		// A run that failed before its tests says nothing of them.
		if run.Conclusion == "success" || run.Completed && slices.ContainsFunc(legs, Leg.failed) {
			state.finish(whole, run.Conclusion == "success")
		}
	})
	return out, logs, err
}

func (b *Bot) readRun(ctx context.Context, whole Leg, needLogs bool) (legs []Leg, logs []loggedJob, err error) {
	uploaded, err := b.uploadedLegs(ctx, whole)
	if err != nil {
		return nil, nil, err
	}
	jobs, err := b.GitHub.Jobs(ctx, b.Repo, whole.Run)
	if err != nil {
		return nil, nil, err
	}
	jobs = slices.DeleteFunc(jobs, func(j github.Job) bool { return !github.Failed(j.Conclusion) })
	reported := slices.DeleteFunc(slices.Clone(uploaded), func(l Leg) bool { return !l.failed() })
	if len(reported) >= len(jobs) && !needLogs {
		return uploaded, nil, nil
	}
	for _, job := range jobs[:min(len(jobs), maxJobLogs)] {
		logged, err := b.readJob(ctx, whole, job)
		if err != nil {
			return nil, nil, err
		}
		if i := slices.IndexFunc(reported, func(l Leg) bool { return l.Name == logged.Name && l.Attempt >= logged.Attempt }); i >= 0 {
			logged.traced = traced(reported[i].Trace)
		} else if logged.failed() {
			legs = append(legs, logged.Leg)
		}
		logs = append(logs, logged)
	}
	return append(uploaded, legs...), logs, nil
}

// trackBranchRun files the flakes that a run on one of the repository's own branches has proven.
func (b *Bot) trackBranchRun(ctx context.Context, run github.Run) error {
	if !github.Failed(run.Conclusion) || run.HeadRepo != b.Repo.String() || run.Event != "push" && run.Event != "schedule" {
		return nil
	}
	settings, err := b.Settings(ctx, run.HeadSHA)
	if err != nil || !settings.TrackingIssues {
		return err
	}
	legs, err := b.uploadedLegs(ctx, origin(github.PullRequest{}, run))
	for i := range legs {
		b.Track(ctx, settings, run.HeadSHA, 0, &legs[i])
	}
	return err
}
