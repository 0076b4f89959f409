// Package premerge is all that is run on a change before it is merged: the plan's tests, the existing tests with
// pauses, and a hunt in the new ones. It joins the engines confirm and trace, for the CLI and the Action.
package premerge

import (
	"cmp"
	"context"
	"path"
	"time"

	"github.com/org/dtplan-action/internal/confirm"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/trace"
)

// Run confirms the plan, and spends what is left of the budget on the project's own tests.
func Run(ctx context.Context, request confirm.Request) (*report.Confirm, error) {
	request.Stress, request.Hunt = true, hunt
	return confirm.Run(ctx, request)
}

func hunt(ctx context.Context, h confirm.Hunt) (hunted confirm.Hunted, err error) {
	var quarries []trace.Quarry
	for _, test := range h.Tests {
		quarries = append(quarries, trace.Quarry{Runner: test.Runner, Package: test.Package, Test: test.Name, Place: test.Place})
	}
	deadline, _ := ctx.Deadline()
	traced, err := trace.Hunt(ctx, trace.Request{
		Root: h.Root, Dir: h.Dir, Env: h.Env, Command: h.Command, CommandFor: h.CommandFor, Reset: h.Reset, Files: h.Files,
		Budget: max(time.Until(deadline), 1), Progress: h.Progress, Secrets: h.Secrets, Runners: h.Runners,
	}, quarries)
	hunted.Runs, hunted.Notes = traced.Runs, traced.Notes
	for i, result := range traced.Results {
		if len(result.Tried) > 0 {
			hunted.Tests++
		}
		if result.Verdict == report.VerdictFlaky && result.SameAs == "" {
			hunted.Flakes = append(hunted.Flakes, flake(h.Tests[i], result))
		}
	}
	return hunted, err
}

func flake(test confirm.AddedTest, r report.TraceResult) report.StressFinding {
	found := report.StressFinding{
		Kind: report.StressFlake, Package: path.Dir(test.Place.File), Test: r.Test, Summary: r.Summary, Place: *cmp.Or(r.Root, &test.Place),
		Related: r.Related, Message: r.Symptom.Message, Evidence: r.Evidence, Repro: r.Repro,
	}
	if r.Proven {
		found.Cause = r.Cause
	}
	if r.Fix != nil && r.Fix.Verified && r.Fix.Patch != "" {
		found.Fix = r.Fix
	}
	return found
}
