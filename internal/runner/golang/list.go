package golang

import (
	"context"
	"fmt"
	"go/token"
	"math/rand"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang/code"
	"github.com/org/dtplan-action/internal/runner/golang/gocmd"
	"github.com/org/dtplan-action/internal/runner/golang/golog"
)

func (s *suite) Tests(ctx context.Context, test, seed string) ([]string, error) {
	if err := s.listDeclared(ctx); err != nil {
		return nil, err
	}
	var tests []string
	for _, name := range s.shuffled(seed) {
		switch {
		case name == golog.TopLevel(test):
			tests = append(tests, s.around(ctx, name, test)...)
		case s.selects(name):
			tests = append(tests, name)
		}
	}
	return tests, nil
}

func (s *suite) listDeclared(ctx context.Context) error {
	if s.declared != nil {
		return nil
	}
	path, err := s.binary(ctx, variant{race: s.call.Race})
	if err != nil {
		return err
	}
	ran, err := s.start(ctx, path, []string{"-test.list=."}, nil, 2*time.Minute)
	if err != nil {
		return err
	}
	for line := range strings.Lines(string(ran.Output)) {
		if name := strings.TrimSpace(line); golog.GoTestName.MatchString(name) && !strings.Contains(name, "/") {
			s.declared = append(s.declared, name)
		}
	}
	if s.declared == nil && ran.Status != 0 {
		return fmt.Errorf("the test binary ended with status %d", ran.Status)
	}
	return nil
}

// shuffled orders the tests as -shuffle does. Fuzz targets and examples come last, and are not shuffled.
func (s *suite) shuffled(seed string) []string {
	names := slices.Clone(s.declared)
	if number, err := strconv.ParseInt(seed, 10, 64); err == nil {
		tests := slices.IndexFunc(append(names, ""), func(name string) bool { return !strings.HasPrefix(name, "Test") })
		rand.New(rand.NewSource(number)).Shuffle(tests, func(i, j int) { names[i], names[j] = names[j], names[i] })
	}
	return names
}

// selects reports whether CI's -run and -skip let a top-level test start.
func (s *suite) selects(name string) bool {
	matches := func(pattern string, whole bool) bool {
		return slices.ContainsFunc(gocmd.SplitPattern(pattern, '|'), func(alternative string) bool {
			levels := gocmd.SplitPattern(alternative, '/')
			matched, _ := regexp.MatchString(levels[0], name)
			return matched && (!whole || len(levels) == 1)
		})
	}
	return matches(s.call.Test["run"], false) && (s.call.Test["skip"] == "" || !matches(s.call.Test["skip"], true))
}

// around lists a test in the place of its ancestor, with its siblings at each level, since those can pollute it too.
func (s *suite) around(ctx context.Context, ancestor, test string) []string {
	if ancestor == test {
		return []string{test}
	}
	if !s.explored[golog.TopLevel(ancestor)] {
		// Subtests are known only by running them. If that fails, the test is listed without its siblings.
		_, _ = s.Run(ctx, runner.Conditions{Tests: []string{ancestor}, Limit: time.Minute})
	}
	var tests []string
	for _, child := range s.children[ancestor] {
		if (child == test || strings.HasPrefix(test, child+"/") && len(s.children[child]) > 0) && !slices.Contains(tests, test) {
			tests = append(tests, s.around(ctx, child, test)...)
		} else {
			tests = append(tests, child)
		}
	}
	if !slices.Contains(tests, test) && s.children[ancestor] != nil {
		// An earlier sibling ended the process.
		return append(tests, test)
	}
	return tests
}

// learn keeps what a run shows of the subtests.
func (s *suite) learn(runs []*golog.TestRun, whole []string) {
	for _, run := range runs {
		s.parallel[run.Name] = run.Parallel
		if top := golog.TopLevel(run.Name); run.Parent != nil && !s.explored[top] && slices.Contains(whole, top) {
			s.children[run.Parent.Name] = append(s.children[run.Parent.Name], run.Name)
		}
	}
	for _, run := range runs {
		s.explored[run.Name] = s.explored[run.Name] || slices.Contains(whole, run.Name)
	}
}

func (s *suite) suspects(tests []string) []string {
	writers := code.StateWriters(s.parseAll(token.NewFileSet()))
	return slices.DeleteFunc(slices.Clone(tests), func(test string) bool { return !writers[golog.TopLevel(test)] })
}
