// Command dtplan plans tests for a change, traces failed tests to their cause, and runs fault experiments.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/org/dtplan-action/internal/model"
)

func main() {
	withhold(model.KeyVariable, "INPUT_MODEL_KEY", "INPUT_MODEL-KEY")
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := run(ctx, os.Args[1:], &console{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, getenv: getenv})
	stop()
	os.Exit(status)
}
