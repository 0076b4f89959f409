package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

// A result is what one commit was told. A saved run is a list of them.
type result struct {
	commit
	// Error says why there is no plan. The commit then counts as a miss, whatever its label.
	Error string `json:"error,omitempty"`
	// Unanswered marks a commit that was planned by the rules alone, in a run with answers.
	Unanswered bool      `json:"unanswered,omitempty"`
	Quiet      bool      `json:"quiet"`
	CPU        float64   `json:"cpu_seconds"`
	Findings   []finding `json:"findings"`
}

// A finding is a hypothesis, at its first evidence.
type finding struct {
	Rule       string            `json:"rule"`
	Surface    string            `json:"surface"`
	Confidence report.Confidence `json:"confidence"`
	InComment  bool              `json:"in_comment"`
	place
	Title  string `json:"title"`
	Detail string `json:"detail"`
}

type place struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Function string `json:"function"`
}

func (f finding) String() string {
	return fmt.Sprintf("%s (%s) %s:%d %s: %s", f.Rule, f.Confidence, f.File, f.Line, f.Function, f.Title)
}

// read takes the findings from a plan. It does not use report.Plan, which would tie it to one version of dtplan.
func (r *result) read(text []byte) error {
	var plan struct {
		Kind          string
		Quiet         bool
		MinConfidence report.Confidence `json:"min_confidence"`
		Hypotheses    []struct {
			Rule, Origin, Surface    string
			Title, Detail, Mechanism string
			Confidence               report.Confidence
			Evidence                 []place
			Coverage                 struct{ Status string }
		}
	}
	if err := json.Unmarshal(text, &plan); err != nil || plan.Kind != "plan" {
		return fmt.Errorf("dtplan printed no plan, but %.100q", text)
	}
	r.Quiet = plan.Quiet
	least := cmp.Or(plan.MinConfidence, report.Medium).Rank()
	for _, h := range plan.Hypotheses {
		f := finding{Rule: cmp.Or(h.Rule, h.Origin), Surface: h.Surface, Confidence: h.Confidence, Title: h.Title, Detail: cmp.Or(h.Detail, h.Mechanism)}
		f.InComment = !plan.Quiet && h.Confidence.Rank() >= least && h.Coverage.Status != "covered"
		if len(h.Evidence) > 0 {
			f.place = h.Evidence[0]
		}
		r.Findings = append(r.Findings, f)
	}
	return nil
}

func (r result) commented() bool { return r.Error == "" && !r.Quiet }

// atSite reports whether a finding is in a function where the commit's bug is.
func (c commit) atSite(f finding) bool {
	name := f.Function[strings.LastIndexAny(f.Function, ".:")+1:]
	return slices.Contains(c.Sites, site{f.File, name})
}

// hit reports whether a finding has the bug's function, and a surface that fits it.
func (c commit) hit(f finding) bool { return c.atSite(f) && slices.Contains(c.Surfaces, f.Surface) }

// among reports whether one of the first n findings is right.
func (r result) among(n int, right func(finding) bool) bool {
	return slices.ContainsFunc(r.Findings[:min(n, len(r.Findings))], right)
}

func readRun(file string) ([]result, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var run []result
	if err := decodeStrictly(text, &run); err != nil {
		return nil, fmt.Errorf("%s is not a run that --save wrote: %w", file, err)
	}
	return run, nil
}
