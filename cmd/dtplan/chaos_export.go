package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/org/dtplan-action/internal/chaos/export"
)

func chaosExportCommand(c *console) *cobra.Command {
	var o export.Options
	cmd := &cobra.Command{
		Use:     "export PLAN --to TOOL",
		Short:   "Write a plan for another tool, abort rule included",
		Example: "  dtplan chaos export plan.md --to chaos-mesh --prometheus http://prometheus.example:9090",
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.To, "to", "", "the `TOOL`: "+strings.Join(export.Names(), ", "))
	flags.StringVar(&o.Prometheus, "prometheus", "", "the `URL` of the Prometheus that is to evaluate the abort rule")
	flags.StringArrayVar(&o.Metrics, "metric", nil, "measure a metric by `NAME=QUERY`, in seconds or as a share of 1")
	flags.StringVar(&o.AbortURL, "abort-url", "", "instead of Prometheus, a `URL` that answers 200 until the abort rule is met")
	flags.StringVar(&o.Selector, "selector", "", "the target's label or tag, as `KEY=VALUE` (default app=TARGET)")
	flags.StringVar(&o.Namespace, "namespace", "default", "the target's Kubernetes `NAMESPACE`")
	flags.IntVar(&o.Replicas, "replicas", 0, "the `NUMBER` of instances that the target has, to check the radius against")
	flags.IntVar(&o.Port, "port", 0, "the target's HTTP `PORT`, for the error attack")
	flags.StringVar(&o.ServiceAccount, "service-account", "", "Litmus, AWS FIS: the Kubernetes service account's `NAME`")
	flags.StringVar(&o.Toxiproxy, "toxiproxy", "", "Chaos Toolkit: the Toxiproxy server's `URL`")
	flags.StringVar(&o.Proxy, "proxy", "", "Chaos Toolkit: the proxy's `NAME`")
	flags.StringVar(&o.AlarmARN, "alarm-arn", "", "AWS FIS: the `ARN` of the CloudWatch alarm that holds the abort rule")
	flags.StringVar(&o.RoleARN, "role-arn", "", "AWS FIS: the `ARN` of the role to act as")
	flags.StringVar(&o.Cluster, "cluster", "", "AWS FIS: the EKS cluster's `NAME`")
	// These fail only for a flag that does not exist.
	_ = cmd.MarkFlagRequired("to")
	_ = cmd.RegisterFlagCompletionFunc("to", cobra.FixedCompletions(export.Names(), cobra.ShellCompDirectiveNoFileComp))
	plan := planArgument(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		path, err := plan(args)
		if err != nil {
			return err
		}
		spec, err := approvedPlan(c, path)
		if err != nil {
			return err
		}
		result, err := export.Export(spec, o)
		if err != nil {
			return refusedOrBad(err)
		}
		for _, note := range result.Notes {
			fmt.Fprintln(c.stderr, "note:", note)
		}
		_, err = c.stdout.Write(result.Text)
		return err
	}
	return cmd
}
