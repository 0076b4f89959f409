package main

import (
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/org/dtplan-action/internal/chaos"
	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
)

func chaosReviewCommand(c *console) *cobra.Command {
	cmd := &cobra.Command{Use: "review PLAN|FOLDER", Short: "Judge one plan's safety, or a folder of past experiments"}
	plan, output := planArgument(cmd), formatFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		path, err := plan(args)
		if err != nil {
			return err
		}
		review, err := reviewPath(c, path)
		if err != nil {
			return err
		}
		err = output.print(c.stdout, views{report: review,
			text:     func() string { return render.ChaosReviewText(review, c.style()) },
			markdown: func() string { return render.ChaosReviewMarkdown(review) }})
		if err != nil || review.Status == report.CheckMet {
			return err
		}
		return exitError{status: map[string]int{report.CheckNotMet: exitNo, report.CheckUnknown: exitUndecided}[review.Status]}
	}
	return cmd
}

func reviewPath(c *console, path string) (*report.ChaosReview, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		review, err := chaos.ReviewFolder(os.DirFS(path), path, time.Now())
		if err != nil {
			return nil, badInput(fmt.Errorf("%s: %w", path, err))
		}
		return review, nil
	}
	e, err := readExperiment(c, path)
	if err != nil {
		return nil, err
	}
	return chaos.Review(e), nil
}
