package history

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/criteria"
	"github.com/org/dtplan-action/internal/report"
)

var slo = checker{name: "slo", aliases: []string{"slo-threshold"}, flags: []string{"slo"}, timed: true, needs: "an operation", run: checkSLO}

func parseSLO(text string) (criteria.Expr, error) {
	if text == "" {
		return criteria.Expr{}, errors.New(`the checker slo needs --slo, such as "p99 < 500ms AND error_rate < 1%"`)
	}
	objective, err := criteria.Parse(text, criteria.And)
	if err != nil {
		return objective, fmt.Errorf("--slo: %w", err)
	}
	if objective.HasKillSwitch() || slices.ContainsFunc(objective.Conditions(), func(c *criteria.Condition) bool {
		return c.Relative() || c.For > 0 || criteria.RequestUnit(c.Metric) == criteria.Plain
	}) {
		err = fmt.Errorf("--slo %q: a history gives percentiles, latency, max_latency, error_rate and success_rate, each against a fixed limit", text)
	}
	return objective, err
}

func checkSLO(j *job) error {
	objective, err := parseSLO(j.SLO)
	if err != nil || len(j.ops) == 0 {
		return err
	}
	isTime := func(c *criteria.Condition) bool { return c.Unit == criteria.Seconds }
	latency := j.latency()
	waited, bad := filter(j.ops, func(o *op) bool { return o.outcome != failed }), filter(j.ops, func(o *op) bool { return o.outcome != ok })
	requests := criteria.Requests{Total: len(j.ops), Failed: len(bad)}
	for _, o := range waited {
		if !j.untimed {
			requests.Latencies = append(requests.Latencies, float64(latency(o))/1e9)
		}
	}
	values := criteria.FromRequests(requests, criteria.Metrics(objective))
	var readings []string
	var broken *criteria.Condition
	holds := objective.Eval(func(c *criteria.Condition) bool {
		if _, measured := values[c.Metric]; !measured {
			j.undecided("The history has no latencies to work %s out from.", c.Metric)
			return true
		}
		if readings = append(readings, c.Reading(values, nil)); !c.Met(values, nil) {
			broken = cmp.Or(broken, c)
		}
		return c.Met(values, nil)
	})
	j.judged = len(j.ops)
	j.kept = fmt.Sprintf("Against %s, %s.", report.Code(objective.String()), strings.Join(slices.Compact(readings), " and "))
	if holds {
		j.doubtLatencies(objective, requests, waited)
		return nil
	}
	if isTime(broken) || len(bad) == 0 {
		bad = sorted(waited, func(a, b *op) int { return cmp.Or(cmp.Compare(latency(b), latency(a)), a.line-b.line) })
	}
	return j.accuse(bad[0], bad[:min(len(bad), 3)], "%s", j.kept)
}

// doubtLatencies asks whether an objective that was met rests on latencies that the history does not really show.
func (j *job) doubtLatencies(objective criteria.Expr, requests criteria.Requests, waited []*op) {
	for _, c := range objective.Conditions() {
		if c.Unit == criteria.Seconds {
			j.doubtUnit(c.Offset)
		}
	}
	unanswered := 0
	for i := range requests.Latencies {
		if waited[i].outcome == unsure {
			requests.Latencies[i], unanswered = math.Inf(1), unanswered+1
		}
	}
	if unanswered > 0 && !objective.Holds(criteria.FromRequests(requests, criteria.Metrics(objective)), nil) {
		j.undecided("%s timed out or never returned. An answer might have taken any time, so the latencies are not shown to meet %s.",
			report.Count(unanswered, "call"), report.Code(objective.String()))
	}
}
