package app

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/org/dtplan-action/app/internal/queue"
	"github.com/org/dtplan-action/internal/bot"
	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/redact"
	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
)

// checkRunTask answers the "Re-run" button. GitHub lists no pull request on a fork's check run, so its id holds the number.
func checkRunTask(d delivery) (queue.Task, bool) {
	var event struct {
		Check struct {
			Name string
			ID   string `json:"external_id"`
		} `json:"check_run"`
	}
	o := d.order()
	if json.Unmarshal(d.payload, &event) != nil || event.Check.Name != bot.CheckName {
		return queue.Task{}, false
	}
	o.Number, o.Again = numberIn(event.Check.ID), d.guid
	return o.pack(d.Installation, kindPlan, o.Repository, o.Number, "again"), o.Number > 0
}

// numberIn returns the pull request of a check run's id, or 0.
func numberIn(id string) (number int) {
	if _, err := fmt.Sscanf(id, "%d/", &number); err != nil {
		return 0
	}
	return number
}

// checkSuiteTask answers "Re-run all checks", the only such button that a neutral check run is sure to have.
func checkSuiteTask(d delivery) (queue.Task, bool) {
	var event struct {
		Suite struct {
			Head  string `json:"head_sha"`
			Pulls []struct {
				Number int
				Base   struct{ Repo struct{ ID int64 } }
			} `json:"pull_requests"`
		} `json:"check_suite"`
	}
	err := json.Unmarshal(d.payload, &event)
	o := d.order()
	o.Head, o.Again = event.Suite.Head, d.guid
	for _, pull := range event.Suite.Pulls {
		// The list also has pull requests that forks have opened from this branch, into themselves.
		if cmp.Or(pull.Base.Repo.ID, d.RepoID) == d.RepoID {
			o.Numbers = append(o.Numbers, pull.Number)
		}
	}
	return o.pack(d.Installation, kindSuite, o.Repository, o.Head), err == nil && o.Head != ""
}

// planSuite has each pull request of a check suite planned again.
func (v *visit) planSuite(ctx context.Context) error {
	ids, err := v.bot.GitHub.CheckIDs(ctx, v.bot.Repo, v.app.Load().ID, v.Head, bot.CheckName)
	if err != nil {
		return err
	}
	numbers := slices.Clone(v.Numbers)
	for _, id := range ids {
		numbers = append(numbers, numberIn(id))
	}
	slices.Sort(numbers)
	for _, number := range slices.Compact(slices.DeleteFunc(numbers, func(n int) bool { return n <= 0 })) {
		next := order{Repository: v.Repository, Repo: v.Repo, URL: v.URL, Number: number, Again: v.Again}
		if err := v.queue.Add(ctx, next.pack(v.task.Installation, kindPlan, v.Repository, number, "again")); err != nil {
			return err
		}
	}
	return nil
}

// check adds a check run to the head, unless the same one is there.
func (v *visit) check(ctx context.Context, pr github.PullRequest, check github.Check) error {
	check.Name, check.HeadSHA = bot.CheckName, pr.HeadSHA
	check.ExternalID = fmt.Sprintf("%d/%.8x", pr.Number, sha256.Sum256([]byte(v.Again+check.Summary)))
	existing, err := v.bot.GitHub.CheckIDs(ctx, v.bot.Repo, v.app.Load().ID, pr.HeadSHA, bot.CheckName)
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
	check := github.Check{Title: fmt.Sprint(len(risks), " risks to test"), Summary: render.PlanComment(plan, links), Text: bot.HiddenPlan(plan)}
	switch len(risks) {
	case 0:
		check.Title = "No risk found"
	case 1:
		check.Title = "1 risk to test"
	}
	if found := render.StressHeadline(plan.Findings()); found != "" && plan.Confirmation.Claimed {
		check.Title = found + " claimed"
	} else if found != "" {
		check.Title = found + " found"
	}
	for _, risk := range risks {
		at := slices.IndexFunc(risk.Evidence, func(e report.Evidence) bool { return !e.Base && e.Line > 0 })
		if at >= 0 && len(check.Annotations) < github.MaxAnnotations {
			// GitHub shows an annotation as plain text.
			check.Annotations = append(check.Annotations, github.CheckAnnotation{
				Path: risk.Evidence[at].File, Line: risk.Evidence[at].Line,
				Title: report.Clip(risk.Title, 250), Message: report.Clip(risk.Detail+" "+risk.Trial, 4000),
			})
		}
	}
	return check
}

func unplannedCheck(why error) github.Check {
	return github.Check{Title: "Not planned", Summary: render.Answer("This commit was not planned: " + report.Code(new(redact.Secrets).Text(why.Error())) + ".")}
}
