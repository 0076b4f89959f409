package export

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/criteria"
)

// abortQuery has a result when the abort criteria are met, or when one of their metrics cannot be read.
func (j *job) abortQuery() string {
	var missing []string
	for _, metric := range criteria.Metrics(j.Abort) {
		if j.queries[metric] == "" {
			j.queries[metric] = j.usualQuery(metric)
		}
		// NaN, which 0/0 gives when there is no traffic, passes no comparison.
		missing = append(missing, fmt.Sprintf("absent((%s) > -Inf)", j.queries[metric]))
	}
	for _, c := range j.Abort.Conditions() {
		if c.Relative() {
			missing = append(missing, fmt.Sprintf("absent(%s > -Inf)", j.baseline(c.Metric)))
		}
	}
	return strings.Join(append([]string{j.promQL(j.Abort)}, missing...), " or ")
}

// usualQuery measures a request metric from the names that Prometheus's own guides use.
func (j *job) usualQuery(metric string) string {
	rate := func(series, matcher string) string {
		return fmt.Sprintf("(rate(http_request_duration_seconds_%s{job=%s%s}[1m]))", series, strconv.Quote(j.Target), matcher)
	}
	failed := fmt.Sprintf(`(sum%s or vector(0)) / sum%s`, rate("count", `,code=~"5.."`), rate("count", ""))
	rank, err := strconv.ParseFloat(strings.TrimPrefix(metric, "p"), 64)
	query := map[string]string{criteria.ErrorRate: failed, criteria.SuccessRate: "1 - " + failed, "latency": "sum" + rate("sum", "") + " / sum" + rate("count", "")}[metric]
	if err == nil && criteria.RequestUnit(metric) == criteria.Seconds {
		query = fmt.Sprintf("histogram_quantile(%s, sum by (le) %s)", criteria.Number(rank/100), rate("bucket", ""))
	}
	if query == "" {
		j.refuse("nothing measures %s; give --metric '%[1]s=QUERY'", metric)
	} else {
		j.note("%s is read from http_request_duration_seconds; if yours has another name, give --metric '%[1]s=QUERY'.", metric)
	}
	return query
}

// baseline looks back further than the experiment lasts, so that it never takes in the fault.
func (j *job) baseline(metric string) string {
	return fmt.Sprintf("avg_over_time(((%s) > -Inf)[10m:30s] offset %ds)", j.queries[metric], int((j.Duration + time.Minute).Seconds()))
}

func (j *job) promQL(e criteria.Expr) string {
	c := e.Condition
	if c == nil {
		var parts []string
		for _, part := range e.Parts {
			if len(part.Conditions()) > 0 {
				parts = append(parts, j.promQL(part))
			}
		}
		return "(" + strings.Join(parts, map[criteria.Join]string{criteria.And: " and on() ", criteria.Or: " or "}[e.Join]) + ")"
	}
	limit := criteria.Number(c.Offset)
	if c.Relative() {
		limit = fmt.Sprintf("(%s * %s + %s)", j.baseline(c.Metric), criteria.Number(c.Scale), limit)
	}
	if c.For == 0 {
		return fmt.Sprintf("((%s) %s %s)", j.queries[c.Metric], c.Op, limit)
	}
	window := max(1, int(c.For.Seconds()))
	return fmt.Sprintf("(min_over_time(((%s) %s bool %s)[%ds:%ds]) == 1)", j.queries[c.Metric], c.Op, limit, window, min(window, checkEvery))
}

// failsIfAny turns a result into a status: a match against two series is an error, which Prometheus answers with 422.
func failsIfAny(query string) string {
	return fmt.Sprintf(`vector(1) * on() (vector(1) or (label_replace(vector(1), "abort_criteria", "met", "", "") and on() (%s)))`, query)
}
