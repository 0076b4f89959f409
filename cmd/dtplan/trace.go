package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/trace"
)

func traceCommand(c *console) *cobra.Command {
	var request trace.Request
	var from []string
	var modelName string
	cmd := &cobra.Command{
		Use:   "trace [flags] [-- COMMAND...]",
		Short: "Find out by experiment why a test failed",
		Long: `Trace a failed test to its cause, prove it, and look for a fix.

With a command alone, trace runs it and traces what fails. With --from, it starts from a
recorded failure. With --test, it hunts for a flake in one test. In both, the command only
says how the tests are run.

Exit status: 0 nothing failed, 1 a test is flaky or broken or the command failed,
2 wrong call, 3 not reproduced.`,
		Example: `  dtplan trace -- go test -shuffle=on ./...
  dtplan trace --base main -- make test
  dtplan trace --from job.log --fix
  dtplan trace --test TestReconnect -- go test ./client`,
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringArrayVar(&from, "from", nil, "start from the failures in `FILE`: a log, go test -json output or JUnit XML; - is standard input")
	flags.StringVar(&request.Test, "test", "", "trace only the test `ID`, spelled as its runner prints it")
	flags.StringVar(&request.Base, "base", "", "also ask whether `REV` fails the same way")
	flags.DurationVar(&request.Budget, "budget", experiment.DefaultBudget, "stop after this `time`, and report what is known")
	flags.BoolVar(&request.Fix, "fix", false, "apply the patch, if it was verified")
	flags.StringVar(&modelName, "model", "", "ask the model `PROVIDER/NAME` for a patch where dtplan has none")
	flags.StringArrayVar(&request.Force, "force", nil, "run the test under a `condition` from a repro line, instead of tracing it")
	output := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if request.Budget <= 0 {
			return badInput(fmt.Errorf("--budget is %s; give a time such as 3m", request.Budget))
		}
		// Only the flag names a model: a trace wraps test jobs, whose environment may name one for other ends.
		if modelName != "" {
			client, err := c.openModel(modelName)
			if err != nil {
				return err
			}
			request.Ask = asker(client)
		}
		// Standard output is for the result, so the command's own output goes beside the progress.
		request.Command, request.Stdout, request.Stderr = args, c.stderr, c.stderr
		request.Progress = func(line string) { fmt.Fprintln(c.stderr, "dtplan:", render.LogText(line)) }
		if err := errors.Join(readTraceLogs(c, from, &request), readTraceSettings(&request)); err != nil {
			return badInput(err)
		}
		ctx, stop := untilHangUp(cmd.Context())
		defer stop()
		result, err := trace.Run(ctx, request)
		if errors.As(err, new(trace.InputError)) {
			return badInput(err)
		} else if err != nil {
			return err
		}
		if len(result.Results) == 0 && len(from) > 0 && result.Status == report.TraceDone && !trace.ShowsTests(request.Logs) {
			return badInput(fmt.Errorf("%s holds no test results; give the log of the step that ran the tests, go test -json output or JUnit XML", from[0]))
		}
		if err := output.print(c.stdout, views{
			report:   result,
			text:     func() string { return render.TraceText(result, c.style()) },
			markdown: func() string { return render.TraceMarkdown(result, render.Links{}, render.TraceOptions{}) },
			comment:  func() string { return render.TraceComment(result, render.Links{}, render.TraceOptions{}) },
		}); err != nil {
			return err
		}
		if wrapped := len(from) == 0 && request.Test == ""; wrapped && result.ExitStatus == 0 && len(result.Results) > 0 {
			// These passed on a retry. They are reported, and the job keeps its status.
			return nil
		}
		return traceExit(result)
	}
	return cmd
}

// untilHangUp ends with the terminal. Tests run in process groups of their own, which its closing would not reach.
func untilHangUp(ctx context.Context) (context.Context, context.CancelFunc) {
	if signal.Ignored(syscall.SIGHUP) {
		return context.WithCancel(ctx)
	}
	return signal.NotifyContext(ctx, syscall.SIGHUP)
}

func readTraceLogs(c *console, names []string, request *trace.Request) error {
	for _, name := range names {
		source := io.NopCloser(c.stdin)
		if name != "-" {
			file, err := os.Open(name)
			if err != nil {
				return fmt.Errorf("--from: %w", err)
			}
			source = file
		}
		data, err := io.ReadAll(io.LimitReader(source, trace.MaxLog+1))
		source.Close()
		if err != nil {
			return fmt.Errorf("--from: %w", err)
		}
		request.Logs = append(request.Logs, trace.Log{Name: name, Data: data})
	}
	return nil
}

func readTraceSettings(request *trace.Request) error {
	dir, err := filepath.Abs(".")
	if err != nil {
		return err
	}
	settings, err := config.Load(os.DirFS(experiment.Root(dir)))
	request.Reset, request.CommandFor = settings.Reset, settings.TestCommand
	return err
}

func traceExit(result *report.Trace) error {
	switch verdict := result.Verdict(); {
	case result.ExitStatus != 0, verdict == report.VerdictFlaky, verdict == report.VerdictBroken, verdict == report.VerdictBuildFailed:
		return exitError{status: exitNo}
	case verdict != "", result.Status != report.TraceDone:
		return exitError{status: exitUndecided}
	}
	return nil
}
