//go:build unix

package live

import (
	"context"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// AbortOnSignals ends the context on the signals by which a terminal would end or suspend the process with the fault on.
func AbortOnSignals(ctx context.Context) (context.Context, context.CancelFunc) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	// These stop a background job that uses its terminal.
	signal.Ignore(syscall.SIGTTIN, syscall.SIGTTOU)
	return signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGTSTP)
}

// detach keeps a process from the signals that are sent to this one's group or terminal.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }
