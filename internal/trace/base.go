package trace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/experiment/scratch"
	"github.com/org/dtplan-action/internal/git"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

func (t *tracer) gitEnv() []string {
	if t.request.Root == "" {
		return t.request.Env
	}
	// Git minds the owner only of a repository that it comes upon by itself.
	return append(slices.Clip(t.request.Env), "GIT_DIR=.git", "GIT_WORK_TREE=.")
}

func (t *tracer) git(ctx context.Context, args ...string) (string, error) {
	return git.Run(ctx, t.root, t.gitEnv(), args...)
}

// resolveBase fails before anything is run, unless a command waits to be wrapped: that must run whatever happens.
func (t *tracer) resolveBase(ctx context.Context) error {
	if t.request.Base == "" {
		return nil
	}
	commit, err := t.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", t.request.Base+"^{commit}")
	t.base.ID = strings.TrimSpace(commit)
	if err != nil && (len(t.request.Logs) > 0 || t.request.Test != "") && t.request.Symptoms == nil {
		return InputError{fmt.Errorf("--base %q is no commit of this repository; fetch it first", t.request.Base)}
	}
	return nil
}

func (t *tracer) baseCopy(ctx context.Context) (*scratch.Copy, error) {
	if t.base.ID == "" && t.request.FetchBase != nil {
		objects, err := t.request.FetchBase(ctx)
		if err != nil {
			return nil, err
		}
		t.base.ID, t.base.Objects = t.request.Base, objects
	}
	if t.base.ID == "" {
		return nil, fmt.Errorf("%s is no commit of this clone; fetch it first", t.request.Base)
	}
	return t.base.Copy(ctx, t.lab, t.source(), t.gitEnv())
}

// brokenByChange stops the search if the test always fails here and passes on the base.
func (q *inquiry) brokenByChange() bool {
	if q.request.Base == "" || !q.solo.Always() || q.want.Kind == runner.KindRace {
		return false
	}
	q.askBase(q.after(), 1)
	if base := q.result.Base; base == nil || base.Outcome != report.BasePasses {
		return false
	}
	q.result.Summary = "this change broke it"
	return true
}

// askBase runs the base commit under the conditions that fail the head.
func (q *inquiry) askBase(c runner.Conditions, rate float64) {
	if q.request.Base == "" || q.result.Base != nil && !q.result.Proven {
		return
	}
	q.progress("trying the base commit")
	answer := &report.TraceBase{Revision: q.request.Base, Outcome: report.BaseUnknown}
	q.result.Base = answer
	defer func(earlier error) {
		if q.err != nil && earlier == nil {
			answer.Reason = experiment.FirstLine(q.err.Error())
		}
		q.err, q.refused = earlier, false
	}(q.err)
	files, err := q.baseCopy(q.ctx)
	var suite runner.Suite
	if err == nil {
		// What the head's run left must not count against the base. The base has its own version of a tracked file.
		err = files.Undo(slices.DeleteFunc(slices.Clone(q.left.files), func(l scratch.Leftover) bool { return !l.Made }))
	}
	if err == nil {
		target := q.target.In(files)
		target.Changed = true
		suite, err = q.shared(q.ctx, q.runner, target)
	}
	if err != nil {
		answer.Reason = experiment.FirstLine(err.Error())
		return
	}
	if tests, err := suite.Tests(q.ctx, q.test, ""); err == nil {
		if q.test != "" && !slices.Contains(tests, q.test) {
			answer.Outcome = report.BaseAbsent
			return
		}
		c.Tests = slices.DeleteFunc(slices.Clone(c.Tests), func(test string) bool { return !slices.Contains(tests, test) })
	}
	c = moveSites(c, func(file string) ([]byte, []byte) {
		head, _ := os.ReadFile(filepath.Join(q.target.Root, file))
		base, _ := os.ReadFile(filepath.Join(files.Root, file))
		return head, base
	})
	q.countOnBase(suite, c, max(3, 2*experiment.RunsToSee(rate)), files.Root, answer)
}

func (q *inquiry) countOnBase(suite runner.Suite, c runner.Conditions, runs int, root string, answer *report.TraceBase) {
	if c.Iteration != nil || c.Random != nil {
		// A value means something else where the code differs, so the base gets others too.
		runs = max(runs, 16)
	}
	q.allow(0.15)
	for run := 0; run < runs && answer.Failed < 3; run++ {
		if run >= 3 && answer.Failed == 0 && q.result.Cause == report.CauseIteration {
			c.Iteration = &runner.Pin{Value: int64(run - 3)}
		}
		if run >= 3 && !q.more() && answer.Failed == 0 {
			answer.Reason = "there was no time for enough runs"
			return
		}
		t := q.runOn(suite, c)
		if t.sight == unseen {
			answer.Reason = "it was not seen to run there"
			return
		}
		answer.Runs++
		if t.sight == passed {
			continue
		}
		if t.sight != failed && !experiment.SameMessage(q.want, t.own.Failure) && !experiment.SameFailure(q.wantOn(root), t.own.Failure) {
			answer.Reason = "it fails there in another way"
			return
		}
		answer.Failed++
		answer.Outcome = report.BaseFails
	}
	if answer.Failed == 0 {
		answer.Outcome = report.BasePasses
	}
}

// wantOn returns the signature with its lines where another version of the code has them.
func (q *inquiry) wantOn(root string) runner.Failure {
	moved := q.shown
	moved.Places = slices.Clone(moved.Places)
	for i, place := range moved.Places {
		head, _ := os.ReadFile(filepath.Join(q.target.Root, place.File))
		other, _ := os.ReadFile(filepath.Join(root, place.File))
		moved.Places[i].Line = experiment.MovedLine(experiment.Hunks(head, other), place.Line)
	}
	return moved
}
