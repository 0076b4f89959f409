// Package reader has a model read a change, for the CLI, the Action and the App alike. It pays for no brief twice,
// keeps the hypotheses of an earlier push that still hold, and falls back on the rules' plan when the model fails.
package reader

import (
	"context"
	"fmt"

	"github.com/org/dtplan-action/analysis"
	"github.com/org/dtplan-action/internal/model"
	"github.com/org/dtplan-action/internal/redact"
	"github.com/org/dtplan-action/internal/report"
)

// Planner does the work that parses a change's files. A process that holds a token leaves that to a sandbox.
type Planner struct {
	Brief func(context.Context, analysis.Request) (string, error)
	Plan  func(context.Context, analysis.Request) (*report.Plan, error)
}

// InProcess is the Planner for a process that holds no token.
var InProcess = Planner{Brief: analysis.Brief, Plan: analysis.Plan}

// Reader plans with a model.
type Reader struct {
	// Model is nil if none is named. Nothing is then sent anywhere.
	Model *model.Client
	Store Store
	// Secrets are taken out of all that is sent.
	Secrets *redact.Secrets
	// Subject names the pull request, whose pushes share their hypotheses. Without one, none are carried over.
	Subject string
	// Admit, if set, is asked before each request. Its error says, as a clause, why the request may not be made.
	Admit func(context.Context) error
	// Progress, if set, hears that a brief of that size is being answered, and how much of the answer has come.
	Progress func(sent, received int)
	// Warn hears of trouble with the store, which never costs a plan.
	Warn func(error)
}

// Plan returns an error only where planning without a model would too.
func (r Reader) Plan(ctx context.Context, planner Planner, request analysis.Request) (*report.Plan, error) {
	if r.Model == nil {
		return planner.Plan(ctx, request)
	}
	brief, err := planner.Brief(ctx, request)
	if err != nil {
		return nil, err
	}
	if brief == "" {
		return planner.Plan(ctx, request)
	}
	reading := &report.Reading{Model: r.Model.Name()}
	if request.Answer, err = r.answer(ctx, planner, request, brief, reading); err != nil {
		reading.Failure = err.Error()
	}
	plan, err := planner.Plan(ctx, request)
	if err != nil {
		return nil, err
	}
	if plan.Reading != nil {
		reading.Dropped = plan.Reading.Dropped
	}
	plan.Reading = reading
	return plan, nil
}

// answer comes with an error if it is only what can be kept from an earlier push.
func (r Reader) answer(ctx context.Context, planner Planner, request analysis.Request, brief string, reading *report.Reading) (*report.Answer, error) {
	byBrief, bySubject := key("brief", r.Model.Name(), r.Model.Address(), brief), ""
	if r.Subject != "" && !request.Project {
		bySubject = key("subject", r.Subject)
	}
	if saved := r.load(ctx, byBrief); saved.Answer != nil {
		reading.Reused = true
		r.save(ctx, bySubject, newRecord(saved.Answer, request))
		return saved.Answer, nil
	}
	last := r.load(ctx, bySubject)
	earlier := last.stillQuoted(request)
	// Both requests share one time limit.
	asking, cancel := context.WithTimeout(ctx, model.TimeLimit)
	defer cancel()
	answer, err := r.ask(asking, brief+addendum(earlier), reading)
	if err != nil {
		return last.untouched(request), err
	}
	if request.Answer = answer; len(answer.MoreFiles) > 0 {
		// The first answer is a whole one, so it stands if the second cannot be had.
		if wider, err := planner.Brief(ctx, request); err == nil && wider != brief {
			if second, err := r.ask(asking, wider+addendum(earlier), reading); err == nil {
				answer = second
			}
		}
	}
	answer = merge(earlier, answer)
	// What was paid for is kept even if the run is being stopped.
	ctx = context.WithoutCancel(ctx)
	r.save(ctx, byBrief, record{Answer: answer})
	r.save(ctx, bySubject, newRecord(answer, request))
	return answer, nil
}

func (r Reader) ask(ctx context.Context, text string, reading *report.Reading) (*report.Answer, error) {
	if r.Admit != nil {
		if err := r.Admit(ctx); err != nil {
			return nil, err
		}
	}
	if err := r.Model.Ready(); err != nil {
		return nil, err
	}
	question := model.Question{Text: r.Secrets.Text(text), Schema: analysis.AnswerSchema()}
	if r.Progress != nil {
		question.Progress = func(received int) { r.Progress(len(text), received) }
		question.Progress(0)
	}
	reply, err := r.Model.Ask(ctx, question)
	reading.Requests++
	reading.InputTokens, reading.OutputTokens = reading.InputTokens+reply.InputTokens, reading.OutputTokens+reply.OutputTokens
	if err != nil {
		return nil, err
	}
	answer, err := report.ParseAnswer([]byte(reply.Text))
	if err != nil {
		return nil, fmt.Errorf("its answer is malformed (%w)", err)
	}
	return answer, nil
}
