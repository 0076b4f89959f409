package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

func briefsCommand() *cobra.Command {
	var p planner
	cmd := &cobra.Command{
		Use:   "briefs FOLDER LIST...",
		Short: "Write what a model would be sent for each listed commit, under names that tell nothing of it",
		Args:  cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			folder := args[0]
			commits, err := p.commits(args[1:])
			if err != nil {
				return err
			}
			if err := os.MkdirAll(folder, 0o755); err != nil {
				return err
			}
			// In the lists' order, the files' times would give the labels away.
			slices.SortFunc(commits, func(a, b commit) int { return strings.Compare(a.alias(), b.alias()) })
			written := 0
			for _, c := range commits {
				brief, _, err := p.plan(cmd.Context(), c, "--brief")
				if err != nil {
					return fmt.Errorf("%s: %w", c, err)
				}
				if len(bytes.TrimSpace(brief)) == 0 {
					continue
				}
				if err := os.WriteFile(filepath.Join(folder, c.alias()+".txt"), brief, 0o644); err != nil {
					return err
				}
				written++
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%d of %d commits have a brief in %s. Save the answer to NAME.txt as NAME.json.\n", written, len(commits), folder)
			return nil
		},
	}
	p.flags(cmd)
	return cmd
}
