// Package trace finds the one condition that switches a test's failure on and off, and shows the switch.
// It knows no language: package runner stands between it and each test framework.
package trace

import (
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/org/dtplan-action/internal/experiment/scratch"
	"github.com/org/dtplan-action/internal/redact"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// MaxLog is the size of the largest log or report that is read.
const MaxLog = 256 << 20

// Request says what to trace. It needs a Command, Logs or a Test.
type Request struct {
	// Dir is where the command runs, somewhere in the repository. Empty means the working directory.
	Dir string
	// Root, if set, is the top of the repository, whoever owns it. It may lie below Dir, for a command that goes there.
	Root string
	// Env is the environment of the command. Reruns get it without the GitHub token. Nil means this process's.
	Env []string
	// Command runs the tests. With neither Logs nor Test it is run first, its output goes to Stdout and Stderr as it
	// comes, and its status to the report's ExitStatus. Otherwise it only says how the tests are run.
	Command        []string
	Stdout, Stderr io.Writer
	// Logs are logs, JSON event streams or JUnit reports of one run.
	Logs []Log
	// Test picks one failure from Logs or, if they do not have it, names a test to hunt in.
	Test string
	// Base is a revision to ask "does it fail the same way?".
	Base string
	// Budget bounds the time after the command has ended. 0 means the default.
	Budget time.Duration
	// Fix applies verified patches to the user's files.
	Fix bool
	// Ask, if set, has a model answer a question with JSON of that schema. It is asked for a patch where there is none.
	Ask func(ctx context.Context, question string, schema json.RawMessage) (string, error)
	// Force holds conditions, spelled as in a repro line, under which Test is run instead of being traced.
	Force []string
	// Reset is a shell line that resets outside state between runs.
	Reset string
	// CommandFor returns the shell line that runs the tests of a file or directory, or "". It serves when there is
	// no Command.
	CommandFor func(path string) string
	// Progress gets one line for each step.
	Progress func(line string)
	// Symptoms gets a report with the status "running", once the failures are known and before anything is rerun.
	Symptoms func(*report.Trace)
	// FetchBase, if set, is asked for a Base that the clone lacks. It returns a directory of git objects that holds it.
	FetchBase func(context.Context) (objects string, err error)
	// Amend, if set, may fill in Reset and CommandFor once a test has failed, so that a green run never waits for them.
	Amend func(*Request)
	// Secrets, if set, are hidden in the report, and gain those that the trace comes upon.
	Secrets *redact.Secrets
	// Runners replaces the built-in list.
	Runners []runner.Runner
	// Files, if set, is a copy of the checkout to use in place of a new one. The caller closes it.
	Files *scratch.Copy
}

// Log is a file that tells of failures, as it was saved.
type Log struct {
	Name string
	Data []byte
}

// InputError is a fault of the request, not of dtplan.
type InputError struct{ Err error }

func (e InputError) Error() string { return e.Err.Error() }
func (e InputError) Unwrap() error { return e.Err }
