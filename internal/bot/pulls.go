package bot

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/textfile"
)

// PullRequestsOf finds the open pull request whose present head a run tested, if there is one. GitHub does not say
// which it is where several have that head, as with a fix that goes into two branches. If nothing else does either,
// all of them are returned.
func (b *Bot) PullRequestsOf(ctx context.Context, run github.Run) ([]github.PullRequest, error) {
	if number := Queued(run.HeadBranch); run.Event == "merge_group" && number != 0 {
		pr, err := b.Await(ctx, Push{Number: number})
		if err != nil {
			return nil, err
		}
		return []github.PullRequest{pr}, nil
	}
	if run.Event != "pull_request" && run.Event != "pull_request_target" {
		return nil, nil
	}
	pulls, err := b.pullRequestsAt(ctx, run.HeadRepo, run.HeadBranch, run.HeadSHA)
	if err != nil {
		return nil, err
	}
	return b.narrow(ctx, pulls, run)
}

func (b *Bot) pullRequestsAt(ctx context.Context, repo, branch, commit string) ([]github.PullRequest, error) {
	owner, _, _ := strings.Cut(repo, "/")
	if owner == "" {
		return nil, nil
	}
	pulls, err := b.GitHub.PullRequestsFrom(ctx, b.Repo, owner, branch)
	return slices.DeleteFunc(pulls, func(pr github.PullRequest) bool { return pr.HeadSHA != commit || pr.HeadRepo != repo }), err
}

// narrow picks a run's own among the pull requests of its head. The run's log has a say in that, and can lead to no
// pull request but these, which all hold the very code that wrote it.
func (b *Bot) narrow(ctx context.Context, pulls []github.PullRequest, run github.Run) ([]github.PullRequest, error) {
	if len(pulls) < 2 {
		return pulls, nil
	}
	logged, err := b.loggedPull(ctx, run)
	if err != nil {
		return nil, err
	}
	for _, fits := range []func(github.PullRequest) bool{
		func(pr github.PullRequest) bool { return pr.Number == logged },
		func(pr github.PullRequest) bool { return slices.Contains(run.Pulls, pr.Number) },
		func(pr github.PullRequest) bool { return pr.Title == run.Title },
	} {
		if fitting := slices.DeleteFunc(slices.Clone(pulls), func(pr github.PullRequest) bool { return !fits(pr) }); len(fitting) == 1 {
			return fitting, nil
		}
	}
	return pulls, nil
}

// PullLine is what a job prints to say which pull request it tests.
func PullLine(number int) string {
	return fmt.Sprintf("dtplan: testing for refs/pull/%d/merge", number)
}

// pullRef is in PullLine, and in what actions/checkout prints.
var pullRef = regexp.MustCompile(`refs/(?:remotes/)?pull/(\d{1,9})/merge`)

// loggedPull returns the pull request that the first of a run's logs to name one names, or 0.
func (b *Bot) loggedPull(ctx context.Context, run github.Run) (int, error) {
	jobs, err := b.GitHub.Jobs(ctx, b.Repo, run.ID)
	if err != nil {
		return 0, err
	}
	jobs = slices.DeleteFunc(jobs, func(j github.Job) bool { return j.Conclusion == "" || j.Conclusion == "skipped" })
	for _, job := range jobs[:min(len(jobs), maxJobLogs)] {
		log, err := b.GitHub.JobLog(ctx, b.Repo, job.ID, maxJobLog)
		if err != nil && !github.IsNotFound(err) && !errors.Is(err, textfile.ErrTooLarge) {
			return 0, err
		}
		if match := pullRef.FindSubmatch(log); match != nil {
			return strconv.Atoi(string(match[1]))
		}
	}
	return 0, nil
}

// passedForAll reports whether a workflow has run for each of the pull requests, and passed every time. It then
// does not matter which is whose.
func (b *Bot) passedForAll(ctx context.Context, pulls []github.PullRequest, run github.Run) (bool, error) {
	runs, err := b.GitHub.Runs(ctx, b.Repo, run.HeadSHA)
	runs = slices.DeleteFunc(runs, func(r github.Run) bool {
		return r.Workflow != run.Workflow || r.Event != run.Event || r.HeadRepo != run.HeadRepo || r.HeadBranch != run.HeadBranch
	})
	return len(runs) >= len(pulls) && !slices.ContainsFunc(runs, func(r github.Run) bool { return r.Conclusion != "success" }), err
}
