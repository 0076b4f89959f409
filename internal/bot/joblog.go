package bot

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/textfile"
	"github.com/org/dtplan-action/internal/trace"
)

// loggedJob is a failed job as its log tells it.
type loggedJob struct {
	Leg
	job github.Job
	// rerun means that starting it again traces it, and leaves it red.
	rerun bool
	// traced means that its report shows it to have looked for causes already.
	traced bool
}

func (b *Bot) readJob(ctx context.Context, whole Leg, job github.Job) (loggedJob, error) {
	logged := loggedJob{Leg: whole, job: job}
	read := b.ReadLog
	if read == nil {
		read = readLog
	}
	found, err := read(ctx, job.Name, func() ([]byte, error) {
		log, err := b.GitHub.JobLog(ctx, b.Repo, job.ID, maxJobLog)
		if err != nil {
			return nil, err
		}
		log, told, rerun := readLogLine(log)
		logged.Name, logged.Step = report.Clip(cmp.Or(told.Name, job.Name), maxName), told.Step
		// When one job is started again, GitHub lists the others as part of the new attempt, with their old logs.
		logged.Attempt, logged.rerun = min(cmp.Or(told.Attempt, job.Attempt), job.Attempt), rerun
		return log, nil
	})
	if github.IsNotFound(err) || errors.Is(err, textfile.ErrTooLarge) {
		// A job that was cancelled before it started has none.
		if job.Conclusion != "cancelled" || !github.IsNotFound(err) {
			b.warn("the log of job %q was left out: %v", job.Name, err)
		}
		return logged, nil
	} else if err != nil {
		return logged, err
	}
	if job.Conclusion == "cancelled" {
		// A test that was ended from outside has not failed.
		found.Results = slices.DeleteFunc(found.Results, func(r report.TraceResult) bool { return r.Symptom.Kind == runner.KindExit })
	}
	found.Results = found.Results[:min(len(found.Results), maxResults)]
	b.secrets().Report(found)
	logged.Trace = found
	if err := b.locate(ctx, whole.Commit, found.Results); err != nil {
		b.warn("the failures of job %q are not linked to their files: %v", job.Name, err)
	}
	return logged, nil
}

func readLog(_ context.Context, name string, download func() ([]byte, error)) (*report.Trace, error) {
	log, err := download()
	if err != nil {
		return nil, err
	}
	return trace.ReadJobLog(name, log), nil
}
