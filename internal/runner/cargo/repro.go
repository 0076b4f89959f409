package cargo

import (
	"context"
	"slices"

	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/plugin"
)

// Repro has a line only for tests in the order of their names: a shuffle needs an unstable switch, which would
// rebuild the project.
func (s *suite) Repro(_ context.Context, c runner.Conditions) string {
	repeats := len(slices.Compact(slices.Clone(c.Tests))) < len(c.Tests)
	if c.Iteration != nil || !c.Clock.IsZero() || c.Together || repeats || !slices.IsSorted(c.Tests) || len(c.Tests) == 0 {
		return ""
	}
	var variables []string
	if c.Zone != "" {
		variables = []string{"TZ=" + c.Zone}
	}
	args := slices.Concat(s.call.program, []string{"test"}, s.call.targets(), []string{"--", "--test-threads=1", "--exact"}, s.call.options, c.Tests)
	return plugin.Line(s.target.Root, s.call.dir, variables, args)
}

func (s *suite) Command() (string, []string) {
	args := slices.Concat(s.call.program, []string{"test"}, s.call.targets())
	if len(s.call.options) > 0 {
		args = append(append(args, "--"), s.call.options...)
	}
	return plugin.Relative(s.target.Root, s.target.Root, s.call.dir), args
}
