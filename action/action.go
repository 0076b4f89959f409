// Package action is the GitHub Action: a workflow's inputs and event go in; a comment, a job summary, annotations and
// outputs come out.
package action

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"time"

	"github.com/org/dtplan-action/internal/bot"
	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/github"
)

const (
	exitBadInput    = 2
	exitInterrupted = 130
)

// These keep a slow GitHub from holding up a job, or from running it into its own time limit, which would fail it.
const (
	// longestStep bounds a step without tests.
	longestStep = 8 * time.Minute
	// In a step with tests, longestAside bounds what they or their trace wait for, and longestPost the posting of the result.
	longestAside = 30 * time.Second
	longestPost  = 3 * time.Minute
)

// Main runs one step, as the INPUT_* and GITHUB_* variables in environ describe it, and returns its exit status.
// The log goes to stdout.
//
// That is the test command's own status if the step has one, 2 for a mistake in the workflow, and otherwise 0: when
// dtplan itself fails, the step warns and passes.
func Main(ctx context.Context, environ []string, stdout io.Writer) int {
	return run(ctx, &workflow{environ: environ, stdout: stdout}, github.Options{})
}

// step is one use of the Action.
type step struct {
	*workflow
	inputs
	event    github.Event
	bot      *bot.Bot
	checkout *checkout
	// status is what the step exits with.
	status int
}

func run(ctx context.Context, w *workflow, options github.Options) int {
	s, err := newStep(w, options)
	if err != nil {
		w.annotate(annotation{level: "error", message: err.Error()})
		return exitBadInput
	}
	defer s.checkout.close()
	err = guard(func() error {
		if s.mode == modeTrace {
			return s.trace(ctx)
		}
		ctx, cancel := context.WithTimeout(ctx, longestStep)
		defer cancel()
		switch {
		case s.event.Name == "issue_comment":
			return s.command(ctx)
		case s.mode == modeReport:
			return s.report(ctx)
		}
		return s.plan(ctx)
	})
	s.explain(err)
	return s.status
}

func newStep(w *workflow, options github.Options) (*step, error) {
	name := w.getenv("GITHUB_EVENT_NAME")
	if name == "" {
		return nil, errors.New(`GITHUB_EVENT_NAME is not set: "dtplan action" runs in a GitHub workflow. Elsewhere, use "dtplan plan" or "dtplan trace"`)
	}
	payload := []byte("{}")
	var err error
	if path := w.getenv("GITHUB_EVENT_PATH"); path != "" {
		if payload, err = os.ReadFile(path); err != nil {
			return nil, fmt.Errorf("reading the event: %w", err)
		}
	}
	s := &step{workflow: w}
	if s.event, err = github.ParseEvent(name, payload); err != nil {
		return nil, err
	}
	if s.inputs, err = readInputs(w, s.event); err != nil {
		return nil, err
	}
	repo, err := github.ParseRepo(w.getenv("GITHUB_REPOSITORY"))
	if err != nil {
		return nil, fmt.Errorf("GITHUB_REPOSITORY: %w", err)
	}
	options.APIURL, options.Token = w.getenv("GITHUB_API_URL"), s.token
	client, err := github.New(options)
	if err != nil {
		return nil, fmt.Errorf("GITHUB_API_URL: %w", err)
	}
	s.checkout = &checkout{workflow: w, dir: s.directory, token: s.token}
	s.bot = &bot.Bot{GitHub: client, Repo: repo, WebURL: w.serverURL() + "/" + repo.String(), Planner: s.planThroughAPI, Warn: w.warn}
	if id := w.getenv("GITHUB_RUN_ID"); id != "" {
		s.bot.RestURL = s.bot.WebURL + "/actions/runs/" + id
	}
	return s, nil
}

// guard turns a panic into an error.
func guard(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}

// explain tells of a failure that leaves the step's status alone.
func (s *step) explain(err error) {
	fault, inSettings := errors.AsType[*config.Error](err)
	switch {
	case err == nil:
	case inSettings:
		s.annotate(annotation{level: "error", file: fault.File, line: fault.Line, title: "dtplan's settings",
			message: fault.Error() + "\nSettings are read from the base branch, so mend them there."})
	case github.IsForbidden(err) && s.event.PullRequest != nil && bot.Untrusted(*s.event.PullRequest):
		s.annotate(annotation{level: "notice", message: "No comment was posted: GitHub gives pull requests from forks and Dependabot a read-only token. " +
			`The result is in the job summary. A workflow in mode "report" can post it; "dtplan init" writes one.`})
	case github.IsForbidden(err) && s.event.Name != "workflow_run" && s.event.Name != "issue_comment":
		s.annotate(annotation{level: "notice", message: "No comment was posted: this job's token is read-only. The result is in the job summary. " +
			`To post from here, give the job the permission "pull-requests: write"; or leave that to a workflow in mode "report".`})
	case github.IsForbidden(err):
		s.warn(`GitHub refused a request. This job needs the permissions "contents: read", "actions: read" and "pull-requests: write". ` + err.Error())
	case s.status != 0:
		s.warn("dtplan could not finish: " + err.Error())
	default:
		s.warn("dtplan could not finish, which does not fail this step: " + err.Error())
	}
}
