package confirm

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/report"
)

// save writes the reproduced tests to the checkout and, if asked to, their patches. It overwrites nobody's work.
func (e *engine) save() {
	if len(e.lacking) > 0 {
		e.note(fmt.Sprintf("Nothing was saved, as the checkout lacks the change to %s. Apply the diff first.", report.Code(e.lacking[0])))
		return
	}
	applied := layout{}
	for _, t := range e.where((*trial).reproduced) {
		test := layout{t.Test.File: []byte(t.Test.Skeleton)}
		if t.Test.Saved = e.checkoutHas(t.Test.File, test[t.Test.File]) || experiment.ApplyPatch(e.Root, test, e.asPlanned(t)) == nil; !t.Test.Saved {
			e.note(fmt.Sprintf("%s was not saved, as another file is in its place.", report.Code(t.Test.File)))
		}
		if t.patched != nil && e.Fix {
			if err := e.apply(t.patched, applied); err != nil {
				t.Fix.Blocker = "not applied, as " + err.Error()
			}
			t.Fix.Applied = t.Fix.Blocker == ""
		}
	}
}

// asPlanned returns the test's file as --write saved it, if the checkout has that: a repaired test may replace it.
func (e *engine) asPlanned(t *trial) layout {
	at := slices.IndexFunc(e.Plan.Scenarios, func(s report.Scenario) bool { return s.TargetFile == t.Test.File })
	if planned := []byte(e.Plan.Scenarios[at].Skeleton); e.checkoutHas(t.Test.File, planned) {
		return layout{t.Test.File: planned}
	}
	return nil
}

// apply adds a patch to those that were applied before it.
func (e *engine) apply(patch, applied layout) error {
	updated, expected := layout{}, layout{}
	for file, text := range patch {
		original, _ := e.read(file)
		if updated[file], expected[file] = text, original; applied[file] != nil {
			merged, fits := experiment.MergePatch(original, applied[file], text)
			if !fits {
				return errors.New("it touches the same lines as another patch")
			}
			updated[file], expected[file] = merged, applied[file]
		}
	}
	if err := experiment.ApplyPatch(e.Root, updated, expected); err != nil {
		return err
	}
	for file, text := range updated {
		applied[file] = text
	}
	return nil
}

// checkoutHas takes a nil text for no file.
func (e *engine) checkoutHas(file string, text []byte) bool {
	path := filepath.Join(e.Root, file)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return text == nil
	}
	saved, err := os.ReadFile(path)
	return err == nil && text != nil && bytes.Equal(saved, text)
}
