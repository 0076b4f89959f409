package golang

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang/golog"
)

// seedsSearched finds an order of up to five tests all but surely.
const seedsSearched = 2000

func (s *suite) Repro(ctx context.Context, c runner.Conditions) string {
	if v := s.variantFor(c); v.instrumented || v.patched {
		return ""
	}
	selection, possible := s.selection(ctx, c, "-")
	if !possible {
		return ""
	}
	return s.reproLine(c, selection)
}

func (s *suite) reproLine(c runner.Conditions, selection []string) string {
	dir, args := s.plainCommand(c.Race, selection)
	line := proc.Join(args)
	if c.Zone != "" {
		line = "TZ=" + proc.Quote(c.Zone) + " " + line
	}
	if dir != "." {
		line = "cd " + proc.Quote(dir) + " && " + line
	}
	return line
}

func (s *suite) Command() (dir string, args []string) {
	// A report never gives the values of variables, so where a wrapper sets some it has to be named itself.
	if slices.ContainsFunc(s.call.Env, s.isAddedVariable) && len(s.target.Command) > 0 {
		return s.relative(s.target.Dir), s.target.Command
	}
	return s.plainCommand(false, nil)
}

func (s *suite) isAddedVariable(entry string) bool {
	name, value, _ := strings.Cut(entry, "=")
	byShell := slices.Contains([]string{"_", "PWD", "OLDPWD", "SHLVL", "PATH", "MFLAGS"}, name) || strings.HasPrefix(name, "MAKE")
	return !byShell && proc.Getenv(s.target.Env, name) != value
}

func (s *suite) plainCommand(race bool, selection []string) (dir string, args []string) {
	pkg := s.pkg.ImportPath
	if relative, err := filepath.Rel(s.call.Dir, s.pkg.Dir); err == nil && relative == "." {
		pkg = "."
	} else if err == nil && filepath.IsLocal(relative) {
		pkg = "./" + filepath.ToSlash(relative)
	}
	args = slices.Concat([]string{"go", "test", pkg}, s.call.Build, s.testFlags("-"), selection)
	if race || s.call.Race {
		args = append(args, "-race")
	}
	if len(s.call.Extra) > 0 {
		args = slices.Concat(args, []string{"-args"}, s.call.Extra)
	}
	return s.relative(s.call.Dir), args
}

// selection returns the flags that run the tests in their order, if any can.
func (s *suite) selection(ctx context.Context, c runner.Conditions, prefix string) ([]string, bool) {
	if len(c.Tests) == 0 {
		return []string{prefix + "run=^$", prefix + "count=1"}, true
	}
	tests, count := c.Tests, 1
	if len(slices.Compact(slices.Clone(tests))) == 1 {
		tests, count = tests[:1], len(tests)
	}
	flags := []string{prefix + "run", runPattern(tests...), prefix + "count=" + strconv.Itoa(count)}
	var tops []string
	for _, group := range s.groups(runner.Conditions{Tests: tests}) {
		tops = append(tops, golog.TopLevel(group[0]))
	}
	if len(tops) == 1 || c.Together {
		return flags, true
	}
	if s.listDeclared(ctx) != nil {
		return nil, false
	}
	// Parallel tests wait for all the others, and then overlap.
	if slices.ContainsFunc(tops[:len(tops)-1], func(test string) bool { return s.parallel[test] }) {
		flags = append(flags, prefix+"parallel=1")
	}
	for seed := range seedsSearched {
		shuffle := "off"
		if seed > 0 {
			shuffle = strconv.Itoa(seed)
		}
		order := slices.DeleteFunc(s.shuffled(shuffle), func(test string) bool { return !slices.Contains(tops, test) })
		switch {
		case len(order) != len(tops):
			return nil, false
		case !slices.Equal(order, tops):
		case seed == 0:
			return flags, true
		default:
			return append(flags, prefix+"shuffle="+shuffle), true
		}
	}
	return nil, false
}
