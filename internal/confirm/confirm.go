// Package confirm runs the tests of a plan in a scratch copy, and says which hypotheses they reproduce. It knows no
// language: package runner stands between it and each test framework.
package confirm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/experiment/probe"
	"github.com/org/dtplan-action/internal/experiment/scratch"
	"github.com/org/dtplan-action/internal/redact"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/all"
)

// Request says what to confirm. It needs a Plan, a Root and a Head.
type Request struct {
	// Plan is untrusted: its paths, names and patches are checked again, and its command lines are never run.
	Plan *report.Plan
	// Root is the top of the checkout, and Dir where Command would run. An empty Dir means Root.
	Root, Dir string
	// Head holds the files to test, without those that git ignores. It may differ from the checkout only at Paths.
	Head fs.FS
	// Base, if set, is the other side of the change, and Paths lists the files in which it differs from Head.
	Base  fs.FS
	Paths []string
	// Planned, if set, holds the files as the plan saw them. Cited lines are followed from there to Head.
	Planned fs.FS
	// Env is the tests' environment, from which tokens and the model's key are taken out. Nil means this process's.
	Env []string
	// Command says how the project's tests are run. Without one, CommandFor may give the shell line for a file.
	Command    []string
	CommandFor func(path string) string
	// Reset is a shell line that resets outside state between runs.
	Reset string
	// Budget bounds the time. 0 means experiment.DefaultBudget.
	Budget time.Duration
	// Write saves the reproduced tests in the checkout. Fix does too, and applies their patches.
	Write, Fix bool
	// Failing names existing tests that the change broke. A result says which of them its patch mends.
	Failing []string
	// Stress runs the tests that reach the change with pauses, in the time that the plan's tests leave. Hunt, if set,
	// is then given the tests that the change adds.
	Stress bool
	Hunt   func(context.Context, Hunt) (Hunted, error)
	// Ask, if set, has a model answer a question with JSON of that schema.
	Ask func(ctx context.Context, question string, schema json.RawMessage) (string, error)
	// Progress gets one line for each step.
	Progress func(line string)
	// Secrets are hidden in the report and in questions, as are those of Env and Command.
	Secrets *redact.Secrets
	// Runners replaces the built-in list.
	Runners []runner.Runner
}

// engine is one request at work.
type engine struct {
	Request
	report *report.Confirm
	trials []*trial
	lab    *experiment.Lab
	probes *probe.Set
	// head holds the files that have been read.
	head layout
	// inTime says that the budget was enough for the plan's tests. Stress takes what there is.
	inTime bool
	bench
}

// Run confirms what it can within the budget. When ctx ends it returns what is known.
func Run(ctx context.Context, request Request) (*report.Confirm, error) {
	e := &engine{Request: request, report: report.NewConfirm(), head: layout{}}
	if err := e.settle(); err != nil {
		return nil, err
	}
	started := time.Now()
	budgeted, cancel := context.WithTimeout(ctx, e.Budget)
	defer cancel()
	e.enter()
	err := e.work(budgeted)
	switch {
	case ctx.Err() != nil:
		e.report.Status = report.TraceInterrupted
	case budgeted.Err() != nil && !e.inTime:
		e.report.Status = report.TraceOutOfBudget
	case err != nil:
		return nil, err
	}
	if (e.Write || e.Fix) && ctx.Err() == nil {
		e.save()
	}
	e.report.Seconds = float64(time.Since(started).Milliseconds()) / 1000
	return e.publishable(), nil
}

func (e *engine) settle() (err error) {
	if e.Env == nil {
		e.Env = os.Environ()
	}
	if e.Runners == nil {
		e.Runners = all.Runners
	}
	e.Budget, e.Secrets = cmp.Or(e.Budget, experiment.DefaultBudget), cmp.Or(e.Secrets, new(redact.Secrets))
	e.Secrets.AddEnv(e.Env)
	e.Secrets.AddCommand(strings.Join(e.Command, " "))
	e.report.Base, e.report.Head = e.Plan.Base, e.Plan.Head
	e.Dir = cmp.Or(e.Dir, e.Root)
	for _, dir := range []*string{&e.Root, &e.Dir} {
		absolute, failed := filepath.Abs(*dir)
		if *dir, err = filepath.EvalSymlinks(absolute); failed != nil || err != nil {
			return errors.Join(failed, err)
		}
	}
	return nil
}

// work does first what is worth most, since the budget may end it anywhere.
func (e *engine) work(ctx context.Context) (err error) {
	stressor := e.newStressor()
	if stressor == nil && !slices.ContainsFunc(e.trials, func(t *trial) bool { return t.matters }) {
		return nil
	}
	if e.lab, err = experiment.NewLab(e.Root); err != nil {
		return err
	}
	defer func() {
		e.closeSuites()
		e.report.Notes = append(e.report.Notes, e.lab.Close()...)
	}()
	if e.files, err = e.lab.Copy(ctx, scratch.Source{Root: e.Root, Env: e.Env}); err != nil {
		return err
	}
	if err := errors.Join(e.checkOutHead(), e.placeProbes(ctx)); err != nil {
		return err
	}
	e.judgeAll(ctx, e.where(func(t *trial) bool { return t.pending }))
	e.repair(ctx)
	e.explain(ctx)
	e.lookForRaces(ctx)
	e.explain(ctx)
	e.findBreaks(ctx)
	e.findReach(ctx)
	if e.inTime = ctx.Err() == nil; stressor != nil {
		stressor.stress(ctx)
	}
	return nil
}

// explain finds what the base does with the tests that fail, and patches that make them pass.
func (e *engine) explain(ctx context.Context) {
	e.askBase(ctx)
	e.findPatches(ctx)
}

func (e *engine) where(wanted func(*trial) bool) []*trial {
	return slices.DeleteFunc(slices.Clone(e.trials), func(t *trial) bool { return !wanted(t) })
}

func (e *engine) say(line string) {
	if e.Progress != nil {
		e.Progress(strings.ReplaceAll(e.Secrets.Text(line), "`", ""))
	}
}

func (e *engine) note(sentence string) {
	if !slices.Contains(e.report.Notes, sentence) {
		e.report.Notes = append(e.report.Notes, sentence)
	}
}

const longestMessage = 2000

func (e *engine) publishable() *report.Confirm {
	for _, verdict := range report.ConfirmVerdicts {
		for _, t := range e.where(func(t *trial) bool { return t.Verdict == verdict }) {
			e.report.Results = append(e.report.Results, t.ConfirmResult)
		}
	}
	// A report holds nothing that JSON cannot.
	encoded, _ := json.Marshal(report.Confirm{Results: e.report.Results, Stress: e.report.Stress})
	if e.lab != nil {
		var back report.Confirm
		_ = json.Unmarshal([]byte(e.lab.Back(string(encoded))), &back)
		e.report.Results, e.report.Stress = back.Results, back.Stress
	}
	e.Secrets.Report(e.report)
	for _, result := range e.report.Results {
		if result.Failure != nil {
			result.Failure.Message = report.Clip(result.Failure.Message, longestMessage)
		}
	}
	return e.report
}
