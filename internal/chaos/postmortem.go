package chaos

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/criteria"
	"github.com/org/dtplan-action/internal/report"
)

// LargestLog is the limit, in bytes, on a result log.
const LargestLog = 64 << 20

const mostBars = 30

// BaselineReadings is how many readings in a row a run averages before the fault.
const BaselineReadings = 3

// Account is what is known of an experiment that has been run.
type Account struct {
	Plan *report.Experiment
	// Log is a result log, or free text.
	Log []byte
	// ReachedCustomers is "yes", "no" or "unknown".
	ReachedCustomers string
	FollowUps        []string
}

// writeUp is a postmortem in the making.
type writeUp struct {
	*report.Postmortem
	spec    *Spec
	samples []sample
	// logged says that the samples are a run's, and not from notes.
	logged bool
	units  map[string]criteria.Unit
	// lessons are the follow-ups that the events call for.
	lessons []string
}

type sample struct {
	when, phase string
	values      criteria.Values
}

// Postmortem writes an experiment up. The plan need not be a safe one: those are the ones to learn from.
func Postmortem(a Account) (*report.Postmortem, error) {
	if len(bytes.TrimSpace(a.Log)) == 0 {
		return nil, errors.New("the result log is empty; give the log of dtplan chaos run, or your notes")
	}
	spec, review := examine(a.Plan)
	w := &writeUp{spec: spec, units: map[string]criteria.Unit{}, Postmortem: &report.Postmortem{
		Kind: "postmortem", Schema: report.Schema, Experiment: *spec.Experiment, Held: "unknown", ReachedCustomers: a.ReachedCustomers,
	}}
	if spec.Radius != nil {
		w.BudgetPercent = spec.Radius.BudgetPercent
	}
	if isResultLog(a.Log) {
		if err := w.fromResultLog(a.Log); err != nil {
			return nil, err
		}
	} else {
		w.fromNotes(string(a.Log))
	}
	w.chart()
	for _, text := range a.FollowUps {
		w.Blame = append(w.Blame, findBlame("--follow-up", text)...)
		w.FollowUps = append(w.FollowUps, report.FollowUp{Text: text})
	}
	for _, check := range review.Checks {
		if check.Status != report.CheckMet {
			w.lessons = append(w.lessons, "Mend the plan before it runs again: "+check.Detail)
		}
	}
	for _, text := range append(w.lessons, w.nextSteps()...) {
		w.FollowUps = append(w.FollowUps, report.FollowUp{Text: text})
	}
	return w.Postmortem, nil
}

func (w *writeUp) nextSteps() []string {
	var steps []string
	target := report.Code(w.spec.Target)
	if w.ReachedCustomers == "yes" {
		steps = append(steps, "Find out how the fault reached customers, and narrow the radius before the next run.")
	}
	switch w.Held {
	case "yes":
		return append(steps, "Run this experiment regularly, so that a regression in "+target+" shows.",
			fmt.Sprintf("Find the margin: repeat it with more than %s, within the same radius.", report.Code(w.spec.Magnitude)))
	case "no":
		if a, err := findAttack(w.spec.Attack); err == nil {
			steps = append(steps, fmt.Sprintf("Make %s withstand it. %s", target, strings.ReplaceAll(a.learn[0], "{target}", target)))
		}
		return append(steps, "Check that an alert would have fired, had this been a real fault.", "Repeat the experiment once the fix has shipped.")
	}
	return append(steps, "Repeat the experiment so that it gives a verdict.")
}

// baseline averages the last samples from before the fault.
func (w *writeUp) baseline() criteria.Values {
	var before []criteria.Values
	for _, s := range w.samples {
		if s.phase == report.PhaseBefore {
			before = append(before, s.values)
		}
	}
	if w.logged {
		before = before[max(0, len(before)-BaselineReadings):]
	}
	return Mean(before)
}

// Mean averages each metric over the readings that have it.
func Mean(readings []criteria.Values) criteria.Values {
	sums, counts := criteria.Values{}, criteria.Values{}
	for _, values := range readings {
		for metric, value := range values {
			sums[metric] += value
			counts[metric]++
		}
	}
	for metric := range sums {
		sums[metric] = round(sums[metric]/counts[metric], 12)
	}
	return sums
}

// Readings says what the metrics were in those conditions of e whose truth is want.
func Readings(e criteria.Expr, want bool, now, baseline criteria.Values) string {
	var readings []string
	for _, c := range e.Conditions() {
		if _, measured := now[c.Metric]; measured && c.Met(now, baseline) == want && !slices.Contains(readings, c.Reading(now, baseline)) {
			readings = append(readings, c.Reading(now, baseline))
		}
	}
	return strings.Join(readings, " and ")
}

func (w *writeUp) chart() {
	s := w.spec
	for _, metric := range criteria.Metrics(s.Claim, s.Steady, s.Abort) {
		chart := report.Chart{Metric: metric}
		unit := cmp.Or(criteria.RequestUnit(metric), w.units[metric])
		for _, sample := range w.samples {
			if value, measured := sample.values[metric]; measured {
				label := criteria.Quantity{Value: value, Unit: unit}.Rounded()
				chart.Points = append(chart.Points, report.ChartPoint{When: sample.when, Phase: sample.phase, Value: value, Label: label})
			}
		}
		if len(chart.Points) < 2 {
			continue
		}
		for i, expr := range []criteria.Expr{s.Claim, s.Abort} {
			for _, c := range expr.Conditions() {
				if c.Metric == metric {
					chart.Limits += []string{"Hypothesis: ", "Abort on "}[i] + report.Code(c.String()) + ". "
				}
			}
		}
		if len(chart.Points) > mostBars {
			chart.Points = thin(chart.Points)
			chart.Limits += "Each bar is the reading in its stretch that lies furthest from the first."
		}
		chart.Limits = strings.TrimSpace(chart.Limits)
		w.Charts = append(w.Charts, chart)
	}
}

// thin keeps the extreme of each stretch, since an average would hide the spike that ended the run.
func thin(points []report.ChartPoint) []report.ChartPoint {
	var kept []report.ChartPoint
	stretch, taken := (len(points)+mostBars-1)/mostBars, 0
	for i, p := range points {
		if i == 0 || taken == stretch || p.Phase != points[i-1].Phase {
			kept, taken = append(kept, p), 0
		}
		if taken++; math.Abs(p.Value-points[0].Value) > math.Abs(kept[len(kept)-1].Value-points[0].Value) {
			kept[len(kept)-1] = p
		}
	}
	return kept
}
