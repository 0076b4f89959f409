package plugin

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/runner"
)

// Journal puts back the files that tests write, so that no run sees another's and the user's tree stays as it was.
// Its zero value is ready.
type Journal struct {
	// last holds the touches of the latest run that wrote each path, and due those that a plain run may repeat.
	last map[string]Event
	due  []Event
}

// Undo reverts a run's touches.
func (j *Journal) Undo(run Run) error {
	touches := map[string]Event{}
	for _, touch := range slices.Backward(run.All("touch")) {
		touches[touch.Path] = touch
	}
	if j.last == nil {
		j.last = map[string]Event{}
	}
	maps.Copy(j.last, touches)
	return revert(slices.Collect(maps.Values(touches)))
}

// ExpectPlainRun says that the tests are about to run without the plugin. Settle will take it that they wrote the
// files that they wrote before, and those of the given paths that do not exist now.
func (j *Journal) ExpectPlainRun(paths ...string) {
	j.due = slices.Collect(maps.Values(j.last))
	for _, path := range paths {
		if _, err := os.Lstat(path); errors.Is(err, os.ErrNotExist) {
			j.due = append(j.due, Event{Path: path})
		}
	}
}

// Settle reverts a plain run, if there was one.
func (j *Journal) Settle() error {
	due := j.due
	j.due = nil
	return revert(due)
}

func revert(touches []Event) error {
	// A folder sorts before what is in it.
	slices.SortFunc(touches, func(a, b Event) int { return strings.Compare(a.Path, b.Path) })
	var faults []error
	for _, touch := range touches {
		if err := revertOne(touch); err != nil {
			faults = append(faults, fmt.Errorf("a test changed %s, which could not be put back: %w", touch.Path, err))
		}
	}
	return errors.Join(faults...)
}

func revertOne(touch Event) error {
	switch {
	case !filepath.IsAbs(touch.Path):
		return nil
	case !touch.Existed:
		runner.RemoveAll(touch.Path)
		return nil
	case touch.Backup == "":
		return os.MkdirAll(touch.Path, touch.Mode)
	}
	was, err := os.ReadFile(touch.Backup)
	if err != nil {
		return err
	}
	if now, err := os.ReadFile(touch.Path); err == nil && bytes.Equal(now, was) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(touch.Path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(touch.Path, was, touch.Mode)
}
