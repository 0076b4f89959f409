package main

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

func showCommand() *cobra.Command {
	var v view
	cmd := &cobra.Command{
		Use:   "show RUN",
		Short: "Print the figures of a saved run",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			run, err := readRun(args[0])
			if err != nil {
				return err
			}
			if err := v.load(); err != nil {
				return err
			}
			v.print(cmd.OutOrStdout(), run)
			return nil
		},
	}
	v.flags(cmd)
	return cmd
}

// A view says what to print of a run.
type view struct {
	against     string
	all, misses bool
	before      []result
}

func (v *view) flags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&v.against, "against", "", "list the findings added and removed since the run saved in `FILE`")
	cmd.Flags().BoolVar(&v.all, "all", false, "with --against, compare the full plans, and not only the comments")
	cmd.Flags().BoolVar(&v.misses, "misses", false, "list the commits whose plan does not fit their label")
}

func (v *view) load() (err error) {
	if v.against != "" {
		v.before, err = readRun(v.against)
	}
	return err
}

func (v *view) print(w io.Writer, run []result) {
	printOverall(w, run)
	printRules(w, run)
	for _, r := range run {
		switch {
		case r.Error != "":
			fmt.Fprintf(w, "failed: %s (%s): %s\n", r.commit, r.alias(), r.Error)
		case r.Unanswered:
			fmt.Fprintf(w, "no answer: %s (%s)\n", r.commit, r.alias())
		}
		if v.misses && r.missed() {
			fmt.Fprintf(w, "missed: %s, %s: %s\n", r.commit, r.Label, r.Note)
		}
	}
	if v.against != "" {
		printChanges(w, v.before, run, v.all)
	}
}

func findingsCommand() *cobra.Command {
	var rule string
	var seed, count int
	var all bool
	cmd := &cobra.Command{
		Use:   "findings RUN",
		Short: "Print the findings in a saved run's comments, in a seeded order, to be judged against the code",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			run, err := readRun(args[0])
			var entries []string
			for _, r := range run {
				for _, f := range r.shown(all) {
					if rule == "" || rule == f.Rule {
						entries = append(entries, fmt.Sprintf("%s %s\n  %s\n  %s\n", r.commit, r.alias(), f, f.Detail))
					}
				}
			}
			shuffle(entries, seed, func(entry string) string { return entry })
			if count > 0 {
				entries = entries[:min(count, len(entries))]
			}
			fmt.Fprint(cmd.OutOrStdout(), strings.Join(entries, "\n"))
			return err
		},
	}
	cmd.Flags().StringVar(&rule, "rule", "", "print only the findings of `RULE`")
	cmd.Flags().IntVar(&seed, "seed", 1, "the seed of the order")
	cmd.Flags().IntVarP(&count, "count", "n", 0, "print at most `N`")
	cmd.Flags().BoolVar(&all, "all", false, "take the findings of the full plans too")
	return cmd
}

// shuffle orders items by a seed and their own ids, so that adding an item leaves the order of the others.
func shuffle[T any](items []T, seed int, id func(T) string) {
	slices.SortFunc(items, func(a, b T) int {
		return strings.Compare(digest(strconv.Itoa(seed), id(a)), digest(strconv.Itoa(seed), id(b)))
	})
}
