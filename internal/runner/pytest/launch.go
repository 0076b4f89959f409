package pytest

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

// launch is what must be settled before pytest starts.
type launch struct {
	Events   string `json:"events"`
	Basetemp string `json:"basetemp"`
	Hooks    bool   `json:"hooks"`
	Marks    bool   `json:"marks"`
	// Seed, if set, lets the project's plugin shuffle the list of tests.
	Seed string `json:"seed,omitempty"`
	// Only replaces the paths to collect, and Also adds to them.
	Only []string `json:"only,omitempty"`
	Also []string `json:"also,omitempty"`
	// Cases holds the names of each parametrised function's cases, for those whose ids change at each collection.
	Cases map[string][]string `json:"cases,omitempty"`
	// Request makes it a process for one run.
	Request *plugin.Request `json:"request,omitempty"`

	hashSeed, zone string
}

// collection is what pytest found.
type collection struct {
	// Known holds deselected tests too.
	Known []string `json:"known"`
	// Changing holds the cases that had another id than in launch.Cases.
	Changing []string `json:"changing"`
	// Reruns says that every test is retried, and Retried holds those that ask for it.
	Reruns    bool              `json:"reruns"`
	Retried   []string          `json:"retried"`
	Forks     bool              `json:"forks"`
	Shufflers []string          `json:"shufflers"`
	Workers   bool              `json:"workers"`
	Paths     []string          `json:"paths"`
	OnImport  []runner.SiteKind `json:"on_import"`

	tests      []string
	has, files map[string]bool
	unloadable map[string]plugin.Event
}

func (s *suite) newLaunch() launch {
	return launch{Only: s.only, Also: s.also, Cases: s.cases, hashSeed: s.hashSeed}
}

func (s *suite) command(l *launch) (proc.Command, error) {
	dir, err := os.MkdirTemp(s.target.Scratch, "launch")
	if err != nil {
		return proc.Command{}, err
	}
	l.Events, l.Basetemp = filepath.Join(dir, "events"), filepath.Join(dir, "tmp")
	data, err := json.Marshal(l)
	if err != nil {
		return proc.Command{}, err
	}
	path := filepath.Join(dir, "launch.json")
	env := slices.Concat(s.call.Env, s.relocating(s.call.Env), []string{"PYTHONHASHSEED=" + l.hashSeed, "DTPLAN_PYTEST=" + path})
	if l.zone != "" {
		env = append(env, "TZ="+l.zone)
	}
	args := slices.Insert(slices.Clone(s.call.Args), max(1, programWords(s.call.Args)), "-p", "dtplan_pytest.plugin")
	return proc.Command{Args: args, Dir: s.call.Dir, Env: env}, os.WriteFile(path, data, 0o600)
}

// relocating returns the variables under which Python finds the plugin, and imports the project from the copy.
func (s *suite) relocating(env []string) []string {
	return []string{"PYTHONPATH=" + prepend(s.plugins, env, "PYTHONPATH"), "DTPLAN_ROOT=" + s.target.Root, "DTPLAN_ORIGIN=" + s.target.Origin,
		fmt.Sprint("DTPLAN_CHANGED=", s.target.Changed)}
}

func (s *suite) start(ctx context.Context, l launch) (*plugin.Server, *collection, error) {
	command, err := s.command(&l)
	if err != nil {
		return nil, nil, err
	}
	server, err := plugin.Start(ctx, s.target.Files, command)
	if err != nil {
		return nil, nil, err
	}
	started := plugin.Run{Events: plugin.ReadEvents(l.Events)}
	collected := started.All("collected")
	if len(collected) == 0 {
		server.Close()
		for _, symptom := range readLog(server.Output()) {
			return nil, nil, &runner.BuildError{Message: symptom.Message}
		}
		return nil, nil, fmt.Errorf("pytest ended before it had collected the tests: %s", complaint(server.Output()))
	}
	c := &collection{tests: collected[0].Tests, has: map[string]bool{}, files: map[string]bool{}, unloadable: map[string]plugin.Event{}}
	if err := json.Unmarshal(collected[0].Facts, c); err != nil {
		server.Close()
		return nil, nil, err
	}
	for _, test := range c.Known {
		c.has[test], c.files[fileOf(test)] = true, true
	}
	for _, e := range started.All("unloadable") {
		c.unloadable[e.Name] = e
	}
	s.noteCases(c)
	s.onImport = append(s.onImport, c.OnImport...)
	return server, c, nil
}

// complaint puts first the line of pytest's output that says what is wrong.
func complaint(output string) string {
	lines := strings.Split(plugin.Tail(output), "\n")
	for _, line := range slices.Backward(lines) {
		if strings.Contains(strings.ToLower(line), "error") {
			return line
		}
	}
	return lines[len(lines)-1]
}

func (l launch) key() string { return fmt.Sprint(l.Hooks, l.Marks, l.hashSeed, " ", l.zone, l.Only) }

func (s *suite) server(ctx context.Context, l launch) (*plugin.Server, error) {
	return s.servers.Get(l.key(), func() (*plugin.Server, error) {
		server, _, err := s.start(ctx, l)
		return server, err
	})
}

func (s *suite) collect(ctx context.Context) error {
	l := s.newLaunch()
	_, err := s.servers.Get(l.key(), func() (server *plugin.Server, err error) {
		server, s.plain, err = s.start(ctx, l)
		return server, err
	})
	return err
}

func (s *suite) collectAgain(ctx context.Context) error {
	s.servers.Close()
	return s.collect(ctx)
}

func (s *suite) runOnce(ctx context.Context, l launch, r plugin.Request, limit time.Duration) (plugin.Run, error) {
	l.Request = &r
	command, err := s.command(&l)
	if err != nil {
		return plugin.Run{}, err
	}
	command.Limit, command.Keep = limit, 16<<10
	ran, err := s.target.Run(ctx, command)
	return plugin.Run{Events: plugin.ReadEvents(r.Events), Status: ran.Status, Output: string(ran.Output), TimedOut: ran.TimedOut, Elapsed: ran.Elapsed}, err
}
