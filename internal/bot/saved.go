package bot

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/textfile"
)

const (
	// maxResults bounds every other list of a report too.
	maxResults = 1000
	maxValues  = 500_000
)

// savedTrace is the file that a job uploads: the trace, and which leg it came from.
type savedTrace struct {
	report.Trace
	Job struct {
		Name    string `json:"name"`
		Step    string `json:"step"`
		Attempt int    `json:"attempt"`
		// Commit is what the job tested: for a pull request, the merge commit.
		Commit string `json:"commit"`
		Green  bool   `json:"green,omitempty"`
	} `json:"job"`
}

// Save encodes a leg's report for an artifact.
func (l Leg) Save() ([]byte, error) {
	saved := savedTrace{Trace: *l.Trace}
	saved.Job.Name, saved.Job.Step, saved.Job.Attempt, saved.Job.Commit = l.Name, l.Step, l.Attempt, l.Commit
	saved.Job.Green = l.Green
	return report.Marshal(&saved)
}

// uploads is what a run has uploaded, or one file of that.
type uploads struct {
	traces   []savedTrace
	confirms []*report.Confirm
}

// results counts what the reports hold.
func (u uploads) results() (n int64) {
	for _, t := range u.traces {
		n += int64(len(t.Results))
	}
	for _, c := range u.confirms {
		n += int64(len(c.Results) + len(c.Findings()))
	}
	return n
}

// parseUpload returns nothing for a document of another kind. A plan is one: those are always computed afresh.
func parseUpload(data []byte) (found uploads, err error) {
	if err := checkSize(data); err != nil {
		return found, err
	}
	var head struct {
		Kind   string
		Schema int
	}
	switch err := json.Unmarshal(data, &head); {
	case err != nil:
		return found, fmt.Errorf("it is not a report: %w", err)
	case head.Kind != "trace" && head.Kind != "confirm":
		return found, nil
	case head.Schema != report.Schema:
		return found, fmt.Errorf("its schema is %d, and this version of dtplan reads %d", head.Schema, report.Schema)
	case head.Kind == "confirm":
		c, err := parseConfirm(data)
		if err != nil {
			return found, err
		}
		return uploads{confirms: []*report.Confirm{c}}, nil
	}
	saved, err := parseTrace(data)
	if err != nil {
		return found, err
	}
	return uploads{traces: []savedTrace{*saved}}, nil
}

func parseTrace(data []byte) (*savedTrace, error) {
	var saved savedTrace
	if err := json.Unmarshal(data, &saved); err != nil {
		return nil, fmt.Errorf("it is not a report: %w", err)
	}
	saved.Status = cmp.Or(saved.Status, report.TraceDone)
	statuses := []string{report.TraceRunning, report.TraceRead, report.TraceDone, report.TraceOutOfBudget, report.TraceInterrupted}
	if !slices.Contains(statuses, saved.Status) {
		return nil, fmt.Errorf("unknown status %.40q", saved.Status)
	}
	for i := range saved.Results {
		if err := checkResult(&saved.Results[i]); err != nil {
			return nil, fmt.Errorf("result %d: %w", i+1, err)
		}
	}
	return &saved, nil
}

// checkSize counts a document's values before any is decoded, since the two bytes "0," would cost hundreds as a result.
func checkSize(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	// lengths has an entry for the document, and one for each list or object that is open.
	lengths := []int{0}
	for range maxValues {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("it is not a report: %w", err)
		}
		last := len(lengths) - 1
		if token == json.Delim(']') || token == json.Delim('}') {
			lengths = lengths[:last]
			continue
		}
		if lengths[last]++; lengths[last] > maxResults {
			return fmt.Errorf("%w: a list may have %d entries", textfile.ErrTooLarge, maxResults)
		}
		if token == json.Delim('[') || token == json.Delim('{') {
			lengths = append(lengths, 0)
		}
	}
	return fmt.Errorf("%w: a report may have %d values", textfile.ErrTooLarge, maxValues)
}

var causes = []string{
	"", report.CausePolluter, report.CauseBrittle, report.CauseNonIdempotent, report.CauseIteration, report.CauseSeed,
	report.CauseClock, report.CauseTimezone, report.CauseAsyncWait, report.CauseTimeout, report.CauseRace,
	report.CauseParallel, report.CauseInterleaving, report.CausePort, report.CauseLeak, report.CauseNetwork, report.CauseOther,
}

func checkResult(r *report.TraceResult) error {
	// These are the publisher's to say.
	r.Legs, r.History = nil, ""
	switch {
	case !slices.Contains(report.TraceVerdicts, r.Verdict):
		return fmt.Errorf("unknown verdict %.40q", r.Verdict)
	case !slices.Contains(causes, r.Cause):
		return fmt.Errorf("unknown cause %.40q", r.Cause)
	}
	// A test may well fail in a library, so such a place is dropped, and the report kept.
	for _, place := range []**report.Place{&r.Root, &r.Symptom.Place} {
		if *place != nil && !fs.ValidPath((*place).File) {
			*place = nil
		}
	}
	r.Related = slices.DeleteFunc(r.Related, func(related report.TraceRelated) bool { return !fs.ValidPath(related.File) })
	return nil
}
