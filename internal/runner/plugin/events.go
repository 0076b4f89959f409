package plugin

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// Event is one line that a plugin wrote. Event says which fields are set.
type Event struct {
	Event   string `json:"event"`
	Test    string `json:"test,omitempty"`
	Status  string `json:"status,omitempty"`
	Message string `json:"message,omitempty"`
	Name    string `json:"name,omitempty"`
	Kind    string `json:"kind,omitempty"`

	File   string        `json:"file,omitempty"`
	Line   int           `json:"line,omitempty"`
	Column int           `json:"column"`
	Call   *report.Place `json:"call,omitempty"`

	// Facts describe a change for the fixes, or a collection for the runner. They hold no values of the tests.
	Facts json.RawMessage   `json:"facts,omitempty"`
	Tests []string          `json:"tests,omitempty"`
	Files map[string][]byte `json:"files,omitempty"`

	// Incidental marks a change that looks like a library's own doing.
	Incidental bool `json:"incidental,omitempty"`

	Fixed   bool    `json:"fixed,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
	Port    int     `json:"port,omitempty"`
	Host    string  `json:"host,omitempty"`
	Polls   bool    `json:"polls,omitempty"`

	Thread string `json:"thread,omitempty"`
	Syncs  bool   `json:"syncs,omitempty"`
}

func (e Event) duration() time.Duration { return time.Duration(e.Seconds * float64(time.Second)) }

// Place returns the line that the event is about.
func (e Event) Place() report.Place { return report.Place{File: e.File, Line: e.Line} }

func (e Event) call() report.Place {
	if e.Call == nil {
		return report.Place{}
	}
	return *e.Call
}

// Run is what one request led to.
type Run struct {
	Events []Event
	// Status and Output are the process's. They matter only if the plugin did not get to its "done" event.
	Status   int
	Output   string
	TimedOut bool
	Elapsed  time.Duration
}

// ReadEvents reads a file of events. A process that is killed may leave none, or half of the last.
func ReadEvents(path string) []Event {
	data, _ := os.ReadFile(path)
	return parseEvents(data)
}

func parseEvents(data []byte) []Event {
	var events []Event
	for line := range bytes.Lines(data) {
		var event Event
		if json.Unmarshal(line, &event) == nil {
			events = append(events, event)
		}
	}
	return events
}

// All returns the events of one kind.
func (r Run) All(kind string) []Event {
	var found []Event
	for _, event := range r.Events {
		if event.Event == kind {
			found = append(found, event)
		}
	}
	return found
}

// Outcome reads the run. A test that started and has no result ended the process, or was cut off.
func (r Run) Outcome() runner.Outcome {
	o := runner.Outcome{Elapsed: r.Elapsed}
	running, done := false, false
	for _, e := range r.Events {
		switch e.Event {
		case "start":
			o.Results, running = append(o.Results, runner.Result{Test: e.Test}), true
		case "result":
			if running {
				o.Results[len(o.Results)-1], running = e.result(), false
			}
		case "outside":
			if o.Outside.Kind == "" {
				o.Outside = e.failure()
			}
		case "site":
			o.Sites = append(o.Sites, runner.Site{Kind: runner.SiteKind(e.Kind), Place: e.Place(), Call: e.call(), Fixed: e.Fixed,
				Polls: e.Polls, Duration: e.duration(), Port: e.Port, Host: e.Host})
		case "step":
			o.Steps = append(o.Steps, runner.Step{Place: e.Place(), Thread: e.Thread, At: e.duration(), Syncs: e.Syncs})
		case "held":
			o.Held++
		case "done":
			done = true
		}
	}
	if running {
		last := &o.Results[len(o.Results)-1]
		last.Status, last.Failure = runner.Failed, r.ending()
	} else if !done && o.Outside.Kind == "" {
		o.Outside = r.ending()
	}
	return o
}

func (r Run) ending() runner.Failure {
	if r.TimedOut {
		return runner.Failure{Kind: runner.KindTimeout, Message: "it was still running when its time was up"}
	}
	return runner.Failure{Kind: runner.KindExit, Message: strings.TrimSpace(fmt.Sprintf("the process ended with status %d\n%s", r.Status, Tail(r.Output)))}
}

func (e Event) result() runner.Result {
	switch e.Status {
	case "pass":
		return runner.Result{Test: e.Test, Status: runner.Passed}
	case "skip":
		return runner.Result{Test: e.Test, Status: runner.Skipped}
	}
	return runner.Result{Test: e.Test, Status: runner.Failed, Failure: e.failure()}
}

func (e Event) failure() runner.Failure {
	failure := runner.Failure{Kind: runner.KindFailure, Message: runner.StripColor(e.Message)}
	if e.File != "" && e.Line > 0 {
		failure.Places = []report.Place{e.Place()}
	}
	return failure
}

// Tail returns the last lines of a program's output, which is where most say what went wrong.
func Tail(output string) string {
	const most = 12
	lines := strings.Split(strings.TrimSpace(runner.StripColor(output)), "\n")
	return strings.Join(lines[max(0, len(lines)-most):], "\n")
}
