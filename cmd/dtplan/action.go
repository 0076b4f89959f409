package main

import (
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/org/dtplan-action/action"
)

func actionCommand(c *console) *cobra.Command {
	return &cobra.Command{
		Use:   "action",
		Short: "Run as a step of a GitHub workflow",
		Long:  "Run as a step of a GitHub workflow. The inputs come from INPUT_* variables, and the event from GITHUB_* ones.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// A Go program that crashes exits with 2, which action/run.sh would take for a mistake in the workflow.
			debug.SetTraceback("crash")
			if status := action.Main(cmd.Context(), environ(), c.stdout); status != 0 {
				return exitError{status: status}
			}
			return nil
		},
	}
}
