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

	"github.com/org/dtplan-action/analysis"
	"github.com/org/dtplan-action/internal/bot"
	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/sandbox"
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
	// longestAttempt bounds the wait for a job that /trace has started again.
	longestAttempt = time.Hour
	// longestAppWait bounds the wait for the App's plan, which a model may have to read first.
	longestAppWait = 10 * time.Minute
)

// The limits of the process that parses one change, or one log.
const (
	longestParse     = 6 * time.Minute
	mostParserMemory = 4 << 30
)

// Main runs one step, as the INPUT_* and GITHUB_* variables in environ describe it, and returns its exit status.
// The log goes to stdout.
//
// That is the test command's own status if the step has one, 2 for a mistake in the workflow, and otherwise 0: when
// dtplan itself fails, the step warns and passes.
//
// To parse a pull request's files, Main starts this program again with the same arguments, which must lead back to it.
func Main(ctx context.Context, environ []string, stdout io.Writer) int {
	w := newWorkflow(environ, stdout)
	if !sandbox.IsChild(w.getenv) {
		return run(ctx, w, github.Options{})
	}
	if err := sandbox.Serve(os.Stdin, stdout, analysis.Plan); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

// step is one use of the Action.
type step struct {
	*workflow
	inputs
	event    github.Event
	bot      *bot.Bot
	checkout *checkout
	// parsers keeps the C code that reads a pull request's files away from the token.
	parsers *sandbox.Sandbox
	// status is what the step exits with. tested means that the test command has been started.
	status int
	tested bool
}

func run(ctx context.Context, w *workflow, options github.Options) int {
	if w.getenv("GITHUB_EVENT_NAME") == "" && w.input("run") == "" {
		w.annotate(annotation{level: "error", message: `GITHUB_EVENT_NAME is not set: "dtplan action" runs in a GitHub workflow. Elsewhere, use "dtplan plan" or "dtplan trace"`})
		return exitBadInput
	}
	event, unread := readEvent(w)
	in, err := readInputs(w, event)
	if err != nil {
		w.annotate(annotation{level: "error", message: errors.Join(err, unread).Error()})
		return exitBadInput
	}
	s := &step{workflow: w, inputs: in, event: event}
	if unread != nil && in.mode != modeTrace {
		s.explain(unread)
		return 0
	} else if unread != nil {
		s.warn("The result goes to the job summary only: " + unread.Error())
	}
	err = guard(func() error {
		if err := s.connect(ctx, options); err != nil {
			return err
		}
		defer s.checkout.close()
		return s.work(ctx)
	})
	if s.wraps() && !s.tested {
		s.status = s.runPlainly(ctx)
	}
	s.explain(err)
	return s.status
}

// readEvent returns, beside an error, an event that has only its name.
func readEvent(w *workflow) (github.Event, error) {
	name, payload := w.getenv("GITHUB_EVENT_NAME"), []byte("{}")
	if path := w.getenv("GITHUB_EVENT_PATH"); path != "" {
		var err error
		if payload, err = os.ReadFile(path); err != nil {
			return github.Event{Name: name}, fmt.Errorf("reading the event: %w", err)
		}
	}
	return github.ParseEvent(name, payload)
}

func (s *step) connect(ctx context.Context, options github.Options) error {
	repo, err := github.ParseRepo(s.getenv("GITHUB_REPOSITORY"))
	if err != nil {
		return fmt.Errorf("GITHUB_REPOSITORY: %w", err)
	}
	options.APIURL, options.Token = s.getenv("GITHUB_API_URL"), s.token
	client, err := github.New(options)
	if err != nil {
		return fmt.Errorf("GITHUB_API_URL: %w", err)
	}
	s.checkout = &checkout{workflow: s.workflow, dir: s.findCheckout(ctx), token: s.token}
	s.parsers = sandbox.New(os.Args[1:], 1, longestParse, mostParserMemory)
	s.bot = &bot.Bot{GitHub: client, Repo: repo, WebURL: s.serverURL() + "/" + repo.String(),
		Planner: s.planThroughAPI, ReadLog: s.readJobLog, Warn: s.warn, Secrets: s.secrets, Reader: s.reader()}
	if id := s.getenv("GITHUB_RUN_ID"); id != "" {
		s.bot.RestURL = s.bot.WebURL + "/actions/runs/" + id
	}
	return nil
}

func (s *step) work(ctx context.Context) error {
	switch {
	case s.mode == modeTrace:
		return s.trace(ctx)
	case s.mode == modeConfirm:
		return s.confirm(ctx)
	case s.event.Name == "issue_comment":
		return s.command(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, s.timeLimit())
	defer cancel()
	if s.mode == modeReport {
		return s.report(ctx)
	}
	return s.plan(ctx)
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
	case s.mode == modeConfirm:
		s.warn("The plan's tests were not run, which does not fail this step: " + err.Error())
	case github.OtherReason(err) != "":
		s.annotate(annotation{level: "notice", message: "No comment was posted. Any result is in the job summary. GitHub says: " + github.OtherReason(err)})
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
