// Package plugin is what the runners share that load code of ours into a test framework: the request that goes in,
// the events that come out, a process that serves many runs, and the undoing of files that tests write.
package plugin

import (
	"io/fs"
	"os"
	"path/filepath"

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
	// Follow names state whose writes are to be located. The last test is then not run.
	Follow []string `json:"follow,omitempty"`
	// Survey names state to check, and put back, after every test.
	Survey []string `json:"survey,omitempty"`

	// Hooks says that some field below needs the standard library to be intercepted.
	Hooks    bool              `json:"hooks,omitempty"`
	Probe    []runner.SiteKind `json:"probe,omitempty"`
	Random   *int64            `json:"random,omitempty"`
	Clock    float64           `json:"clock,omitempty"`
	Delay    *Pause            `json:"delay,omitempty"`
	Stretch  *Pause            `json:"stretch,omitempty"`
	BusyPort int               `json:"busy_port,omitempty"`
	Offline  bool              `json:"offline,omitempty"`

	// Own holds what only one plugin knows.
	Own any `json:"own,omitempty"`
}

// Pause adds time at a line.
type Pause struct {
	File    string  `json:"file"`
	Line    int     `json:"line"`
	Seconds float64 `json:"seconds"`
}

// NewRequest spells the conditions that are set from inside the process. It leaves Watch to a Watcher.
func NewRequest(c runner.Conditions) Request {
	r := Request{Tests: append([]string{}, c.Tests...), Reset: c.Reset, Probe: c.Probe, BusyPort: c.BusyPort, Offline: c.Offline,
		Delay: pause(c.Delay), Stretch: pause(c.Stretch)}
	if c.Random != nil {
		r.Random = &c.Random.Value
	}
	if !c.Clock.IsZero() {
		r.Clock = float64(c.Clock.UnixMicro()) / 1e6
	}
	r.Hooks = len(r.Probe) > 0 || r.Random != nil || r.Clock != 0 || r.Delay != nil || r.Stretch != nil || r.BusyPort != 0 || r.Offline
	return r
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
