package pytest

import (
	"context"
	"slices"
	"time"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/plugin"
)

// surveyLimit bounds each search for more tests that change the state or pollute. What it has found by then is used.
const surveyLimit = 15 * time.Second

// diagnosis is a runner.Diagnosis as the plugin's fixes read it.
type diagnosis struct {
	Test      string         `json:"test"`
	Cause     string         `json:"cause"`
	Message   string         `json:"message"`
	Culprits  []string       `json:"culprits"`
	Writers   []string       `json:"writers"`
	Polluters []string       `json:"polluters"`
	State     []plugin.Event `json:"state"`
	Sites     []plugin.Event `json:"sites"`
	Seed      int64          `json:"seed"`
	Clock     string         `json:"clock"`
	Acts      string         `json:"acts"`
}

// Patches has the plugin write them, since it has Python's parser and the live modules.
func (s *suite) Patches(ctx context.Context, d runner.Diagnosis) (patches []runner.Patch, blocker string) {
	if err := s.prepare(ctx, d.Test); err != nil {
		return nil, err.Error()
	}
	fix := diagnosis{Test: d.Test, Cause: d.Cause, Message: d.Failure.Message, Culprits: d.Culprits, State: s.watcher.Described(d),
		Clock: d.Passing.Clock.UTC().Format(time.DateTime), Acts: runner.Acts.String()}
	if d.Passing.Random != nil {
		fix.Seed = d.Passing.Random.Value
	}
	for _, site := range d.Sites {
		if i := slices.IndexFunc(s.sites, func(e plugin.Event) bool { return e.Kind == string(site.Kind) && e.Place() == site.Place }); i >= 0 {
			fix.Sites = append(fix.Sites, s.sites[i])
		} else if site.Kind == runner.SiteRead {
			fix.Sites = append(fix.Sites, plugin.Event{Kind: string(site.Kind), File: site.Place.File, Line: site.Place.Line})
		}
	}
	if d.Cause != report.CauseBrittle && len(fix.State) > 0 {
		fix.Writers = s.writers(ctx, fix.State)
		fix.Polluters = s.polluters(ctx, d, fix.Writers)
	}
	ran, err := s.execute(ctx, s.newLaunch(), plugin.Request{Own: map[string]any{"fix": fix}}, time.Minute)
	if err != nil {
		return nil, err.Error()
	}
	for _, e := range ran.All("patch") {
		patches = append(patches, runner.Patch{Summary: e.Message, Files: e.Files, OtherPolluters: fix.Polluters})
	}
	for _, e := range ran.All("blocker") {
		blocker = e.Message
	}
	return patches, blocker
}

// writers lists every test that leaves the state changed. Most victims have several polluters, and a fix for one
// would leave the flake.
func (s *suite) writers(ctx context.Context, state []plugin.Event) []string {
	survey := plugin.Request{Tests: s.plain.tests}
	for _, change := range state {
		survey.Survey = append(survey.Survey, change.Name)
	}
	ran, _ := s.execute(ctx, s.newLaunch(), survey, surveyLimit)
	var writers []string
	for _, e := range ran.All("writer") {
		writers = append(writers, e.Test)
	}
	return slices.Compact(writers)
}

// polluters lists the writers, besides the culprits, after which the traced test fails.
func (s *suite) polluters(ctx context.Context, d runner.Diagnosis, writers []string) []string {
	var polluters []string
	left := surveyLimit
	for _, writer := range writers {
		if writer == d.Test || slices.Contains(d.Culprits, writer) || left <= 0 {
			continue
		}
		outcome, err := s.run(ctx, runner.Conditions{Tests: []string{writer, d.Test}, Limit: surveyLimit})
		if err != nil {
			break
		}
		if left -= outcome.Elapsed; len(outcome.Results) == 2 && failedLast(outcome) {
			polluters = append(polluters, writer)
		}
	}
	return polluters
}
