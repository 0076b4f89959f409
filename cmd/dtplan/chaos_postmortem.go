package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/org/dtplan-action/internal/chaos"
	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
)

func chaosPostmortemCommand(c *console) *cobra.Command {
	var account chaos.Account
	var logPath, customers string
	cmd := &cobra.Command{Use: "postmortem --plan PLAN --result-log FILE", Short: "Write a blameless account of an experiment that has run"}
	cmd.Flags().StringVar(&logPath, "result-log", "", "the `FILE` that chaos run wrote, or your notes")
	cmd.Flags().StringVar(&customers, "reached-customers", "unknown", "whether customers noticed: `yes|no`")
	cmd.Flags().StringArrayVar(&account.FollowUps, "follow-up", nil, "add `TEXT` as a follow-up")
	_ = cmd.MarkFlagRequired("result-log") // This fails only for a flag that does not exist.
	plan, output := planArgument(cmd), formatFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		path, err := plan(args)
		if err != nil {
			return err
		}
		var understood bool
		if account.ReachedCustomers, understood = chaos.YesNo(customers); !understood {
			return badInput(fmt.Errorf("--reached-customers is %q; write yes or no", customers))
		}
		if account.Plan, err = readExperiment(c, path); err != nil {
			return err
		}
		p, err := parseFile(c, logPath, chaos.LargestLog, func(log []byte) (*report.Postmortem, error) {
			account.Log = log
			return chaos.Postmortem(account)
		})
		if err != nil {
			return err
		}
		fmt.Fprint(c.stderr, render.BlameWarnings(p.Blame))
		return output.print(c.stdout, views{report: p,
			text:     func() string { return render.PostmortemText(p, c.style()) },
			markdown: func() string { return render.PostmortemMarkdown(p) }})
	}
	return cmd
}
