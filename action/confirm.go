package action

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/bot"
	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/confirm"
	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/premerge"
	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/textfile"
)

// planOfApp, as the input "plan", means the plan in the App's check run.
const planOfApp = "app"

const largestPlan = 32 << 20

// confirm runs the tests of the pull request's plan. It posts nothing, so its job needs no token that can write.
func (s *step) confirm(ctx context.Context) error {
	s.output("quiet", "true")
	if s.event.PullRequest == nil {
		s.log("Nothing to confirm: the event " + s.event.Name + " has no pull request.")
		return nil
	}
	pr := *s.event.PullRequest
	s.bot.Planner, s.bot.Tree = s.planPush, s.checkout.tree
	ctx, cancel := context.WithTimeout(ctx, longestAppWait+longestStep+s.budget)
	defer cancel()
	settings, err := s.bot.Settings(ctx, pr.BaseSHA)
	if err != nil {
		return err
	}
	if why := bot.SkipPlan(pr, settings); why != "" && (s.planFrom == "" || s.planFrom == planOfApp) {
		s.log(why)
		return nil
	}
	plan, err := s.planToConfirm(ctx, pr)
	switch {
	case err != nil:
		return err
	case plan.Head != pr.HeadSHA:
		return fmt.Errorf("the plan is of commit %.12q, but the pull request's head is %.12q", plan.Head, pr.HeadSHA)
	case !plan.Confirmable():
		s.log("Nothing to confirm: the plan has no risk, no test that can be run, and no Go code to stress.")
		return nil
	}
	request, err := s.confirmRequest(ctx, plan, settings)
	if err != nil {
		return err
	}
	result, err := premerge.Run(ctx, request)
	if err != nil {
		return err
	}
	return s.showConfirm(result, settings)
}

func (s *step) planToConfirm(ctx context.Context, pr github.PullRequest) (*report.Plan, error) {
	switch s.planFrom {
	case "":
		out, _, err := s.bot.Prepare(ctx, pr)
		return out.Plan, err
	case planOfApp:
		s.log("Waiting for the App's plan.")
		plan, err := s.bot.AwaitPlan(ctx, pr, longestAppWait)
		if github.IsForbidden(err) {
			return nil, errors.New(`to read the App's plan, this job needs the permission "checks: read"`)
		}
		return plan, err
	}
	file := s.inWorkspace(s.planFrom)
	data, err := readAtMost(file, largestPlan)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("input plan: there is no file %s; download the plan job's artifact before this step", file)
	case errors.Is(err, textfile.ErrTooLarge):
		return nil, fmt.Errorf("input plan: %s is larger than %s", file, textfile.Size(largestPlan))
	case err != nil:
		return nil, fmt.Errorf("input plan: %w", err)
	}
	var plan report.Plan
	if err := json.Unmarshal(data, &plan); err != nil || plan.Kind != "plan" || plan.Schema != report.Schema {
		return nil, fmt.Errorf(`input plan: %s is not a plan of schema %d; give the file that a plan step has as its output "plan-path"`, filepath.Base(file), report.Schema)
	}
	return &plan, nil
}

// confirmRequest tests what is checked out. That is usually the merge commit, whose base is its first parent.
func (s *step) confirmRequest(ctx context.Context, plan *report.Plan, settings config.Config) (request confirm.Request, err error) {
	commit, parents := s.checkout.head(ctx)
	// A test that passes on other code would take a true finding out of the comment.
	if commit != plan.Head && (len(parents) != 2 || parents[1] != plan.Head) {
		return request, errors.New(`the checkout is neither the pull request's head nor its merge commit; put actions/checkout before this step, with no "ref"`)
	}
	tested := *plan
	if tip, exact := s.baseTip(ctx); exact {
		tested.Base = tip
	}
	request = confirm.Request{
		Plan: &tested, Root: s.checkout.dir, Dir: s.directory, Env: s.testEnv(), Command: s.testCommand(), Budget: s.budget,
		Reset: settings.Reset, CommandFor: settings.TestCommand, Secrets: s.secrets, Progress: func(line string) { s.log("dtplan: " + line) },
	}
	if request.Head, err = s.checkout.own.WorkTree(ctx); err != nil {
		return request, err
	}
	repo, err := s.checkout.with(ctx, false, tested.Base, plan.Head, commit)
	if err != nil {
		return request, err
	}
	if request.Planned, err = repo.Tree(ctx, plan.Head); err != nil {
		return request, err
	}
	if request.Base, err = repo.Tree(ctx, tested.Base); err != nil {
		return request, err
	}
	request.Paths, err = repo.Changed(ctx, tested.Base, commit)
	return request, err
}

func (s *step) showConfirm(result *report.Confirm, settings config.Config) error {
	defects := result.Defects()
	s.output("quiet", strconv.FormatBool(!result.Found()))
	if len(result.Results) > 0 {
		s.output("verdict", result.Results[0].Verdict)
	}
	s.log(render.ConfirmHeadline(result) + ". The job summary has the tests and the reasons.")
	s.summarize(render.ConfirmMarkdown(result, s.bot.Links(result.Base, result.Head)), "## "+render.ConfirmHeadline(result))
	if settings.Comment == config.Always {
		s.annotateDefects(defects)
		for _, f := range result.Findings()[:min(len(result.Findings()), maxAnnotations)] {
			s.annotate(annotation{level: "warning", file: f.Place.File, line: f.Place.Line, title: render.StressTitle(f),
				message: strings.TrimSpace(f.Message + "\nThe evidence is in the job summary.")})
		}
	}
	encoded, err := report.Marshal(result)
	if err != nil {
		return err
	}
	return s.save("confirm-path", "confirm.json", encoded)
}

func (s *step) annotateDefects(defects []report.ConfirmResult) {
	for _, r := range defects[:min(len(defects), maxAnnotations)] {
		note := annotation{level: "warning", file: r.Place.File, line: r.Place.Line, title: "Reproduced: " + strings.ReplaceAll(r.Title, "`", "")}
		if r.Failure != nil {
			note.message = r.Failure.Message
		}
		note.message = strings.TrimSpace(note.message + "\nThe test is in the job summary.")
		s.annotate(note)
	}
}
