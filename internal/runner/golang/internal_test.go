package golang

import (
	"testing"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReadsTheErrorMarksOfNewerGo(t *testing.T) {
	s := &suite{lines: map[string][]string{}, children: map[string][]string{}, explored: map[string]bool{}, parallel: map[string]bool{}}
	output := boundary + "\x16=== RUN   TestA\n\x0f    a_test.go:4: \x1b\x1b[31mred\x0e\n\x16--- FAIL: TestA (0.00s)\n" + boundary
	outcome := s.outcome(proc.Result{Output: []byte(output), Status: 1}, [][]string{{"TestA"}})
	require.Len(t, outcome.Results, 1)
	assert.Equal(t, runner.Failure{Kind: runner.KindFailure, Message: "red", Places: []report.Place{{File: "a_test.go", Line: 4}}}, outcome.Results[0].Failure)
}

func TestBinaryIsNamedAsGoNamesIt(t *testing.T) {
	for importPath, want := range map[string]string{"m/cron/v3": "cron.test", "m/api/v1": "v1.test", "m": "m.test"} {
		assert.Equal(t, want, binaryName(importPath))
	}
}
