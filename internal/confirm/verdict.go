package confirm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/syntax"
)

// judgeAll runs the trials' tests on the head, with probes.
func (e *engine) judgeAll(ctx context.Context, trials []*trial) {
	if len(trials) == 0 {
		return
	}
	e.say("building " + report.Count(len(trials), "test"))
	e.together = e.each(ctx, e.probes.Files, trials, func(t *trial, l loaded, err error) {
		// A probe may be what does not build.
		for broken := new(runner.BuildError); errors.As(err, &broken) && e.probes.Drop(broken.Place.File); {
			if err = e.lay(e.probes.Files, []*trial{t}); err == nil {
				l, err = e.load(ctx, t)
			}
		}
		if err == nil {
			e.say("running " + t.label())
			err = e.judge(ctx, t, l)
		}
		if err != nil && ctx.Err() == nil {
			e.judgeError(ctx, t, err)
		}
		if !t.pending && t.needsBase == "" {
			e.say(t.label() + ": " + t.Verdict)
		}
	})
}

func (e *engine) judgeError(ctx context.Context, t *trial, err error) {
	broken, isBuild := errors.AsType[*runner.BuildError](err)
	if !isBuild {
		t.conclude(report.VerdictNotRun, experiment.FirstLine(err.Error()))
		return
	}
	t.Failure = &report.TraceSymptom{Kind: runner.KindBuild, Message: broken.Message}
	if broken.Place.File != "" {
		t.Failure.Place = &broken.Place
	}
	if file := broken.Place.File; file != t.Test.File && (file != "" && !syntax.IsTest(file) || e.failsWithout(ctx, t, broken)) {
		t.conclude(report.VerdictNotRun, "the project does not build here")
	} else if ctx.Err() == nil {
		t.complaint = cmp.Or(broken.Output, broken.Message)
		t.conclude(report.VerdictInvalidTest, "it does not build")
	}
}

// failsWithout reports whether a build fails in the same way with nothing of the trial's test in it.
func (e *engine) failsWithout(ctx context.Context, t *trial, broken *runner.BuildError) bool {
	// Go takes no empty file, and the other runners need one to be aimed at.
	blank, among := &trial{ConfirmResult: report.ConfirmResult{Test: &report.ConfirmTest{File: t.Test.File, Skeleton: "\n"}}}, []*trial{}
	if syntax.LanguageOf(t.Test.File) != syntax.Go {
		among = append(among, blank)
	}
	err := e.lay(nil, among)
	if err == nil {
		_, err = e.load(ctx, blank)
	}
	again, isBuild := errors.AsType[*runner.BuildError](err)
	return isBuild && again.Message == broken.Message
}

func (e *engine) judge(ctx context.Context, t *trial, l loaded) error {
	t.failing.Tests, t.controls = l.tests, nil
	if !t.stock {
		t.failing.Tests, t.controls = named(l.tests, t.Test.Name), named(l.tests, t.Test.Control)
	}
	t.controls = slices.DeleteFunc(t.controls, func(control string) bool { return slices.Contains(t.failing.Tests, control) })
	switch {
	case len(t.failing.Tests) == 0:
		t.conclude(report.VerdictInvalidTest, "its file lacks the test that it names")
		return nil
	case len(t.controls) == 0 && !t.stock:
		t.conclude(report.VerdictInvalidTest, "it has no control")
		return nil
	}
	t.Repro = l.Repro(ctx, t.failing)
	if sound, err := e.judgeControl(ctx, t, l); !sound {
		return err
	}
	first, err := e.run(ctx, l.opened, t.failing)
	if err != nil {
		return err
	}
	t.Runs, t.Ran = 1, t.among(first.ran)
	if first.status == runner.Failed {
		t.fails(first.failure)
	}
	// The first line is the finding's own. If it is one such as a constant, missing the others shows nothing.
	measured := len(t.Ran) > 0 || len(t.cited) > 0 && e.probes.Has(t.cited[0])
	switch fault := t.fault(ctx); {
	case first.status == runner.Skipped:
		t.conclude(report.VerdictNotRun, "its test skips itself")
	case first.status == runner.NotRun:
		t.conclude(report.VerdictInvalidTest, "the test command does not run it")
	case fault != "":
		t.conclude(report.VerdictInvalidTest, fault)
	case measured && len(t.Ran) == 0:
		t.conclude(report.VerdictInvalidTest, "it never runs a cited line")
	case first.status == runner.Passed && !measured:
		t.conclude(report.VerdictInvalidTest, "it passes, and its line cannot be seen to run")
	case first.status == runner.Passed:
		t.conclude(report.VerdictNotReproduced, "its test passes")
	case first.failure.Kind == runner.KindRace:
		e.judgeRace(ctx, t)
	default:
		return e.judgeFailure(ctx, t, l, measured)
	}
	return nil
}

func (e *engine) judgeControl(ctx context.Context, t *trial, l loaded) (sound bool, err error) {
	if t.stock {
		return true, nil
	}
	switch control, err := e.run(ctx, l.opened, runner.Conditions{Tests: t.controls}); {
	case err != nil:
		return false, err
	case control.status == runner.Passed:
		return true, nil
	case control.status == runner.Skipped:
		t.conclude(report.VerdictNotRun, "its control skips itself")
	case control.status == runner.NotRun:
		t.conclude(report.VerdictInvalidTest, "the test command does not run it")
	default:
		t.Failure = new(experiment.Symptom(control.failure))
		t.conclude(report.VerdictInvalidTest, "its control fails")
		if t.misuses(control.failure) {
			t.complaint = control.failure.Message
		}
	}
	return false, nil
}

// judgeFailure repeats a test that has failed once.
func (e *engine) judgeFailure(ctx context.Context, t *trial, l loaded, measured bool) error {
	for t.Runs < timesOver {
		again, err := e.run(ctx, l.opened, t.failing)
		if err != nil {
			return err
		}
		if t.Runs++; again.status == runner.Passed {
			t.conclude(report.VerdictNotReproduced, fmt.Sprintf("its test failed only %d of %d times", t.Failed, t.Runs))
			return nil
		} else if again.status != runner.Failed || !experiment.SameFailure(t.failure, again.failure) {
			t.conclude(report.VerdictInvalidTest, "it does not fail the same way each time")
			return nil
		}
		t.Failed++
	}
	switch t.conclude(report.VerdictReproduced, ""); {
	case t.stock:
		t.needsBase = "it fails, but it has no control and was not seen to pass on the base"
	case !measured:
		t.needsBase = "it fails, but its line cannot be seen to run, and it was not seen to pass on the base"
	}
	if t.needsBase != "" {
		t.conclude(report.VerdictInvalidTest, t.needsBase)
	}
	return nil
}

func (t *trial) fails(failure runner.Failure) {
	t.Failed, t.failure, t.Failure = 1, failure, new(experiment.Symptom(failure))
}

func (t *trial) among(ran []report.Place) []report.Place {
	return slices.DeleteFunc(slices.Clone(t.cited), func(place report.Place) bool { return !slices.Contains(ran, place) })
}

// fault says how a failure is the test's own doing, or returns "".
func (t *trial) fault(ctx context.Context) string {
	switch {
	case t.failure.Kind == "":
	case t.failure.Kind == runner.KindTimeout:
		return "it does not end, and a time-out shows no deadlock"
	case t.misuses(t.failure):
		t.complaint = t.failure.Message
		return "it uses a name or a signature that does not exist"
	case t.stock && strings.Contains(t.failure.Message, report.NothingTested):
		return "its set-up does not exercise the code"
	case cannotPass(ctx, t.Test.File, t.Test.Skeleton, t.failure.Places):
		return "it fails whatever the code does"
	}
	return ""
}

// misuse matches what Python and JavaScript say, as a test runs, of a mistake that a compiler would have refused.
var misuse = regexp.MustCompile(`^(?:NameError: name '(\w+)'|ReferenceError: (\w+) is not defined|(?:ImportError|ModuleNotFoundError): .*?'([\w.]+)'` +
	`|AttributeError: .* (?:has no|does not have the) attribute '(\w+)'|TypeError: (?:\S+\.)?(\w+)\)?(?:\(\) (?:takes|got an unexpected|missing)| is not a (?:function|constructor)))`)

// misuses takes such a message for the test's mistake if the name in it stands on the test's own failing line. The
// product may well have made it otherwise.
func (t *trial) misuses(failure runner.Failure) bool {
	if strings.HasPrefix(failure.Message, "AttributeError: 'NoneType'") {
		return false
	}
	if strings.Contains(failure.Message, "fixture '") && strings.Contains(failure.Message, "' not found") || strings.Contains(failure.Message, "FixtureLookupError") {
		return true
	}
	match, lines := misuse.FindStringSubmatch(failure.Message), strings.Split(t.Test.Skeleton, "\n")
	return match != nil && slices.ContainsFunc(failure.Places, func(p report.Place) bool {
		name := strings.Join(match[1:], "")
		return p.File == t.Test.File && p.Line > 0 && p.Line <= len(lines) && (strings.Contains(lines[p.Line-1], name) || name == "__init__")
	})
}
