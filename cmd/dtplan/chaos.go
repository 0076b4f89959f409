package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/org/dtplan-action/internal/chaos"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/suggest"
	"github.com/org/dtplan-action/internal/textfile"
)

func chaosCommand(c *console) *cobra.Command {
	return commandGroup("chaos", "Design, run and write up fault experiments",
		chaosDesignCommand(c), chaosBlastCommand(c), chaosReviewCommand(c), chaosExportCommand(c), chaosRunCommand(c), chaosPostmortemCommand(c),
		chaosGuardCommand(c))
}

// commandGroup is a command that only holds others. Cobra would answer a misspelt one with help and status 0.
func commandGroup(name, short string, members ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{Use: name, Short: short, Args: cobra.ArbitraryArgs, FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return cmd.Help()
			}
			var names []string
			for _, member := range members {
				if !member.Hidden {
					names = append(names, member.Name())
				}
			}
			return badInput(fmt.Errorf("unknown command %q; %s", args[0], suggest.Hint(args[0], names)))
		}}
	group.AddCommand(members...)
	return group
}

// refusedOrBad gives an error from the chaos engine its exit status.
func refusedOrBad(err error) error {
	if _, refused := errors.AsType[chaos.Refusal](err); refused {
		return exitError{exitNo, err}
	}
	return badInput(err)
}

// parseFile reads a file, or standard input for "-", and names it in any error.
func parseFile[T any](c *console, path string, limit int64, parse func([]byte) (T, error)) (parsed T, err error) {
	var text []byte
	if path == "-" {
		text, err = textfile.Read(c.stdin, limit)
		path = "standard input"
	} else {
		text, err = textfile.ReadFile(path, limit)
	}
	if err != nil {
		return parsed, badInput(err)
	}
	if parsed, err = parse(text); err != nil {
		err = badInput(fmt.Errorf("%s: %w", path, err))
	}
	return parsed, err
}

// planArgument lets a command take its plan as an argument or as --plan.
func planArgument(cmd *cobra.Command) func(args []string) (string, error) {
	cmd.Args = cobra.MaximumNArgs(1)
	flag := cmd.Flags().String("plan", "", "the saved plan's `FILE`, if it is not the argument")
	return func(args []string) (string, error) {
		switch {
		case (*flag != "") == (len(args) == 1):
			return "", badInput(errors.New("name one plan, saved from dtplan chaos design, or - for standard input"))
		case *flag != "":
			return *flag, nil
		}
		return args[0], nil
	}
}

func readExperiment(c *console, path string) (*report.Experiment, error) {
	return parseFile(c, path, chaos.LargestPlan, chaos.ReadPlan)
}

// approvedPlan reads a plan that is to be acted on.
func approvedPlan(c *console, path string) (*chaos.Spec, error) {
	e, err := readExperiment(c, path)
	if err != nil {
		return nil, err
	}
	spec, err := chaos.Approve(e)
	return spec, refusedOrBad(err)
}
