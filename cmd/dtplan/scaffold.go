package main

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"time"

	"github.com/spf13/cobra"

	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/scaffold"
)

// fileAndFunction splits after the file's extension, since a drive and a route may hold colons too.
var fileAndFunction = regexp.MustCompile(`^(.+?\.\w+)::?(.+)$`)

func scaffoldCommand(c *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "scaffold edge|api FILE:FUNCTION",
		Short: "Write first tests for a Go, Python or TypeScript function",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	var edgeRequest, apiRequest scaffold.Request
	edge := scaffoldStyle(c, scaffold.Edge, &edgeRequest, 3*time.Second, &cobra.Command{
		Use:     "edge FILE:FUNCTION",
		Short:   "Call a pure function with edge cases, and write them as a table test",
		Example: "  dtplan scaffold edge pricing/price.go:Discount",
	})
	cmd.AddCommand(edge, scaffoldStyle(c, scaffold.API, &apiRequest, 10*time.Second, &cobra.Command{
		Use:     "api FILE:FUNCTION",
		Short:   "Send an HTTP handler one good request, and write that as a test",
		Example: "  dtplan scaffold api server/orders.go:Server.CreateOrder\n  dtplan scaffold api 'src/routes.ts:post /orders'",
	}))
	return cmd
}

func scaffoldStyle(
	c *console, write func(context.Context, scaffold.Request) (*report.Scaffold, error), r *scaffold.Request, limit time.Duration, cmd *cobra.Command,
) *cobra.Command {
	cmd.Args = cobra.ExactArgs(1)
	cmd.Flags().BoolVar(&r.Force, "force", false, "replace the test file if it is there")
	cmd.Flags().BoolVar(&r.Impure, "impure", false, "run the code unconfined, free to change files and use the network")
	cmd.Flags().DurationVar(&r.Limit, "timeout", limit, "the `TIME` after which one call counts as hung")
	output := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		match := fileAndFunction.FindStringSubmatch(args[0])
		switch {
		case match == nil:
			return badInput(fmt.Errorf("%q names no function; write FILE:FUNCTION, as in price.go:Discount", args[0]))
		case r.Limit <= 0:
			return badInput(fmt.Errorf("--timeout is %s; give a time above zero, such as 5s", r.Limit))
		}
		r.File, r.Function, r.Env, r.Log = match[1], match[2], os.Environ(), c.stderr
		doc, err := write(cmd.Context(), *r)
		if err != nil {
			return badInput(err)
		}
		err = output.print(c.stdout, views{report: doc,
			text:     func() string { return render.ScaffoldText(doc, c.style()) },
			markdown: func() string { return render.ScaffoldMarkdown(doc) }})
		if err == nil && !doc.Passes {
			return exitError{status: exitUndecided}
		}
		return err
	}
	return cmd
}
