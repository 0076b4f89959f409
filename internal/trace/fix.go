package trace

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

const (
	patchesTried = 2
	verifyRuns   = 20
	// A flaky test fails with the patch and passes without it in at most one round of four, so after this many rounds
	// it is held against a sound patch about once in a million times.
	breakRounds = 10
)

var errBreaks = errors.New("it breaks")

// fix verifies the runner's patches, and keeps the first that holds.
func (q *inquiry) fix(found *finding) {
	if q.ctx.Err() != nil {
		q.result.Fix = &report.TraceFix{Blocker: "the trace ended before a patch was tried"}
		return
	}
	patches, blocker := q.suite.Patches(q.ctx, found.Diagnosis)
	q.result.Fix = &report.TraceFix{Blocker: blocker}
	if len(patches) == 0 && blocker == "" {
		q.result.Fix.Blocker = "dtplan has no patch for this"
	}
	for _, patch := range patches[:min(len(patches), patchesTried)] {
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
		fix.Patch, fix.Edits = describePatch(q.target.Root, patch.Files)
		fix.Verified, q.result.Fix = err == nil, fix
		if err != nil {
			fix.Blocker = "the trace ended before the patch was verified; raise `--budget`"
			return
		}
		q.verified = append(q.verified, verifiedPatch{fix, patch.Files, originals})
		return
	}
}

func (q *inquiry) verify(found *finding, patch runner.Patch, originals map[string][]byte, fix *report.TraceFix) error {
	target := q.target
	target.Patch = patch.Files
	patched, err := q.open(q.ctx, q.runner, target)
	if err != nil {
		return fmt.Errorf("it does not build: %s", firstLine(err.Error()))
	}
	defer patched.Close()

	forced := moveSites(found.Failing, func(file string) ([]byte, []byte) { return originals[file], patch.Files[file] })
	// The rarer the failure, the less twenty passes say.
	runs := max(verifyRuns, 2*runsToSee(found.rate))
	for run := range runs {
		c := forced
		if run > 0 && found.Cause == report.CauseIteration {
			// A patch must hold for every order, not only the one that failed.
			c.Iteration = &runner.Pin{Value: int64(run - 1)}
		}
		switch t := q.runOn(patched, c); {
		case q.err != nil:
			return q.err
		case t.sight == unseen:
			return errors.New("the test did not run")
		case t.sight != passed && found.Cause == report.CauseIteration && q.runOn(patched, found.Passing).own.Status == runner.Failed:
			return errors.New("the test then fails under the order that passed too, so it expects one that is not the sorted one; sort there, and change what it expects")
		case t.sight != passed:
			return fmt.Errorf("the test still fails: %s", report.Code(firstLine(t.own.Message)))
		}
	}
	fix.Evidence = []report.TraceArm{{Condition: "patched, under the condition that failed", Runs: runs}}

	// Other tests may pollute it too, and a patch that leaves CI's run red has not closed the chain.
	if found.Cause == report.CausePolluter && q.failing != nil && len(q.failing.Tests) > len(forced.Tests) {
		for range 2 {
			if q.runOn(patched, q.failing.Conditions).sight == failed {
				return errors.New("the test still fails in CI's order, so another test pollutes it as well")
			}
		}
	}

	if err := q.sparesOthers(patched); err != nil {
		return err
	}
	fix.Evidence = append(fix.Evidence, report.TraceArm{Condition: "patched, with its whole package, counting any new failure", Runs: 1})
	return nil
}

// sparesOthers checks the rest of the package. Its tests may be flaky too, so only one that breaks in every round counts.
func (q *inquiry) sparesOthers(patched runner.Suite) error {
	tests := q.allTests()
	broken := q.newlyBroken(patched, tests)
	for round := 1; round < breakRounds && len(broken) > 0; round++ {
		again := q.newlyBroken(patched, tests)
		if q.stopped() && round > 1 {
			// With no time left, two rounds are reason enough to withhold a patch.
			return fmt.Errorf("%w %s", errBreaks, list(broken))
		}
		broken = slices.DeleteFunc(broken, func(test string) bool { return !slices.Contains(again, test) })
	}
	switch {
	case q.stopped() || len(tests) == 0:
		return errors.Join(errors.New("the rest of the package could not be run"), q.err)
	case len(broken) > 0:
		return fmt.Errorf("%w %s", errBreaks, list(broken))
	}
	return nil
}

// newlyBroken returns the tests that pass without the patch and not with it.
func (q *inquiry) newlyBroken(patched runner.Suite, tests []string) []string {
	const outside = "the package's set-up or tear-down"
	passing := func(suite runner.Suite) (names []string, clean bool) {
		t := q.runOn(suite, runner.Conditions{Tests: tests, Together: q.can(runner.CanParallel), Limit: q.budget})
		clean = t.Outside.Kind == "" && len(t.Results) >= len(tests)
		if t.Outside.Kind == "" {
			names = append(names, outside)
		}
		for _, result := range t.Results {
			if result.Status == runner.Passed {
				names = append(names, result.Test)
			}
			clean = clean && (result.Status == runner.Passed || result.Status == runner.Skipped)
		}
		return names, clean
	}
	after, clean := passing(patched)
	if clean {
		return nil
	}
	before, _ := passing(q.suite)
	return without(before, after...)
}

// moveSites returns the conditions for another version of the code.
func moveSites(c runner.Conditions, versions func(file string) (old, updated []byte)) runner.Conditions {
	if c.Delay != nil {
		delay := *c.Delay
		delay.Site.Line = movedLine(hunksBetween(versions(delay.Site.File)), delay.Site.Line)
		c.Delay = &delay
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
				content, fits = mergePatch(originals[name], earlier, content)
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
	err := applyPatch(t.root, files, originals)
	for _, fix := range taken {
		if fix.Applied = err == nil; err != nil {
			fix.Blocker = "it was not applied: " + err.Error()
		}
	}
}
