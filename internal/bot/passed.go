package bot

import (
	"cmp"
	"context"
	"slices"

	"github.com/org/dtplan-action/internal/github"
)

// endedRun tells which earlier failures a run has disproved. Its own success does not: a run succeeds as well when an
// "if", a label or a path filter skips its tests.
type endedRun struct {
	Leg
	bot *Bot
	// own and earlier are its jobs and those of other runs, asked for when first needed. err is the first failure in that.
	own     []github.Job
	earlier map[int64][]github.Job
	err     error
}

func (r *endedRun) jobs(ctx context.Context) (_ []github.Job, err error) {
	if r.own == nil {
		r.own, err = r.bot.GitHub.Jobs(ctx, r.bot.Repo, r.Run)
	}
	return r.own, err
}

// jobsAround returns the jobs of the run in which a leg failed, up to that attempt.
func (r *endedRun) jobsAround(ctx context.Context, old Leg) ([]github.Job, error) {
	jobs, known := r.earlier[old.Run]
	if !known {
		var err error
		// A run may have been deleted.
		if jobs, err = r.bot.GitHub.JobsOfAllAttempts(ctx, r.bot.Repo, old.Run); err != nil && !github.IsNotFound(err) {
			return nil, err
		}
		r.earlier[old.Run] = jobs
	}
	return slices.DeleteFunc(slices.Clone(jobs), func(j github.Job) bool { return j.Attempt > old.Attempt }), nil
}

// passed reports whether the run has done with success what failed in an earlier leg.
func (r *endedRun) passed(ctx context.Context, old Leg) bool {
	now, err := r.jobs(ctx)
	then, thenErr := r.jobsAround(ctx, old)
	if r.err = cmp.Or(r.err, err, thenErr); r.err != nil {
		return false
	}
	// The failure of a step with "continue-on-error" is not in the list, and nor is whether it has run again.
	if old.Run == r.Run && len(then) > 0 && !slices.ContainsFunc(then, unsuccessful) {
		return false
	}
	return !slices.ContainsFunc(suspects(old, then), func(job github.Job) bool { return !redone(job, then, now) })
}

func unsuccessful(j github.Job) bool { return github.Unsuccessful(j.Conclusion) }

// suspects returns the jobs that a leg may have been. A job knows its own id and matrix values, while GitHub lists it
// under whatever "name" it has.
func suspects(leg Leg, jobs []github.Job) []github.Job {
	for _, fits := range []func(github.Job) bool{
		func(j github.Job) bool { return j.Name == leg.Name },
		func(j github.Job) bool { return unsuccessful(j) && !leg.Green },
		func(j github.Job) bool { return j.Conclusion != "skipped" },
	} {
		if fitting := slices.DeleteFunc(slices.Clone(jobs), func(j github.Job) bool { return !fits(j) }); len(fitting) > 0 {
			return fitting
		}
	}
	return []github.Job{{Name: leg.Name}}
}

// redone reports whether a job of the run "then" has succeeded now, with the steps that it failed in, or is no more.
func redone(job github.Job, then, now []github.Job) bool {
	if i := slices.IndexFunc(now, func(j github.Job) bool { return j.Name == job.Name }); i >= 0 {
		return now[i].Conclusion == "success" && !slices.ContainsFunc(job.Steps, func(step github.Step) bool {
			return github.Unsuccessful(step.Conclusion) && slices.Contains(now[i].Steps, github.Step{Name: step.Name, Conclusion: "skipped"})
		})
	}
	// A matrix or a called workflow that is skipped is listed as one job, under another name than its parts.
	return !slices.ContainsFunc(now, func(j github.Job) bool {
		return j.Conclusion != "success" && !slices.ContainsFunc(then, func(old github.Job) bool { return old.Name == j.Name && old.Conclusion == j.Conclusion })
	})
}
