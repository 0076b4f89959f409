package main

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// cost is what one run of a program took, with the programs that it started.
type cost struct{ cpuSeconds, megabytes float64 }

func measure(b *testing.B, dir string, argv ...string) cost {
	b.Helper()
	var stderr strings.Builder
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, io.Discard, &stderr
	require.NoError(b, cmd.Run(), "%v: %s", argv, &stderr)
	return costOf(cmd.ProcessState)
}

// measureExit also returns all that the program printed.
func measureExit(b *testing.B, dir string, status int, argv ...string) (cost, string) {
	b.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	require.Equal(b, status, cmd.ProcessState.ExitCode(), "%v: %v: %s", argv, err, output)
	return costOf(cmd.ProcessState), string(output)
}

func costOf(ended *os.ProcessState) cost {
	return cost{(ended.UserTime() + ended.SystemTime()).Seconds(), float64(ended.SysUsage().(*syscall.Rusage).Maxrss) / 1024}
}

// ratios holds our CPU time over theirs, each pair having been taken back to back.
type ratios struct{ cpu, megabytes []float64 }

func (r *ratios) add(ours, theirs cost) {
	r.cpu, r.megabytes = append(r.cpu, ours.cpuSeconds/theirs.cpuSeconds), append(r.megabytes, ours.megabytes)
}

// report gives the median, and the worst of several.
func (r *ratios) report(b *testing.B, peer string) {
	b.ReportMetric(slices.Sorted(slices.Values(r.cpu))[len(r.cpu)/2], "x-"+peer)
	if len(r.cpu) > 1 {
		b.ReportMetric(slices.Max(r.cpu), "x-at-worst")
	}
	b.ReportMetric(slices.Max(r.megabytes), "peak-MB")
}
