package trace

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/experiment/scratch"
	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/redact"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/all"
)

// tracer is what the inquiries of one request share.
type tracer struct {
	request  Request
	root     string
	lab      *experiment.Lab
	budget   time.Duration
	now      func() time.Time
	calls    []runner.Call
	report   *report.Trace
	suites   map[string]opened
	finished []*inquiry
	verified []verifiedPatch
	base     experiment.Commit
	copies   copies
}

// Run traces the failures that a request leads to. When ctx ends it returns what is known. The report is never nil,
// and holds the command's status even beside an error.
func Run(ctx context.Context, request Request) (*report.Trace, error) {
	t := newTracer(request)
	err := t.run(ctx)
	if ctx.Err() != nil {
		t.report.Status, err = report.TraceInterrupted, nil
	}
	return t.publishable(), err
}

func newTracer(request Request) *tracer {
	t := &tracer{request: request, now: time.Now, lab: new(experiment.Lab), report: report.NewTrace(report.TraceDone), suites: map[string]opened{}}
	t.copies = copies{head: request.Files, of: map[runner.Suite]runner.Target{}}
	t.request.Secrets = cmp.Or(request.Secrets, new(redact.Secrets))
	t.budget = cmp.Or(request.Budget, experiment.DefaultBudget)
	t.report.Command = proc.Join(request.Command)
	return t
}

func (t *tracer) publishable() *report.Trace {
	var traced report.Trace
	// A report holds nothing that JSON cannot.
	encoded, _ := json.Marshal(t.report)
	_ = json.Unmarshal([]byte(t.lab.Back(string(encoded))), &traced)
	traced.Notes = t.report.Notes
	return redacted(&traced, t.request.Secrets)
}

// learnSecrets notes those of the command, of the calls beneath it, and of the logs.
func (t *tracer) learnSecrets(logs []Log) {
	secrets := t.request.Secrets
	secrets.AddEnv(t.request.Env)
	secrets.AddCommand(t.report.Command)
	for _, call := range t.calls {
		secrets.AddEnv(call.Env)
		secrets.AddCommand(proc.Join(call.Args))
	}
	for _, log := range logs {
		secrets.AddMasks(log.Data)
	}
}

func (t *tracer) run(ctx context.Context) (err error) {
	if err := t.prepare(); err != nil {
		return InputError{err}
	}
	if t.lab, err = experiment.NewLab(t.root); err != nil {
		return err
	}
	defer t.cleanUp()
	if err := t.resolveBase(ctx); err != nil {
		return err
	}
	logs := t.request.Logs
	if len(logs) == 0 && t.request.Test == "" {
		output, err := t.runCommand(ctx)
		if err != nil {
			return err
		}
		logs = []Log{{"the command's output", output}}
	}
	t.learnSecrets(logs)
	started := t.now()
	budgeted, cancel := context.WithTimeout(ctx, t.budget)
	defer cancel()
	leads, err := t.findLeads(budgeted, logs)
	if err != nil || len(leads) == 0 {
		return err
	}
	if t.request.Amend != nil {
		t.request.Amend(&t.request)
	}
	leads = enter(t.report, leads)
	t.locateSymptoms(budgeted)
	if t.request.Symptoms != nil {
		early := t.publishable()
		early.Status = report.TraceRunning
		t.request.Symptoms(early)
	}
	for i, l := range leads {
		if result := &t.report.Results[i]; l.Kind != runner.KindBuild {
			t.follow(budgeted, l, result, i == len(leads)-1)
			t.report.Runs += result.Runs
		}
	}
	t.report.Seconds = seconds(t.now().Sub(started))
	if t.request.Fix && ctx.Err() == nil {
		t.applyFixes()
	}
	return nil
}

func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }

func (t *tracer) prepare() (err error) {
	r := &t.request
	switch {
	case len(r.Command) == 0 && len(r.Logs) == 0 && r.Test == "":
		return errors.New("nothing to trace: give the test command after --, a log with --from, or a test with --test")
	case len(r.Force) > 0 && r.Test == "":
		return errors.New("--force needs --test")
	case r.Budget < 0:
		return fmt.Errorf("the budget is %s; it must be above zero", r.Budget)
	}
	if _, err := readForce(r.Force); err != nil {
		return err
	}
	if r.Env == nil {
		r.Env = os.Environ()
	}
	if r.Runners == nil {
		r.Runners = all.Runners
	}
	if r.Dir, err = filepath.Abs(r.Dir); err != nil {
		return err
	}
	if r.Dir, err = filepath.EvalSymlinks(r.Dir); err != nil {
		return err
	}
	t.root, err = filepath.EvalSymlinks(cmp.Or(r.Root, experiment.Root(r.Dir)))
	if len(r.Command) == 0 && strings.HasPrefix(t.root, r.Dir) {
		r.Dir = t.root
	}
	return err
}

// runCommand runs the user's command as they would, and notes the calls beneath it.
func (t *tracer) runCommand(ctx context.Context) ([]byte, error) {
	r := t.request
	var programs []string
	for _, known := range r.Runners {
		programs = append(programs, known.Programs...)
	}
	env, calls, err := runner.Record(t.lab.Dir, r.Env, distinct(programs))
	if err != nil {
		return nil, err
	}
	t.copies.before = scratch.Note(ctx, t.lab.Dir, t.source())
	ran, err := proc.Run(ctx, proc.Command{Args: r.Command, Dir: r.Dir, Env: env, Keep: MaxLog / 2, Spare: true, Gently: true,
		Stdout: cmp.Or(r.Stdout, io.Discard), Stderr: cmp.Or(r.Stderr, io.Discard)})
	t.report.ExitStatus, t.calls = ran.Status, calls()
	if ran.Status == 0 {
		// A hunt may follow, with the same Secrets.
		r.Secrets.AddMasks(ran.Output)
	}
	if err != nil && ctx.Err() == nil {
		t.report.ExitStatus = 127
		return nil, InputError{err}
	}
	return ran.Output, err
}

func (t *tracer) say(line string) {
	if t.request.Progress != nil {
		t.request.Progress(strings.ReplaceAll(t.request.Secrets.Text(line), "`", ""))
	}
}
