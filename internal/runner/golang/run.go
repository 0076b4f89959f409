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
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang/code"
	"github.com/org/dtplan-action/internal/runner/golang/gocmd"
	"github.com/org/dtplan-action/internal/runner/golang/hook"
)

// mostAtOnce is how many parallel tests are let overlap in the search for two that interfere.
const mostAtOnce = 32

// launch is how a binary is started under some conditions, but for the choice of tests.
type launch struct {
	binary     string
	flags, env []string
	limit      time.Duration
}

func (s *suite) prepare(ctx context.Context, c runner.Conditions) (launch, error) {
	v := s.variantFor(c)
	if s.unhooked != nil && (v.instrumented || v.patched) {
		return launch{}, runner.Unsupported("state, map order, seeds, the clock, delays, ports and the network, because %v", s.unhooked)
	}
	path, err := s.binary(ctx, v)
	if err != nil {
		return launch{}, runner.Unsupported("%s, because %s", v.purpose(), complaint(s.buildError(err)))
	}
	limit := cmp.Or(c.Limit, 10*time.Minute)
	// The binary's own time-out says which tests were running, but runs no clean-up. It comes just before the signal.
	timeout := limit + proc.TearDown - time.Second
	if c.Faults {
		timeout = limit
	}
	if own, _ := time.ParseDuration(s.call.Test["timeout"]); own > 0 {
		timeout = min(timeout, own)
	}
	flags := append(s.testFlags("-test."), "-test.timeout="+timeout.String(), "-test.v="+s.verbosity())
	if c.Together && c.Jitter != 0 && s.call.Test["parallel"] != "1" && s.names[code.GinkgoPath] == "" {
		// Any two can overlap in CI. With only as many at once as there are cores, the two that matter seldom do.
		// Ginkgo refuses the flag.
		flags = append(flags, fmt.Sprint("-test.parallel=", min(len(c.Tests), mostAtOnce)))
	}
	var env []string
	if c.Zone != "" {
		env = []string{"TZ=" + c.Zone}
	}
	return launch{path, flags, env, limit}, nil
}

func (s *suite) Run(ctx context.Context, c runner.Conditions) (runner.Outcome, error) {
	if len(slices.DeleteFunc(slices.Clone(c.Tests), func(test string) bool { return !slices.Contains(s.suiteTests, test) })) > 1 {
		return runner.Outcome{}, runner.Unsupported("a second run of the suite in one process, which Ginkgo refuses")
	}
	l, err := s.prepare(ctx, c)
	if err != nil {
		return runner.Outcome{}, err
	}
	if s.runs++; s.names[code.GinkgoPath] != "" {
		// Ginkgo's own seed is the present second, which would give quick runs all one order. CI's comes later, and wins.
		l.flags = append(l.flags, fmt.Sprint("-ginkgo.seed=", s.runs))
	}
	if s.unhooked != nil {
		return s.runUnhooked(ctx, l.binary, c, l.flags, l.env, l.limit)
	}
	groups := s.groups(c)
	ran, events, err := s.startHooked(ctx, l.binary, s.request(c, groups), l.flags, l.env, l.limit)
	if err != nil {
		return runner.Outcome{}, err
	}
	outcome := s.outcome(ran, groups)
	s.readEvents(&outcome, events)
	if outcome.Probed = c.Probe; c.Faults {
		outcome.Faults = s.faults(ran)
	}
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
	if gocmd.AtLeast(s.goEnv.GOVERSION, "go1.20") {
		return "test2json"
	}
	return "true"
}

func watches(c runner.Conditions) bool { return c.Watch || c.Follow || len(c.Reset) > 0 }

func (s *suite) variantFor(c runner.Conditions) variant {
	watching := watches(c)
	// The hook reads state without the program's locks, which the detector would report.
	v := variant{race: c.Race || s.call.Race && !c.NoRace && !watching}
	v.instrumented = watching || c.Jitter != 0 || c.Delay != nil || c.Stretch != nil || c.Steps || len(c.Holds) > 0
	v.foreign = c.Foreign && len(s.foreignPackages()) > 0 || slices.ContainsFunc(c.Holds, func(hold runner.Hold) bool { return s.isForeign(hold.Place.File) })
	v.patched = c.Iteration != nil || c.Select != nil || c.Random != nil || !c.Clock.IsZero() || c.Exempt != nil || c.BusyPort != 0 || c.Offline
	for _, kind := range c.Probe {
		if kind == runner.SiteWork || kind == runner.SiteSleep || kind == runner.SiteDeadline || kind == runner.SiteElapsed {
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
		return "map order, selects, seeds, the clock, ports and the network"
	case v.foreign:
		return "pauses in dependencies"
	case v.instrumented:
		return "state, delays and pauses"
	}
	return "the race detector"
}

// testFlags returns those of CI's flags that bear on how a test behaves.
func (s *suite) testFlags(prefix string) []string {
	var flags []string
	for _, name := range []string{"short", "parallel", "cpu", "skip"} {
		value, given := s.call.Test[name]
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
	// A test may delete a file of the project and write it again, which from inside looks like a new one.
	return ran, slices.DeleteFunc(events, func(event hook.Event) bool {
		if event.StateKind != runner.StateFile {
			return false
		}
		_, err := os.Lstat(filepath.Join(s.target.Root, event.Name))
		return err == nil
	}), err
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
