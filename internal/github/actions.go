package github

import (
	"context"
	"fmt"
	"net/url"
	"path"
	"strings"

	gh "github.com/google/go-github/v62/github"
)

// Run is the latest attempt of a workflow run.
type Run struct {
	ID      int64
	Attempt int
	// Workflow is the name of the workflow's file. Its title need not be unique, and "run-name" replaces that.
	Workflow string
	// Event started the run, as in "pull_request".
	Event     string
	Completed bool
	// Conclusion is "success", "failure", "cancelled" and so on, once completed.
	Conclusion string
	// HeadRepo is "owner/name".
	HeadRepo, HeadBranch, HeadSHA string
	URL                           string
	// Title is that of the pull request, unless the workflow has a "run-name".
	Title string
	// Pulls are the open pull requests of its head, whichever of them started it. A fork's run has none.
	Pulls []int
}

// WorkflowFile returns "ci.yml" for ".github/workflows/ci.yml", with or without a repository before it or "@REF" after it.
func WorkflowFile(reference string) string {
	file, _, _ := strings.Cut(reference, "@")
	return path.Base(file)
}

// Run reads one workflow run.
func (c *Client) Run(ctx context.Context, repo Repo, id int64) (Run, error) {
	var found wireRun
	_, err := c.get(ctx, fmt.Sprintf("repos/%s/actions/runs/%d", repo, id), &found)
	return found.plain(), err
}

// Runs lists the workflow runs of a commit, newest first.
func (c *Client) Runs(ctx context.Context, repo Repo, headSHA string) ([]Run, error) {
	type page struct {
		Runs []wireRun `json:"workflow_runs"`
	}
	return list(ctx, c, fmt.Sprintf("repos/%s/actions/runs", repo), url.Values{"head_sha": {headSHA}},
		func(p page) []Run { return convert(p.Runs, wireRun.plain) })
}

// Job is one job, or one matrix leg, of a run.
type Job struct {
	ID, RunID        int64
	Attempt          int
	Name, Conclusion string
	Steps            []Step
}

// Step is one step of a job.
type Step struct{ Name, Conclusion string }

// Jobs lists the jobs of a run's latest attempt.
func (c *Client) Jobs(ctx context.Context, repo Repo, runID int64) ([]Job, error) {
	return c.jobs(ctx, repo, runID, "latest")
}

// JobsOfAllAttempts lists a job once for each attempt of its run.
func (c *Client) JobsOfAllAttempts(ctx context.Context, repo Repo, runID int64) ([]Job, error) {
	return c.jobs(ctx, repo, runID, "all")
}

func (c *Client) jobs(ctx context.Context, repo Repo, runID int64, filter string) ([]Job, error) {
	return list(ctx, c, fmt.Sprintf("repos/%s/actions/runs/%d/jobs", repo, runID), url.Values{"filter": {filter}},
		func(p struct{ Jobs []wireJob }) []Job { return convert(p.Jobs, wireJob.plain) })
}

// JobLog downloads a finished job's log, refusing more than limit bytes.
func (c *Client) JobLog(ctx context.Context, repo Repo, jobID, limit int64) ([]byte, error) {
	return c.read(ctx, fmt.Sprintf("repos/%s/actions/jobs/%d/logs", repo, jobID), "", limit)
}

// RerunJob starts a finished job again, on the same commit and with the privileges that it had.
func (c *Client) RerunJob(ctx context.Context, repo Repo, jobID int64) error {
	_, err := c.api.Actions.RerunJobByID(ctx, repo.Owner, repo.Name, jobID)
	return err
}

// Artifact is a file that a run uploaded.
type Artifact struct {
	ID      int64
	Name    string
	Expired bool
}

// Artifacts lists what a run uploaded, in all its attempts.
func (c *Client) Artifacts(ctx context.Context, repo Repo, runID int64) ([]Artifact, error) {
	all, err := pages(func(page gh.ListOptions) ([]*gh.Artifact, *gh.Response, error) {
		list, response, err := c.api.Actions.ListWorkflowRunArtifacts(ctx, repo.Owner, repo.Name, runID, &page)
		if err != nil {
			return nil, nil, err
		}
		return list.Artifacts, response, nil
	})
	return convert(all, func(a *gh.Artifact) Artifact {
		return Artifact{ID: a.GetID(), Name: a.GetName(), Expired: a.GetExpired()}
	}), err
}

// LatestOwnArtifact returns the id of the newest artifact of that name that no fork's run has made, or 0.
func (c *Client) LatestOwnArtifact(ctx context.Context, repo Repo, name string) (id int64, err error) {
	var page struct {
		Artifacts []struct {
			ID      int64
			Expired bool
			Run     struct {
				Repo     int64 `json:"repository_id"`
				HeadRepo int64 `json:"head_repository_id"`
			} `json:"workflow_run"`
		}
	}
	_, err = c.get(ctx, fmt.Sprintf("repos/%s/actions/artifacts?per_page=100&name=%s", repo, url.QueryEscape(name)), &page)
	for _, a := range page.Artifacts {
		if !a.Expired && a.Run.Repo != 0 && a.Run.HeadRepo == a.Run.Repo {
			id = max(id, a.ID)
		}
	}
	return id, err
}

// ArtifactZip downloads an artifact, refusing more than limit bytes.
func (c *Client) ArtifactZip(ctx context.Context, repo Repo, id, limit int64) ([]byte, error) {
	return c.read(ctx, fmt.Sprintf("repos/%s/actions/artifacts/%d/zip", repo, id), "", limit)
}

// Failed reports whether a job or a run with this conclusion is red.
func Failed(conclusion string) bool { return conclusion == "failure" || conclusion == "timed_out" }

// Unsuccessful reports whether a job or a run with this conclusion may hold failed tests. A job that runs into its
// "timeout-minutes" ends as cancelled.
func Unsuccessful(conclusion string) bool { return Failed(conclusion) || conclusion == "cancelled" }
