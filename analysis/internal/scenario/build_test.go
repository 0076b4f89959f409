package scenario

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/analysis/internal/coverage"
	"github.com/org/dtplan-action/analysis/internal/skeleton"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
)

func candidate(title string, confidence report.Confidence) Candidate {
	return Candidate{
		Hypothesis: report.Hypothesis{Key: "k", Title: title, Confidence: confidence, Evidence: []report.Evidence{{File: "a.go", Line: 2}}},
		AtStake:    []report.Claim{{Text: "Nothing is lost.", Category: "durability"}},
		Experiment: catalog.Experiment{Workload: "Write.", Faults: "Crash.", Oracle: title},
	}
}

func build(t *testing.T, least report.Confidence, candidates ...Candidate) *report.Plan {
	plan := &report.Plan{Scope: report.ScopeChange, MinConfidence: least, Path: "plan.md"}
	Build(plan, Input{Head: source.Open(t.Context(), fstest.MapFS{"a.go": {Data: []byte("package a\nfunc A() {}\n")}}), Candidates: candidates})
	return plan
}

func TestCandidatesAreRankedAndRisksGetScenarios(t *testing.T) {
	covered := candidate("covered", report.High)
	covered.Verdict = coverage.Verdict{Status: report.Covered}
	for least, risks := range map[report.Confidence]int{report.High: 1, report.Medium: 3, report.Low: 4} {
		plan := build(t, least, covered, candidate("low", report.Low), candidate("first", report.Medium), candidate("sharp", report.High), candidate("second", report.Medium))
		var titles, keys []string
		for _, h := range plan.Hypotheses {
			titles, keys = append(titles, h.Title), append(keys, h.Key)
		}
		assert.Equal(t, []string{"sharp", "first", "second", "low", "covered"}, titles)
		assert.Equal(t, []string{"k", "k-2", "k-3", "k-4", "k-5"}, keys)
		assert.Len(t, plan.Claims, 1)
		assert.Len(t, plan.Risks(), risks)
		assert.Len(t, plan.Scenarios, risks)
	}
}

func TestACandidateCanBringItsOwnScenarioAndTest(t *testing.T) {
	own := candidate("own", report.Low)
	own.Wanted = true
	own.Test = func(plan, scenario string) skeleton.Skeleton {
		return skeleton.Skeleton{File: "own_test.go", Source: plan + " " + scenario}
	}
	plan := build(t, report.Medium, own, candidate("risk", report.Medium))
	require.Len(t, plan.Scenarios, 2)
	s := plan.Scenarios[1]
	assert.Equal(t, []string{"own", "own_test.go", "plan.md S2", "Crash."}, []string{s.Oracle, s.TargetFile, s.Skeleton, s.Model.Fault})
}

func TestTheCatalogsSentencesLeaveOutWhatHasNoName(t *testing.T) {
	const text = "Call {function}[ and {peer}][, on {store}]."
	assert.Equal(t, "Call `f[{peer}]`.", spell(text, map[string]string{"{function}": "`f[{peer}]`"}))
	assert.Equal(t, "Call `f`, on Redis.", spell(text, map[string]string{"{function}": "`f`", "{store}": "Redis"}))
}
