// Package plugin is what the runners share that load code of ours into a test framework: the request that goes in,
// the events that come out, and a process that serves many runs.
package plugin

import (
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// Request asks a plugin for one run.
type Request struct {
	Tests []string `json:"tests"`
	// Events is the file to append to, and Backups a directory for the files that tests overwrite.
	Events  string `json:"events"`
	Backups string `json:"backups"`

	Watch bool     `json:"watch,omitempty"`
	Reset []string `json:"reset,omitempty"`
	// Follow names state whose writes are to be listed. The last test is then run only if Keep is above 0, with the
	// state as it was after that many writes.
	Follow []string `json:"follow,omitempty"`
	Keep   int      `json:"keep,omitempty"`
	// Survey names state to check, and put back, after every test.
	Survey []string `json:"survey,omitempty"`

	// Hooks says that some field below needs the standard library to be intercepted.
	Hooks    bool              `json:"hooks,omitempty"`
	Probe    []runner.SiteKind `json:"probe,omitempty"`
	Random   *int64            `json:"random,omitempty"`
	Clock    float64           `json:"clock,omitempty"`
	Exempt   *Exemption        `json:"exempt,omitempty"`
	Delay    *Pause            `json:"delay,omitempty"`
	Stretch  *Pause            `json:"stretch,omitempty"`
	BusyPort int               `json:"busy_port,omitempty"`
	Offline  bool              `json:"offline,omitempty"`
	// Steps asks for the steps of the last test. Marks says that it or Holds needs the project's code to be marked.
	Steps bool   `json:"steps,omitempty"`
	Holds []Hold `json:"holds,omitempty"`
	Marks bool   `json:"marks,omitempty"`

	// Own holds what only one plugin knows.
	Own any `json:"own,omitempty"`
}

// Exemption is the clock or the time zone that some lines see.
type Exemption struct {
	Sites []report.Place `json:"sites"`
	Clock float64        `json:"clock,omitempty"`
	Zone  string         `json:"zone,omitempty"`
}

// Pause adds time at a line.
type Pause struct {
	File    string  `json:"file"`
	Line    int     `json:"line"`
	Seconds float64 `json:"seconds"`
}

// Hold is a runner.Hold.
type Hold struct {
	Pause
	Thread  string `json:"thread"`
	Arrival int    `json:"arrival"`
	Waits   bool   `json:"waits"`
}

// NewRequest spells the conditions that are set from inside the process. It leaves Watch to a Watcher.
func NewRequest(c runner.Conditions) Request {
	r := Request{Tests: append([]string{}, c.Tests...), Reset: c.Reset, Probe: c.Probe, BusyPort: c.BusyPort, Offline: c.Offline,
		Clock: unixSeconds(c.Clock), Delay: pause(c.Delay), Stretch: pause(c.Stretch)}
	if c.Random != nil {
		r.Random = &c.Random.Value
	}
	if e := c.Exempt; e != nil {
		r.Exempt = &Exemption{e.Sites, unixSeconds(e.Clock), e.Zone}
	}
	for _, hold := range c.Holds {
		r.Holds = append(r.Holds, Hold{Pause{hold.Place.File, hold.Place.Line, hold.For.Seconds()}, hold.Thread, hold.Arrival, hold.Waits})
	}
	r.Steps, r.Marks = c.Steps, c.Steps || len(c.Holds) > 0
	r.Hooks = r.Marks || len(r.Probe) > 0 || r.Random != nil || r.Clock != 0 || r.Exempt != nil || r.Delay != nil || r.Stretch != nil || r.BusyPort != 0 || r.Offline
	return r
}

func unixSeconds(t time.Time) float64 {
	if t.IsZero() {
		return 0
	}
	return float64(t.UnixMicro()) / 1e6
}

func pause(p *runner.Pause) *Pause {
	if p == nil {
		return nil
	}
	return &Pause{p.Site.File, p.Site.Line, p.For.Seconds()}
}

// Prepare gives the request a new directory under scratch.
func (r *Request) Prepare(scratch string) error {
	dir, err := os.MkdirTemp(scratch, "run")
	r.Events, r.Backups = filepath.Join(dir, "events"), dir
	return err
}

// Extract writes the folder "plugin" of an embedded file system into scratch, and returns its path.
func Extract(files fs.FS, scratch string) (string, error) {
	return filepath.Join(scratch, "plugin"), os.CopyFS(scratch, files)
}
