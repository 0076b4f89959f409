package cargo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/plugin"
)

type suite struct {
	target runner.Target
	call   call
	// harnessed says that the binaries have our harness in place of libtest's.
	harnessed bool
	binaries  []binary
	// chosen is the binary of the first test that is asked for: a library and a program may share a name.
	chosen  *binary
	statics []string
}

func open(ctx context.Context, target runner.Target) (runner.Suite, error) {
	return newSuite(ctx, target)
}

func newSuite(ctx context.Context, target runner.Target) (*suite, error) {
	s := &suite{target: target, call: findCall(ctx, target)}
	if target.File != "" {
		s.call = s.call.narrowed(target.Root, target.File)
	}
	s.seedTarget(ctx)
	return s, s.build(ctx)
}

func (s *suite) choose(ctx context.Context, tests ...string) error {
	if s.chosen != nil {
		return nil
	}
	if slices.ContainsFunc(tests, isDocTest) {
		return errors.New("each doc test is a program of its own, which dtplan cannot rerun")
	}
	for i, b := range s.binaries {
		if s.target.Package != anyTarget && b.name() != s.target.Package {
			continue
		}
		listed, err := b.list(ctx, nil)
		if err != nil {
			return err
		}
		if has := len(tests) > 0 && slices.Contains(listed, tests[len(tests)-1]); has || s.chosen == nil {
			if s.chosen = &s.binaries[i]; has {
				break
			}
		}
	}
	if s.chosen == nil {
		return fmt.Errorf("the command builds no test target named %s; give CI's command after --", s.target.Package)
	}
	return nil
}

func (s *suite) Tests(ctx context.Context, test, seed string) ([]string, error) {
	if err := s.choose(ctx, test); err != nil {
		return nil, err
	}
	tests, err := s.chosen.list(ctx, slices.Concat(s.call.filters, s.call.options))
	if err != nil {
		return nil, err
	}
	if seed != "" {
		// Only a run shows the shuffled order. Ignored tests are not run but keep their places, and --bench ignores all.
		ran, err := s.plainRun(ctx, slices.Concat(s.call.filters, s.call.options, shuffling(seed), []string{"--bench"}))
		if err != nil {
			return nil, err
		}
		if len(ran) == len(tests) {
			tests = ran
		}
	}
	if len(s.call.options) == 0 {
		ignored, _ := s.chosen.list(ctx, []string{"--ignored"})
		tests = slices.DeleteFunc(tests, func(name string) bool { return slices.Contains(ignored, name) })
	}
	if all, _ := s.chosen.list(ctx, nil); !slices.Contains(tests, test) && slices.Contains(all, test) {
		tests = append(tests, test)
	}
	return tests, nil
}

func shuffling(seed string) []string { return []string{"-Zunstable-options", "--shuffle-seed=" + seed} }

// plainRun returns the order in which libtest itself takes the tests.
func (s *suite) plainRun(ctx context.Context, args []string) ([]string, error) {
	ran, err := proc.Run(ctx, proc.Command{Args: slices.Concat([]string{s.chosen.path, "--test-threads=1"}, args), Dir: s.chosen.dir,
		Env: append(slices.Clone(s.chosen.env), "RUSTC_BOOTSTRAP=1")})
	var order []string
	for _, e := range transcribe(ran.Output).tests {
		order = append(order, e.test)
	}
	return order, err
}

func transcribe(output []byte) *transcript {
	t := newTranscript("")
	for line := range strings.Lines(string(output)) {
		t.read(strings.TrimRight(line, " \r\n"))
	}
	return t
}

// refuses says why the conditions cannot be set here, if they cannot.
func (s *suite) refuses(c runner.Conditions) error {
	hooked := c.Iteration != nil || !c.Clock.IsZero() || c.Jitter != 0
	ordered := !c.Together && (!slices.IsSorted(c.Tests) || len(slices.Compact(slices.Clone(c.Tests))) < len(c.Tests))
	switch {
	case !s.harnessed && (hooked || ordered || c.Watch || c.Follow || len(c.Reset) > 0):
		return runner.Unsupported("orders, state, hash seeds and the clock, because dtplan's harness does not build into these tests")
	case hooked && runtime.GOOS != "linux":
		return runner.Unsupported("hash seeds, the clock and jitter, which dtplan sets for Rust only on Linux")
	}
	return nil
}

func (s *suite) Run(ctx context.Context, c runner.Conditions) (runner.Outcome, error) {
	if err := errors.Join(s.choose(ctx, c.Tests...), s.refuses(c)); err != nil {
		return runner.Outcome{}, err
	}
	dir, err := os.MkdirTemp(s.target.Scratch, "run")
	if err != nil {
		return runner.Outcome{}, err
	}
	defer os.RemoveAll(dir)
	request, events := filepath.Join(dir, "request"), filepath.Join(dir, "events")
	if err := os.WriteFile(request, s.request(c, events), 0o600); err != nil {
		return runner.Outcome{}, err
	}
	// The filters serve a binary without the harness. No test is named "-".
	args := slices.Concat([]string{s.chosen.path, "--color=never", "--exact"}, s.call.options)
	if !s.harnessed {
		args = append(append(args, "-"), c.Tests...)
	}
	env := append(slices.Clone(s.chosen.env), "DTPLAN_CARGO="+request, "RUST_BACKTRACE=0", "RUST_TEST_NOCAPTURE=0", "RUST_TEST_THREADS=1")
	if c.Together {
		env = append(env, "RUST_TEST_THREADS=16")
	}
	if c.Zone != "" {
		env = append(env, "TZ="+c.Zone)
	}
	ran, err := s.target.Run(ctx, proc.Command{Args: args, Dir: s.chosen.dir, Env: env, Limit: c.Limit})
	return s.outcome(c, ran, plugin.Run{Events: plugin.ReadEvents(events)}), err
}

func (s *suite) request(c runner.Conditions, events string) []byte {
	lines := []string{"events " + events}
	add := func(word string, when bool, values ...string) {
		for _, value := range values {
			if when {
				lines = append(lines, word+" "+value)
			}
		}
	}
	watching := c.Watch || len(c.Reset) > 0
	if watching && s.statics == nil {
		s.statics = statics(s.chosen.path, s.owns)
	}
	add("test", true, c.Tests...)
	add("static", watching, s.statics...)
	add("reset", true, c.Reset...)
	add("follow", c.Follow, "1")
	add("keep", c.Keep > 0, strconv.Itoa(c.Keep))
	add("together", c.Together, "1")
	add("jitter", c.Jitter != 0, strconv.FormatInt(c.Jitter, 10))
	add("clock", !c.Clock.IsZero(), strconv.FormatInt(c.Clock.UnixNano(), 10))
	if c.Iteration != nil {
		add("hashing", true, strconv.FormatInt(c.Iteration.Value, 10))
	}
	return []byte(strings.Join(lines, "\n"))
}

// owns reports whether a crate is one of those under test.
func (s *suite) owns(crate string) bool {
	return slices.ContainsFunc(s.binaries, func(b binary) bool { return b.name() == crate })
}

func (s *suite) outcome(c runner.Conditions, ran proc.Result, noted plugin.Run) runner.Outcome {
	o := runner.Outcome{Elapsed: ran.Elapsed}
	t := transcribe(ran.Output)
	ending := runner.Failure{Kind: runner.KindExit, Message: fmt.Sprintf("the process ended with status %d", ran.Status)}
	if ran.TimedOut {
		ending = runner.Failure{Kind: runner.KindTimeout, Message: "it was still running when its time was up"}
	}
	unfinished := map[string]int{}
	for _, e := range noted.All("start") {
		unfinished[e.Test]++
	}
	for _, e := range t.tests {
		result := runner.Result{Test: e.test, Parallel: !s.call.serial, Status: statuses[e.outcome]}
		if unfinished[e.test]--; e.outcome == "" {
			result.Failure = ending
		} else if result.Status == runner.Failed {
			result.Failure = *t.failure(e.test)
			if len(result.Places) > 0 {
				result.Places = []report.Place{s.located(result.Failure, s.chosen.dir)}
			}
		}
		o.Results = append(o.Results, result)
	}
	for _, e := range noted.All("start") {
		if unfinished[e.Test]--; unfinished[e.Test] >= 0 {
			o.Results = append(o.Results, runner.Result{Test: e.Test, Status: runner.Failed, Failure: ending})
		}
	}
	if ran.Status != 0 && ran.Status != 101 && (c.Together || len(o.Results) == 0 || o.Results[len(o.Results)-1].Kind != ending.Kind) {
		o.Outside = ending
	}
	for _, e := range noted.All("change") {
		if c.Watch && !slices.ContainsFunc(o.Changes, func(seen runner.Change) bool { return seen.Name == e.Name }) {
			o.Changes = append(o.Changes, runner.Change{Name: e.Name, Kind: e.Kind, Write: s.write(e.Name, e.Kind, c.Tests[:len(c.Tests)-1])})
		}
	}
	for _, e := range noted.All("write") {
		o.Writes = append(o.Writes, s.observedWrite(e))
	}
	return o
}

var statuses = map[string]runner.Status{"ok": runner.Passed, "ignored": runner.Skipped, "FAILED": runner.Failed, "": runner.Failed}

// located spells a failure's place from the repository root. rustc spells it from the workspace, at or above dir.
func (s *suite) located(f runner.Failure, dir string) report.Place {
	if len(f.Places) == 0 {
		return report.Place{}
	}
	at := f.Places[0]
	for ; strings.HasPrefix(dir, s.target.Root); dir = filepath.Dir(dir) {
		if path := filepath.Join(dir, at.File); plugin.Exists(path) {
			return report.Place{File: plugin.Relative(s.target.Root, s.target.Root, path), Line: at.Line}
		}
	}
	return at
}

func (s *suite) Close() error { return nil }
