package scaffold

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/scaffold/confine"
)

// log is where a probe writes its outcomes, and the confinement what it has blocked, in the order in which they happen.
func (j *job) log() string { return filepath.Join(j.scratch, "results.jsonl") }

func (j *job) prepareConfinement() (err error) {
	if j.Impure {
		return nil
	}
	if j.wrapper, err = confine.Wrapper(j.scratch, j.log()); err != nil {
		return fmt.Errorf("%s was not called, since it cannot be kept from your files and the network here: %w. "+
			"Run dtplan in a Linux container, or add --impure if made-up arguments can do no harm", j.where(), err)
	}
	return nil
}

// confined is for every command that runs the project's code.
func (j *job) confined(command proc.Command) proc.Command {
	command.Args = slices.Concat(j.wrapper, command.Args)
	// Python would write its caches into the project, and a call that imports would seem to change it.
	command.Env = append(slices.Clip(command.Env), "PYTHONDONTWRITEBYTECODE=1", "COVERAGE_FILE="+filepath.Join(j.scratch, "coverage"))
	return command
}

// blockedNote explains a failure that the confinement may have caused, or is empty.
func (j *job) blockedNote() string {
	text, _ := os.ReadFile(j.log())
	for line := range bytes.Lines(text) {
		if attempt := attemptIn(line); attempt != "" {
			return fmt.Sprintf("\nIt ran confined, and was not allowed to %s. --impure lifts that.", attempt)
		}
	}
	return ""
}

func attemptIn(line []byte) string {
	var attempt confine.Attempt
	_ = json.Unmarshal(line, &attempt) // Any other line is no attempt.
	if verb, path, found := strings.Cut(attempt.Blocked, " /"); found {
		return verb + " " + relative("/"+path)
	}
	return attempt.Blocked
}

// effect is the error for a call that tried to change something.
type effect struct {
	// call is the number of the case.
	call    int
	attempt string
}

func (e effect) Error() string { return "it tried to " + e.attempt }

// firstEffect finds what a call was kept from doing. What comes before the first call belongs to the imports. What
// comes after the last is something that a call left running, unless a test runner is there to write its reports.
func firstEffect(log string, underRunner bool) (found *effect) {
	text, _ := os.ReadFile(log)
	var last *outcome
	for line := range bytes.Lines(text) {
		attempt := attemptIn(line)
		switch {
		case attempt == "" && found != nil:
			return found
		case attempt == "":
			last = new(outcome)
			_ = json.Unmarshal(line, last) // A line that was cut short leaves the call open.
		case last != nil && found == nil:
			found = &effect{last.Case, attempt}
		}
	}
	if found != nil && underRunner && last.Outcome != "" {
		return nil
	}
	return found
}

// refuse writes no test for such a function: whoever ran it would do the harm.
func (j *job) refuse(call string, e effect) error {
	return fmt.Errorf("%s has side effects: %s tried to %s. That was blocked, and no test was written, since running it would do the same. "+
		"Name a function that only computes, or add --impure to let it happen", j.where(), report.Clip(call, 120), report.Clip(e.attempt, 200))
}
