//go:build !unix

package live

import (
	"context"
	"os/exec"
)

// AbortOnSignals has nothing to add here: a closed console arrives as SIGTERM.
func AbortOnSignals(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithCancel(ctx)
}

func detach(*exec.Cmd) {}
