package action

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/model"
	"github.com/org/dtplan-action/internal/suggest"
)

const (
	modeAuto    = "auto"
	modePlan    = "plan"
	modeTrace   = "trace"
	modeConfirm = "confirm"
	modeReport  = "report"
)

var modes = []string{modeAuto, modePlan, modeTrace, modeConfirm, modeReport}

// inputs holds the step's "with:" block, checked.
type inputs struct {
	// mode is never auto.
	mode      string
	token     string
	run, from string
	// planFrom is a file or planOfApp. Without it, mode confirm makes the rules' plan itself.
	planFrom string
	// shell is the program and options that take "-c" and the script.
	shell []string
	// budget is 0 to leave the trace until it is asked for.
	budget    time.Duration
	directory string
	// model is nil unless one is named, and the step runs no tests.
	model *model.Client
}

func readInputs(w *workflow, event github.Event) (inputs, error) {
	in := inputs{token: w.input("github-token"), run: w.input("run"), from: w.input("from"), planFrom: w.input("plan"), budget: experiment.DefaultBudget}
	var err error
	if in.mode, err = chooseMode(strings.ToLower(cmp.Or(w.input("mode"), modeAuto)), in.run != "" || in.from != "", event); err != nil {
		return in, err
	}
	switch {
	case in.mode == modeConfirm && in.from != "":
		err = errors.New(`mode confirm reads no logs, so it takes no "from"; give the plan's file as "plan"`)
	case in.mode == modeConfirm:
		err = refuseKey(w)
	case in.planFrom != "":
		err = fmt.Errorf(`input plan: only mode confirm takes one, and this step's mode is %s; add "mode: confirm"`, in.mode)
	case in.mode != modeTrace:
		in.model, err = readModel(w)
	case w.input("model-key") != "":
		w.warn("A step with tests uses no model. Remove model-key from it: whatever a job holds, its tests can read.")
	}
	if err != nil {
		return in, err
	}
	if in.shell, err = github.Shell(cmp.Or(w.input("shell"), "bash")); err != nil {
		return in, fmt.Errorf("input shell: %w", err)
	}
	if budget := w.input("budget"); budget != "" {
		if in.budget, err = time.ParseDuration(budget); err != nil || in.budget < 0 {
			return in, fmt.Errorf("input budget: %q is not a duration; write one like 90s or 3m", budget)
		}
	}
	if in.budget == 0 && in.mode == modeConfirm {
		return in, errors.New("input budget: mode confirm can run nothing in no time; give one like 3m")
	}
	in.directory = w.inWorkspace(w.input("working-directory"))
	if info, err := os.Stat(in.directory); (in.mode == modeTrace || in.mode == modeConfirm) && (err != nil || !info.IsDir()) {
		return in, fmt.Errorf("input working-directory: %s is not a folder; give one relative to the workspace", in.directory)
	}
	return in, nil
}

func chooseMode(mode string, hasTests bool, event github.Event) (string, error) {
	switch {
	case !slices.Contains(modes, mode):
		return "", fmt.Errorf("input mode: unknown mode %q; %s", mode, suggest.Hint(mode, modes))
	case hasTests && (mode == modePlan || mode == modeReport):
		return "", fmt.Errorf(`mode %s runs no tests, so it takes neither "run" nor "from"; remove the mode, or give the tests a step of their own`, mode)
	case (hasTests || mode == modeConfirm) && privileged(event):
		return "", fmt.Errorf(`dtplan runs no tests on the event %s, which would give a pull request's code secrets and a write token; `+
			`run them on pull_request, and post with mode report`, event.Name)
	case mode == modeConfirm:
		return modeConfirm, nil
	case hasTests:
		return modeTrace, nil
	case mode == modeTrace && event.Name != "issue_comment":
		return "", errors.New(`mode trace needs "run" (the test command) or "from" (the log or report of a failed step)`)
	case mode == modeReport && event.Name != "workflow_run" && event.Name != "issue_comment":
		return "", fmt.Errorf(`mode report follows another workflow, so it needs the event workflow_run, not %s; "dtplan init" writes such a workflow`, event.Name)
	case mode != modePlan && event.Name == "workflow_run":
		return modeReport, nil
	}
	return modePlan, nil
}

// privileged reports whether a pull request can start this event, and get more with it than its own CI run has.
// A workflow_run that does not say what it follows may follow one.
func privileged(event github.Event) bool {
	switch event.Name {
	case "pull_request_target", "issue_comment":
		return true
	case "workflow_run":
		return event.Run == nil || strings.HasPrefix(event.Run.Event, "pull_request") || event.Run.HeadRepo != event.Repo.String()
	}
	return false
}
