package golang

import (
	"context"
	"fmt"
	"math/rand"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/runner"
)

func (s *suite) Tests(ctx context.Context, test, seed string) ([]string, error) {
	if err := s.listDeclared(ctx); err != nil {
		return nil, err
	}
	var tests []string
	for _, name := range s.shuffled(seed) {
		switch {
		case name == topLevel(test):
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
	path, err := s.binary(ctx, variant{race: s.call.race})
	if err != nil {
		return err
	}
	ran, err := s.start(ctx, path, []string{"-test.list=."}, nil, 2*time.Minute)
	if err != nil {
		return err
	}
	for line := range strings.Lines(string(ran.Output)) {
		if name := strings.TrimSpace(line); goTestName.MatchString(name) && !strings.Contains(name, "/") {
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
		return slices.ContainsFunc(splitPattern(pattern, '|'), func(alternative string) bool {
			levels := splitPattern(alternative, '/')
			matched, _ := regexp.MatchString(levels[0], name)
			return matched && (!whole || len(levels) == 1)
		})
	}
	return matches(s.call.test["run"], false) && (s.call.test["skip"] == "" || !matches(s.call.test["skip"], true))
}

// splitPattern cuts a pattern where the testing package does: outside brackets and parentheses.
func splitPattern(pattern string, at byte) []string {
	var parts []string
	start, parentheses, inClass := 0, 0, false
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case inClass:
		case c == '(':
			parentheses++
		case c == ')':
			parentheses--
		case c == at && parentheses == 0:
			parts, start = append(parts, pattern[start:i]), i+1
		}
	}
	return append(parts, pattern[start:])
}

// around lists a test in the place of its ancestor, with its siblings at each level, since those can pollute it too.
func (s *suite) around(ctx context.Context, ancestor, test string) []string {
	if ancestor == test {
		return []string{test}
	}
	if !s.explored[topLevel(ancestor)] {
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
func (s *suite) learn(runs []*testRun, whole []string) {
	for _, run := range runs {
		s.parallel[run.name] = run.parallel
		if top := topLevel(run.name); run.parent != nil && !s.explored[top] && slices.Contains(whole, top) {
			s.children[run.parent.name] = append(s.children[run.parent.name], run.name)
		}
	}
	for _, run := range runs {
		s.explored[run.name] = s.explored[run.name] || slices.Contains(whole, run.name)
	}
}
