package live

import (
	"fmt"
	"maps"
	"slices"

	"github.com/org/dtplan-action/internal/chaos"
	"github.com/org/dtplan-action/internal/criteria"
)

// evidence says what shows that the fault hit traffic, or is empty. That a proxy has accepted it shows nothing.
func (x *run) evidence(values criteria.Values) string {
	if !x.landedIf.Empty() {
		if !x.landedIf.Holds(values, x.baseline) {
			return ""
		}
		return chaos.Readings(x.landedIf, true, values, x.baseline)
	}
	if hits, known := x.proxy.hits(); known && hits == 0 {
		return ""
	} else if known {
		return fmt.Sprintf("Connections whose data the proxy has applied it to so far: %d", hits)
	}
	for _, metric := range slices.Sorted(maps.Keys(values)) {
		if unit := criteria.RequestUnit(metric); x.moved(metric, values[metric]) {
			return fmt.Sprintf("%s went from %s to %s", metric, criteria.Quantity{Value: x.baseline[metric], Unit: unit}.Rounded(),
				criteria.Quantity{Value: values[metric], Unit: unit}.Rounded())
		}
	}
	return ""
}

// moved reports whether a request metric has left the baseline's range in the way that the fault would push it.
func (x *run) moved(metric string, value float64) bool {
	low, high := x.baseline[metric], x.baseline[metric]
	for _, reading := range x.before {
		low, high = min(low, reading[metric]), max(high, reading[metric])
	}
	f, isTime := x.spec.Fault, criteria.RequestUnit(metric) == criteria.Seconds
	switch least := (f.Delay - f.Jitter).Seconds(); {
	case f.Attack == chaos.Latency:
		return isTime && value >= least && value > high+f.Delay.Seconds()/2
	case isTime:
		return (f.Kind == chaos.Bandwidth || f.Toxic(1).Type == "timeout") && value > 3*high && value > high+0.1
	}
	return metric == criteria.ErrorRate && value > high || metric == criteria.SuccessRate && value < low
}
