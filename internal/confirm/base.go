package confirm

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// askBase runs the tests that fail with the change taken back.
func (e *engine) askBase(ctx context.Context) {
	trials := e.where(func(t *trial) bool { return (t.reproduced() || t.needsBase != "") && t.Base == nil })
	if e.Base == nil || len(trials) == 0 || ctx.Err() != nil {
		return
	}
	e.say("trying the base")
	for _, t := range trials {
		t.Base = &report.TraceBase{Revision: cmp.Or(e.Plan.Base, "base"), Outcome: report.BaseUnknown, Reason: noTime}
	}
	e.each(ctx, e.baseLayout(), trials, func(t *trial, l loaded, err error) {
		var seen sight
		if err == nil {
			seen, t.Base.Runs, err = e.passes(ctx, l.opened, t.failing, timesOver)
		}
		switch answer := t.Base; {
		case ctx.Err() != nil:
			answer.Runs = 0
		case errors.As(err, new(*runner.BuildError)), err == nil && t.misuses(seen.failure), err != nil && e.isNew(t):
			answer.Outcome, answer.Reason, answer.Runs = report.BaseAbsent, "", 0
		case err != nil:
			answer.Reason, answer.Runs = experiment.FirstLine(err.Error()), 0
		case seen.status == runner.Passed:
			if answer.Outcome, answer.Reason = report.BasePasses, ""; t.needsBase != "" {
				t.conclude(report.VerdictReproduced, "")
			}
		case seen.status != runner.Failed:
			answer.Reason = "it was not seen to run there"
		case !t.failsAlike(seen.failure):
			answer.Reason = "it fails there in another way"
		case !e.controlPasses(ctx, t, l):
			answer.Reason = "its control does not pass there either"
		default:
			answer.Outcome, answer.Reason, answer.Failed = report.BaseFails, "", 1
		}
	})
}

// baseLayout takes the change back: each changed file as the base has it, and none that the change adds.
func (e *engine) baseLayout() layout {
	base := layout{}
	for _, file := range e.Paths {
		if text, err := fs.ReadFile(e.Base, file); err == nil {
			base[file] = append([]byte{}, text...)
		} else if _, err := e.read(file); err == nil {
			base[file] = nil
		}
	}
	return base
}

func (e *engine) controlPasses(ctx context.Context, t *trial, l loaded) bool {
	if len(t.controls) == 0 {
		return true
	}
	seen, err := e.run(ctx, l.opened, runner.Conditions{Tests: t.controls})
	return err == nil && seen.status == runner.Passed
}

// isNew reports whether the change adds the file of the first cited line.
func (e *engine) isNew(t *trial) bool {
	if len(t.cited) == 0 {
		return false
	}
	_, err := fs.Stat(e.Base, t.cited[0].File)
	return errors.Is(err, fs.ErrNotExist)
}

// failsAlike compares the messages, and only the lines of the test, since the others have moved.
func (t *trial) failsAlike(other runner.Failure) bool {
	inTest := func(f runner.Failure) runner.Failure {
		f.Race, f.Places = nil, slices.DeleteFunc(slices.Clone(f.Places), func(p report.Place) bool { return p.File != t.Test.File })
		return f
	}
	return experiment.SameFailure(inTest(t.failure), inTest(other)) && experiment.SameMessage(t.failure, other)
}
