package app

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/org/dtplan-action/app/internal/queue"
	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
)

const checkName = "dtplan"

// checkRunTask answers the "Re-run" button. GitHub lists no pull request on a fork's check run, so its id holds the number.
func checkRunTask(d delivery) (queue.Task, bool) {
	var event struct {
		Check struct {
			Name string
			ID   string `json:"external_id"`
		} `json:"check_run"`
	}
	o := d.order()
	if json.Unmarshal(d.payload, &event) != nil || event.Check.Name != checkName {
		return queue.Task{}, false
	}
	_, err := fmt.Sscanf(event.Check.ID, "%d/", &o.Number)
	o.Again = d.guid
	return o.pack(d.Installation, kindPlan, o.Repository, o.Number, "again"), err == nil && o.Number > 0
}

// check adds a check run to the head, unless the same one is there.
func (v *visit) check(ctx context.Context, pr github.PullRequest, check github.Check) error {
	check.Name, check.HeadSHA = checkName, pr.HeadSHA
	check.ExternalID = fmt.Sprintf("%d/%.8x", pr.Number, sha256.Sum256([]byte(v.Again+check.Summary)))
	existing, err := v.bot.GitHub.CheckIDs(ctx, v.bot.Repo, v.app.Load().ID, pr.HeadSHA, checkName)
	if err == nil && !slices.Contains(existing, check.ExternalID) {
		err = v.bot.GitHub.CreateCheck(ctx, v.bot.Repo, check)
	}
	if github.IsForbidden(err) {
		v.log.Warn("no check run was added, since the App lacks the checks: write permission")
		return nil
	}
	return err
}

func planCheck(plan *report.Plan, links render.Links) github.Check {
	risks := plan.Risks()
	check := github.Check{Title: fmt.Sprint(len(risks), " risks to test"), Summary: render.PlanComment(plan, links)}
	switch len(risks) {
	case 0:
		check.Title = "No risk found"
	case 1:
		check.Title = "1 risk to test"
	}
	for _, risk := range risks {
		at := slices.IndexFunc(risk.Evidence, func(e report.Evidence) bool { return !e.Base && e.Line > 0 })
		if at >= 0 && len(check.Annotations) < github.MaxAnnotations {
			// GitHub shows an annotation as plain text.
			check.Annotations = append(check.Annotations, github.CheckAnnotation{
				Path: risk.Evidence[at].File, Line: risk.Evidence[at].Line,
				Title: render.Clip(risk.Title, 250), Message: render.Clip(risk.Detail+" "+risk.Trial, 4000),
			})
		}
	}
	return check
}

func unplannedCheck(why error) github.Check {
	return github.Check{Title: "Not planned", Summary: render.Answer("This commit was not planned: " + report.Code(why.Error()) + ".")}
}
