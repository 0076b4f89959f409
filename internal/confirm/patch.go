package confirm

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/org/dtplan-action/analysis"
	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// findPatches tries the plan's patch for each reproduced test, and then the model's.
func (e *engine) findPatches(ctx context.Context) {
	for _, t := range e.trials {
		if !t.reproduced() || t.Fix != nil || t.SameAs != "" {
			continue
		}
		patch, feedback := t.proposed, ""
		for asked := 0; ctx.Err() == nil; asked++ {
			if patch != nil {
				if feedback = e.tryPatch(ctx, t, *patch); feedback == "" {
					break
				}
			}
			if asked == mostRounds {
				break
			}
			if patch = e.askForPatch(ctx, t, patch, feedback); patch == nil {
				break
			}
		}
	}
}

// tryPatch sets the trial's fix. For a patch that does not hold, it returns what a model should be told.
func (e *engine) tryPatch(ctx context.Context, t *trial, patch report.ProposedPatch) (feedback string) {
	refuse := func(blocker, detail string) {
		t.Fix, feedback = &report.TraceFix{Blocker: blocker}, blocker+"\n"+detail
	}
	files, err := analysis.Patched(patch, e.read)
	if err != nil {
		refuse("the model's patch was left out, as "+err.Error(), "")
		return feedback
	}
	e.say("trying a patch for " + t.label())
	refuse("no time was left to try the model's patch", "")
	others := e.where(func(other *trial) bool {
		return other != t && other.reproduced() && other.SameAs == "" &&
			slices.ContainsFunc(other.cited, func(cited report.Place) bool { return files[cited.File] != nil })
	})
	var mended []*trial
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	e.each(ctx, files, append([]*trial{t}, others...), func(tried *trial, l loaded, err error) {
		var seen sight
		if err == nil {
			seen, err = e.passesWithControl(ctx, tried, l)
		}
		broken, isBuild := errors.AsType[*runner.BuildError](err)
		switch passed := err == nil && seen.status == runner.Passed; {
		case tried != t:
			if passed {
				mended = append(mended, tried)
			}
		case ctx.Err() != nil:
		case passed:
			t.patched, feedback = files, ""
		case isBuild:
			refuse("the model's patch does not build", cmp.Or(broken.Output, broken.Message))
		case err != nil:
			refuse("the model's patch could not be tried: "+experiment.FirstLine(err.Error()), "")
		default:
			refuse("with the model's patch, the test or its control still does not pass", seen.failure.Message)
		}
		if tried == t && t.patched == nil {
			giveUp()
		}
	})
	if t.patched == nil {
		return feedback
	}
	t.Fix = &report.TraceFix{Summary: report.Clip(patch.Summary, longestSummary), Verified: true, Evidence: []report.TraceArm{{Condition: "with the patch", Runs: timesOver}}}
	t.Fix.Patch, t.Fix.Edits = experiment.DescribePatch(e.read, files)
	for _, other := range mended {
		for _, joined := range e.where(func(o *trial) bool { return o == other || o.SameAs == other.Hypothesis }) {
			t.Also = append(t.Also, joined.Hypothesis)
			joined.SameAs, joined.Also, joined.Fix, joined.patched = t.Hypothesis, nil, nil, nil
		}
	}
	return ""
}

const longestSummary = 200

func (e *engine) passesWithControl(ctx context.Context, t *trial, l loaded) (sight, error) {
	seen, _, err := e.passes(ctx, l.opened, t.failing, timesOver)
	if err != nil || seen.status != runner.Passed || len(t.controls) == 0 {
		return seen, err
	}
	return e.run(ctx, l.opened, runner.Conditions{Tests: t.controls, Race: t.failing.Race})
}
