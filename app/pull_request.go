package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/org/dtplan-action/app/internal/queue"
	"github.com/org/dtplan-action/internal/bot"
)

func pullRequestTask(d delivery) (queue.Task, bool) {
	var extra struct {
		Changes     struct{ Base any }
		PullRequest struct {
			UpdatedAt time.Time `json:"updated_at"`
		} `json:"pull_request"`
	}
	// Without its time an event only loses a race against another, which plans the present head too.
	_ = json.Unmarshal(d.payload, &extra)
	if d.PullRequest == nil || d.Number <= 0 || d.Action == "edited" && extra.Changes.Base == nil {
		return queue.Task{}, false
	}
	o := d.order()
	o.Number, o.Head, o.Before = d.Number, d.PullRequest.HeadSHA, d.Before
	task := o.pack(d.Installation, kindPlan, o.Repository, o.Number)
	task.Stamp = extra.PullRequest.UpdatedAt
	return task, true
}

// plannedNote holds the head and base that a pull request's comment and check run are known to show.
func plannedNote(number int) string { return fmt.Sprint("planned/", number) }

// plan keeps a pull request's comment and check run current.
func (v *visit) plan(ctx context.Context) error {
	pr, err := v.bot.Await(ctx, bot.Push{Number: v.Number, Head: v.Head, Before: v.Before})
	if err != nil && !errors.Is(err, bot.ErrSuperseded) {
		return err
	}
	note, state := plannedNote(pr.Number), pr.HeadSHA+" "+pr.BaseRef
	if planned, err := v.memory.Note(ctx, note); err != nil || planned == state && v.Again == "" {
		return err
	}
	// If this run is cut short the comment may show either head, so neither counts as planned.
	if err := v.memory.SetNote(ctx, note, "", time.Now()); err != nil {
		return err
	}
	out, err := v.bot.Plan(ctx, pr)
	switch {
	case unplannable(err):
		return v.check(ctx, pr, unplannedCheck(err))
	case err != nil || out.Plan == nil || out.Skipped != "":
		return err
	}
	if err := v.check(ctx, pr, planCheck(out.Plan, v.bot.Links(out.Plan.Base, out.Plan.Head))); err != nil {
		return err
	}
	return v.memory.SetNote(ctx, note, state, time.Now())
}
