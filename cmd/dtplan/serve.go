package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/org/dtplan-action/app"
)

func serveCommand(c *console) *cobra.Command {
	var addr string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the GitHub App",
		Long: `Run the GitHub App: plans and traces for every repository that installs it.

With no settings it keeps its data in dtplan.db, and prints the address and the
token with which to register an App. For an App that exists, set DTPLAN_APP_ID,
DTPLAN_PRIVATE_KEY_FILE and DTPLAN_WEBHOOK_SECRET. DTPLAN_DATABASE is a file path
or a postgres:// URL, and DTPLAN_GITHUB_API_URL selects GitHub Enterprise.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := app.Main(cmd.Context(), app.Process{
				Addr: addr, Args: []string{"serve"}, Getenv: c.getenv, Stdin: c.stdin, Stdout: c.stdout, Stderr: c.stderr,
			})
			if errors.Is(err, app.ErrSettings) {
				return badInput(err)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&addr, "addr", "127.0.0.1:8080", "listen on `HOST:PORT`")
	return cmd
}
