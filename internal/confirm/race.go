package confirm

import (
	"context"
	"regexp"
	"slices"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/syntax"
)

var speaksOfRaces = regexp.MustCompile(`(?i)\brac(?:e|es|y|ing)\b`)

// lookForRaces gives the race detector the tests that passed and are about a race. It costs another build.
func (e *engine) lookForRaces(ctx context.Context) {
	trials := e.where(func(t *trial) bool {
		return t.Verdict == report.VerdictNotReproduced && speaksOfRaces.MatchString(t.Title+" "+t.hypothesis.Detail+" "+t.Test.Skeleton) &&
			slices.ContainsFunc(e.Runners, func(r runner.Runner) bool {
				return r.Name == t.Test.Runner && slices.Contains(r.Abilities, runner.CanRace)
			})
	})
	e.each(ctx, e.probes.Files, trials, func(t *trial, l loaded, err error) {
		if err != nil {
			return
		}
		e.say("running " + t.label() + " under the race detector")
		racing := runner.Conditions{Tests: t.failing.Tests, Race: true}
		seen, runs, err := e.passes(ctx, l.opened, racing, timesOver)
		if err != nil || seen.failure.Kind != runner.KindRace || !e.racesAtCited(ctx, t, seen.failure) {
			return
		}
		if !t.stock {
			if control, err := e.run(ctx, l.opened, runner.Conditions{Tests: t.controls, Race: true}); err != nil || control.status != runner.Passed {
				return
			}
		}
		t.fails(seen.failure)
		t.failing, t.Runs, t.Repro = racing, runs, l.Repro(ctx, racing)
		e.judgeRace(ctx, t)
	})
}

// judgeRace needs no second run, and no base for a stock test: the detector names both accesses.
func (e *engine) judgeRace(ctx context.Context, t *trial) {
	if e.racesAtCited(ctx, t, t.failure) {
		t.conclude(report.VerdictReproduced, "the race detector reports it")
	} else {
		t.conclude(report.VerdictInvalidTest, "the data race that it shows is in no cited function")
	}
}

// racesAtCited reports whether one access is in a function with a cited line, and neither is in the test itself.
func (e *engine) racesAtCited(ctx context.Context, t *trial, race runner.Failure) bool {
	if slices.ContainsFunc(race.Race, func(access report.Place) bool { return access.File == t.Test.File }) {
		return false
	}
	return slices.ContainsFunc(t.cited, func(cited report.Place) bool {
		f := e.functionAt(ctx, cited)
		return f != nil && slices.ContainsFunc(race.Race, func(access report.Place) bool {
			return access.File == cited.File && f.Line <= access.Line && access.Line <= f.EndLine
		})
	})
}

func (e *engine) functionAt(ctx context.Context, place report.Place) *syntax.Func {
	text, _ := e.read(place.File)
	if parsed, err := syntax.Parse(ctx, place.File, text); err == nil {
		for _, f := range parsed.Funcs {
			if f.Line <= place.Line && place.Line <= f.EndLine {
				return f
			}
		}
	}
	return nil
}
