package trace

import (
	"context"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

type opened struct {
	suite runner.Suite
	err   error
}

func (t *tracer) target(r *runner.Runner, pkg string, failedAt *report.Place) runner.Target {
	target := runner.Target{Root: t.root, Dir: t.request.Dir, Command: t.request.Command,
		Env: experiment.TestEnv(t.request.Env), Package: pkg}
	for _, call := range t.calls {
		if slices.Contains(r.Programs, call.Args[0]) {
			if call.Env = experiment.TestEnv(call.Env); len(call.Env) == 0 {
				call.Env = target.Env
			}
			target.Calls = append(target.Calls, call)
		}
	}
	if len(target.Command) == 0 && t.request.CommandFor != nil {
		file := "."
		if failedAt != nil {
			file = failedAt.File
		}
		if line := t.request.CommandFor(file); line != "" {
			target.Command, target.Dir = proc.Shell(line), t.root
		}
	}
	return target
}

// shared opens a suite once for all the failures in it.
func (t *tracer) shared(ctx context.Context, r *runner.Runner, target runner.Target) (runner.Suite, error) {
	key := strings.Join([]string{r.Name, target.Root, target.Package, strconv.FormatBool(target.RealHome)}, "\x00")
	o, known := t.suites[key]
	if !known {
		if o.suite, o.err = t.open(ctx, r, target); o.err != nil {
			o.suite = nil
		}
		if o.err == nil || ctx.Err() == nil {
			t.suites[key] = o
		}
	}
	return o.suite, o.err
}

// follow traces one failure, and fills in its result.
func (t *tracer) follow(ctx context.Context, l lead, result *report.TraceResult, last bool) {
	started := t.now()
	q := &inquiry{tracer: t, ctx: ctx, runner: l.runner, target: t.target(l.runner, l.Package, result.Symptom.Place), symptom: l.Symptom,
		result: result, test: l.Test, want: l.Failure, parallel: map[string]bool{}, lines: map[string]sight{}}
	defer func() {
		result.Seconds = seconds(t.now().Sub(started))
		q.finish()
	}()
	if ctx.Err() != nil {
		return
	}
	q.progress("building")
	if q.target, q.err = t.inCopy(ctx, q.target); q.err != nil {
		return
	}
	if q.suite, q.err = t.shared(ctx, l.runner, q.target); q.err != nil {
		return
	}
	if l.runner.Complaints != nil {
		q.want = l.runner.Complaints(q.suite, q.want)
	}
	if len(t.request.Force) > 0 {
		q.onlyForce()
		return
	}
	found := q.searchWithin(ctx, last)
	if q.hunting() && (found != nil || q.failing != nil) {
		result.Symptom, result.Provoked = experiment.Symptom(q.shown), q.solo.Failed == 0
	} else if experiment.Unsigned(l.Failure) && q.shown.Kind != "" {
		result.Symptom = experiment.Symptom(q.shown)
		result.Symptom.Seed = l.Seed
	}
	switch {
	case found != nil:
		result.Verdict, q.found = report.VerdictFlaky, found
		q.reproduce(found.Failing, found.rate)
		q.askBase(found.Failing, found.rate)
		q.joinEarlier()
		q.fix(found)
	case q.failing != nil:
		q.conclude()
		rate := 0.3
		if !q.everPassed {
			rate = 1
		}
		if !q.dirtied() {
			q.reproduce(q.failing.Conditions, rate)
			q.askBase(q.failing.Conditions, rate)
		}
	default:
		q.conclude()
	}
}

// searchWithin keeps time back for what follows the search, and for the other failures.
func (q *inquiry) searchWithin(ctx context.Context, last bool) *finding {
	deadline, _ := ctx.Deadline()
	share := 0.9
	if !last {
		share = 0.6
	}
	var cancel context.CancelFunc
	q.ctx, cancel = context.WithTimeout(ctx, time.Duration(share*float64(time.Until(deadline))))
	defer cancel()
	found := q.search()
	if q.ctx.Err() != nil {
		q.report.Status = report.TraceOutOfBudget
	}
	q.ctx = ctx
	return found
}

func (q *inquiry) onlyForce() {
	t, _ := q.force(q.request.Force)
	q.result.Evidence, q.result.Repro = q.result.Tried, ""
	switch t.sight {
	case unseen:
		q.result.Summary = "it was not seen to run under that condition, which is no pass"
	case passed:
		q.result.Verdict, q.result.Summary = report.VerdictNotReproduced, "it passes under the forced condition"
		if c, _ := readForce(q.request.Force); len(c.Holds) > 0 && t.Held == 0 {
			q.result.Summary = "it passes, but that thread never came to that line, so nothing was paused; if the line has moved, give its new number"
		}
	default:
		q.result.Symptom, q.result.Provoked = experiment.Symptom(t.own.Failure), true
		q.result.Verdict, q.result.Summary = report.VerdictBroken, "it fails under the forced condition"
		if q.everPassed || q.passes(q.alone()) {
			q.result.Verdict = report.VerdictFlaky
		}
	}
}

// joinEarlier makes one finding of failures with one cause.
func (q *inquiry) joinEarlier() {
	r := q.result
	for _, earlier := range q.finished {
		e := earlier.result
		sameRoot := r.Root != nil && e.Root != nil && *r.Root == *e.Root
		samePolluters := r.Root == nil && e.Root == nil && len(r.Polluters) > 0 && slices.Equal(r.Polluters, e.Polluters)
		if r.SameAs == "" && e.SameAs == "" && e.Cause == r.Cause && e.Package == r.Package && (sameRoot || samePolluters) {
			r.SameAs, e.Also = e.Test, append(e.Also, r.Test)
			return
		}
	}
}

// finish explains an inquiry that was cut short.
func (q *inquiry) finish() {
	r := q.result
	var build *runner.BuildError
	switch {
	case q.ctx.Err() != nil:
		q.report.Status = report.TraceOutOfBudget
		if r.Verdict == report.VerdictNotRun {
			r.Summary = "the trace ended before it was rerun"
		}
	case errors.As(q.err, &build) && r.Verdict == report.VerdictNotRun:
		r.Verdict, r.Summary = report.VerdictBuildFailed, "its tests could not be built here"
		r.Symptom = report.TraceSymptom{Kind: runner.KindBuild, Message: build.Message}
		if build.Place.File != "" {
			r.Symptom.Place = &build.Place
		}
	case q.err != nil && r.Verdict == report.VerdictNotRun:
		r.Summary = "it could not be rerun: " + experiment.FirstLine(q.err.Error())
	case q.err != nil:
		q.note("The trace stopped early: %s", experiment.FirstLine(q.err.Error()))
	}
	// The run gives the whole path where a log may have given only its end.
	if place := r.Symptom.Place; place != nil {
		if i := slices.IndexFunc(q.shown.Places, func(p report.Place) bool { return experiment.Mentions([]report.Place{*place}, p) }); i >= 0 {
			r.Symptom.Place = &q.shown.Places[i]
		} else if len(q.shown.Places) > 0 && len(q.symptom.Places) > 1 {
			r.Symptom.Place, r.Symptom.Message = &q.shown.Places[0], q.shown.Message
		}
	}
	q.listUnseen()
	q.explainOutside()
	q.finished = append(q.finished, q)
}

// locateSymptoms completes the paths that logs gave, where the repository has just one such file.
func (t *tracer) locateSymptoms(ctx context.Context) {
	listed, err := t.git(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return
	}
	byName := map[string][]string{}
	for file := range strings.SplitSeq(listed, "\x00") {
		byName[path.Base(file)] = append(byName[path.Base(file)], file)
	}
	for i := range t.report.Results {
		result := &t.report.Results[i]
		place := result.Symptom.Place
		if place == nil {
			continue
		}
		matches := slices.DeleteFunc(slices.Clone(byName[path.Base(place.File)]), func(file string) bool { return !experiment.SameFile(file, place.File) })
		// Among several, the one whose directory ends the package's name is meant; the longest such.
		best := ""
		for _, file := range matches {
			dir := strings.TrimSuffix(strings.TrimSuffix(file, place.File), "/")
			fits := len(matches) == 1 || dir == "" || strings.HasSuffix(place.File, "/"+file) || experiment.SameFile(result.Package, dir)
			if fits && len(file) > len(best) {
				best = file
			}
		}
		if best != "" {
			result.Symptom.Place = &report.Place{File: best, Line: place.Line}
		}
	}
}
