//go:build unix

package analysis

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/testtool"
)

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
			took := func(parts, times int) float64 {
				r := request(side(c.before, parts), side(c.after, parts))
				return testtool.MeanCPU(b, times, func() {
					p, err := Plan(b.Context(), r)
					require.NoError(b, err)
					require.Empty(b, p.Skipped)
				})
			}
			// The first plan also loads the catalog.
			took(1, 1)
			var small, large float64
			for b.Loop() {
				small, large = small+took(200, 10), large+took(2000, 1)
			}
			b.ReportMetric(large/small, "x-a-tenth")
		})
	}
}
