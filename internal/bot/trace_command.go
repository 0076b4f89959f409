package bot

import (
	"context"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
)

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
	// shared means that it may belong to another pull request of the same head.
	shared bool
}

func traceCommand(ctx context.Context, b *Bot, ask *request) error {
	// This may be the command's second delivery, with the job running by now.
	earlier, err := b.find(ctx, ask.sticky("answer"))
	if requests := readState[rerunState](text(earlier)).Reruns; err == nil && len(requests) == 1 && !requests[0].Refused {
		earlier, err = b.rerun(ctx, ask.sticky("answer"), earlier, requests[0])
		ask.awaitRequestIn(earlier)
	}
	if ask.CommentURL = earlier.URL; err != nil || earlier.ID != 0 {
		return err
	}
	test, head := strings.Trim(ask.arguments, "`\"'"), ask.PullRequest.HeadSHA
	red, running, err := b.publishRedRuns(ctx, ask)
	switch {
	case github.IsForbidden(err) && github.OtherReason(err) == "":
		return b.answer(ctx, ask, render.TraceByHand("Reading the failed job's log needs the `actions: read` permission.", test))
	case err != nil:
		return err
	case len(red) == 0 && running.Attempt > 1:
		ask.Awaited = &Awaited{run: running.ID, attempt: running.Attempt, answer: ask.sticky("answer")}
		return b.answer(ctx, ask, render.Answer("A job is running again at "+render.Commit(head)+". Its result will go into the trace comment."))
	case len(red) == 0 && running.Attempt == 1:
		return b.answer(ctx, ask, render.Answer("No job has failed at "+render.Commit(head)+" so far. Give the command again once one has."))
	case len(red) == 0:
		return b.answer(ctx, ask, render.TraceByHand("No job has failed at "+render.Commit(head)+", so there is nothing to trace in CI.", test))
	case indexOfTest(ask.Trace.Results, test) < 0:
		return b.answer(ctx, ask, render.TraceByHand(noSuchFailure(ask.Trace.Results, test, head), test))
	}
	return b.traceFurther(ctx, ask, red, test)
}

// latestRuns picks each workflow's latest run for the pull request, and then its latest for the push. Many workflows
// run on both, and only the former can be traced.
func (b *Bot) latestRuns(ctx context.Context, pr github.PullRequest) (latest []redRun, err error) {
	runs, err := b.GitHub.Runs(ctx, b.Repo, pr.HeadSHA)
	if err != nil {
		return nil, err
	}
	siblings, err := b.pullRequestsAt(ctx, pr.HeadRepo, pr.HeadRef, pr.HeadSHA)
	if err != nil {
		return nil, err
	}
	for _, event := range []string{"pull_request", "pull_request_target", "push"} {
		seen := map[string]bool{}
		for _, run := range runs {
			if run.Event != event || run.HeadRepo != pr.HeadRepo || run.HeadBranch != pr.HeadRef || seen[run.Workflow] {
				continue
			}
			var owners []github.PullRequest
			if event != "push" {
				if owners, err = b.narrow(ctx, siblings, run); err != nil {
					return nil, err
				}
			}
			if len(owners) == 0 || slices.ContainsFunc(owners, func(p github.PullRequest) bool { return p.Number == pr.Number }) {
				// A run that may be another's must not hide this pull request's own.
				seen[run.Workflow], latest = len(owners) <= 1, append(latest, redRun{run: run, shared: len(owners) > 1})
			}
		}
	}
	return latest, nil
}

// publishRedRuns publishes the failures of the head, from one run of each workflow. running is the run with the highest
// attempt among those that have not ended, or a zero one.
func (b *Bot) publishRedRuns(ctx context.Context, ask *request) (red []redRun, running github.Run, err error) {
	pr, asked := ask.PullRequest, ask.settings
	asked.Comment = config.Always
	latest, err := b.latestRuns(ctx, pr)
	for _, found := range latest {
		run := found.run
		if !run.Completed && run.Attempt > running.Attempt {
			running = run
		}
		if run.Conclusion == "success" || slices.ContainsFunc(red, func(r redRun) bool { return r.run.Workflow == run.Workflow }) {
			continue
		}
		out, jobs, err := b.publishRun(ctx, pr, asked, run, b.uploaded(ctx, origin(pr, run)), true)
		if err != nil {
			return nil, running, err
		}
		if found.jobs = jobs; len(jobs) > 0 {
			ask.Outcome, red = out, append(red, found)
		}
	}
	return red, running, err
}

func noSuchFailure(results []report.TraceResult, test, head string) string {
	if len(results) == 0 {
		return "A job failed or was cancelled at " + render.Commit(head) + ", but its log shows no failed test."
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
	why := "The job was not started again, because a lucky pass would turn it green. To be traced in CI, it must run its tests through the Action's `run` input, " +
		"on `pull_request` and with `pull-requests: read`; `dtplan init` prints the lines to add."
	for _, r := range red {
		for _, logged := range r.jobs {
			switch {
			case !logged.rerun || r.shared || r.run.Event != "pull_request" || logged.failed() && indexOfTest(logged.Trace.Results, test) < 0:
			case !r.run.Completed:
				why = "GitHub starts a job again only when its whole run has ended. Give the command again then."
			default:
				comment, err := b.startTrace(ctx, ask.sticky("answer"), r.run, logged, test)
				ask.CommentURL = comment.URL
				ask.awaitRequestIn(comment)
				return err
			}
		}
	}
	return b.answer(ctx, ask, pointer+"\n"+render.TraceByHand(why, test))
}
