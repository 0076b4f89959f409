package golang

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang/hook"
)

// stackTime is how long a binary has, past its own time-out, to say which tests were running.
const stackTime = 10 * time.Second

// mostAtOnce is how many parallel tests are let overlap in the search for two that interfere.
const mostAtOnce = 32

func (s *suite) Run(ctx context.Context, c runner.Conditions) (runner.Outcome, error) {
	v := s.variantFor(c)
	if s.unhooked != nil && (v.instrumented || v.patched) {
		return runner.Outcome{}, runner.Unsupported("state, map order, seeds, the clock, delays, ports and the network, because %v", s.unhooked)
	}
	path, err := s.binary(ctx, v)
	if err != nil {
		return runner.Outcome{}, runner.Unsupported("%s, because %s", v.purpose(), complaint(s.buildError(err)))
	}
	limit := cmp.Or(c.Limit, 10*time.Minute)
	if own, _ := time.ParseDuration(s.call.test["timeout"]); own > 0 {
		limit = min(limit, own)
	}
	flags := append(s.testFlags("-test."), "-test.timeout="+limit.String(), "-test.v="+s.verbosity())
	if c.Together && c.Jitter != 0 && s.call.test["parallel"] != "1" {
		// Any two can overlap in CI. With only as many at once as there are cores, the two that matter seldom do.
		flags = append(flags, fmt.Sprint("-test.parallel=", min(len(c.Tests), mostAtOnce)))
	}
	var env []string
	if c.Zone != "" {
		env = []string{"TZ=" + c.Zone}
	}
	if s.unhooked != nil {
		return s.runUnhooked(ctx, path, c, flags, env, limit+stackTime)
	}
	groups := s.groups(c)
	ran, events, err := s.startHooked(ctx, path, s.request(c, groups), flags, env, limit+stackTime)
	if err != nil {
		return runner.Outcome{}, err
	}
	outcome := s.outcome(ran, groups)
	s.readEvents(&outcome, events)
	outcome.Probed = c.Probe
	return outcome, nil
}

// complaint returns the first line of what the go command said that is neither a heading nor progress.
func complaint(err error) string {
	for line := range strings.Lines(err.Error()) {
		if !strings.HasPrefix(line, "# ") && !strings.HasPrefix(line, "go: downloading ") {
			return strings.TrimSpace(line)
		}
	}
	return "the build failed"
}

// verbosity asks for the marks that set results apart from what tests print, where the release has them.
func (s *suite) verbosity() string {
	if atLeast(s.goEnv.GOVERSION, "go1.20") {
		return "test2json"
	}
	return "true"
}

func watches(c runner.Conditions) bool { return c.Watch || c.Follow || len(c.Reset) > 0 }

func (s *suite) variantFor(c runner.Conditions) variant {
	watching := watches(c)
	// The hook reads state without the program's locks, which the detector would report.
	v := variant{race: c.Race || s.call.race && !c.NoRace && !watching}
	v.instrumented = watching || c.Jitter != 0 || c.Delay != nil || c.Stretch != nil
	v.patched = c.Iteration != nil || c.Random != nil || !c.Clock.IsZero() || c.BusyPort != 0 || c.Offline
	for _, kind := range c.Probe {
		if kind == runner.SiteWork || kind == runner.SiteSleep || kind == runner.SiteDeadline {
			v.instrumented = true
		} else {
			v.patched = true
		}
	}
	return v
}

func (v variant) purpose() string {
	switch {
	case v.patched:
		return "map order, seeds, the clock, ports and the network"
	case v.instrumented:
		return "state and delays"
	}
	return "the race detector"
}

// testFlags returns those of CI's flags that bear on how a test behaves.
func (s *suite) testFlags(prefix string) []string {
	var flags []string
	for _, name := range []string{"short", "parallel", "cpu", "skip"} {
		value, given := s.call.test[name]
		if name == "cpu" {
			// A list would run each test once for every entry.
			value = value[strings.LastIndexByte(value, ',')+1:]
		}
		if given {
			flags = append(flags, prefix+name+"="+value)
		}
	}
	return flags
}

// groups splits the tests into what runs in one go. Siblings that follow in their own order share one run of their
// parent, and so its set-up and its variables.
func (s *suite) groups(c runner.Conditions) [][]string {
	if c.Together {
		return [][]string{c.Tests}
	}
	var groups [][]string
	for i, test := range c.Tests {
		// State is watched either between groups or within the only one.
		apart := i == 0 || i == len(c.Tests)-1 && watches(c) && len(groups) > 1
		if apart || !s.follows(c.Tests[i-1], test) || slices.Contains(groups[len(groups)-1], test) {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], test)
	}
	return groups
}

func (s *suite) follows(earlier, later string) bool {
	if topLevel(earlier) != topLevel(later) || earlier == later || strings.HasPrefix(later, earlier+"/") || strings.HasPrefix(earlier, later+"/") || s.parallel[earlier] {
		return false
	}
	return slices.Compare(s.position(topLevel(earlier), earlier), s.position(topLevel(later), later)) <= 0
}

// position returns a subtest's index among its siblings at each level, as far as that is known.
func (s *suite) position(ancestor, test string) []int {
	for i, child := range s.children[ancestor] {
		if child == test || strings.HasPrefix(test, child+"/") {
			return append([]int{i}, s.position(child, test)...)
		}
	}
	return nil
}

func (s *suite) request(c runner.Conditions, groups [][]string) hook.Request {
	request := hook.Request{
		Watch: c.Watch, Follow: c.Follow, Reset: c.Reset, Keep: c.Keep, Probe: map[string]bool{},
		Iteration: hookPin(c.Iteration), Random: hookPin(c.Random), Clock: c.Clock, Delay: hookPause(c.Delay), Stretch: hookPause(c.Stretch),
		Jitter: c.Jitter, BusyPort: c.BusyPort, Offline: c.Offline,
	}
	if len(groups) == 1 && len(c.Tests) > 1 && !c.Together && watches(c) {
		request.First, request.Last = c.Tests[0], c.Tests[len(c.Tests)-1]
	}
	for _, kind := range c.Probe {
		request.Probe[string(kind)] = true
	}
	for _, tests := range groups {
		group := hook.Group{Pattern: runPattern(tests...)}
		for _, test := range tests {
			if !slices.Contains(group.Tests, topLevel(test)) {
				group.Tests = append(group.Tests, topLevel(test))
			}
		}
		if !strings.Contains(group.Pattern, "/") {
			// The hook picks the top-level tests. CI's own pattern may still pick among their subtests.
			group.Pattern = ""
			if !slices.ContainsFunc(tests, func(test string) bool { return !s.selects(test) }) {
				group.Pattern = s.call.test["run"]
			}
		}
		request.Groups = append(request.Groups, group)
	}
	return request
}

func spellPlace(place report.Place) string { return fmt.Sprintf("%s:%d", place.File, place.Line) }

func hookPin(pin *runner.Pin) *hook.Pin {
	if pin == nil {
		return nil
	}
	converted := &hook.Pin{Value: pin.Value, Else: pin.Else, Places: map[string]bool{}}
	for _, place := range pin.Sites {
		converted.Places[spellPlace(place)] = true
	}
	return converted
}

func hookPause(pause *runner.Pause) *hook.Pause {
	if pause == nil {
		return nil
	}
	return &hook.Pause{Place: spellPlace(pause.Site), For: pause.For}
}

func (s *suite) startHooked(ctx context.Context, binary string, request hook.Request, flags, env []string, limit time.Duration) (proc.Result, []hook.Event, error) {
	request.Events, request.Root, request.Dirs = filepath.Join(s.target.Scratch, "events"), filepath.ToSlash(s.target.Root), map[string]bool{}
	for _, p := range s.own {
		request.Dirs[filepath.ToSlash(p.Dir)] = true
	}
	path := filepath.Join(s.target.Scratch, "request")
	text, err := json.Marshal(request)
	if err == nil {
		err = os.WriteFile(path, text, 0o600)
	}
	if err != nil {
		return proc.Result{}, nil, err
	}
	s.sweep()
	ran, err := s.start(ctx, binary, flags, append(env, hook.RequestVariable+"="+path), limit)
	text, _ = os.ReadFile(request.Events)
	os.Remove(request.Events)
	var events []hook.Event
	for line := range bytes.Lines(text) {
		var event hook.Event
		if json.Unmarshal(line, &event) == nil {
			events = append(events, event)
		}
	}
	events = s.noteLitter(events)
	s.sweep()
	return ran, events, err
}

// runUnhooked makes do with the binary's own flags.
func (s *suite) runUnhooked(ctx context.Context, binary string, c runner.Conditions, flags, env []string, limit time.Duration) (runner.Outcome, error) {
	selection, possible := s.selection(ctx, c, "-test.")
	if !possible {
		return runner.Outcome{}, runner.Unsupported("some orders of tests, because %v", s.unhooked)
	}
	ran, err := s.start(ctx, binary, append(flags, selection...), env, limit)
	ran.Output = append([]byte(boundary), ran.Output...)
	return s.outcome(ran, [][]string{c.Tests}), err
}
