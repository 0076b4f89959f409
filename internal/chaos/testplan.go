package chaos

import (
	"errors"
	"regexp"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

var (
	errNotATestPlan = errors.New("this is not a test plan; save one with dtplan plan --write")

	claimRow       = regexp.MustCompile(`^\| (C\d+) \|[^|]*\| “?(.*?)”? \| [^|]* \|$`)
	hypothesisLine = regexp.MustCompile(`^\*\*(H\d+) · (.*?)\*\*`)
	evidenceLine   = regexp.MustCompile("^- Evidence: [\\[`]*([^:`\\]]+):\\d")
	scenarioLine   = regexp.MustCompile(`^#+ (S\d+) · (.*)$`)
	scenarioField  = regexp.MustCompile(`^- \*\*(Family|Target test file):\*\* (.*)$`)
	scenarioAims   = regexp.MustCompile(`^Tries to prove ([H\d, ]*), and so to refute ([C\d, ]*)\.`)
)

// ReadTestPlan reads a test plan saved as JSON, or as much of its document as StartFrom needs.
func ReadTestPlan(text []byte) (*report.Plan, error) {
	var plan report.Plan
	if isJSON(text) {
		err := decode(text, "plan", &plan)
		if errors.Is(err, errNotAPlan) {
			err = errNotATestPlan
		}
		return &plan, err
	}
	if !strings.Contains(string(text), "# Test plan") {
		return nil, errNotATestPlan
	}
	for line := range strings.Lines(string(text)) {
		readPlanLine(&plan, strings.TrimSpace(line))
	}
	return &plan, nil
}

func readPlanLine(plan *report.Plan, line string) {
	if m := claimRow.FindStringSubmatch(line); m != nil {
		plan.Claims = append(plan.Claims, report.Claim{ID: m[1], Text: unescape(m[2])})
	} else if m := hypothesisLine.FindStringSubmatch(line); m != nil {
		plan.Hypotheses = append(plan.Hypotheses, report.Hypothesis{ID: m[1], Title: unescape(m[2])})
	} else if m := evidenceLine.FindStringSubmatch(line); m != nil && len(plan.Hypotheses) > 0 {
		plan.Hypotheses[len(plan.Hypotheses)-1].Evidence = []report.Evidence{{File: unescape(m[1])}}
	} else if m := scenarioLine.FindStringSubmatch(line); m != nil {
		plan.Scenarios = append(plan.Scenarios, report.Scenario{ID: m[1], Name: unescape(m[2])})
	}
	if len(plan.Scenarios) == 0 {
		return
	}
	s := &plan.Scenarios[len(plan.Scenarios)-1]
	if m := scenarioAims.FindStringSubmatch(line); m != nil {
		s.Hypotheses, s.Claims = strings.Split(m[1], ", "), strings.Split(m[2], ", ")
	} else if m := scenarioField.FindStringSubmatch(line); m != nil {
		*map[string]*string{"Family": &s.Family, "Target test file": &s.TargetFile}[m[1]] = strings.Trim(unescape(m[2]), "`")
	}
}
