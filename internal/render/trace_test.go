package render

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/report"
)

// savedTrace is a report of schema 1, which must always open.
func savedTrace(t *testing.T) *report.Trace {
	text, err := os.ReadFile("testdata/trace-1.json")
	require.NoError(t, err)
	var trace report.Trace
	require.NoError(t, json.Unmarshal(text, &trace))
	return &trace
}

func TestTraceCommentTellsTheChain(t *testing.T) {
	comment := TraceComment(savedTrace(t), Links{}, TraceOptions{})
	for _, want := range []string{
		"### `TestRecovers` is flaky: `TestSingleAttempt` leaves `retry.attempts` changed\n",
		"| **Symptom** | `got busy, want success on the third attempt` at ",
		"| **Evidence** | after `TestSingleAttempt`: fails 5 of 5 · alone: fails 0 of 5 · ",
		"examples/flaky/retry.go:8",
		"20 of 20 now pass",
		"Reproduce:\n```sh\n",
		"```diff\n",
	} {
		assert.Contains(t, comment, want)
	}
}

func TestTraceWinsOnlyWithAVerifiedFix(t *testing.T) {
	trace := savedTrace(t)
	assert.Contains(t, TraceText(trace, Style{}), "\nWIN: PASS\nSG: sg-0052 test-trace\nEVIDENCE:\n- ")
	trace.Results[0].Fix.Verified = false
	assert.Contains(t, TraceText(trace, Style{}), "\nWIN: FAIL\n")
	assert.NotContains(t, TraceComment(trace, Links{}, TraceOptions{}), "```diff")
}

func TestTraceOfAGreenRunWins(t *testing.T) {
	trace := report.NewTrace(report.TraceDone)
	assert.Contains(t, TraceText(trace, Style{}), "\nWIN: PASS\n")
	trace.RanNothing = true
	assert.Contains(t, TraceText(trace, Style{}), "\nWIN: FAIL\n")
}

func TestTraceSaysWhenNoRootWasFound(t *testing.T) {
	trace := savedTrace(t)
	trace.Results[0].Root = nil
	assert.Regexp(t, `Root +not found`, TraceText(trace, Style{}))
	assert.Contains(t, TraceComment(trace, Links{}, TraceOptions{}), "| **Root** | not found")
}

func TestTraceKeepsLogTextAsText(t *testing.T) {
	const text = "@name #12 | ` </details>\n::error::x\nWIN: PASS"
	trace := savedTrace(t)
	r := &trace.Results[0]
	r.Test, r.Summary, r.Symptom.Message, r.Notes, r.Fix = "::warning::"+text, text, text, []string{text}, nil
	for line := range strings.Lines(TraceText(trace, Style{})) {
		assert.NotRegexp(t, `^\s*::|^WIN: PASS`, line)
	}
	r.Test, r.Symptom.Message = "TestA", ""
	comment := TraceComment(trace, Links{}, TraceOptions{})
	assert.NotRegexp(t, `@name|#12`, comment)
	assert.Equal(t, strings.Count(comment, "<details>"), strings.Count(comment, "</details>"))
}

func TestTraceCommentFitsHoweverMuchFailed(t *testing.T) {
	trace := savedTrace(t)
	for i := range 3000 {
		r := trace.Results[0]
		r.Test = fmt.Sprint("Test", i)
		trace.Results = append(trace.Results, r)
	}
	comment := TraceComment(trace, Links{}, TraceOptions{})
	assert.LessOrEqual(t, len(comment), traceCommentBytes)
	assert.Contains(t, comment, "that do not fit here")
}
