package pytest

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/runner"
)

var (
	rerunCount = regexp.MustCompile(`(?m)\d+ passed.*, \d+ (?:rerun|retried)\b.* in [\d.]+s`)
	// The plugins flaky and pytest-retry name a test without its file.
	retryReport = regexp.MustCompile(`(?m)^\s*(test\S*) failed (?:\(\d+ runs? remaining|on attempt \d+! Retrying)`)
	marksLine   = regexp.MustCompile(`(?m)^(?:\S+\.\w+ )?([.sxXR]+) *\[[ \d%/]+\]$`)
)

// retried names the tests that passed on a retry, where the log is not verbose.
func retried(ctx context.Context, target runner.Target, log string) ([]runner.Symptom, string) {
	var tests []string
	for _, match := range retryReport.FindAllStringSubmatch(log, -1) {
		if found, _ := find(ctx, target, match[1]); len(found) == 1 {
			tests = append(tests, found[0].Test)
		}
	}
	if !rerunCount.MatchString(log) && !retryReport.MatchString(log) || slices.ContainsFunc(readLog(log), func(s runner.Symptom) bool { return s.Passed }) {
		return nil, ""
	}
	seed := ""
	for line := range strings.Lines(log) {
		if match := seedLine.FindStringSubmatch(line); match != nil {
			seed = match[2]
		}
	}
	if len(tests) == 0 {
		tests = markedRerun(ctx, target, log, seed)
	}
	if len(tests) == 0 {
		return nil, "Some tests passed only on a retry, and pytest's output does not say which. Add `-v` to have them traced."
	}
	var symptoms []runner.Symptom
	for _, test := range tests {
		symptoms = append(symptoms, runner.Symptom{Package: session, Test: test, Failure: runner.Failure{Kind: runner.KindFailure}, Seed: seed, Shuffled: seed != ""})
	}
	return symptoms, ""
}

// markedRerun counts off the marks of the progress lines against the list of tests. Each R belongs to the next mark.
func markedRerun(ctx context.Context, target runner.Target, log, seed string) []string {
	var marks strings.Builder
	for _, match := range marksLine.FindAllStringSubmatch(log, -1) {
		marks.WriteString(match[1])
	}
	target, err := target.Copy(ctx)
	if err != nil {
		return nil
	}
	s, err := open(ctx, target)
	if err != nil {
		return nil
	}
	defer s.Close()
	listed, err := s.Tests(ctx, "", seed)
	// Workers finish their tests in any order.
	if err != nil || s.(*suite).plain.Workers || len(listed) != len(strings.ReplaceAll(marks.String(), "R", "")) {
		return nil
	}
	var tests []string
	for _, mark := range marks.String() {
		if mark != 'R' {
			listed = listed[1:]
		} else if len(listed) > 0 {
			tests = append(tests, listed[0])
		}
	}
	return slices.Compact(tests)
}
