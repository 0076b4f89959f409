package confirm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/org/dtplan-action/internal/diff"
	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

const (
	// A fault must show timesOver times in mostRepeats runs, and then never in fewestOnBase or more on the base.
	mostRepeats, fewestOnBase = 40, 10
	// fewSites is as many pauses as a repro line can have and still be read.
	fewSites = 3
)

// alike reports whether two faults are of one kind, and share an innermost line.
func alike(a, b runner.Fault) bool {
	return a.Kind == b.Kind && slices.ContainsFunc(a.Stacks, func(one []report.Place) bool {
		return slices.ContainsFunc(b.Stacks, func(other []report.Place) bool { return len(one) > 0 && len(other) > 0 && one[0] == other[0] })
	})
}

// tally adds runs until the fault has shown so many times, or there have been so many.
func (s *stressor) tally(ctx context.Context, seen sighting, sites []report.Place, t experiment.Tally, times, runs int) experiment.Tally {
	for t.Failed < times && t.Runs < runs {
		outcome, err := s.shake(ctx, seen.group, seen.paused(sites))
		if err != nil {
			break
		}
		t.Add(slices.ContainsFunc(outcome.Faults, func(f runner.Fault) bool { return alike(f, seen.fault) }))
	}
	return t
}

// repeat sees whether a fault comes again, and which pauses it needs.
func (s *stressor) repeat(ctx context.Context, r reacher, fault runner.Fault) (sighting, bool) {
	s.say(fmt.Sprintf("%s showed a %s; running it again", r.label(r.test), fault.Kind))
	seen := sighting{reacher: r, fault: fault}
	if seen.with = s.tally(ctx, seen, r.sites, experiment.Tally{Failed: 1, Runs: 1}, timesOver, mostRepeats); seen.with.Failed < timesOver {
		s.untried(fmt.Sprintf("the base, for a %s that %s showed in only %d of %d runs", fault.Kind, report.Code(r.label(r.test)), seen.with.Failed, seen.with.Runs))
		return seen, false
	}
	limited, cancel := share(ctx, 3)
	defer cancel()
	needed := r.sites
	if seen.without = s.tally(limited, seen, nil, experiment.Tally{}, timesOver, timesOver); seen.without.Failed == timesOver {
		needed = nil
	}
	shows := func(sites []report.Place) bool {
		return s.tally(limited, seen, sites, experiment.Tally{}, 1, experiment.RunsToSee(min(seen.with.Rate(), 0.5))).Failed > 0
	}
	for halved := true; halved && len(needed) > fewSites; {
		halves := [][]report.Place{needed[:len(needed)/2], needed[len(needed)/2:]}
		at := slices.IndexFunc(halves, shows)
		if halved = at >= 0; halved {
			needed = halves[at]
		}
	}
	seen.repro = s.repro(ctx, r, needed)
	return seen, true
}

func (s *stressor) repro(ctx context.Context, r reacher, sites []report.Place) string {
	o := s.open(ctx, r.runner, r.target)
	if line := o.Repro(ctx, r.paused(sites)); line != "" {
		return line
	}
	dir, command := o.Command()
	args := []string{"dtplan", "trace"}
	if dir != "" && dir != "." {
		args = append(args, "-C", dir)
	}
	args = append(args, "--test", r.test, "--force", "jitter=on")
	if r.race {
		args = append(args, "--force", "race=on")
	}
	for _, site := range sites {
		args = append(args, "--force", fmt.Sprintf("pause=%s@%s:%d,in=%s", longestPause, site.File, site.Line, runner.AnyThread))
	}
	return proc.Join(slices.Concat(args, []string{"--"}, command))
}

// judge reports a fault unless the base may have it too.
func (s *stressor) judge(ctx context.Context, seen sighting) {
	s.say("trying " + seen.label(seen.test) + " on the base")
	place, written := blame(s.changed, seen.fault)
	base, sameTest := s.onBase(ctx, seen)
	if base.Outcome == report.BaseUnknown {
		s.note(fmt.Sprintf("With pauses at the changed lines, %s shows a %s at %s. It is not laid on the change, as the base could not be tried: %s.",
			report.Code(seen.label(seen.test)), seen.fault.Kind, report.Code(fmt.Sprint(place.File, ":", place.Line)), base.Reason))
	}
	// Unless this very test passes on the base, it is not enough that the function has changed.
	if passes := base.Outcome == report.BasePasses; !passes && base.Outcome != report.BaseAbsent || !written && (!passes || !sameTest) {
		return
	}
	kind, role := report.StressPanic, "the panic"
	switch seen.fault.Kind {
	case runner.KindRace:
		kind, role = report.StressRace, "one of the two accesses"
	case runner.KindDeadlock:
		kind, role = report.StressDeadlock, "waits for a lock"
	}
	found := report.StressFinding{Kind: kind, Package: seen.folder(), Test: seen.test, Place: place, Message: seen.fault.Message, Base: base, Repro: seen.repro,
		Evidence: []report.TraceArm{{Condition: fmt.Sprintf("with pauses of up to %s at the changed lines", longestPause), Failed: seen.with.Failed, Runs: seen.with.Runs}}}
	if seen.without.Runs > 0 {
		found.Evidence = append(found.Evidence, report.TraceArm{Condition: "with no pause", Failed: seen.without.Failed, Runs: seen.without.Runs})
	}
	for _, stack := range seen.fault.Stacks {
		for _, top := range stack[:min(len(stack), 1)] {
			if related := (report.TraceRelated{File: top.File, Line: top.Line, Role: role}); !slices.Contains(found.Related, related) {
				found.Related = append(found.Related, related)
			}
		}
	}
	s.Findings = append(s.Findings, found)
}

func (g *group) folder() string {
	folder, _ := filepath.Rel(g.target.Root, g.target.Package)
	return filepath.ToSlash(folder)
}

// onBase runs the test on the base's code: as the head has the test if that builds there, and else as the base has it.
func (s *stressor) onBase(ctx context.Context, seen sighting) (answer *report.TraceBase, sameTest bool) {
	answer = &report.TraceBase{Revision: cmp.Or(s.Plan.Base, "base"), Outcome: report.BaseUnknown, Reason: noTime}
	whole, product := s.baseLayout(), layout{}
	for file, text := range whole {
		if _, isTest := seen.runner.Aim(seen.target, file); !isTest {
			product[file] = text
		}
	}
	isNew := slices.ContainsFunc(s.added, func(t AddedTest) bool {
		return t.Name == seen.test && filepath.Dir(t.Place.File) == filepath.FromSlash(seen.folder())
	})
	var tests []string
	err := s.lay(product, nil)
	if err == nil {
		_, tests, err = s.existing(ctx, seen.group, nil)
	}
	if sameTest = err == nil; !sameTest && !isNew && s.lay(whole, nil) == nil {
		_, tests, err = s.existing(ctx, seen.group, nil)
	}
	switch {
	case ctx.Err() != nil:
	case isNew && errors.As(err, new(*runner.BuildError)), err == nil && !slices.Contains(tests, seen.test):
		answer.Outcome, answer.Reason = report.BaseAbsent, ""
	case err != nil:
		answer.Reason = experiment.FirstLine(err.Error())
	default:
		s.countOnBase(ctx, seen, answer)
	}
	return answer, sameTest
}

// countOnBase takes any fault of the same kind for the same one, since its lines have moved.
func (s *stressor) countOnBase(ctx context.Context, seen sighting, answer *report.TraceBase) {
	arms := s.baseSites(seen.sites)
	for runs := max(fewestOnBase, 2*experiment.RunsToSee(seen.with.Rate())); answer.Runs < runs; answer.Runs++ {
		outcome, err := s.shake(ctx, seen.group, seen.paused(arms[answer.Runs%len(arms)]))
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			answer.Reason = experiment.FirstLine(err.Error())
			return
		case slices.ContainsFunc(outcome.Faults, func(f runner.Fault) bool { return f.Kind == seen.fault.Kind }):
			answer.Outcome, answer.Reason = report.BaseFails, ""
			return
		case len(outcome.Results) != 1 || outcome.Results[0].Status == runner.Skipped || outcome.Results[0].Kind == runner.KindTimeout:
			answer.Reason = "the test does not run to its end there"
			return
		case outcome.Results[0].Status == runner.Failed:
			answer.Failed++
		}
	}
	if answer.Failed == answer.Runs {
		// It may never have come as far as the fault, as when it tests what the change mends.
		answer.Outcome, answer.Reason, answer.Failed, answer.Runs = report.BaseAbsent, "", 0, 0
		return
	}
	answer.Outcome, answer.Reason, answer.Failed = report.BasePasses, "", 0
}

// baseSites returns two ways to give the base the head's pauses: each at the statement that stands in its place, so
// that they add up to as much, and one at every statement of the functions that the change edits or removes.
func (s *stressor) baseSites(sites []report.Place) (arms [2][]report.Place) {
	for _, file := range s.changedFiles() {
		base, head := textOf(s.Base, file), textOf(s.Head, file)
		functions := s.functionsIn(file, base)
		if len(functions) == 0 {
			continue
		}
		back := diff.Edits(head, base)
		for _, site := range sites {
			line := experiment.MovedLine(back, site.Line)
			if at := slices.IndexFunc(functions, func(f runner.Function) bool { return f.Has(line) }); site.File == file && at >= 0 {
				arms[0] = append(arms[0], report.Place{File: file, Line: statementFrom(functions[at], line)})
			}
		}
		for _, f := range changedIn(file, functions, head, base) {
			for _, statement := range f.Statements {
				arms[1] = append(arms[1], report.Place{File: file, Line: statement.First})
			}
		}
	}
	return arms
}
