package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/org/dtplan-action/internal/history"
	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
)

func checkCommand(c *console) *cobra.Command {
	var o history.Options
	var page, elle, timeUnit string
	cmd := &cobra.Command{
		Use:     "check FILE --checker NAME",
		Short:   "Check a recorded history against a promise",
		Example: "  dtplan check history.jsonl --checker linearizable --model cas-register",
		Args:    cobra.ExactArgs(1),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.Checker, "checker", "", "the promise's `NAME`: "+strings.Join(history.Checkers(), ", "))
	flags.StringVar(&o.Model, "model", "", "linearizable: the object's `NAME`: "+strings.Join(history.Models(), ", ")+" (default: by the operations' types)")
	flags.StringVar(&o.Initial, "initial", "", "linearizable: the `VALUE` that each register, map entry or counter starts with")
	flags.DurationVar(&o.Timeout, "timeout", time.Minute, "linearizable: the `TIME` after which the verdict is unknown, or 0 for none")
	flags.StringVar(&o.Total, "total", "", "ledger: the `NUMBER` that the balances add up to (default: the first read's)")
	flags.StringVar(&o.MaxRatio, "max-ratio", "", "fairness: the `NUMBER` of times that one tenant's p95 may be another's (default 3)")
	flags.StringVar(&o.SLO, "slo", "", "slo: the `CRITERIA`, such as \"p99 < 500ms AND error_rate < 1%\"")
	flags.StringVar(&timeUnit, "time-unit", "", "the `UNIT` of the times and of a lease's length: ns, us, ms or s (default ns, if that is plausible)")
	flags.StringVar(&elle, "elle", "", "transactions: the `FILE` to write for Elle (default: NAME.elle.edn beside the history)")
	flags.StringVar(&page, "html", "", "draw the verdict, and any violation, as a page in `FILE`")
	// These fail only for a flag that does not exist.
	_ = cmd.MarkFlagRequired("checker")
	_ = cmd.RegisterFlagCompletionFunc("checker", cobra.FixedCompletions(history.Checkers(), cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("model", cobra.FixedCompletions(history.Models(), cobra.ShellCompDirectiveNoFileComp))
	output := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		unit, err := history.ParseTimeUnit(timeUnit)
		if err := errors.Join(err, o.Validate()); err != nil {
			return badInput(err)
		}
		result, err := parseFile(c, args[0], history.LargestFile, func(text []byte) (*report.Check, error) {
			h, err := history.ReadIn(text, unit)
			if err != nil {
				return nil, err
			}
			result, err := history.Check(cmd.Context(), h, o)
			if err == nil && result.Checker == history.Transactions {
				err = writeForElle(h, result, args[0], elle)
			}
			return result, err
		})
		if err != nil {
			return err
		}
		err = output.print(c.stdout, views{report: result,
			text:     func() string { return render.CheckText(result, c.style()) },
			markdown: func() string { return render.CheckMarkdown(result) }})
		if err = errors.Join(err, writePage(c, result, args[0], page)); err != nil || result.Verdict == report.HistoryValid {
			return err
		}
		return exitError{status: map[string]int{report.HistoryInvalid: exitNo, report.HistoryUnknown: exitUndecided}[result.Verdict]}
	}
	return cmd
}

func writePage(c *console, result *report.Check, source, path string) error {
	if path == "" {
		if len(result.Violation) > 1 && result.Model != "" {
			fmt.Fprintln(c.stderr, "To see it drawn, add --html FILE.")
		}
		return nil
	}
	page, err := render.CheckHTML(result)
	if err != nil {
		return err
	}
	return badInput(writeBeside(source, path, []byte(page)))
}

func writeForElle(h *history.History, result *report.Check, source, path string) error {
	edn, model, err := history.ForElle(h)
	switch {
	case err != nil:
		return err
	case edn == nil:
		result.Reason = "The history has no `txn` operation, so there is nothing to write for Elle."
		return nil
	case path == "" && source == "-":
		return errors.New("name the file to write with --elle")
	case path == "":
		path = strings.TrimSuffix(source, filepath.Ext(source)) + ".elle.edn"
	}
	result.Reason += " The history is written out for it; run " + report.Code("java -jar elle-cli.jar --model "+model+" "+proc.Quote(path)) + "."
	return writeBeside(source, path, edn)
}

// writeBeside writes a file that is made from a history, and never over it.
func writeBeside(source, path string, content []byte) error {
	history, err := os.Stat(source)
	if target, err2 := os.Stat(path); err == nil && err2 == nil && os.SameFile(history, target) {
		return fmt.Errorf("%s is the history itself; name another file", path)
	}
	return os.WriteFile(path, content, 0o644)
}
