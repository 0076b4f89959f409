package bot

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/report"
)

// CheckName names the App's check run, which every planned head has, quiet or not.
const CheckName = "dtplan"

// HiddenPlan is the text in which a check run hands its plan to a confirm job. It is empty for a plan that does not fit.
func HiddenPlan(plan *report.Plan) string {
	if line := stateLine(plan); len(line) <= maxComment {
		return line
	}
	return ""
}

// AwaitPlan returns the plan that the App has made of a head, once its check run is there.
func (b *Bot) AwaitPlan(ctx context.Context, pr github.PullRequest, longest time.Duration) (*report.Plan, error) {
	var waited time.Duration
	for pause := 2 * time.Second; ; pause = min(pause*3/2, 30*time.Second) {
		checks, err := b.GitHub.Checks(ctx, b.Repo, pr.HeadSHA, CheckName)
		if err != nil && !github.IsTransient(err) {
			return nil, err
		}
		for _, check := range checks {
			// Several pull requests may have this head.
			if !strings.HasPrefix(check.ExternalID, fmt.Sprint(pr.Number, "/")) {
				continue
			}
			if plan := readState[*report.Plan](check.Text); plan != nil {
				return plan, nil
			}
			return nil, errors.New("the App's check run holds no plan")
		}
		if waited >= longest {
			return nil, fmt.Errorf("the App has not planned this commit after %s", waited.Round(time.Minute))
		}
		if err := b.GitHub.Wait(ctx, pause); err != nil {
			return nil, err
		}
		waited += pause
	}
}
