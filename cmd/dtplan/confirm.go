package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/confirm"
	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/git"
	"github.com/org/dtplan-action/internal/model"
	"github.com/org/dtplan-action/internal/premerge"
	"github.com/org/dtplan-action/internal/render"
)

// confirmer is one run of dtplan confirm.
type confirmer struct {
	planner
	confirm.Request
	planFile, traceFile string
	noStress            bool
}

func confirmCommand(c *console) *cobra.Command {
	f := &confirmer{planner: planner{console: c}}
	cmd := &cobra.Command{
		Use:   "confirm [flags] [-- COMMAND...]",
		Short: "Run a plan's tests, and show which defects they reproduce",
		Long: `Run a plan's tests in a scratch copy of the checkout, and show which defects they reproduce.

Without --plan, the change is planned first, as by dtplan plan. With a model, it is also asked to repair
a test that does not build, and for a patch. The command only says how the project's tests are run.

In the time that is left, the Go tests that reach the change are run with short pauses at its lines, to
show a data race, a panic or a deadlock, and the Go tests that it adds are searched for a flake.

The tests are code that a model or a pull request may have written, and they run with your rights.

Exit status: 0 nothing was reproduced or found, 1 something was, 2 wrong call, 3 interrupted before that.`,
		Example: `  dtplan confirm --model anthropic/NAME      from this branch to failing tests
  dtplan confirm --answer answer.json --fix  and apply the tests and their patches
  dtplan confirm --plan plan.json -- go test -tags integration ./...
  dtplan confirm --model anthropic/NAME --trace trace.json`,
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVar(&f.planFile, "plan", "", "confirm the plan saved as JSON in `FILE`, or - for standard input")
	flags.StringVar(&f.base, "base", "", "plan what was done since `REV` (default: the merge base with the default branch)")
	flags.StringVar(&f.diff, "diff", "", "plan the unified diff in `FILE`, or - for standard input")
	flags.BoolVar(&f.project, "project", false, "plan the whole repository")
	flags.StringVar(&f.modelName, "model", "", "have the model `PROVIDER/NAME` read the change (default: $DTPLAN_MODEL)")
	flags.StringVar(&f.answer, "answer", "", "plan with the answer to the brief in `FILE`, or - for standard input")
	flags.StringVar(&f.traceFile, "trace", "", "have the model explain the failures that the trace saved as JSON in `FILE` lays on the change")
	flags.DurationVar(&f.Budget, "budget", experiment.DefaultBudget, "stop after this `time`, and report what is known")
	flags.BoolVar(&f.Write, "write", false, "save the tests that reproduce a defect")
	flags.BoolVar(&f.Fix, "fix", false, "save them, and apply the patches that make them pass")
	flags.BoolVar(&f.noStress, "no-stress", false, "run only the plan's tests: no pauses at the changed lines, and no hunt in the new tests")
	f.format = formatFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("plan", "base", "diff", "project")
	cmd.MarkFlagsMutuallyExclusive("plan", "answer", "trace")
	cmd.MarkFlagsMutuallyExclusive("project", "trace")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := noEmptyFlags(cmd, "plan", "base", "diff", "model", "answer", "trace"); err != nil {
			return err
		}
		if f.Budget <= 0 {
			return badInput(fmt.Errorf("--budget is %s; give a time such as 3m", f.Budget))
		}
		if len(args) > 0 && filepath.Ext(args[0]) == ".json" {
			return badInput(fmt.Errorf("%s is taken for the test command; name a saved plan with --plan", args[0]))
		}
		f.Command = args
		ctx, stop := untilHangUp(cmd.Context())
		defer stop()
		return f.confirm(ctx)
	}
	return cmd
}

func (f *confirmer) confirm(ctx context.Context) (err error) {
	if f.model, err = f.openModel(f.modelName); err != nil {
		return err
	}
	f.Root, f.Dir = ".", "."
	if f.repo, f.outside = git.Open(ctx, "."); f.repo != nil {
		defer f.repo.Close()
		if f.Root = f.repo.Root; f.Root == "" {
			return badInput(errors.New("this repository is bare, so there are no files to test"))
		}
	}
	if f.planFile != "" {
		err = badInput(f.takeSavedPlan(ctx))
	} else {
		err = f.planFirst(ctx)
	}
	if err != nil {
		return err
	}
	settings, err := config.Load(f.Head)
	if err != nil {
		return badInput(err)
	}
	f.Reset, f.CommandFor, f.Secrets = settings.Reset, settings.TestCommand, secrets()
	f.Progress = func(line string) { fmt.Fprintln(f.stderr, "dtplan:", render.LogText(line)) }
	if f.model != nil {
		f.Ask = asker(f.model)
	}
	run := premerge.Run
	if f.noStress || f.traceFile != "" {
		run = confirm.Run
	}
	result, err := run(ctx, f.Request)
	if err != nil {
		return err
	}
	result.Notes = append(f.notes(), result.Notes...)
	if err := f.format.print(f.stdout, views{
		report:   result,
		text:     func() string { return render.ConfirmText(result, f.style()) },
		markdown: func() string { return render.ConfirmMarkdown(result, render.Links{}) },
	}); err != nil {
		return err
	}
	switch {
	case result.Found():
		return exitError{status: exitNo}
	case ctx.Err() != nil:
		return exitError{status: exitUndecided}
	}
	return nil
}

func asker(client *model.Client) func(context.Context, string, json.RawMessage) (string, error) {
	return func(ctx context.Context, question string, schema json.RawMessage) (string, error) {
		reply, err := client.Ask(ctx, model.Question{Text: question, Schema: schema})
		return reply.Text, err
	}
}
