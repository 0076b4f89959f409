package pytest

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// These are the reports of failures that are no traceback.

var (
	doctestSource = regexp.MustCompile(`^(?:\d{3,}|\?\?\?) +(?:>>>|\.\.\.)(?: |$)`)
	doctestEnd    = regexp.MustCompile(`^(.+):(\d+|None): (?:DocTestFailure|UnexpectedException)$`)
)

// readDoctest takes the lines between a doctest's numbered source and its place as the message, as the plugin does.
func (s *section) readDoctest(line string) bool {
	match := doctestEnd.FindStringSubmatch(line)
	switch {
	case doctestSource.MatchString(line):
		s.said = []string{}
	case s.said == nil:
		return false
	case match == nil:
		s.said = append(s.said, strings.TrimSpace(line))
	default:
		s.message, _, _ = strings.Cut(strings.TrimSpace(strings.Join(s.said, " ")), " Traceback (")
		if number, err := strconv.Atoi(match[2]); err == nil {
			s.frames = []report.Place{{File: strings.ReplaceAll(match[1], `\`, "/"), Line: number}}
		}
		s.closed = true
	}
	return true
}

const workersDisagree = "Different tests were collected between "

func (s *section) readMismatch(line string) bool {
	if s.collecting && strings.HasPrefix(line, workersDisagree) {
		s.diff = []string{}
	} else if s.diff != nil && strings.Contains(line, "::") && (line[0] == '-' || line[0] == '+') {
		s.diff = append(s.diff, line)
	}
	return s.diff != nil
}

// mismatch names the function whose cases xdist's workers did not collect alike, where the report names only a worker.
func (s *section) mismatch() runner.Symptom {
	symptom := runner.Symptom{Package: session, Failure: runner.Failure{Kind: runner.KindBuild, Message: workersDisagree + "xdist's workers"}}
	if len(s.diff) == 0 {
		return symptom
	}
	function := functionOf(s.diff[0][1:])
	symptom.Package = fileOf(function)
	if slices.ContainsFunc(s.diff, func(line string) bool {
		return !slices.Contains(s.diff, "-"+line[1:]) || !slices.Contains(s.diff, "+"+line[1:])
	}) {
		symptom.Message += ": the ids of " + function + " differ in each; give its cases fixed ids"
	} else {
		symptom.Message += ": the cases of " + function + " come in another order in each; if they come from a set, use sorted()"
	}
	return symptom
}
