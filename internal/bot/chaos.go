package bot

import (
	"context"

	"github.com/org/dtplan-action/internal/chaos"
	"github.com/org/dtplan-action/internal/render"
)

// chaosCommand only designs an experiment. No comment ever starts one.
func chaosCommand(ctx context.Context, b *Bot, ask *request) (err error) {
	if chaos.WantsPlan(ask.arguments) {
		if err = b.plan(ctx, &ask.Outcome, false, false); err != nil {
			return err
		}
	}
	experiment, err := chaos.FromComment(ask.arguments, ask.Plan)
	if err != nil {
		return b.answer(ctx, ask, render.ExperimentRefusal(b.hidden(err)))
	}
	b.secrets().Report(experiment)
	return b.answer(ctx, ask, render.ExperimentComment(experiment))
}
