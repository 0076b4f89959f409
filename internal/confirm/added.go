package confirm

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/experiment/scratch"
	"github.com/org/dtplan-action/internal/report"
)

// Hunt asks for a search for flakes in some tests, until its context's deadline.
type Hunt struct {
	Request
	// Files is the scratch copy, which holds the head.
	Files *scratch.Copy
	Tests []AddedTest
}

// Hunted is what a Hunt found.
type Hunted struct {
	Flakes []report.StressFinding
	// Tests counts those that were run at all, and Runs the processes.
	Tests, Runs int
	Notes       []string
}

func (s *stressor) huntAdded(ctx context.Context) {
	if s.Hunt == nil || len(s.added) == 0 || s.lay(nil, nil) != nil {
		return
	}
	var tests []AddedTest
	for _, test := range s.added {
		told := slices.ContainsFunc(s.Findings, func(f report.StressFinding) bool {
			return f.Test == test.Name && f.Package == path.Dir(test.Place.File)
		})
		if told || ctx.Err() != nil {
			continue
		}
		// The command's tags and filters may leave it out.
		target, _ := test.Runner.Aim(s.target(test.Place.File), test.Place.File)
		if _, listed, _ := s.existing(ctx, &group{runner: test.Runner, target: target}, nil); slices.Contains(listed, test.Name) {
			test.Package = target.Package
			tests = append(tests, test)
		}
	}
	if len(tests) > 0 && ctx.Err() == nil {
		s.say("hunting for a flake in " + report.Count(len(tests), "new test"))
		hunted, err := s.Hunt(ctx, Hunt{s.Request, s.files, tests})
		if err != nil {
			s.untried("the hunt, because " + experiment.FirstLine(err.Error()))
		}
		s.Hunted, s.report.Runs, s.report.Notes = hunted.Tests, s.report.Runs+hunted.Runs, append(s.report.Notes, hunted.Notes...)
		for _, flake := range hunted.Flakes {
			// A race that the pauses have shown may be in any number of tests.
			if flake.Cause != report.CauseRace || !slices.ContainsFunc(s.Findings, func(f report.StressFinding) bool { return f.Kind == report.StressRace && names(f, flake.Place) }) {
				s.Findings = append(s.Findings, flake)
			}
		}
	}
	if ctx.Err() != nil && s.Hunted < s.Added {
		s.untried(fmt.Sprintf("a hunt in %s, for lack of time", report.Count(s.Added-s.Hunted, "new test")))
	}
}

func names(f report.StressFinding, place report.Place) bool {
	return f.Place == place || slices.ContainsFunc(f.Related, func(r report.TraceRelated) bool { return r.File == place.File && r.Line == place.Line })
}
