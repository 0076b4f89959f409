package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func run(ctx context.Context, args []string, c *console) (status int) {
	defer func() {
		// Go's own status for a panic is 2, which would blame the caller.
		if cause := recover(); cause != nil {
			fmt.Fprintf(c.stderr, "dtplan: internal error: %v\n%s", cause, debug.Stack())
			status = exitInternal
		}
	}()
	started := false
	root := rootCommand(c, func() { started = true })
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !started {
		err = badInput(fmt.Errorf("%w\nRun '%s --help' for usage", err, cmd.CommandPath()))
	}
	return exitStatus(err, c.stderr)
}

// rootCommand calls started once a command's arguments have been accepted.
func rootCommand(c *console, started func()) *cobra.Command {
	var dir string
	root := &cobra.Command{
		Use:           "dtplan",
		Short:         "Test plans, flake traces and fault experiments for stateful and distributed systems",
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
				return err
			}
			started()
			if dir == "" {
				return nil
			}
			return badInput(os.Chdir(dir))
		},
	}
	root.PersistentFlags().StringVarP(&dir, "directory", "C", "", "run as if started in `DIR`")
	for _, command := range commands {
		root.AddCommand(command(c))
	}
	root.SetIn(c.stdin)
	root.SetOut(c.stdout)
	root.SetErr(c.stderr)
	return root
}
