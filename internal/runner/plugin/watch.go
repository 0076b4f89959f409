package plugin

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/runner"
)

const (
	// Following is slow, and the engine resets no more than this many suspects one by one.
	mostFollowed = 16
	// A polluter may do its harm in only some runs, so a run that shows no change is made this often.
	looks = 4
)

// Watcher answers Conditions.Watch, once for each order of tests. Its zero value is ready.
type Watcher struct {
	byOrder map[string][]Event
}

// Run makes the request's run and, if watch is set, says what the earlier tests change and on which lines.
func (w *Watcher) Run(r Request, watch bool, run func(Request) (Run, error)) (Run, []runner.Change, error) {
	order := strings.Join(r.Tests, "\x00")
	_, known := w.byOrder[order]
	r.Watch = watch && !known
	ran, err := run(r)
	if err != nil || !watch {
		return ran, nil, err
	}
	if !known {
		for look := 1; look < looks && len(ran.All("change")) == 0 && err == nil; look++ {
			ran, err = run(r)
		}
		if err != nil {
			return ran, nil, err
		}
		if w.byOrder == nil {
			w.byOrder = map[string][]Event{}
		}
		if w.byOrder[order], err = locateWrites(r, ran.All("change"), run); err != nil {
			return ran, nil, err
		}
	}
	var changes []runner.Change
	for _, e := range w.byOrder[order] {
		changes = append(changes, runner.Change{Name: e.Name, Kind: e.Kind, Write: runner.Write{State: e.Name, Place: e.Place(), Call: e.call()}})
	}
	return ran, changes, nil
}

func locateWrites(r Request, changes []Event, run func(Request) (Run, error)) ([]Event, error) {
	r.Watch, r.Reset = false, nil
	for _, change := range changes {
		if change.File == "" && len(r.Follow) < mostFollowed {
			r.Follow = append(r.Follow, change.Name)
		}
	}
	if len(r.Follow) == 0 {
		return changes, nil
	}
	followed, err := run(r)
	for look := 1; look < looks && len(followed.All("change")) == 0 && err == nil; look++ {
		followed, err = run(r)
	}
	for _, write := range followed.All("change") {
		if i := slices.IndexFunc(changes, func(e Event) bool { return e.Name == write.Name }); i >= 0 && changes[i].File == "" {
			changes[i].File, changes[i].Line, changes[i].Call = write.File, write.Line, write.Call
		}
	}
	return changes, err
}

// Described returns the plugin's own account of a diagnosis's state.
func (w *Watcher) Described(d runner.Diagnosis) []Event {
	var described []Event
	for _, e := range w.byOrder[strings.Join(append(slices.Clone(d.Culprits), d.Test), "\x00")] {
		if slices.ContainsFunc(d.State, func(c runner.Change) bool { return c.Name == e.Name }) {
			described = append(described, e)
		}
	}
	return described
}
