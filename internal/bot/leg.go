package bot

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"

	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
)

// Leg is what one job, or one leg of a matrix, found.
type Leg struct {
	// Workflow and Name, as in "ci.yml" and "test (ubuntu, 1.26)", tell it from other legs.
	Workflow string `json:"workflow"`
	Name     string `json:"name"`
	// Step tells apart several uses of dtplan in one job. Empty stands for the whole job.
	Step string `json:"step,omitempty"`
	// Queue means that it ran in a merge queue.
	Queue bool `json:"queue,omitempty"`
	// Head is the pull request's head at the time. Commit is what was tested, and what line numbers refer to.
	Head    string `json:"head"`
	Commit  string `json:"commit"`
	Run     int64  `json:"run"`
	Attempt int    `json:"attempt"`
	// Claimed means that the pull request could have forged the report. It must not be remembered.
	Claimed bool `json:"claimed,omitempty"`
	// Green means that its test command succeeded, so that any failure in Trace is one that a retry hid.
	Green bool `json:"green,omitempty"`
	// Trace has no results if the leg passed.
	Trace *report.Trace `json:"trace"`
	// Tracked links failures to their tracking issues.
	Tracked []render.TrackedFlake `json:"tracked,omitempty"`
}

func (l Leg) failed() bool { return len(l.Trace.Results) > 0 }

func (l Leg) label() string {
	if l.Queue {
		return "merge queue: " + l.Name
	}
	return l.Name
}

// LogLine is what a job prints when its tests have failed, so that its log can be matched with its report. rerun says
// that the job stays red when /trace starts it again, whatever its tests then do.
func (l Leg) LogLine(rerun bool) string {
	line := fmt.Sprintf("dtplan: tests failed in job %q, attempt %d", l.Name, l.Attempt)
	if l.Step != "" {
		line += ", step " + l.Step
	}
	if rerun {
		line += "; /trace can run it again"
	}
	return line
}

var logLine = regexp.MustCompile(`dtplan: tests failed in job ("(?:[^"\\\n]|\\.){0,500}"), attempt (\d{1,9})(?:, step (\w{1,40}))?(; /trace can run it again)?`)

// readLogLine finds LogLine in a job's log, and returns what came before dtplan's own output.
func readLogLine(log []byte) (tests []byte, leg Leg, rerun bool) {
	match := logLine.FindSubmatch(log)
	if match == nil {
		return log, leg, false
	}
	// A name that cannot be read counts as none.
	leg.Name, _ = strconv.Unquote(string(match[1]))
	leg.Attempt, _ = strconv.Atoi(string(match[2]))
	leg.Step = string(match[3])
	tests, _, _ = bytes.Cut(log, match[0])
	return tests, leg, match[4] != nil
}

var queueBranch = regexp.MustCompile(`^(?:refs/heads/)?gh-readonly-queue/.+/pr-(\d{1,9})-[0-9a-f]+$`)

// Queued returns the number of the pull request that a merge queue's branch tries, or 0.
func Queued(branch string) int {
	match := queueBranch.FindStringSubmatch(branch)
	if match == nil {
		return 0
	}
	number, _ := strconv.Atoi(match[1])
	return number
}
