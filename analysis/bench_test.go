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

// BenchmarkOnePackage compares a change to each of 200 files of one package with one to each of 20. Their types have
// fields and methods of the same names, which is the worst case for a search by name.
func BenchmarkOnePackage(b *testing.B) {
	took := func(count, times int) float64 {
		base, edits := files{}, files{}
		for i := range count {
			name, own := fmt.Sprintf("hub/hub%d.go", i), strings.NewReplacer("Hub", fmt.Sprint("Hub", i))
			base[name], edits[name] = own.Replace(safeHub), own.Replace(riskyHub)
		}
		r := request(base, edits)
		return testtool.MeanCPU(b, times, func() {
			_, err := Plan(b.Context(), r)
			require.NoError(b, err)
		})
	}
	took(1, 1)
	var small, large float64
	for b.Loop() {
		small, large = small+took(20, 10), large+took(200, 1)
	}
	b.ReportMetric(large/small, "x-a-tenth")
}
