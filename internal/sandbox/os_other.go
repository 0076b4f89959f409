//go:build !linux

package sandbox

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// Elsewhere the child has its own process, an empty environment and the limit on time, and no more.

func self() (string, error) { return os.Executable() }

// Shield needs Linux.
func Shield() error { return nil }

func start(cmd *exec.Cmd) error { return cmd.Start() }

func confine() error {
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	return nil
}

func peakMemory(int) int64 { return 0 }
