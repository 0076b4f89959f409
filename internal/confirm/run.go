package confirm

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// timesOver is how often a test must end the same way for that to count.
const timesOver = 3

// sight is what one process showed.
type sight struct {
	runner.Outcome
	// status is Failed if anything failed, and Passed only if every test that was asked for did.
	status  runner.Status
	failure runner.Failure
	// ran holds the probed lines that ran.
	ran []report.Place
}

func (e *engine) run(ctx context.Context, o opened, c runner.Conditions) (s sight, err error) {
	if err := experiment.Reset(ctx, e.Reset, o.target); err != nil {
		return s, err
	}
	// One test that hangs must leave time for the others.
	c.Limit = e.Budget / 3
	e.probes.Take()
	s.Outcome, err = o.Run(ctx, c)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return s, err
	}
	e.report.Runs++
	s.ran = e.probes.Take()
	has := func(status runner.Status) int {
		return slices.IndexFunc(s.Results, func(r runner.Result) bool { return r.Status == status })
	}
	switch failed := has(runner.Failed); {
	case failed >= 0:
		s.status, s.failure = runner.Failed, s.Results[failed].Failure
	case has(runner.Skipped) >= 0:
		s.status = runner.Skipped
	case s.Outside.Kind != "":
		s.status, s.failure = runner.Failed, s.Outside
	case len(s.Results) >= len(c.Tests) && has(runner.NotRun) < 0:
		s.status = runner.Passed
	}
	return s, nil
}

// passes runs tests until they have passed so many times, and otherwise returns the run that did not.
func (e *engine) passes(ctx context.Context, o opened, c runner.Conditions, times int) (s sight, runs int, err error) {
	for runs < times && err == nil && (runs == 0 || s.status == runner.Passed) {
		s, err = e.run(ctx, o, c)
		runs++
	}
	return s, runs, err
}

var (
	nameSeparator = regexp.MustCompile(`::| > | › `)
	parameters    = regexp.MustCompile(`\[.*\]$`)
)

// named returns the tests of a file that a name stands for: one, or the cases of one. A model may leave out the file
// or the group, and may join a group and a title as any framework does.
func named(tests []string, name string) []string {
	parts := func(name string) []string { return nameSeparator.Split(name, -1) }
	endsWith := func(all, last []string) bool { return slices.Equal(all[max(0, len(all)-len(last)):], last) }
	for _, matches := range []func(test string) bool{
		func(test string) bool { return endsWith(parts(test), parts(name)) },
		func(test string) bool { return endsWith(parts(parameters.ReplaceAllString(test, "")), parts(name)) },
		func(test string) bool { return endsWith(parts(name), parts(parameters.ReplaceAllString(test, ""))) },
		func(test string) bool {
			return endsWith(parts(parameters.ReplaceAllString(test, "")), strings.Split(name, ".")) ||
				strings.HasSuffix(" "+strings.Join(parts(test), " "), " "+strings.Join(parts(name), " "))
		},
	} {
		if found := slices.DeleteFunc(slices.Clone(tests), func(test string) bool { return !matches(test) }); len(found) > 0 {
			return found
		}
	}
	// Go's subtests are known only once they run.
	if top, _, isPart := strings.Cut(name, "/"); isPart && slices.Contains(tests, top) {
		return []string{strings.ReplaceAll(name, " ", "_")}
	}
	return nil
}
