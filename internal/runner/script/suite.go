package script

import (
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
	"github.com/org/dtplan-action/internal/runner/plugin"
)

type suite struct {
	*framework
	target  runner.Target
	plugins string
	call    call
	// home is the package's file, from the call's directory.
	home  string
	setup setup
	// spelled maps a name as a report has it to the plugin's.
	spelled map[string]string
	others  []string

	servers plugin.Pool
	watcher plugin.Watcher
	drew    bool
}

// setup is what the driver learns of the project's configuration.
type setup struct {
	Isolated bool     `json:"isolated"`
	Shuffles bool     `json:"shuffles"`
	Files    []string `json:"files"`
}

// orders is the part of a request that says what to run.
type orders struct {
	Segments []segment `json:"segments"`
	List     bool      `json:"list,omitempty"`
	Seed     string    `json:"seed,omitempty"`
}

// segment holds tests that follow each other in one file.
type segment struct {
	File  string   `json:"file"`
	Tests []string `json:"tests"`
}

func (f *framework) open(ctx context.Context, target runner.Target) (runner.Suite, error) {
	return f.newSuite(ctx, target)
}

func (f *framework) newSuite(ctx context.Context, target runner.Target) (*suite, error) {
	var err error
	// A report gives the whole path, on a machine that may not be this one.
	for rest := target.Package; filepath.IsAbs(target.Package) && rest != ""; {
		if _, rest, _ = strings.Cut(rest, "/"); plugin.Exists(filepath.Join(target.Dir, rest)) {
			target.Package = rest
		}
	}
	s := &suite{framework: f, target: target, spelled: map[string]string{}}
	if s.plugins, err = plugin.Extract(embedded, target.Scratch); err != nil {
		return nil, err
	}
	s.call, s.home, err = f.findCall(ctx, target)
	return s, err
}

func (s *suite) path(file string) string { return filepath.Join(s.call.dir, file) }

func (s *suite) server(ctx context.Context, zone string) (*plugin.Server, error) {
	return s.servers.Get(zone, func() (*plugin.Server, error) {
		dir, err := os.MkdirTemp(s.target.Scratch, "server")
		if err != nil {
			return nil, err
		}
		events := filepath.Join(dir, "events")
		env := append(slices.Clone(s.call.env), "DTPLAN_ROOT="+s.target.Root, "DTPLAN_DIR="+s.call.dir, "DTPLAN_FILE="+s.path(s.home), "DTPLAN_EVENTS="+events,
			"DTPLAN_CACHE="+s.target.Files.Cache)
		// A zone that the project's own script sets is the only one that its tests ever meet.
		if zone != "" && proc.Getenv(s.call.env, "TZ") == proc.Getenv(s.target.Env, "TZ") && proc.Getenv(s.call.set, "TZ") == "" {
			env = append(env, "TZ="+zone)
		}
		args := slices.Concat(s.call.node, []string{filepath.Join(s.plugins, s.name+"-driver.cjs"), s.call.entry}, s.call.args)
		server, err := plugin.Start(ctx, s.target.Files, proc.Command{Args: args, Dir: s.call.dir, Env: env})
		if err != nil {
			return nil, err
		}
		if server.Closed() {
			return nil, fmt.Errorf("%s did not start: %s", s.name, plugin.Tail(server.Output()))
		}
		for _, e := range plugin.ReadEvents(events) {
			_ = json.Unmarshal(e.Facts, &s.setup)
		}
		return server, nil
	})
}

func (s *suite) execute(ctx context.Context, r plugin.Request, zone string, limit time.Duration) (plugin.Run, error) {
	server, err := s.server(ctx, zone)
	if err != nil {
		return plugin.Run{}, err
	}
	if err := r.Prepare(s.target.Scratch); err != nil {
		return plugin.Run{}, err
	}
	ran, err := server.Run(ctx, r, limit)
	if err == nil && len(ran.All("unmarked")) > 0 {
		return ran, runner.Unsupported("this version of Node does not give out its parser, which pauses need")
	}
	for _, e := range ran.All("unloadable") {
		// An import that fails only under a forced condition is that run's failure.
		if err == nil && !r.Hooks && zone == "" && len(ran.All("start"))+len(ran.All("listed")) == 0 {
			err = &runner.BuildError{Message: runner.StripColor(e.Message), Place: e.Place()}
		}
	}
	return ran, err
}

func (s *suite) Run(ctx context.Context, c runner.Conditions) (runner.Outcome, error) {
	request := plugin.NewRequest(c)
	var segments []segment
	for i, test := range c.Tests {
		name, err := s.resolve(ctx, test)
		if err != nil {
			return runner.Outcome{}, err
		}
		file, _ := s.split(s.home, name)
		if len(segments) == 0 || segments[len(segments)-1].File != s.path(file) {
			segments = append(segments, segment{File: s.path(file)})
		}
		request.Tests[i], segments[len(segments)-1].Tests = name, append(segments[len(segments)-1].Tests, name)
	}
	if len(segments) == 0 {
		segments = []segment{{s.path(s.home), []string{}}}
	}
	request.Own = orders{Segments: segments}
	_, outcome, err := s.watcher.Run(request, c, func(r plugin.Request) (plugin.Run, error) { return s.execute(ctx, r, c.Zone, c.Limit) })
	for i, result := range outcome.Results {
		if at := slices.Index(request.Tests, result.Test); at >= 0 {
			outcome.Results[i].Test = c.Tests[at]
		}
	}
	// A library may read the clock or the zone for the project, where no site is reported.
	outcome.Probed = slices.DeleteFunc(slices.Clone(c.Probe), func(kind runner.SiteKind) bool {
		return kind == runner.SiteClock || kind == runner.SiteZone
	})
	s.drew = s.drew || slices.ContainsFunc(outcome.Sites, func(site runner.Site) bool { return site.Kind == runner.SiteRandom })
	return outcome, err
}

func (s *suite) Close() error {
	s.servers.Close()
	return nil
}
