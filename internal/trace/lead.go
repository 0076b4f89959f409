package trace

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// findLeads returns the failures to trace.
func (t *tracer) findLeads(ctx context.Context, logs []Log) ([]lead, error) {
	if wrapped := len(t.request.Logs) == 0 && t.request.Test == ""; wrapped && t.report.ExitStatus == 0 {
		return t.retried(ctx, logs[0].Data), nil
	}
	leads, err := readLogs(t.request.Runners, logs)
	test := t.request.Test
	switch {
	case err != nil:
		return nil, err
	case test != "":
		if picked := pick(leads, test); len(picked) > 0 {
			return picked, nil
		}
		return t.hunt(ctx, test)
	case len(leads) == 0 && t.report.ExitStatus != 0:
		t.report.Notes = append(t.report.Notes, fmt.Sprintf("The command ended with status %d, but its output names no failed test of %s. Only those can be traced.",
			t.report.ExitStatus, runnerNames(t.request.Runners)))
		t.hint(logs[0])
	case len(leads) == 0 && slices.ContainsFunc(logs, wasStopped):
		t.report.Results = []report.TraceResult{{Package: logs[slices.IndexFunc(logs, wasStopped)].Name, Verdict: report.VerdictNotRun,
			Summary: "the job was stopped before its end, and its log does not say which test was running; run the tests verbosely, or name one with `--test`"}}
	case len(leads) == 0 && len(t.request.Logs) > 0:
		t.report.Notes = append(t.report.Notes, fmt.Sprintf("No failed test of %s is named in %s.", runnerNames(t.request.Runners), report.Code(logs[0].Name)))
		t.hint(logs[0])
	}
	return leads, nil
}

func (t *tracer) hint(log Log) {
	text, _ := runner.Clean(log.Data)
	for i, r := range t.request.Runners {
		if r.Hint == nil {
			continue
		}
		if hint := r.Hint(t.target(&t.request.Runners[i], "", nil), text); hint != "" {
			t.report.Notes = distinct(append(t.report.Notes, hint))
		}
	}
}

// stopped matches what a shell, make or a CI system says of a job that ran out of memory or time, or was cancelled.
var stopped = regexp.MustCompile(`(?m)(?:exit code|exited with code|\] Error) (?:124|130|137|143)\b|^(?:make.*\] )?(?:Killed|Terminated)$|` +
	`^The operation was canceled|has exceeded the maximum execution time|^The runner has received a shutdown signal`)

func wasStopped(log Log) bool {
	text, _ := runner.Clean(log.Data)
	return stopped.MatchString(text)
}

// retried returns the tests of a command that succeeded which passed only on a retry. Any other failure in its output
// is quoted text, as in the tests of a test tool.
func (t *tracer) retried(ctx context.Context, output []byte) []lead {
	log, _ := runner.Clean(output)
	var leads []lead
	for i := range t.request.Runners {
		r := &t.request.Runners[i]
		t.report.RanNothing = t.report.RanNothing || r.RanNothing != nil && r.RanNothing(string(output))
		symptoms := slices.DeleteFunc(r.ReadLog(log), func(s runner.Symptom) bool { return !s.Passed })
		if r.Retried != nil {
			target := t.target(r, "", nil)
			target.Copy = func(ctx context.Context) (runner.Target, error) { return t.searchTarget(ctx, r) }
			more, note := r.Retried(ctx, target, log)
			if symptoms = append(symptoms, more...); note != "" {
				t.report.Notes = append(t.report.Notes, note)
			}
		}
		for _, s := range symptoms {
			s.Passed = true
			leads = append(leads, lead{r, s})
		}
	}
	if leads = eachOnce(leads); len(leads) > 0 {
		t.report.RanNothing = false
		t.report.Notes = append(t.report.Notes, fmt.Sprintf("The command succeeded, but %s passed only on a retry.", report.Count(len(leads), "test")))
	} else if t.report.RanNothing {
		t.report.Notes = append(t.report.Notes, "The command succeeded, but its filter matches no test. Nothing was run, which is no pass.")
	}
	return leads
}

// pick returns the failures of a test or, if it has none of its own, of its subtests and cases.
func pick(leads []lead, test string) []lead {
	for _, suffixes := range [][]string{nil, {"/", "[", "::", " > ", " › "}} {
		picked := slices.DeleteFunc(slices.Clone(leads), func(l lead) bool {
			return l.Test != test && !slices.ContainsFunc(suffixes, func(s string) bool { return strings.HasPrefix(l.Test, test+s) })
		})
		if len(picked) > 0 {
			return picked
		}
	}
	return nil
}

func (t *tracer) hunt(ctx context.Context, test string) ([]lead, error) {
	var faults []error
	for i := range t.request.Runners {
		r := &t.request.Runners[i]
		target, err := t.searchTarget(ctx, r)
		if err != nil {
			return nil, err
		}
		symptoms, err := r.Find(ctx, target, test)
		faults = append(faults, err)
		var leads []lead
		for _, symptom := range symptoms {
			leads = append(leads, lead{r, symptom})
		}
		if len(leads) > 0 {
			return leads, nil
		}
	}
	if err := errors.Join(faults...); err != nil {
		return nil, InputError{err}
	}
	t.report.Results = []report.TraceResult{{Test: test, Verdict: report.VerdictNotRun,
		Summary: "no test has that name; spell it as its runner prints it, or give the test command after `--`"}}
	return nil, nil
}
