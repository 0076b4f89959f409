// Eval measures the planner on public commits. It reads local clones, and builds and runs none of their code.
// README.md has the method.
package main

import (
	"context"
	"os"
	"os/signal"

	"github.com/spf13/cobra"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := rootCommand().ExecuteContext(ctx)
	stop()
	if err != nil {
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:               "eval",
		Short:             "Measure the planner on public commits",
		Long:              "Measure the planner on public commits.\n\nA LIST is the name of a list in eval/lists, such as hindsight, or a .json file of the same form.",
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.AddCommand(runCommand(), showCommand(), findingsCommand(), sampleCommand(), briefsCommand())
	return root
}
