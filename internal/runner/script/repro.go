package script

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/plugin"
)

// A seed orders two tests as wanted one time in two, and three one time in six.
const seedsTried = 12

// Repro selects the tests by name. No option orders tests, so it looks for a seed that does.
func (s *suite) Repro(ctx context.Context, c runner.Conditions) string {
	if !s.drew {
		c.Random = nil
	}
	if plugin.NewRequest(c).Hooks || len(c.Tests) > 3 {
		return ""
	}
	var names []string
	for _, test := range c.Tests {
		name, _ := s.resolve(ctx, test)
		if file, _ := s.split(s.home, name); file != s.home || slices.Contains(names, name) {
			return ""
		}
		names = append(names, name)
	}
	args := append(s.plainArgs(), s.home)
	if len(names) > 0 {
		args = append(args, "-t", s.pattern(s.home, names...))
	}
	if len(names) > 1 {
		seed, found := s.seedFor(ctx, names)
		if !found {
			return ""
		}
		if seed != "" {
			args = append(append(args, s.shuffle...), s.seed+seed)
		}
	}
	variables := slices.Clone(s.call.set)
	if len(s.call.node) > 1 {
		options := proc.Getenv(variables, "NODE_OPTIONS") + " " + strings.Join(s.call.node[1:], " ")
		variables = slices.DeleteFunc(variables, func(variable string) bool { return strings.HasPrefix(variable, "NODE_OPTIONS=") })
		variables = append(variables, "NODE_OPTIONS="+strings.TrimSpace(options))
	}
	if c.Zone != "" {
		variables = append(variables, "TZ="+c.Zone)
	}
	return plugin.Line(s.target.Root, s.call.dir, variables, args)
}

func (s *suite) seedFor(ctx context.Context, names []string) (seed string, found bool) {
	for try := range seedsTried {
		if try > 0 || s.setup.Shuffles {
			seed = strconv.Itoa(try + 1)
		}
		listed, err := s.list(ctx, seed, s.home)
		if err != nil {
			break
		}
		listed = slices.DeleteFunc(listed, func(e plugin.Event) bool { return !slices.Contains(names, e.Test) })
		if slices.EqualFunc(listed, names, func(e plugin.Event, name string) bool { return e.Test == name }) {
			return seed, true
		}
	}
	return "", false
}

// plainArgs returns CI's command without its paths and disturbing options.
func (s *suite) plainArgs() []string {
	args := s.program()
	options := plugin.Without(s.call.args, s.disturbing)
	for i, option := range options {
		isValue := i > 0 && slices.Contains(valued, options[i-1])
		if strings.HasPrefix(option, "-") && !strings.HasPrefix(option, "--coverage") || isValue {
			args = append(args, option)
		}
	}
	return args
}

// The common options that are followed by a value, which must not be taken for a path.
var valued = []string{"-c", "--config", "--env", "--environment", "--rootDir", "--root", "-r", "--dir", "--project", "--selectProjects",
	"--pool", "--mode", "--maxWorkers", "-w", "--testTimeout"}

func (s *suite) Command() (string, []string) {
	if len(s.target.Command) > 0 {
		return plugin.Relative(s.target.Root, s.target.Root, s.target.Dir), s.target.Command
	}
	return plugin.Relative(s.target.Root, s.target.Root, s.call.dir), s.plainArgs()
}
