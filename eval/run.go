package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
)

func runCommand() *cobra.Command {
	var r runner
	var v view
	var save string
	cmd := &cobra.Command{
		Use:   "run LIST...",
		Short: "Plan the listed commits, and print the figures",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, names []string) error {
			if err := v.load(); err != nil {
				return err
			}
			run, err := r.run(cmd.Context(), names, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			v.print(cmd.OutOrStdout(), run)
			if slices.ContainsFunc(run, func(r result) bool { return r.Error != "" }) {
				err = errors.New("some commits could not be planned")
			}
			return errors.Join(err, saveRun(save, run))
		},
	}
	r.flags(cmd)
	v.flags(cmd)
	cmd.Flags().StringVar(&save, "save", "", "save the run in `FILE`")
	cmd.Flags().StringVar(&r.answers, "answers", "", "plan with the answers in `FOLDER`: NAME.json for the brief NAME.txt")
	cmd.Flags().StringVar(&r.model, "model", "", "plan with the model `PROVIDER/NAME`")
	cmd.MarkFlagsMutuallyExclusive("answers", "model")
	return cmd
}

type runner struct {
	planner
	answers, model string
}

func (r *runner) run(ctx context.Context, names []string, progress io.Writer) ([]result, error) {
	commits, err := r.commits(names)
	if err != nil {
		return nil, err
	}
	if r.answers != "" {
		// dtplan reads the file from the clone's folder.
		if r.answers, err = filepath.Abs(r.answers); err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(commits, func(c commit) bool { return r.answer(c) != "" }) {
			return nil, fmt.Errorf("%s has no answer to these commits, such as %s.json", r.answers, commits[0].alias())
		}
	}
	var run []result
	for i, c := range commits {
		run = append(run, r.result(ctx, c))
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if (i+1)%25 == 0 {
			fmt.Fprintf(progress, "planned %d of %d\n", i+1, len(commits))
		}
	}
	return run, nil
}

// answer returns the file with a commit's answer, if there is one.
func (r *runner) answer(c commit) string {
	file := filepath.Join(r.answers, c.alias()+".json")
	if _, err := os.Stat(file); err != nil {
		return ""
	}
	return file
}

func (r *runner) result(ctx context.Context, c commit) result {
	res := result{commit: c}
	flags := []string{"--format", "json"}
	switch {
	case r.model != "":
		flags = append(flags, "--model", r.model)
	case r.answers == "":
	case r.answer(c) == "":
		res.Unanswered = true
	default:
		flags = append(flags, "--answer", r.answer(c))
	}
	out, cpu, err := r.plan(ctx, c, flags...)
	if err == nil {
		err = res.read(out)
	}
	if err != nil {
		res.Error = err.Error()
	}
	res.CPU = cpu.Seconds()
	return res
}

func saveRun(file string, run []result) error {
	if file == "" {
		return nil
	}
	var text bytes.Buffer
	if err := writeRows(&text, run); err != nil {
		return err
	}
	return os.WriteFile(file, text.Bytes(), 0o644)
}
