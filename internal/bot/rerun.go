package bot

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
)

// Rerun asks one attempt of a job to trace. A rerun takes no inputs, so the request waits in a comment.
//
// Starting the failed job again is the only way in which the bot has tests run. It has the job's own services and
// matrix values, and never a token, secret or cache that the first attempt lacked.
type Rerun struct {
	Run     int64  `json:"run"`
	Attempt int    `json:"attempt"`
	Job     int64  `json:"job"`
	Leg     string `json:"leg"`
	// Step is empty to mean any of the job's.
	Step string `json:"step,omitempty"`
	// Failure is the one to look into should every test pass this time.
	Failure report.TraceResult `json:"failure"`
}

type rerunState struct {
	Rerun *Rerun `json:"rerun"`
}

// RerunOf returns the request that started this attempt of a leg, or nil if somebody simply ran it again.
// actor is who started the attempt.
func (b *Bot) RerunOf(ctx context.Context, number int, leg Leg, actor string) (*Rerun, error) {
	comments, err := b.GitHub.Comments(ctx, b.Repo, number)
	for _, comment := range slices.Backward(comments) {
		if !strings.HasPrefix(comment.Body, "<!-- dtplan:") || !comment.Bot && comment.Author != actor {
			continue
		}
		r := readState[rerunState](text(comment)).Rerun
		if r != nil && r.Run == leg.Run && r.Attempt == leg.Attempt && r.Leg == leg.Name && cmp.Or(r.Step, leg.Step) == leg.Step {
			return r, nil
		}
	}
	return nil, err
}

// AfterPassingRerun reports a failure whose job passed when it was started again. hunted is what a search in that one
// test then found, which counts only if it is the same failure.
func AfterPassingRerun(failure report.TraceResult, hunted []report.TraceResult) []report.TraceResult {
	for _, r := range hunted {
		switch {
		case r.Package != failure.Package || r.Test != failure.Test:
		case r.Proven && (signature(r) == signature(failure) || samePlace(r.Symptom.Place, failure.Symptom.Place)):
			r.Provoked = false
			failure = r
		default:
			failure.Tried, failure.Untried, failure.Runs, failure.Seconds = r.Tried, r.Untried, r.Runs, r.Seconds
		}
	}
	if failure.Verdict == "" {
		return nil
	}
	markFlaky(&failure)
	return []report.TraceResult{failure}
}

// samePlace allows for a log, which may give a file without its folder.
func samePlace(traced, logged *report.Place) bool {
	return traced != nil && logged != nil && traced.Line == logged.Line && path.Base(traced.File) == path.Base(logged.File)
}

// startTrace leaves the request in a comment, and only then starts the job, which must find it.
func (b *Bot) startTrace(ctx context.Context, s sticky, run github.Run, logged loggedJob, test string) (github.Comment, error) {
	request := &Rerun{Run: run.ID, Attempt: run.Attempt + 1, Job: logged.job.ID, Leg: logged.Name, Step: logged.Step}
	if results := slim(logged.Trace, 2).Results; len(results) > 0 {
		request.Failure = results[max(0, indexOfTest(results, test))]
	}
	comment, err := b.say(ctx, s, stateLine(rerunState{request})+render.TraceStarted(logged.job.Name, run.HeadSHA, run.URL))
	if err != nil {
		return comment, err
	}
	return b.rerun(ctx, s, comment, request)
}

// rerun starts the job that a comment announces, unless that has happened.
func (b *Bot) rerun(ctx context.Context, s sticky, comment github.Comment, request *Rerun) (github.Comment, error) {
	run, err := b.GitHub.Run(ctx, b.Repo, request.Run)
	if err != nil || run.Attempt >= request.Attempt {
		return comment, err
	}
	if err = b.GitHub.RerunJob(ctx, b.Repo, request.Job); github.Status(err)/100 == 4 {
		return b.say(ctx, s, render.TraceByHand("GitHub refused to start the job again. That needs the `actions: write` permission, and a run under 30 days old.", request.Failure.Test))
	}
	return comment, err
}

// indexOfTest finds a test by its name, or by the last part of it.
func indexOfTest(results []report.TraceResult, test string) int {
	return slices.IndexFunc(results, func(r report.TraceResult) bool {
		return test == "" || r.Test == test || strings.HasSuffix(r.Test, "::"+test) || strings.HasPrefix(r.Test, test+"/")
	})
}

// redRun is a run with failed jobs.
type redRun struct {
	run  github.Run
	jobs []loggedJob
}

func traceCommand(ctx context.Context, b *Bot, ask *request) error {
	// This may be the command's second delivery, with the job running by now.
	earlier, err := b.find(ctx, ask.sticky("answer"))
	if request := readState[rerunState](text(earlier)).Rerun; err == nil && request != nil {
		earlier, err = b.rerun(ctx, ask.sticky("answer"), earlier, request)
	}
	if ask.CommentURL = earlier.URL; err != nil || earlier.ID != 0 {
		return err
	}
	test, head := strings.Trim(ask.arguments, "`\"'"), ask.PullRequest.HeadSHA
	red, running, err := b.publishRedRuns(ctx, ask)
	switch {
	case github.IsForbidden(err):
		return b.answer(ctx, ask, render.TraceByHand("Reading the failed job's log needs the `actions: read` permission.", test))
	case err != nil:
		return err
	case len(red) == 0 && running:
		return b.answer(ctx, ask, render.Answer("No job has failed at "+render.Commit(head)+" so far. Give the command again once one has."))
	case len(red) == 0:
		return b.answer(ctx, ask, render.TraceByHand("No job has failed at "+render.Commit(head)+", so there is nothing to trace in CI.", test))
	case indexOfTest(ask.Trace.Results, test) < 0:
		return b.answer(ctx, ask, render.TraceByHand(noSuchFailure(ask.Trace.Results, test, head), test))
	}
	return b.traceFurther(ctx, ask, red, test)
}

// publishRedRuns publishes the failures of the head's latest run of each workflow.
func (b *Bot) publishRedRuns(ctx context.Context, ask *request) (red []redRun, running bool, err error) {
	pr, asked := ask.PullRequest, ask.settings
	asked.Comment = config.Always
	runs, err := b.GitHub.Runs(ctx, b.Repo, pr.HeadSHA)
	seen := map[string]bool{}
	for _, run := range runs {
		if seen[run.Name] || run.Event != "pull_request" && run.Event != "push" || run.HeadRepo != pr.HeadRepo {
			continue
		}
		seen[run.Name], running = true, running || !run.Completed
		if run.Conclusion == "success" {
			continue
		}
		out, jobs, err := b.publishRun(ctx, pr, asked, run, true)
		if err != nil {
			return nil, false, err
		}
		if len(jobs) > 0 {
			ask.Outcome, red = out, append(red, redRun{run, jobs})
		}
	}
	return red, running, err
}

func noSuchFailure(results []report.TraceResult, test, head string) string {
	if len(results) == 0 {
		return "A job failed at " + render.Commit(head) + ", but its log shows no failed test."
	}
	var names []string
	for _, r := range results[:min(len(results), 5)] {
		names = append(names, report.Code(strings.TrimSpace(r.Package+" "+r.Test)))
	}
	return report.Code(test) + " did not fail at " + render.Commit(head) + ". What failed: " + strings.Join(names, ", ") + "."
}

// traceFurther starts a job again if a failure is still unexplained and that is safe, and otherwise says why not.
func (b *Bot) traceFurther(ctx context.Context, ask *request, red []redRun, test string) error {
	open := slices.DeleteFunc(slices.Clone(ask.Trace.Results), func(r report.TraceResult) bool {
		return r.Proven || r.Verdict == report.VerdictBuildFailed || r.Verdict == report.VerdictBroken && r.Runs > 0
	})
	pointer := render.Pointer("The trace", ask.PullRequest.HeadSHA, ask.CommentURL)
	i := indexOfTest(open, test)
	if i < 0 {
		return b.answer(ctx, ask, pointer)
	}
	test = open[i].Test
	why := "To trace in CI, the job must run its tests through this Action's `run` input: started again as it is, it could turn green. `dtplan init` prints the lines to add."
	for _, r := range red {
		for _, logged := range r.jobs {
			switch {
			case !logged.rerun || r.run.Event != "pull_request" || logged.failed() && indexOfTest(logged.Trace.Results, test) < 0:
			case !r.run.Completed:
				why = "GitHub starts a job again only when its whole run has ended. Give the command again then."
			default:
				comment, err := b.startTrace(ctx, ask.sticky("answer"), r.run, logged, test)
				ask.CommentURL = comment.URL
				return err
			}
		}
	}
	return b.answer(ctx, ask, pointer+"\n"+render.TraceByHand(why, test))
}
