//go:build unix

package analysis

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkLongFile compares a change to 2,000 parts of one file with a change to 200.
func BenchmarkLongFile(b *testing.B) {
	for _, c := range longFiles {
		side := func(part string, parts int) files {
			var text strings.Builder
			for i := range parts {
				text.WriteString(strings.ReplaceAll(part, "#", fmt.Sprint(i)) + "\n")
			}
			return files{c.file: c.start + "\n" + text.String() + c.end}
		}
		b.Run(c.name, func(b *testing.B) {
			took := func(parts int) time.Duration {
				r, start := request(side(c.before, parts), side(c.after, parts)), cpuTime(b)
				p, err := Plan(b.Context(), r)
				require.NoError(b, err)
				require.Empty(b, p.Skipped)
				return cpuTime(b) - start
			}
			// The first plan also loads the catalog.
			took(1)
			var small, large time.Duration
			for b.Loop() {
				small, large = small+took(200), large+took(2000)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(large.Seconds()/small.Seconds(), "cpu-ratio")
		})
	}
}
