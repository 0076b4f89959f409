package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/org/dtplan-action/internal/chaos"
	"github.com/org/dtplan-action/internal/render"
)

const largestTestPlan = 64 << 20

func chaosDesignCommand(c *console) *cobra.Command {
	var request chaos.Request
	var from, scenario string
	cmd := &cobra.Command{
		Use:   "design",
		Short: "Write an experiment's plan; without abort criteria there is none",
		Example: `  dtplan chaos design --target checkout-svc --hypothesis "p99 < 500ms when payment slows" \
    --attack latency --magnitude "+200ms" --abort-if "p99 > 1000ms OR error_rate > +1pp"`,
		Args: cobra.NoArgs,
	}
	request.Bind(cmd.Flags())
	cmd.Flags().StringVar(&from, "from", "", "start from a scenario of the test plan in `FILE`")
	cmd.Flags().StringVar(&scenario, "scenario", "", "that scenario's `ID` (default S1)")
	cmd.Flags().SortFlags = false
	output := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := startFromScenario(c, &request, from, scenario); err != nil {
			return err
		}
		if c.interactive() {
			asked := make(chan struct{})
			go func() {
				defer close(asked)
				askForMissing(c, &request)
			}()
			select {
			case <-asked:
			case <-cmd.Context().Done():
				return badInput(errors.New("interrupted"))
			}
		}
		e, err := chaos.Design(request)
		if err != nil {
			return refusedOrBad(err)
		}
		return output.print(c.stdout, views{report: e,
			text:     func() string { return render.ExperimentText(e, c.style()) },
			markdown: func() string { return render.ExperimentMarkdown(e) },
			comment:  func() string { return render.ExperimentComment(e) }})
	}
	return cmd
}

func startFromScenario(c *console, request *chaos.Request, from, scenario string) error {
	if from == "" && scenario != "" {
		return badInput(errors.New("--scenario needs --from, the test plan that holds it"))
	} else if from == "" {
		return nil
	}
	data := from
	if stem, isDocument := strings.CutSuffix(from, ".md"); isDocument {
		data = stem + ".json"
		if _, err := os.Stat(data); err != nil {
			return badInput(fmt.Errorf("the data of %s is read from the JSON that dtplan plan --write saves beside it: %w", from, err))
		}
	}
	plan, err := parseFile(c, data, largestTestPlan, chaos.ReadTestPlan)
	if err != nil {
		return err
	}
	if from != "-" {
		plan.Path = cmp.Or(plan.Path, from)
	}
	return badInput(request.StartFrom(plan, cmp.Or(scenario, "S1")))
}

// askForMissing asks until the request is whole. An empty answer gives up, and Design then says what is missing.
func askForMissing(c *console, request *chaos.Request) {
	answers := bufio.NewScanner(c.stdin)
	for missing := request.Missing(); len(missing) > 0; missing = request.Missing() {
		q := missing[0]
		fmt.Fprintf(c.stderr, "%s\n--%s: ", q.Prompt, q.Flag)
		if !answers.Scan() || strings.TrimSpace(answers.Text()) == "" {
			return
		}
		if err := q.Check(answers.Text()); err != nil {
			fmt.Fprintln(c.stderr, err)
		} else {
			*q.Answer = answers.Text()
		}
	}
}

func chaosBlastCommand(c *console) *cobra.Command {
	var radius chaos.Radius
	cmd := &cobra.Command{
		Use:     "blast",
		Short:   "Work out how many users and how much error budget an experiment takes",
		Example: "  dtplan chaos blast --traffic-share 0.05 --user-pop 1000000 --duration-min 15",
		Args:    cobra.NoArgs,
	}
	radius.Bind(cmd.Flags())
	// This fails only for a flag that does not exist.
	_ = errors.Join(cmd.MarkFlagRequired("traffic-share"), cmd.MarkFlagRequired("duration-min"))
	output := formatFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		b, err := chaos.Blast(radius)
		if err != nil {
			return badInput(err)
		}
		return output.print(c.stdout, views{report: b,
			text:     func() string { return render.BlastText(b, c.style()) },
			markdown: func() string { return render.BlastMarkdown(b) }})
	}
	return cmd
}
