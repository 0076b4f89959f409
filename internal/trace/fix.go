package trace

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

const patchesTried = 2

// fix verifies the runner's patches, and keeps the first that holds.
func (q *inquiry) fix(found *finding) {
	if q.ctx.Err() != nil {
		q.result.Fix = &report.TraceFix{Blocker: "the trace ended before a patch was tried"}
		return
	}
	if q.twin != nil {
		if q.result.Fix = (&report.TraceFix{Blocker: q.twin.result.Fix.Blocker}); q.twin.patch != nil {
			q.tryPatches(found, []runner.Patch{*q.twin.patch})
		}
		return
	}
	patches, blocker := q.suite.Patches(q.ctx, found.Diagnosis)
	q.result.Fix = &report.TraceFix{Blocker: blocker}
	if len(patches) == 0 && blocker == "" {
		q.result.Fix.Blocker = "dtplan has no patch for this"
	}
	q.tryPatches(found, patches[:min(len(patches), patchesTried)])
	if q.request.Ask != nil {
		q.propose(found)
	}
}

func (q *inquiry) tryPatches(found *finding, patches []runner.Patch) {
	for _, patch := range patches {
		q.progress("verifying a patch: %s", patch.Summary)
		originals := map[string][]byte{}
		for name := range patch.Files {
			originals[name], _ = os.ReadFile(filepath.Join(q.target.Root, name))
		}
		fix := &report.TraceFix{Summary: patch.Summary}
		err := q.verify(found, patch, originals, fix)
		if err != nil && (q.ctx.Err() == nil || errors.Is(err, errBreaks)) {
			q.result.Fix.Blocker = fmt.Sprintf("the patch that was tried (%s) was dropped: %v", patch.Summary, err)
			if q.ctx.Err() != nil {
				return
			}
			q.err, q.refused = nil, false
			continue
		}
		fix.Patch, fix.Edits = experiment.DescribePatch(func(file string) ([]byte, error) { return os.ReadFile(filepath.Join(q.target.Root, file)) }, patch.Files)
		fix.Verified, q.result.Fix = err == nil, fix
		if err != nil {
			fix.Blocker = "the trace ended before the patch was verified; raise `--budget`"
			return
		}
		q.verified, q.patch = append(q.verified, verifiedPatch{fix, patch.Files, originals}), &patch
		return
	}
}

// moveSites returns the conditions for another version of the code.
func moveSites(c runner.Conditions, versions func(file string) (old, updated []byte)) runner.Conditions {
	if c.Delay != nil {
		delay := *c.Delay
		delay.Site.Line = experiment.MovedLine(experiment.Hunks(versions(delay.Site.File)), delay.Site.Line)
		c.Delay = &delay
	}
	c.Holds = slices.Clone(c.Holds)
	for i, hold := range c.Holds {
		c.Holds[i].Place.Line = experiment.MovedLine(experiment.Hunks(versions(hold.Place.File)), hold.Place.Line)
	}
	return c
}

type verifiedPatch struct {
	fix              *report.TraceFix
	files, originals map[string][]byte
}

// applyFixes writes the verified patches, once every trace is over, since each was made from the same files.
func (t *tracer) applyFixes() {
	files, originals := map[string][]byte{}, map[string][]byte{}
	var taken []*report.TraceFix
	for _, patch := range t.verified {
		merged, fits := map[string][]byte{}, true
		for name, content := range patch.files {
			if earlier, touched := files[name]; touched && fits {
				content, fits = experiment.MergePatch(originals[name], earlier, content)
			}
			merged[name] = content
		}
		if !fits {
			patch.fix.Blocker = "it was not applied, because another patch changes the same lines; trace again"
			continue
		}
		maps.Copy(files, merged)
		maps.Copy(originals, patch.originals)
		taken = append(taken, patch.fix)
	}
	err := experiment.ApplyPatch(t.root, files, originals)
	for _, fix := range taken {
		if fix.Applied = err == nil; err != nil {
			fix.Blocker = "it was not applied: " + err.Error() + "; trace again"
		}
	}
}
