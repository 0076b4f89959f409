package confirm

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

const (
	// longestPause bounds the random pause before a changed statement.
	longestPause = 2 * time.Millisecond
	// mostPaused tests are run with pauses, pausedRounds times each, or until mostSightings faults have shown.
	mostPaused, pausedRounds, mostSightings = 12, 20, 6
)

// reacher is a test that runs changed statements, and passes.
type reacher struct {
	*group
	test string
	// race says that the race detector works here.
	race  bool
	sites []report.Place
	// limit is far longer than it takes, with all its pauses.
	limit time.Duration
}

// paused returns the conditions under which the test runs with random pauses at these sites.
func (r reacher) paused(sites []report.Place) runner.Conditions {
	c := runner.Conditions{Tests: []string{r.test}, Race: r.race, Faults: true, Limit: r.limit}
	for _, site := range sites {
		c.Holds = append(c.Holds, runner.Hold{Place: site, Thread: runner.AnyThread, For: longestPause})
	}
	return c
}

// sighting is a fault with changed code in its stack.
type sighting struct {
	reacher
	fault runner.Fault
	// with counts the runs with pauses, and without those with none.
	with, without experiment.Tally
	repro         string
}

// pauseAll returns the faults that the tests which reach the change show again and again.
func (s *stressor) pauseAll(ctx context.Context) (seen []sighting) {
	if len(s.changed) == 0 || ctx.Err() != nil || s.lay(nil, nil) != nil {
		return nil
	}
	s.say("looking for tests that run the changed lines")
	chosen := widest(s.survey(ctx))
	if len(chosen) > 0 {
		s.say("running " + report.Count(len(chosen), "test") + " with pauses at the changed lines")
	}
	// The rest of the time is for what shows late.
	reserve := timeLeft(ctx) / 4
	done := map[int]bool{}
	for range pausedRounds {
		for i, r := range chosen {
			if done[i] || len(seen) == mostSightings {
				continue
			}
			if timeLeft(ctx) < reserve {
				s.untried("some of the runs with pauses, for lack of time")
				return seen
			}
			outcome, err := s.shake(ctx, r.group, r.paused(r.sites))
			if err != nil {
				done[i] = true
				continue
			}
			s.Paused = max(s.Paused, i+1)
			at := slices.IndexFunc(outcome.Faults, func(f runner.Fault) bool { place, _ := blame(s.changed, f); return place.File != "" })
			if at < 0 {
				// A test that hangs under pauses would take all the time.
				done[i] = outcome.Elapsed >= r.limit
				continue
			}
			done[i] = true
			if fault := outcome.Faults[at]; !slices.ContainsFunc(seen, func(old sighting) bool { return alike(old.fault, fault) }) {
				if again, repeats := s.repeat(ctx, r, fault); repeats {
					seen = append(seen, again)
				}
			}
		}
	}
	return seen
}

// shake makes one run, in which each pause has a new random length.
func (s *stressor) shake(ctx context.Context, g *group, c runner.Conditions) (runner.Outcome, error) {
	o := s.open(ctx, g.runner, g.target)
	if o.err != nil {
		return runner.Outcome{}, o.err
	}
	if err := experiment.Reset(ctx, s.Reset, o.target); err != nil {
		return runner.Outcome{}, err
	}
	if len(c.Holds) > 0 {
		c.Jitter = int64(s.report.Runs + 1)
	}
	outcome, err := o.Run(ctx, c)
	if err == nil {
		s.report.Runs++
	}
	return outcome, errors.Join(err, ctx.Err())
}

// survey runs tests one by one, the likeliest first, to see which changed statements each reaches. Once some test
// does, it takes no more than half of the time that is then left.
func (s *stressor) survey(ctx context.Context) (found []reacher) {
	var files []string
	var sites []report.Place
	for _, f := range s.changed {
		files = append(files, f.file)
		for _, line := range f.sites {
			sites = append(sites, report.Place{File: f.file, Line: line})
		}
	}
	groups, _ := s.groupsFor(ctx, files)
	race := true
	for _, g := range groups {
		_, tests, err := s.existing(ctx, g, s.hints())
		for i := 0; i < len(tests) && err == nil; i++ {
			r := reacher{group: g, test: tests[i], race: race, limit: min(max(s.Budget/12, 5*time.Second), time.Minute)}
			c := r.paused(nil)
			c.Steps, c.Within = true, sites
			var outcome runner.Outcome
			if outcome, err = s.shake(ctx, g, c); race && errors.Is(err, errors.ErrUnsupported) && ctx.Err() == nil {
				s.untried("the race detector, which does not work here")
				race, r.race, c.Race = false, false, false
				outcome, err = s.shake(ctx, g, c)
			}
			if err != nil {
				break
			}
			if s.Tried++; !r.learn(outcome) {
				continue
			}
			if found = append(found, r); len(found) == 1 {
				var cancel context.CancelFunc
				ctx, cancel = share(ctx, 2)
				defer cancel()
			}
		}
		if ctx.Err() != nil {
			s.untried("some tests that may reach the change, for lack of time")
			break
		} else if err != nil {
			s.untried("the tests of " + report.Code(g.folder()) + ": " + experiment.FirstLine(err.Error()))
		}
	}
	return found
}

// hints has the tests come first that the change adds, and then those named like its files.
func (s *stressor) hints() (words []string) {
	for _, test := range s.added {
		words = append(words, test.Name, test.Name)
	}
	for i, f := range s.changed {
		if i == 0 || s.changed[i-1].file != f.file {
			words = append(words, strings.TrimSuffix(path.Base(f.file), path.Ext(f.file)))
		}
	}
	return words
}

// learn notes what a run with no pauses reached, and reports whether the test is of use. One that fails anyway is
// not, unless only the race detector objects, which the project's CI may not use.
func (r *reacher) learn(outcome runner.Outcome) bool {
	if len(outcome.Results) != 1 {
		return false
	}
	if result := outcome.Results[0]; result.Status != runner.Passed && (result.Kind != runner.KindRace || result.Besides.Kind != "") {
		return false
	}
	arrivals := map[report.Place]int{}
	r.limit = 2*time.Second + 5*outcome.Elapsed
	for _, step := range outcome.Steps {
		r.limit += longestPause
		switch arrivals[step.Place]++; arrivals[step.Place] {
		case 1:
			r.sites = append(r.sites, step.Place)
		case runner.MostSteps:
			r.limit += (runner.MostHolds - runner.MostSteps) * longestPause
		}
	}
	return len(r.sites) > 0
}

// widest picks the tests that reach the most changed statements: first those that no earlier pick does.
func widest(all []reacher) (chosen []reacher) {
	covered := map[report.Place]bool{}
	worth := func(r reacher) []int {
		return []int{len(slices.DeleteFunc(slices.Clone(r.sites), func(site report.Place) bool { return covered[site] })), len(r.sites)}
	}
	for len(all) > 0 && len(chosen) < mostPaused {
		best := 0
		for i := range all {
			if slices.Compare(worth(all[i]), worth(all[best])) > 0 {
				best = i
			}
		}
		for _, site := range all[best].sites {
			covered[site] = true
		}
		chosen = append(chosen, all[best])
		all = slices.Delete(all, best, best+1)
	}
	return chosen
}
