package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/org/dtplan-action/analysis"
	"github.com/org/dtplan-action/app/internal/store"
	"github.com/org/dtplan-action/internal/reader"
	"github.com/org/dtplan-action/internal/report"
)

// reader has no model unless the operator lets this installation use it.
func (v *visit) reader() reader.Reader {
	if !v.settings.Model.Allows(v.task.Installation) {
		return reader.Reader{}
	}
	return reader.Reader{Model: v.settings.Model.Client, Store: answerNotes{v.memory}, Admit: v.admit}
}

func (v *visit) admit(ctx context.Context) error {
	most := v.settings.Model.DailyRequests
	switch allowed, err := v.store.Spend(ctx, v.task.Installation, most, time.Now()); {
	case err != nil:
		v.log.Error("counting a request to the model failed", "error", err)
		return errors.New("its requests could not be counted")
	case !allowed:
		return fmt.Errorf("this installation has used its daily requests (%d); there are more at 00:00 UTC", most)
	}
	return nil
}

// planner parses in the sandbox.
func (v *visit) planner() reader.Planner {
	return reader.Planner{
		Brief: func(ctx context.Context, request analysis.Request) (string, error) {
			brief, peak, err := v.sandbox.Brief(ctx, request)
			v.observeSandbox(peak, err)
			return brief, err
		},
		Plan: func(ctx context.Context, request analysis.Request) (*report.Plan, error) {
			plan, peak, err := v.sandbox.Plan(ctx, request)
			v.observeSandbox(peak, err)
			return plan, err
		},
	}
}

// answerNotes keeps answers with the rest of a repository's memory, so that they expire and are erased with it.
type answerNotes struct{ store.Memory }

func (n answerNotes) LoadAnswer(ctx context.Context, key string) ([]byte, error) {
	value, err := n.Note(ctx, "answer/"+key)
	if value == "" {
		return nil, err
	}
	return []byte(value), err
}

func (n answerNotes) SaveAnswer(ctx context.Context, key string, value []byte) error {
	return n.SetNote(ctx, "answer/"+key, string(value), time.Now())
}
