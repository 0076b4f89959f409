package action

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/org/dtplan-action/internal/bot"
	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/trace"
)

// tracing is a step that has tests.
type tracing struct {
	*step
	subject
	leg bot.Leg
	// settings are read when first needed, which in a green job is never.
	settings func() config.Config
	// rerun is the request that started this attempt of the job, if one did.
	rerun *bot.Rerun
	// stopped is the report of a trace that was ended on purpose, as soon as the failures were known.
	stopped *report.Trace
	// refused is why the first attempt to post failed, if trying again is pointless.
	refused error
	// partial means that a file of "from" was left out, which may tell of failures.
	partial bool
}

func (s *step) trace(ctx context.Context) error {
	// The job that runs tests is often read-only on purpose, so what it cannot post is no cause for a warning.
	s.bot.Warn, s.bot.Tree = s.log, s.checkout.tree
	t := &tracing{step: s, subject: s.subject(ctx), leg: s.leg(ctx)}
	t.settings = sync.OnceValue(func() config.Config { return t.readSettings(ctx) })
	mustStayRed := t.findRerun(ctx)
	if t.event.PullRequest != nil {
		s.logExactly(bot.PullLine(t.target.Number))
	}
	request, err := t.request(ctx)
	if err != nil {
		s.output("quiet", "false")
		return err
	}
	if mustStayRed {
		defer func() { s.status = cmp.Or(s.status, 1) }()
	}
	result, err := t.runTests(ctx, request)
	if err == nil && t.rerun != nil && s.status == 0 && len(result.Results) == 0 {
		result, err = t.hunt(ctx, request)
	}
	if mustStayRed && s.status == 0 {
		s.annotate(annotation{level: "error", message: "The tests passed this time, but this attempt was started to trace a failure, so it stays red. " +
			"To let it pass, run the job again from its page."})
	}
	posting, limit := ctx, longestPost
	if ctx.Err() != nil {
		// A runner that stops a step gives it seven and a half seconds.
		posting, limit = context.WithoutCancel(ctx), 7*time.Second
	} else if s.status == 0 && len(result.Results) == 0 {
		limit = longestAside
	}
	posting, cancel := context.WithTimeout(posting, limit)
	defer cancel()
	return errors.Join(err, t.conclude(posting, result, err == nil && !t.partial))
}

func (t *tracing) readSettings(ctx context.Context) config.Config {
	settings, err := t.bot.Settings(ctx, t.policy)
	if _, theirs := errors.AsType[*config.Error](err); theirs {
		t.explain(err)
	} else if err != nil {
		t.warn("The settings could not be read, so the result goes to the job summary only: " + err.Error())
	}
	if err != nil {
		// They might forbid comments.
		settings.Comment = config.Never
	}
	return settings
}

// findRerun learns whether /trace started this attempt, which then must not turn a red check green.
func (t *tracing) findRerun(ctx context.Context) (mustStayRed bool) {
	if t.leg.Attempt == 1 || t.event.PullRequest == nil || !t.wraps() {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, longestAside)
	defer cancel()
	actor := t.getenv("GITHUB_TRIGGERING_ACTOR")
	var err error
	t.rerun, err = t.bot.RerunOf(ctx, t.target.Number, t.leg, actor)
	// A job that may not read comments never offers to be started again.
	unsure := err != nil && !github.IsForbidden(err) && !github.IsNotFound(err)
	return t.rerun != nil || unsure && strings.HasSuffix(actor, "[bot]")
}

func (t *tracing) request(ctx context.Context) (trace.Request, error) {
	request := trace.Request{
		Dir: t.directory, Env: t.testEnv(), Command: t.testCommand(), Budget: t.budget, Base: t.base, Secrets: t.secrets,
		FetchBase: func(ctx context.Context) (string, error) { return t.checkout.objects(ctx, t.base) },
		Progress:  func(line string) { t.log("dtplan: " + line) },
		Amend: func(r *trace.Request) {
			r.Reset, r.CommandFor = t.settings().Reset, t.settings().TestCommand
		},
	}
	if _, err := t.checkout.open(ctx); err == nil {
		request.Root = t.checkout.dir
	}
	if t.from == "" {
		return request, nil
	}
	logs, whole, err := t.readLogs()
	request.Logs, t.partial = logs, !whole
	return request, err
}

// runTests runs the command or reads the logs, and traces what failed. It sets the step's status.
func (t *tracing) runTests(ctx context.Context, request trace.Request) (*report.Trace, error) {
	traceCtx, stop := context.WithCancel(ctx)
	defer stop()
	output := t.relay()
	defer output.Close()
	request.Stdout, request.Stderr = output.stream(), output.stream()
	seen := false
	request.Symptoms = func(early *report.Trace) {
		output.Close()
		seen, t.status = true, early.ExitStatus
		if !t.announce(ctx, early) {
			t.stopped = early
			stop()
		}
	}
	if t.wraps() {
		// Should dtplan crash from here on, the tests must not count as passed.
		t.status, t.tested = 1, true
	}
	result, err := trace.Run(traceCtx, request)
	t.status = result.ExitStatus
	switch {
	case t.stopped != nil:
		return t.stopped, nil
	case !t.wraps() || seen || t.status != 0:
	case ctx.Err() != nil:
		t.status = exitInterrupted
	case err != nil:
		t.status = t.runPlainly(ctx)
	}
	return result, err
}

// announce publishes the failures, and reports whether to look for their causes.
func (t *tracing) announce(ctx context.Context, early *report.Trace) bool {
	ctx, cancel := context.WithTimeout(ctx, longestAside)
	defer cancel()
	if t.leg.Green = t.wraps() && early.ExitStatus == 0 && t.rerun == nil; !t.leg.Green {
		t.logExactly(t.leg.LogLine(t.canRerun(ctx)))
	}
	switch {
	case t.rerun != nil:
	case t.settings().TrackingIssues && t.bot.Recognize(ctx, early):
		return false
	case t.budget == 0:
		early.Status = report.TraceRead
		return false
	}
	if _, err := t.publish(ctx, early); github.IsForbidden(err) {
		t.refused = err
	} else if err != nil {
		t.log("The failure could not be posted yet: " + err.Error())
	}
	return true
}

// canRerun reports whether a later attempt of this job would find a request to trace, and so stay red.
func (t *tracing) canRerun(ctx context.Context) bool {
	if !t.wraps() || t.event.PullRequest == nil {
		return false
	}
	_, err := t.bot.HasTrace(ctx, t.target.Number)
	return err == nil
}

// hunt looks into the failure of an earlier attempt, which has not come back by itself.
func (t *tracing) hunt(ctx context.Context, request trace.Request) (*report.Trace, error) {
	failure := t.rerun.Failure
	t.logExactly(t.leg.LogLine(true))
	result := report.NewTrace(report.TraceDone)
	var err error
	if failure.Test != "" {
		request.Test, request.Symptoms = failure.Test, func(*report.Trace) {}
		result, err = trace.Run(ctx, request)
	}
	result.Results = bot.AfterPassingRerun(failure, result.Results)
	return result, err
}

// conclude shows a result and posts it. whole says that nothing went wrong on the way to it.
func (t *tracing) conclude(ctx context.Context, result *report.Trace, whole bool) error {
	result.Command = cmp.Or(t.run, result.Command)
	t.secrets.Report(result)
	t.leg.Trace = result
	failed := len(result.Results) > 0
	if failed && t.target.Number == 0 {
		t.bot.Track(ctx, t.settings(), t.policy, 0, &t.leg)
	}
	t.output("quiet", strconv.FormatBool(!failed && whole))
	if err := t.showTrace(t.leg, render.TraceOptions{}); err != nil {
		return err
	}
	if !failed {
		// A job that failed before its tests, or in some other way, says nothing of an earlier failure.
		passed := whole && t.status == 0 && (t.wraps() || t.getenv("DTPLAN_JOB_STATUS") != "failure")
		if !passed || t.target.Number == 0 {
			return nil
		}
		if has, _ := t.bot.HasTrace(ctx, t.target.Number); !has {
			return nil
		}
	}
	out, err := t.publish(ctx, result)
	t.showOutcome(out)
	if !failed && github.IsForbidden(err) {
		return nil
	}
	return err
}

func (t *tracing) publish(ctx context.Context, result *report.Trace) (bot.Outcome, error) {
	if t.target.Number == 0 || t.refused != nil {
		return bot.Outcome{}, t.refused
	}
	leg := t.leg
	leg.Trace = result
	return t.bot.PublishLeg(ctx, t.target, t.settings(), leg)
}
