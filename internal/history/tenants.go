package history

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/criteria"
	"github.com/org/dtplan-action/internal/report"
)

var tenantIsolation = checker{name: "tenant-isolation", kinds: []string{"read", "write"},
	inputs: []string{"write"}, outputs: []string{"read"}, needs: "a tenant's write, and then a read by another tenant", run: checkTenantIsolation}

func tenantOf(o *op) string { return o.tenant }

func checkTenantIsolation(j *job) error {
	ops := filter(j.ops, func(o *op) bool { return o.kind == "write" && o.input != null || o.did("read") })
	if err := requireField(ops, "tenant", tenantOf); err != nil {
		return err
	}
	type owned struct {
		tenant string
		value  value
	}
	// Even a write that was refused has handed its value over. firstWrites has the first of two tenants.
	writer, own := map[value]*op{}, map[owned]bool{}
	var firstWrites []*op
	shapes := map[byte]bool{}
	for _, o := range ops {
		if o.kind == "write" {
			shapes[o.input.shape()] = true
			own[owned{o.tenant, o.input}], writer[o.input] = true, cmp.Or(writer[o.input], o)
			if o.outcome == ok && (len(firstWrites) == 0 || len(firstWrites) == 1 && firstWrites[0].tenant != o.tenant) {
				firstWrites = append(firstWrites, o)
			}
		}
	}
	sawOwn := false
	for _, read := range succeeded(ops, "read") {
		items, _ := read.output.list()
		for _, item := range append(items, read.output) {
			if own[owned{read.tenant, item}] {
				sawOwn = true
			} else if w := writer[item]; w != nil && w.invoke <= read.complete {
				return j.accuse(read, []*op{w}, "Tenant %s read %s%s, which tenant %s wrote%s.", report.Code(read.tenant), item.code(), onKey(read), report.Code(w.tenant), onKey(w))
			} else if !shapes[item.shape()] && item != null && (item != read.output || item[0] != '[') {
				j.undecided("The read on line %d has %s, which is not of the form of any written value, so a leak within it would not show.", read.line, item.code())
			}
		}
		if slices.ContainsFunc(firstWrites, func(w *op) bool { return w.tenant != read.tenant && w.invoke <= read.complete }) {
			j.judged++
		}
	}
	if j.kept = fmt.Sprintf("In %s, no tenant saw another's value.", report.Count(j.judged, "read")); j.judged > 0 && !sawOwn {
		j.undecided("No tenant ever read a value of its own, so the reads may show nothing at all.")
	}
	return nil
}

var fairness = checker{name: "fairness", flags: []string{"max-ratio"}, timed: true, needs: "two tenants, one of them served", run: checkFairness}

func checkFairness(j *job) error {
	limit, err := criteria.ParseQuantity(strings.TrimSuffix(cmp.Or(j.MaxRatio, "3"), "x"))
	if err != nil || limit.Unit != criteria.Plain || limit.Value < 1 {
		return fmt.Errorf("--max-ratio %q is not a number of 1 or more", j.MaxRatio)
	}
	if err := requireField(j.ops, "tenant", tenantOf); err != nil {
		return err
	}
	tenants, latency := groups(j.ops, tenantOf), j.latency()
	var best, worst *op
	var starved []*op
	var worstCase int64
	for _, ops := range tenants {
		if !slices.ContainsFunc(ops, func(o *op) bool { return o.outcome == ok }) {
			starved = ops
			continue
		}
		// A quick refusal is no service, so it must not pull the percentile down.
		waits := sorted(filter(ops, func(o *op) bool { return o.outcome != failed }), func(a, b *op) int { return cmp.Or(cmp.Compare(latency(a), latency(b)), a.line-b.line) })
		rank := (len(waits)*95+99)/100 - 1
		p95 := waits[rank]
		if slices.ContainsFunc(waits[:rank+1], func(o *op) bool { return o.outcome == unsure }) {
			// A call that got no answer would have taken longer than was recorded.
			if answered := filter(waits, func(o *op) bool { return o.outcome == ok }); rank < len(answered) {
				worstCase = max(worstCase, latency(answered[rank]))
			} else {
				worstCase = never
			}
		}
		if best == nil || latency(p95) < latency(best) {
			best = p95
		}
		if worst == nil || latency(p95) > latency(worst) {
			worst = p95
		}
	}
	switch {
	case best == nil || len(tenants) < 2:
	case starved != nil:
		return j.accuse(starved[0], []*op{best}, "Tenant %s was starved: of its %s, none succeeded.", report.Code(starved[0].tenant), report.Count(len(starved), "operation"))
	case j.untimed || latency(best) == 0:
		j.undecided("The history's clock is missing, or too coarse to compare latencies.")
	case float64(latency(worst)) > limit.Value*float64(latency(best)):
		return j.accuse(worst, []*op{best}, "Tenant %s has a p95 of %s, %.1f times tenant %s's %s. The limit is %v times.", report.Code(worst.tenant), span(latency(worst)),
			float64(latency(worst))/float64(latency(best)), report.Code(best.tenant), span(latency(best)), limit.Value)
	case float64(worstCase) > limit.Value*float64(latency(best)):
		j.undecided("Too many calls timed out or never returned for each tenant's p95 to be known.")
	default:
		j.judged, j.kept = len(tenants), fmt.Sprintf("The p95 of %d tenants lies between %s and %s.", len(tenants), span(latency(best)), span(latency(worst)))
	}
	return nil
}

// latency takes a call that never returned to have lasted until the end of the history.
func (h *History) latency() func(*op) int64 {
	end := int64(-never)
	for _, o := range h.ops {
		if end = max(end, o.invoke); o.complete != never {
			end = max(end, o.complete)
		}
	}
	return func(o *op) int64 { return min(o.complete, end) - o.invoke }
}
