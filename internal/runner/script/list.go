package script

import (
	"context"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/plugin"
)

// Isolated files meet only outside the process, so few are worth loading. Without isolation any may be the polluter.
const mostIsolated, mostShared = 8, 200

var reachesOutside = regexp.MustCompile(`['"](?:node:)?(?:fs|fs/promises|fs-extra|graceful-fs)['"]|\.listen\(|sqlite|chdir`)

// list returns the tests of some files, in the order that they run under the seed. An event's Fixed says that CI's
// selection leaves the test out.
func (s *suite) list(ctx context.Context, seed string, files ...string) ([]plugin.Event, error) {
	listing := orders{List: true, Seed: seed}
	for _, file := range files {
		listing.Segments = append(listing.Segments, segment{s.path(file), []string{}})
	}
	ran, err := s.execute(ctx, plugin.Request{Tests: []string{}, Own: listing}, "", 0)
	return ran.All("listed"), err
}

// resolve returns the plugin's name for a test, which jest-junit spells with spaces between its titles, or by its last.
func (s *suite) resolve(ctx context.Context, test string) (string, error) {
	if strings.Contains(test, s.separator) {
		return test, nil
	}
	if len(s.spelled) == 0 {
		listed, err := s.list(ctx, "", s.home)
		if err != nil {
			return "", err
		}
		for _, e := range listed {
			if flat := strings.ReplaceAll(e.Test, s.separator, " "); s.spelled[flat] != flat {
				s.spelled[flat] = e.Test
			}
		}
	}
	if _, known := s.spelled[test]; !known {
		ending := slices.DeleteFunc(slices.Sorted(maps.Values(s.spelled)), func(name string) bool { return !strings.HasSuffix(name, s.separator+test) })
		if len(slices.Compact(ending)) != 1 {
			return test, nil
		}
		s.spelled[test] = ending[0]
	}
	return s.spelled[test], nil
}

// Tests lists first the tests of other files that could reach this one, since any of those may have run earlier.
func (s *suite) Tests(ctx context.Context, test, seed string) ([]string, error) {
	name, err := s.resolve(ctx, test)
	if err != nil {
		return nil, err
	}
	if _, err := s.server(ctx, ""); err != nil {
		return nil, err
	}
	// jest also prints a seed that it does not shuffle by.
	if len(s.target.Command) > 0 && !s.setup.Shuffles && !s.namesFile {
		seed = ""
	}
	own, err := s.list(ctx, seed, s.home)
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(own) && s.target.File != ""; i++ {
		own[i].Fixed = false
	}
	tests := selected(own, name)
	if files := s.neighbours(); len(files) > 0 && s.target.File == "" && !s.failsByItsOwnFile(ctx, tests, name) {
		if s.others == nil {
			// A neighbour that does not load has no tests to blame.
			listed, _ := s.list(ctx, "", files...)
			s.others = selected(listed, "")
		}
		tests = slices.Concat(s.others, tests)
	}
	if i := slices.Index(tests, name); i >= 0 {
		tests[i] = test
	}
	return tests, nil
}

// failsByItsOwnFile spares a search the other files, which cost far more than one run of this one.
func (s *suite) failsByItsOwnFile(ctx context.Context, order []string, test string) bool {
	at := slices.Index(order, test)
	if at < 1 {
		return false
	}
	outcome, _ := s.Run(ctx, runner.Conditions{Tests: order[:at+1], Limit: time.Minute})
	return len(outcome.Results) == at+1 && outcome.Results[at].Status == runner.Failed
}

func selected(listed []plugin.Event, wanted string) []string {
	tests := []string{}
	for _, e := range listed {
		if !e.Fixed || e.Test == wanted {
			tests = append(tests, e.Test)
		}
	}
	return tests
}

// neighbours returns the other files of CI's selection whose effects could outlast them, nearest first.
func (s *suite) neighbours() []string {
	var files []string
	for _, path := range s.setup.Files {
		files = append(files, plugin.Relative(s.target.Root, s.call.dir, path))
	}
	files = slices.DeleteFunc(files, func(file string) bool {
		if file == s.home || !s.setup.Isolated {
			return file == s.home
		}
		text, _ := os.ReadFile(s.path(file))
		return !reachesOutside.Match(text)
	})
	slices.Sort(files)
	slices.SortStableFunc(files, func(a, b string) int { return sharedStart(b, s.home) - sharedStart(a, s.home) })
	if s.setup.Isolated {
		return files[:min(len(files), mostIsolated)]
	}
	return files[:min(len(files), mostShared)]
}

func sharedStart(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
