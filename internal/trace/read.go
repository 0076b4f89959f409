package trace

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/junit"
	"github.com/org/dtplan-action/internal/redact"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/all"
	"github.com/org/dtplan-action/internal/textfile"
)

// lead is a symptom with the runner that knows it.
type lead struct {
	runner *runner.Runner
	runner.Symptom
}

// Read reports the failures in logs, each with its seed and a command that reruns it. It runs nothing.
func Read(logs ...Log) (*report.Trace, error) {
	leads, err := readLogs(all.Runners, logs)
	if err != nil {
		return nil, err
	}
	trace := report.NewTrace(report.TraceRead)
	enter(trace, leads)
	secrets := new(redact.Secrets)
	for _, log := range logs {
		secrets.AddMasks(log.Data)
	}
	return redacted(trace, secrets), nil
}

// ReadJobLog is Read for the log of any job. One that only lints or builds tells of no test, and has no results.
func ReadJobLog(name string, data []byte) *report.Trace {
	if read, err := Read(Log{Name: name, Data: data}); err == nil {
		return read
	}
	return report.NewTrace(report.TraceRead)
}

// mostFailures is how many failures a report holds.
const mostFailures = 1000

// enter gives each lead a result, and returns those for which the report has room.
func enter(trace *report.Trace, leads []lead) []lead {
	if len(leads) > mostFailures {
		trace.Notes = append(trace.Notes, fmt.Sprintf("Of %d failures, the first %d are listed; `--test` picks any one.", len(leads), mostFailures))
		leads = leads[:mostFailures]
	}
	for _, l := range leads {
		trace.Results = append(trace.Results, l.result())
	}
	return leads
}

var testSummary = regexp.MustCompile(`(?m)^(?:ok|\?)\s+\S+\s|^PASS\b|--- PASS|"Action":|\b\d+ (?:passed|skipped)\b|^test result: |no tests ran`)

// ShowsTests reports whether logs in which nothing failed tell of any tests at all.
func ShowsTests(logs []Log) bool {
	return slices.ContainsFunc(logs, func(log Log) bool {
		text, _ := runner.Clean(log.Data)
		return junit.Is(text) || testSummary.MatchString(text)
	})
}

// readLogs returns each failed test once. A log outranks a JUnit report, which holds no seed or order.
func readLogs(runners []runner.Runner, logs []Log) ([]lead, error) {
	var fromLogs, fromReports []lead
	for _, log := range logs {
		if len(log.Data) > MaxLog {
			return nil, InputError{fmt.Errorf("%s: %w: the limit is %s", log.Name, textfile.ErrTooLarge, textfile.Size(MaxLog))}
		}
		if bytes.HasPrefix(log.Data, []byte("PK\x03\x04")) || bytes.HasPrefix(log.Data, []byte("\x1f\x8b")) {
			return nil, InputError{fmt.Errorf("%s is an archive; unpack it and name the log inside", log.Name)}
		}
		if text := string(textfile.Decode(log.Data)); junit.Is(text) {
			cases, err := junit.Parse(text)
			if err != nil {
				return nil, InputError{fmt.Errorf("%s: %w", log.Name, err)}
			}
			leads := readCases(runners, cases)
			if len(leads) == 0 && slices.ContainsFunc(cases, func(c junit.Case) bool { return c.Failed }) {
				return nil, InputError{fmt.Errorf("%s has failures of a test runner that dtplan does not know; it knows %s", log.Name, runnerNames(runners))}
			}
			fromReports = append(fromReports, leads...)
			continue
		}
		text, failedAt := runner.Clean(log.Data)
		for i := range runners {
			for _, symptom := range runners[i].ReadLog(text) {
				if symptom.Time.IsZero() {
					symptom.Time = failedAt
				}
				fromLogs = append(fromLogs, lead{&runners[i], symptom})
			}
		}
	}
	return eachOnce(append(fromLogs, fromReports...)), nil
}

// eachOnce keeps the first lead of each test.
func eachOnce(all []lead) []lead {
	type key struct{ runner, pkg, test string }
	index := map[key]int{}
	var leads []lead
	for _, l := range all {
		k := key{l.runner.Name, l.Package, l.Test}
		if i, seen := index[k]; seen {
			leads[i].Passed = leads[i].Passed || l.Passed
			continue
		}
		index[k], leads = len(leads), append(leads, l)
	}
	return leads
}

func readCases(runners []runner.Runner, cases []junit.Case) []lead {
	var leads []lead
	for i := 0; i < len(runners) && len(leads) == 0; i++ {
		if runners[i].ReadJUnit != nil {
			for _, symptom := range runners[i].ReadJUnit(cases) {
				leads = append(leads, lead{&runners[i], symptom})
			}
		}
	}
	return leads
}

func runnerNames(runners []runner.Runner) string {
	var names []string
	for _, r := range runners {
		names = append(names, r.Name)
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " or " + names[last]
	}
	return strings.Join(names, "")
}

// result returns what is known before anything is rerun.
func (l lead) result() report.TraceResult {
	result := report.TraceResult{Runner: l.runner.Name, Package: l.Package, Test: l.Test, Verdict: report.VerdictNotRun, Symptom: experiment.Symptom(l.Failure)}
	result.Symptom.Seed = l.Seed
	if l.runner.Rerun != nil {
		result.Repro = l.runner.Rerun(l.Symptom)
	}
	switch {
	case l.Kind == runner.KindBuild:
		result.Verdict, result.Summary = report.VerdictBuildFailed, "its tests could not be built"
	case l.Passed:
		result.Verdict, result.Summary = report.VerdictFlaky, "it both failed and passed in one run"
	}
	return result
}
