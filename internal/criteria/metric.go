package criteria

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The metrics, beside percentiles such as p99, that can be worked out from requests alone.
const (
	ErrorRate   = "error_rate"
	SuccessRate = "success_rate"
	meanLatency = "latency"
	maxLatency  = "max_latency"
)

var (
	percentileName = regexp.MustCompile(`^(?:latency_)?p(\d\d(?:\.\d+)?|99+)(?:_latency)?$`)
	aliases        = map[string]string{
		"errors": ErrorRate, "error_ratio": ErrorRate, "failure_rate": ErrorRate, "errorrate": ErrorRate, ErrorRate: ErrorRate,
		"availability": SuccessRate, SuccessRate: SuccessRate,
		"median": "p50", "median_latency": "p50",
		"mean_latency": meanLatency, "average_latency": meanLatency, "avg_latency": meanLatency, meanLatency: meanLatency,
		maxLatency: maxLatency,
	}
)

// MetricName gives the one spelling of a metric: "P99 latency" is p99, and "queue depth" is queue_depth.
func MetricName(text string) string {
	name := strings.NewReplacer(" ", "_", "-", "_").Replace(Normalize(text))
	name = strings.ReplaceAll(name, "response_time", "latency")
	if match := percentileName.FindStringSubmatch(name); match != nil {
		if rank := match[1]; len(rank) > 2 && rank[2] != '.' {
			return "p99." + rank[2:]
		}
		return "p" + match[1]
	}
	if alias, ok := aliases[name]; ok {
		return alias
	}
	return name
}

// RequestUnit returns the unit of a metric that FromRequests works out, and Plain for any other.
func RequestUnit(metric string) Unit {
	switch {
	case metric == ErrorRate, metric == SuccessRate:
		return Ratio
	case metric == meanLatency, metric == maxLatency, percentileName.MatchString(metric):
		return Seconds
	}
	return Plain
}

// Requests sums up a set of calls.
type Requests struct {
	// Latencies are in seconds. A call that tells nothing about latency has none.
	Latencies     []float64
	Total, Failed int
}

// FromRequests works out those of the metrics that the requests determine.
func FromRequests(r Requests, metrics []string) Values {
	values := Values{}
	sorted := slices.Clone(r.Latencies)
	slices.Sort(sorted)
	for _, metric := range metrics {
		switch {
		case r.Total == 0:
		case metric == ErrorRate:
			values[metric] = tidy(float64(r.Failed) / float64(r.Total))
		case metric == SuccessRate:
			values[metric] = tidy(float64(r.Total-r.Failed) / float64(r.Total))
		case len(sorted) == 0:
		case metric == maxLatency:
			values[metric] = sorted[len(sorted)-1]
		case metric == meanLatency:
			sum := 0.0
			for _, latency := range sorted {
				sum += latency
			}
			values[metric] = tidy(sum / float64(len(sorted)))
		case RequestUnit(metric) == Seconds:
			rank, _ := strconv.ParseFloat(metric[1:], 64) // The pattern has matched a number.
			values[metric] = nearestRank(sorted, rank)
		}
	}
	return values
}

// nearestRank returns the nearest-rank percentile of a sorted list that is not empty.
func nearestRank(sorted []float64, rank float64) float64 {
	return sorted[max(0, int(math.Ceil(tidy(rank/100*float64(len(sorted)))))-1)]
}
