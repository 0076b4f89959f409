package app

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/org/dtplan-action/app/internal/queue"
	"github.com/org/dtplan-action/internal/github"
)

func jobTask(d delivery) (queue.Task, bool) {
	if d.Job == nil || !github.Failed(d.Job.Conclusion) {
		return queue.Task{}, false
	}
	o := d.order()
	o.Run, o.Attempt, o.Job, o.JobName = d.Job.RunID, d.Job.Attempt, d.Job.ID, d.Job.Name
	return o.pack(d.Installation, kindJob, o.Repository, o.Job), true
}

func runTask(d delivery) (queue.Task, bool) {
	if d.Run == nil {
		return queue.Task{}, false
	}
	o := d.order()
	o.Run, o.Attempt = d.Run.ID, d.Run.Attempt
	events := []string{"pull_request", "pull_request_target", "merge_group", "push", "schedule"}
	if d.Run.Conclusion == "success" {
		if events = events[:3]; d.Run.Event != "merge_group" {
			o.Branch = d.Run.HeadBranch
		}
	} else if !github.Unsuccessful(d.Run.Conclusion) {
		return queue.Task{}, false
	}
	return o.pack(d.Installation, kindRun, o.Repository, o.Run, o.Attempt), slices.Contains(events, d.Run.Event)
}

// jobFailed comments what a job's log tells, while the rest of its run goes on.
func (v *visit) jobFailed(ctx context.Context) error {
	if v.Number == 0 {
		return v.forward(ctx)
	}
	_, err := v.bot.JobFailed(ctx, github.Job{ID: v.Job, RunID: v.Run, Attempt: v.Attempt, Name: v.JobName})
	return err
}

// runCompleted completes the comment from the run's reports, starts a trace that was left for later, or says that all passed.
func (v *visit) runCompleted(ctx context.Context) error {
	if v.Number == 0 {
		return v.forward(ctx)
	}
	run, err := v.bot.GitHub.Run(ctx, v.bot.Repo, v.Run)
	// A run that has been started again will end with an event of its own.
	if err != nil || run.Attempt > v.Attempt {
		return err
	}
	if !run.Completed || run.Attempt < v.Attempt {
		return fmt.Errorf("GitHub's API does not show the end of run %d yet", run.ID)
	}
	out, err := v.bot.RunCompleted(ctx, run)
	if err != nil || out.PlanURL == "" {
		return err
	}
	return v.check(ctx, out.PullRequest, planCheck(out.Plan, v.bot.Links(out.Plan.Base, out.Plan.Head)))
}

// forward finds the pull request, which these events do not reliably name, and puts the task in line with its other work.
func (v *visit) forward(ctx context.Context) error {
	if news, err := v.mayBeNews(ctx); err != nil || !news {
		return err
	}
	run, err := v.bot.GitHub.Run(ctx, v.bot.Repo, v.Run)
	if err != nil {
		return err
	}
	// This comes before the head is compared: a later push that passes then either sees the note, or has outdated this run.
	if strings.HasPrefix(run.Event, "pull_request") {
		if err := v.noteRed(ctx, run.HeadBranch); err != nil {
			return err
		}
	}
	pulls, err := v.bot.PullRequestsOf(ctx, run)
	switch {
	case err != nil:
	case len(pulls) > 0:
		next := v.order
		next.Number = pulls[0].Number
		err = v.queue.Add(ctx, next.pack(v.task.Installation, v.task.Kind, v.Repository, v.Run, v.Attempt, v.Job, "pull"))
	case v.task.Kind == kindRun:
		_, err = v.bot.ReportRun(ctx, nil, run)
	}
	return err
}

// mayBeNews spends one request on what most runs are: a pass on a branch that never failed. Such a run matters only if
// it has uploaded a report, of a test that passed on a retry.
func (v *visit) mayBeNews(ctx context.Context) (bool, error) {
	if v.Branch == "" {
		return true, nil
	}
	if red, err := v.memory.Note(ctx, redNote(v.Branch)); err != nil || red != "" {
		return true, err
	}
	return v.bot.HasReports(ctx, v.Run)
}

func (v *visit) noteRed(ctx context.Context, branch string) error {
	return v.memory.SetNote(ctx, redNote(branch), "failed", time.Now())
}

func redNote(branch string) string { return fmt.Sprintf("red/%.12x", sha256.Sum256([]byte(branch))) }
