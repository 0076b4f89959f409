package scenario

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/analysis/internal/claim"
	"github.com/org/dtplan-action/analysis/internal/coverage"
	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/report"
)

func TestFindingsAreRankedAndMerged(t *testing.T) {
	head := source.Open(t.Context(), fstest.MapFS{"a.go": {Data: []byte("package a\nfunc A() {}\nfunc B() {}\n// C never blocks.\nfunc C() {}\nfunc D() {}\n")}})
	file, err := head.File("a.go")
	require.NoError(t, err)
	in := func(function int, title string, confidence report.Confidence, weight int) finding.Finding {
		f := file.Funcs[function]
		return finding.Finding{
			Rule: "relock", Surface: "concurrency", Title: title, Trial: title, Confidence: confidence, Weight: weight, Func: f,
			Evidence: []report.Evidence{{File: "a.go", Line: f.Line, Function: f.Name}},
		}
	}
	findings := []finding.Finding{
		in(3, "low", report.Low, 99), in(1, "plain", report.Medium, 51), in(2, "promised", report.Medium, 50),
		in(0, "lesser", report.Medium, 60), in(0, "sharp", report.High, 10), in(0, "lesser", report.Medium, 40),
	}
	Order(findings)
	for least, risks := range map[report.Confidence]int{report.High: 1, report.Medium: 3, report.Low: 4} {
		plan := &report.Plan{Scope: report.ScopeChange, MinConfidence: least}
		Build(plan, Input{Head: head, Findings: findings, Claims: claim.Open(head, []string{"a.go"}, nil), Tests: coverage.NewIndex(head, nil)})
		var titles []string
		for _, h := range plan.Hypotheses {
			titles = append(titles, h.Title)
		}
		assert.Equal(t, []string{"sharp", "promised", "plain", "low"}, titles)
		assert.Len(t, plan.Hypotheses[0].Also, 1)
		assert.Len(t, plan.Risks(), risks)
		assert.Len(t, plan.Scenarios, risks)
	}
}

func TestOneStockExperimentServesSeveralFunctions(t *testing.T) {
	head := source.Open(t.Context(), fstest.MapFS{"a.go": {Data: []byte("package a\nfunc A() {}\nfunc B() {}\n")}})
	file, err := head.File("a.go")
	require.NoError(t, err)
	var findings []finding.Finding
	for _, f := range file.Funcs {
		evidence := []report.Evidence{{File: "a.go", Line: f.Line, Function: f.Name}}
		findings = append(findings, finding.Finding{Rule: "decision-changed", Surface: "consensus", Confidence: report.Medium, Func: f, Evidence: evidence})
	}
	plan := &report.Plan{Scope: report.ScopeChange}
	Build(plan, Input{Head: head, Findings: findings, Claims: claim.Open(head, nil, nil), Tests: coverage.NewIndex(head, nil)})
	require.Len(t, plan.Scenarios, 1)
	assert.Equal(t, []string{"H1", "H2"}, plan.Scenarios[0].Hypotheses)
	assert.Contains(t, plan.Scenarios[0].Summary, "with `A` and `B` in play")
}
