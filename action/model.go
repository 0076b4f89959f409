package action

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/org/dtplan-action/analysis"
	"github.com/org/dtplan-action/internal/bot"
	"github.com/org/dtplan-action/internal/model"
	"github.com/org/dtplan-action/internal/reader"
	"github.com/org/dtplan-action/internal/report"
)

// readModel returns nil if the step names no model.
func readModel(w *workflow) (*model.Client, error) {
	setting := func(input, variable string) string { return cmp.Or(w.input(input), w.getenv(variable)) }
	client, err := model.New(model.Settings{
		Name: setting("model", model.NameVariable), URL: setting("model-url", model.URLVariable), Key: setting("model-key", model.KeyVariable),
	}, w.getenv)
	if err != nil {
		return nil, fmt.Errorf("inputs model and model-url: %w", err)
	}
	if client == nil {
		return nil, nil
	}
	if w.hasKey() || w.getenv(client.KeySource()) != "" {
		w.noteKey()
	}
	return client, os.Unsetenv(client.KeySource())
}

func (w *workflow) hasKey() bool {
	return w.input("model-key") != "" || w.getenv(model.KeyVariable) != ""
}

// keyNote is a file by which a step tells the later ones of its job that it had the key. The runner holds a job's secrets
// until its end, and then empties the folder.
const keyNote = "dtplan-had-key"

func (w *workflow) noteKey() {
	if temp := w.getenv("RUNNER_TEMP"); temp != "" {
		if err := os.WriteFile(filepath.Join(temp, keyNote), nil, 0o644); err != nil {
			w.warn(err.Error())
		}
	}
}

// refuseKey keeps the tests that a model wrote out of a job that has its key.
func refuseKey(w *workflow) error {
	if _, err := os.Stat(filepath.Join(w.getenv("RUNNER_TEMP"), keyNote)); err != nil && !w.hasKey() {
		return nil
	}
	return errors.New(`mode confirm runs a pull request's code, which could read the model's key in this job; ` +
		`confirm in a job of its own that has no secret, as "dtplan init" writes it`)
}

func (s *step) reader() reader.Reader {
	return reader.Reader{Model: s.model, Progress: func(sent, received int) {
		if received == 0 {
			s.log(fmt.Sprintf("%s is reading %d KB.", s.model.Name(), (sent+999)/1000))
		}
	}}
}

// showReading warns of a model that failed, which a quiet plan would hide, and saves its answers for the workflow to upload.
func (s *step) showReading(out bot.Outcome) {
	if out.Plan == nil || out.Plan.Reading == nil {
		return
	}
	if failure := out.Plan.Reading.Failure; failure != "" && !out.Withheld {
		s.warn("The model did not read this change, so the plan is the rules' alone: " + failure)
	}
	if len(out.Answers) > 0 {
		// The values were JSON when they were stored.
		encoded, _ := json.Marshal(out.Answers)
		if err := s.save("answers-path", bot.AnswersFile, encoded); err != nil {
			s.warn("The model's answer was not saved: " + err.Error())
		}
	}
}

// timeLimit bounds a step without tests.
func (s *step) timeLimit() time.Duration {
	if s.model == nil {
		return longestStep
	}
	return longestStep + model.TimeLimit
}

// planner parses in the sandbox, which has neither the token nor the key.
func (s *step) planner() reader.Planner {
	return reader.Planner{
		Brief: func(ctx context.Context, request analysis.Request) (string, error) {
			brief, _, err := s.parsers.Brief(ctx, request)
			return brief, err
		},
		Plan: func(ctx context.Context, request analysis.Request) (*report.Plan, error) {
			plan, _, err := s.parsers.Plan(ctx, request)
			return plan, err
		},
	}
}
