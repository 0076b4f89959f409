package confirm

import (
	"context"
	"slices"
	"time"

	"github.com/org/dtplan-action/internal/diff"
	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/textfile"
)

// stressor runs the project's own tests harder than its CI does.
type stressor struct {
	*engine
	*report.Stress
	changed []changedFunction
	added   []AddedTest
}

// newStressor returns nil if there is nothing to do.
func (e *engine) newStressor() *stressor {
	if !e.Stress || e.Base == nil {
		return nil
	}
	s := &stressor{engine: e, Stress: new(report.Stress), changed: e.changedFunctions(), added: e.addedTests()}
	if len(s.changed)+len(s.added) == 0 {
		return nil
	}
	return s
}

// stress gives the pauses and the hunt half of the time each. Either gets what the other does not need.
func (s *stressor) stress(ctx context.Context) {
	s.report.Stress, s.Added = s.Stress, len(s.added)
	deadline, _ := ctx.Deadline()
	// What is still running then needs a moment to end.
	ctx, cancel := context.WithDeadline(ctx, deadline.Add(-s.Budget/30))
	defer cancel()
	parts := 1
	if len(s.added) > 0 {
		parts = 2
	}
	search, stop := share(ctx, parts)
	defer stop()
	for _, seen := range s.pauseAll(search) {
		s.judge(ctx, seen)
	}
	s.huntAdded(ctx)
	for i := range s.Findings {
		found := &s.Findings[i]
		found.Place = s.planned(found.Place)
		for j, related := range found.Related {
			found.Related[j].Line = s.planned(report.Place{File: related.File, Line: related.Line}).Line
		}
	}
}

// planned returns where a line of the head is in the commit that the report names.
func (e *engine) planned(place report.Place) report.Place {
	if planned := textOf(e.Planned, place.File); planned != "" {
		now, _ := e.read(place.File)
		place.Line = experiment.MovedLine(diff.Edits(string(textfile.Decode(now)), planned), place.Line)
	}
	return place
}

func (s *stressor) untried(what string) {
	if !slices.Contains(s.Untried, what) {
		s.Untried = append(s.Untried, what)
	}
}

// timeLeft returns how long a context with a deadline has yet to go.
func timeLeft(ctx context.Context) time.Duration {
	deadline, _ := ctx.Deadline()
	return time.Until(deadline)
}
