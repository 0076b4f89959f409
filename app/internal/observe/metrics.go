// Package observe gives the server its metrics and its log.
package observe

import (
	"context"
	"math"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Metrics are served to anybody, so no label names a repository or an installation.
type Metrics struct {
	Deliveries, Tasks, Parsers *prometheus.CounterVec
	AckSeconds, ParserBytes    prometheus.Histogram
	TaskSeconds                *prometheus.HistogramVec

	requests *prometheus.CounterVec
	registry *prometheus.Registry
}

// NewMetrics returns the metrics. depth counts the tasks in the queue.
func NewMetrics(depth func(context.Context) (int, error)) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, from float64, buckets int) prometheus.HistogramOpts {
		return prometheus.HistogramOpts{Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(from, 2, buckets)}
	}
	with.NewGaugeFunc(prometheus.GaugeOpts{Name: "dtplan_queue_tasks", Help: "Tasks waiting or running, on all replicas."}, func() float64 {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		count, err := depth(ctx)
		if err != nil {
			return math.NaN()
		}
		return float64(count)
	})
	return &Metrics{
		registry:    registry,
		Deliveries:  counter("dtplan_deliveries_total", "Webhook deliveries, by what became of them.", "result"),
		Tasks:       counter("dtplan_tasks_total", "Runs of tasks, by how they ended.", "kind", "outcome"),
		Parsers:     counter("dtplan_parsers_total", "Parser processes, by how they ended.", "result"),
		requests:    counter("dtplan_github_requests_total", "Requests to GitHub's API.", "method", "code"),
		AckSeconds:  with.NewHistogram(histogram("dtplan_ack_seconds", "Time to answer a delivery.", 0.1/128, 15)),
		ParserBytes: with.NewHistogram(histogram("dtplan_parser_memory_bytes", "Peak memory of a parser process.", 16<<20, 8)),
		TaskSeconds: with.NewHistogramVec(histogram("dtplan_task_seconds", "Time to run a task.", 0.125, 12), []string{"kind"}),
	}
}

// Handler serves the metrics in Prometheus's format.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
}

// Count wraps a transport so that its requests are counted.
func (m *Metrics) Count(transport http.RoundTripper) http.RoundTripper {
	return promhttp.InstrumentRoundTripperCounter(m.requests, transport)
}
