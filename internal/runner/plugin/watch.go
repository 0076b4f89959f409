package plugin

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/runner"
)

// A polluter may do its harm in only some runs, so a run that shows no change is made this often.
const looks = 4

// Watcher answers Conditions.Watch, once for each order of tests, and Conditions.Follow. Its zero value is ready.
type Watcher struct {
	byOrder map[string][]Event
}

// Run makes the request's run, and returns its events beside its outcome.
func (w *Watcher) Run(r Request, c runner.Conditions, run func(Request) (Run, error)) (Run, runner.Outcome, error) {
	order := strings.Join(r.Tests, "\x00")
	r.Watch = c.Watch && len(w.byOrder[order]) == 0
	if c.Follow {
		r.Follow, r.Keep, r.Reset = r.Reset, c.Keep, nil
	}
	ran, err := run(r)
	for look := 1; (r.Watch || c.Follow) && look < looks && len(ran.All("change"))+len(ran.All("write")) == 0 && err == nil; look++ {
		ran, err = run(r)
	}
	if r.Watch {
		if w.byOrder == nil {
			w.byOrder = map[string][]Event{}
		}
		w.byOrder[order] = ran.All("change")
	}
	outcome := ran.Outcome()
	if c.Watch {
		for _, e := range w.byOrder[order] {
			outcome.Changes = append(outcome.Changes, runner.Change{Name: e.Name, Kind: e.Kind, Incidental: e.Incidental, Write: e.write()})
		}
	}
	for _, e := range ran.All("write") {
		outcome.Writes = append(outcome.Writes, e.write())
	}
	return ran, outcome, err
}

func (e Event) write() runner.Write {
	return runner.Write{State: e.Name, Place: e.Place(), Call: e.call()}
}

// Described returns the plugin's own account of a diagnosis's state, with the lines that write it.
func (w *Watcher) Described(d runner.Diagnosis) []Event {
	var described []Event
	for _, e := range w.byOrder[strings.Join(append(slices.Clone(d.Culprits), d.Test), "\x00")] {
		if i := slices.IndexFunc(d.State, func(c runner.Change) bool { return c.Name == e.Name }); i >= 0 {
			write := d.State[i].Write
			if e.File, e.Line, e.Call = write.Place.File, write.Place.Line, nil; write.Call.File != "" {
				e.Call = &write.Call
			}
			described = append(described, e)
		}
	}
	return described
}
