package pytest

import (
	"context"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/plugin"
)

type suite struct {
	target  runner.Target
	plugins string
	calls   []runner.Call
	// call is chosen by the first test that is asked for.
	call *runner.Call
	// hashSeed is drawn once, since forks of one process cannot differ in it.
	hashSeed string

	// plain is what CI's selection collects. also holds files that were asked for beyond that.
	plain *collection
	also  []string
	// only holds the target's File, if it has one, as the call spells it.
	only []string
	// cases is launch.Cases. changing holds the functions whose ids change, and sought the cases that were looked for.
	cases            map[string][]string
	changing, sought map[string]bool
	// narrow holds the tests that pass only if no more is imported than a run needs.
	narrow map[string]bool
	// onImport lists the kinds of site that the project reaches as it is imported, which a fork comes too late for.
	onImport []runner.SiteKind

	servers plugin.Pool
	watcher plugin.Watcher
	sites   []plugin.Event
	orders  map[string]map[string]plugin.Event
}

func open(ctx context.Context, target runner.Target) (runner.Suite, error) {
	var err error
	s := &suite{target: target, cases: map[string][]string{}, changing: map[string]bool{}, sought: map[string]bool{},
		narrow: map[string]bool{}, orders: map[string]map[string]plugin.Event{}}
	if s.plugins, err = plugin.Extract(embedded, target.Scratch); err != nil {
		return nil, err
	}
	s.calls, err = findCalls(ctx, target)
	return s, err
}

// prepare collects, and sees to it that the tests are among what is collected.
func (s *suite) prepare(ctx context.Context, tests ...string) error {
	file := ""
	if len(tests) > 0 {
		file = fileOf(tests[len(tests)-1])
	}
	if s.target.File != "" {
		if s.call == nil {
			s.chooseCallForFile()
		}
		file = s.only[0]
	}
	if s.call == nil {
		s.chooseCall(file)
	}
	if s.plain == nil {
		if err := s.collect(ctx); err != nil {
			return err
		}
	}
	known := len(s.also)
	for _, test := range tests {
		if file := fileOf(test); file != "" && !s.plain.has[test] && !slices.Contains(s.also, file) && plugin.Exists(filepath.Join(s.call.Dir, file)) {
			s.also = append(s.also, file)
		}
	}
	if len(s.also) > known {
		if err := s.collectAgain(ctx); err != nil {
			return err
		}
	}
	if e, broken := s.plain.unloadable[file]; broken {
		return &runner.BuildError{Message: e.Message, Place: e.Place()}
	}
	return s.adoptCases(ctx, tests)
}

func (s *suite) chooseCall(file string) {
	if len(s.calls) == 0 {
		s.calls = []runner.Call{usualCall(s.target, file)}
	}
	i := slices.IndexFunc(s.calls, func(call runner.Call) bool { return plugin.Exists(filepath.Join(call.Dir, file)) })
	s.call = &s.calls[max(i, 0)]
	if s.hashSeed = proc.Getenv(s.call.Env, "PYTHONHASHSEED"); s.hashSeed == "" || s.hashSeed == "random" {
		s.hashSeed = strconv.FormatUint(uint64(rand.Uint32()), 10)
	}
}

func (s *suite) Tests(ctx context.Context, test, seed string) ([]string, error) {
	if err := s.prepare(ctx, test); err != nil {
		return nil, err
	}
	listed := s.plain
	if seed != "" && len(listed.Shufflers) > 0 {
		l := s.newLaunch()
		l.Seed = seed
		server, shuffled, err := s.start(ctx, l)
		if err != nil {
			return nil, err
		}
		server.Close()
		listed = shuffled
	}
	// Every import comes before any test, so a test that imports break comes after all the others.
	if s.narrow[test] || s.plain.has[test] && !slices.Contains(listed.tests, test) {
		return append(slices.DeleteFunc(slices.Clone(listed.tests), func(other string) bool { return other == test }), test), nil
	}
	return listed.tests, nil
}

func (s *suite) Run(ctx context.Context, c runner.Conditions) (runner.Outcome, error) {
	if err := s.prepare(ctx, c.Tests...); err != nil {
		return runner.Outcome{}, err
	}
	outcome, err := s.run(ctx, c)
	if err != nil || len(c.Tests) != 1 || !failedLast(outcome) || plugin.NewRequest(c).Hooks || c.Iteration != nil || c.Zone != "" {
		return outcome, err
	}
	if _, asked := s.narrow[c.Tests[0]]; asked || len(s.plain.files) < 2 {
		return outcome, nil
	}
	return s.tryNarrow(ctx, c, outcome)
}

func failedLast(o runner.Outcome) bool {
	return len(o.Results) > 0 && o.Results[len(o.Results)-1].Status == runner.Failed
}

// tryNarrow asks whether a test that fails alone does so only because other test files were imported. If so, its runs
// import just the files of their tests from now on, and the search for a polluter finds the guilty file.
func (s *suite) tryNarrow(ctx context.Context, c runner.Conditions, wide runner.Outcome) (runner.Outcome, error) {
	test := c.Tests[0]
	var outcome runner.Outcome
	for _, narrow := range []bool{true, false, true, false, true} {
		s.narrow[test] = narrow
		var err error
		if outcome, err = s.run(ctx, c); err != nil || len(outcome.Results) == 0 || failedLast(outcome) == narrow {
			s.narrow[test] = false
			return wide, err
		}
	}
	return outcome, nil
}

func (s *suite) run(ctx context.Context, c runner.Conditions) (runner.Outcome, error) {
	request, l := plugin.NewRequest(c), s.newLaunch()
	l.zone = c.Zone
	if pin := c.Iteration; pin != nil {
		l.hashSeed = strconv.FormatInt(pin.Value, 10)
		if len(pin.Sites) > 0 {
			orders, err := s.ordersAt(ctx, c)
			if err != nil {
				return runner.Outcome{}, err
			}
			l.hashSeed, request.Hooks, request.Own = strconv.FormatInt(pin.Else, 10), true, map[string]any{"orders": orders}
		}
	}
	ran, outcome, err := s.watcher.Run(request, c, func(r plugin.Request) (plugin.Run, error) { return s.execute(ctx, l, r, c.Limit) })
	if slices.Contains(c.Probe, runner.SiteIteration) {
		s.orders[l.hashSeed] = map[string]plugin.Event{}
		for _, e := range ran.All("order") {
			s.orders[l.hashSeed][e.Name] = e
		}
	}
	s.sites = append(s.sites, ran.All("site")...)
	// Sets, generators and clocks are also used by libraries, where no hook sees them.
	outcome.Probed = slices.DeleteFunc(slices.Clone(c.Probe), func(kind runner.SiteKind) bool {
		return kind == runner.SiteIteration || kind == runner.SiteRandom || kind == runner.SiteClock
	})
	return outcome, err
}

// ordersAt returns the orders in which the pin's lines walk their sets under its hash seed.
func (s *suite) ordersAt(ctx context.Context, c runner.Conditions) (map[string][]string, error) {
	pin := *c.Iteration
	seed := strconv.FormatInt(pin.Value, 10)
	if s.orders[seed] == nil {
		c.Iteration, c.Probe = &runner.Pin{Value: pin.Value}, []runner.SiteKind{runner.SiteIteration}
		if _, err := s.run(ctx, c); err != nil {
			return nil, err
		}
	}
	orders := map[string][]string{}
	for key, e := range s.orders[seed] {
		if slices.Contains(pin.Sites, e.Place()) {
			orders[key] = e.Tests
		}
	}
	return orders, nil
}

// execute makes one run: in a fork of a collected process where that is the same as a new one.
func (s *suite) execute(ctx context.Context, l launch, r plugin.Request, limit time.Duration) (ran plugin.Run, err error) {
	if err := r.Prepare(s.target.Scratch); err != nil {
		return ran, err
	}
	l.Hooks, l.Marks = r.Hooks, r.Marks
	if len(r.Tests) > 0 && s.narrow[r.Tests[len(r.Tests)-1]] {
		for _, test := range r.Tests {
			if !slices.Contains(l.Only, fileOf(test)) {
				l.Only = append(l.Only, fileOf(test))
			}
		}
	}
	// What an import changes is seen only by a process that watches from before it collects.
	watchesImports := l.Only != nil && (r.Watch || len(r.Reset)+len(r.Follow) > 0)
	if !s.plain.Forks || watchesImports {
		return s.runOnce(ctx, l, r, limit)
	}
	server, err := s.server(ctx, l)
	if err != nil {
		return ran, err
	}
	early := func(kind runner.SiteKind, set bool) bool { return set && slices.Contains(s.onImport, kind) }
	if server.Closed() || early(runner.SiteRandom, r.Random != nil) || early(runner.SiteClock, r.Clock != 0) {
		return s.runOnce(ctx, l, r, limit)
	}
	return server.Run(ctx, r, limit)
}

func (s *suite) Close() error {
	s.servers.Close()
	return nil
}
