//go:build unix

package golog

import (
	"fmt"
	"strings"
	"testing"

	"github.com/org/dtplan-action/internal/testtool"
)

// BenchmarkReadLog compares a log of 20,000 failed tests with one of 2,000.
func BenchmarkReadLog(b *testing.B) {
	took := func(tests, times int) float64 {
		var log strings.Builder
		for i := range tests {
			fmt.Fprintf(&log, "=== RUN   Test%d\n    a_test.go:3: no\n--- FAIL: Test%[1]d (0.00s)\n", i)
		}
		return testtool.MeanCPU(b, times, func() { readLog(log.String()) })
	}
	var small, large float64
	for b.Loop() {
		small, large = small+took(2000, 10), large+took(20000, 1)
	}
	b.ReportMetric(large/small, "x-a-tenth")
}
