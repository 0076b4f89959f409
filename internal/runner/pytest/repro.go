package pytest

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/plugin"
)

// Options that reorder, spread, retry or cut short a run, or overwrite CI's reports, with whether each takes a value.
var disturbing = map[string]bool{
	"-n": true, "--numprocesses": true, "--dist": true, "--maxprocesses": true, "--maxfail": true, "--reruns": true, "--reruns-delay": true,
	"--randomly-seed": true, "--random-order-seed": true, "--random-order-bucket": true, "--random-order": false, "--reverse": false,
	"--junitxml": true, "--junit-xml": true, "--html": true, "--report-log": true, "--cov-report": true, "--cov-fail-under": true,
	"--cov-config": true, "--cov-branch": false, "--cov-append": false, "-x": false, "--exitfirst": false, "--lf": false, "--ff": false,
	"--tb": true, "-v": false, "-vv": false, "-q": false, "--verbose": false,
}

var workerCount = regexp.MustCompile(`^-n(?:\d+|auto|logical)$`)

func (s *suite) Repro(_ context.Context, c runner.Conditions) string {
	variables, plain := s.variables(), c
	if plain.Random = nil; c.Iteration != nil {
		variables = append(variables, "PYTHONHASHSEED="+strconv.FormatInt(c.Iteration.Value, 10))
	}
	if c.Zone != "" {
		variables = append(variables, "TZ="+c.Zone)
	}
	// pytest runs an id once however often it is named.
	repeats := len(slices.Compact(slices.Sorted(slices.Values(c.Tests)))) < len(c.Tests)
	if s.plain == nil || plugin.NewRequest(plain).Hooks || repeats || c.Random != nil && s.reached(runner.SiteRandom) {
		return ""
	}
	// No option stops a marker's retries, which would hide the failure.
	if len(c.Tests) > 0 && slices.Contains(s.plain.Retried, c.Tests[len(c.Tests)-1]) {
		return ""
	}
	args := s.plainArgs()
	if slices.Contains(s.plain.Shufflers, "randomly") {
		args = append(args, "-p", "no:randomly")
	}
	if s.plain.Workers {
		args = append(args, "-n0")
	}
	if s.plain.Reruns {
		args = append(args, "--reruns=0")
	}
	for _, test := range c.Tests {
		if s.changing[functionOf(test)] {
			test = functionOf(test)
		}
		args = append(args, test)
	}
	return plugin.Line(s.target.Root, s.call.Dir, variables, args)
}

func (s *suite) reached(kind runner.SiteKind) bool {
	return slices.ContainsFunc(s.sites, func(e plugin.Event) bool { return e.Kind == string(kind) })
}

// plainArgs returns CI's command without its paths and disturbing options.
func (s *suite) plainArgs() []string {
	words := max(1, programWords(s.call.Args))
	program := s.call.Args[:words]
	if words == 2 && filepath.Dir(program[0]) == filepath.Dir(program[1]) {
		// A virtual environment's script starts the Python beside it by itself.
		program = program[1:]
	}
	var args []string
	for _, word := range program {
		if found, _ := proc.LookPath(filepath.Base(word), s.call.Dir, s.target.Env); found == word {
			word = filepath.Base(word)
		} else if inside := plugin.Relative(s.target.Root, s.call.Dir, word); filepath.IsAbs(word) && strings.Contains(inside, "/") {
			word = inside
		}
		args = append(args, word)
	}
	options := plugin.Without(s.call.Args[words:], disturbing)
	for i := 0; i < len(options); i++ {
		option := options[i]
		switch {
		case option == "--cov" && i+1 < len(options) && !strings.HasPrefix(options[i+1], "-"):
			i++
		case option == "--cov", strings.HasPrefix(option, "--cov="), workerCount.MatchString(option), slices.Contains(s.plain.Paths, option):
		default:
			args = append(args, option)
		}
	}
	return args
}

// variables returns what a wrapper sets that pytest cannot start without. Other values may be secret.
func (s *suite) variables() []string {
	var set []string
	for _, name := range []string{"PYTHONPATH", "DJANGO_SETTINGS_MODULE"} {
		value := proc.Getenv(s.call.Env, name)
		if value != proc.Getenv(s.target.Env, name) {
			set = append(set, name+"="+value)
		}
	}
	return set
}

func (s *suite) Command() (string, []string) {
	if len(s.target.Command) > 0 || s.call == nil {
		return plugin.Relative(s.target.Root, s.target.Root, s.target.Dir), s.target.Command
	}
	return plugin.Relative(s.target.Root, s.target.Root, s.call.Dir), s.plainArgs()
}
