package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/org/dtplan-action/internal/chaos/live"
	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/redact"
	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
)

func chaosRunCommand(c *console) *cobra.Command {
	var o live.Options
	var logPath string
	var keep bool
	cmd := &cobra.Command{
		Use:     "run PLAN",
		Short:   "Run a plan through Toxiproxy, watch it, and roll it back",
		Example: "  dtplan chaos run plan.md --listen 127.0.0.1:9001 --upstream 127.0.0.1:9000 --probe http://127.0.0.1:8080/checkout",
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.Upstream, "upstream", "", "the `HOST:PORT` that the built-in proxy forwards to")
	flags.StringVar(&o.Listen, "listen", "", "the `HOST:PORT` that it listens on (default: a free port on loopback)")
	flags.BoolVar(&keep, "keep-proxy", false, "go on forwarding after the run, until interrupted")
	flags.StringVar(&o.Toxiproxy, "toxiproxy", "", "instead, the `URL` of a Toxiproxy server")
	flags.StringVar(&o.Proxy, "proxy", "", "the `NAME` of the proxy on that server")
	flags.StringVar(&o.Probe, "probe", "", "measure latency and error_rate by requests to `URL`; {proxy} is the proxy's address")
	flags.StringArrayVar(&o.Headers, "header", nil, "send `\"NAME: VALUE\"` with each probe")
	flags.IntVar(&o.Requests, "requests", 20, "the `NUMBER` of probes in a reading")
	flags.StringVar(&o.Prometheus, "prometheus", "", "the `URL` of a Prometheus server")
	flags.StringArrayVar(&o.Metrics, "metric", nil, "measure a metric by `NAME=QUERY`, in seconds or as a share of 1")
	flags.StringArrayVar(&o.Commands, "command", nil, "measure a metric by `NAME=COMMAND`, whose last line is the value")
	flags.DurationVar(&o.Interval, "interval", 0, "the `TIME` between readings (default 1s, or a quarter more than the longest latency limit)")
	flags.DurationVar(&o.Timeout, "timeout", 0, "the `TIME` that a reading may take (default: the interval, and past every latency limit)")
	flags.DurationVar(&o.Wait, "wait", 10*time.Second, "the `TIME` that the steady state may take to show, and to come back")
	flags.StringVar(&o.LandedIf, "landed-if", "", "the `CRITERIA` that show that the fault has hit")
	flags.StringVar(&o.KillFile, "kill-file", "", "abort once `FILE` exists")
	flags.StringVar(&logPath, "result-log", "", "write the result log to `FILE`, which must be new (default NAME-TIME.jsonl)")
	plan, output := planArgument(cmd), formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		path, err := plan(args)
		if err != nil {
			return err
		}
		spec, err := approvedPlan(c, path)
		if err != nil {
			return err
		}
		self, err := os.Executable()
		if err != nil {
			return err
		}
		o.GuardCommand = []string{self, "chaos", "guard"}
		runner, err := live.New(spec, o)
		if err != nil {
			return refusedOrBad(err)
		}
		defer runner.Close()
		ctx, stop := live.AbortOnSignals(cmd.Context())
		defer stop()

		secrets := secrets()
		secrets.AddCommand(proc.Join(slices.Concat(o.Headers, o.Commands, []string{o.Probe, o.Prometheus, o.Toxiproxy})))
		result, err := runLogged(ctx, c, runner, secrets, logPath)
		if result == nil {
			return err
		}
		err = errors.Join(err, output.print(c.stdout, views{report: result,
			text:     func() string { return render.ChaosRunText(result, c.style()) },
			markdown: func() string { return render.ChaosRunMarkdown(result) }}))
		status := runStatus(result)
		if keep && o.Upstream != "" && status != exitInternal && ctx.Err() == nil {
			fmt.Fprintln(c.stderr, "The proxy forwards without the fault until you interrupt it.")
			<-ctx.Done()
		}
		if err != nil || status == 0 {
			return err
		}
		return exitError{status: status}
	}
	return cmd
}

func chaosGuardCommand(c *console) *cobra.Command {
	return &cobra.Command{Use: "guard", Short: "Remove the fault of a run that was killed or stopped", Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return live.Guard(cmd.Context(), c.stdin) }}
}

// runLogged writes each event as it happens, so that a run that is killed leaves its log.
func runLogged(ctx context.Context, c *console, runner *live.Runner, secrets *redact.Secrets, path string) (*report.ChaosRun, error) {
	header := runner.Header()
	path = cmp.Or(path, header.Experiment+header.Started.Format("-20060102-150405.000")+".jsonl")
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return nil, badInput(fmt.Errorf("the result log: %w; name a new file with --result-log", err))
	}
	log := json.NewEncoder(file)
	log.SetEscapeHTML(false)
	unwritten := log.Encode(header)
	fmt.Fprintln(c.stderr, "The result log is", path)
	result := runner.Run(ctx, header, func(e report.ChaosEvent) {
		secrets.Report(&e)
		unwritten = cmp.Or(unwritten, log.Encode(e))
		fmt.Fprint(c.stderr, render.ChaosProgress(header.Started, e))
	})
	secrets.Report(result)
	return result, cmp.Or(unwritten, file.Close())
}

func runStatus(result *report.ChaosRun) int {
	switch {
	case slices.ContainsFunc(result.Events, func(e report.ChaosEvent) bool { return e.Event == report.EventStuck }):
		return exitInternal
	case result.Outcome == report.OutcomeHeld:
		return 0
	case result.Outcome == report.OutcomeInconclusive:
		return exitUndecided
	}
	return exitNo
}
