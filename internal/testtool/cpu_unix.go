//go:build unix

package testtool

import (
	"runtime"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// CPU returns the seconds of processor time that work takes. Other programs disturb it less than the wall clock.
func CPU(b *testing.B, work func()) float64 {
	used := func() float64 {
		var usage syscall.Rusage
		require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
	}
	runtime.GC()
	start := used()
	work()
	return used() - start
}

// MeanCPU is the mean of several runs in a row. One small run alone can end before the garbage collector first starts,
// and so look cheaper than it is.
func MeanCPU(b *testing.B, times int, work func()) float64 {
	return CPU(b, func() {
		for range times {
			work()
		}
	}) / float64(times)
}
