package github

import (
	"context"
	"fmt"
	"net/http"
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
}

// WorkflowFile returns "ci.yml" for ".github/workflows/ci.yml", with or without a repository before it or "@REF" after it.
func WorkflowFile(reference string) string {
	file, _, _ := strings.Cut(reference, "@")
	return path.Base(file)
}

// workflowRun adds the field that this version of go-github lacks.
type workflowRun struct {
	gh.WorkflowRun
	Path string `json:"path"`
}

func run(r *workflowRun) Run {
	return Run{
		ID: r.GetID(), Attempt: max(1, r.GetRunAttempt()), Workflow: WorkflowFile(r.Path), Event: r.GetEvent(),
		Completed: r.GetStatus() == "completed", Conclusion: r.GetConclusion(),
		HeadRepo: r.GetHeadRepository().GetFullName(), HeadBranch: r.GetHeadBranch(), HeadSHA: r.GetHeadSHA(), URL: r.GetHTMLURL(),
	}
}

// Run reads one workflow run.
func (c *Client) Run(ctx context.Context, repo Repo, id int64) (Run, error) {
	var found workflowRun
	_, err := c.get(ctx, fmt.Sprintf("repos/%s/actions/runs/%d", repo, id), &found)
	return run(&found), err
}

// Runs lists the workflow runs of a commit, newest first.
func (c *Client) Runs(ctx context.Context, repo Repo, headSHA string) ([]Run, error) {
	all, err := pages(func(page gh.ListOptions) ([]*workflowRun, *gh.Response, error) {
		var list struct {
			Runs []*workflowRun `json:"workflow_runs"`
		}
		response, err := c.get(ctx, fmt.Sprintf("repos/%s/actions/runs?head_sha=%s&page=%d&per_page=%d",
			repo, url.QueryEscape(headSHA), page.Page, page.PerPage), &list)
		return list.Runs, response, err
	})
	return convert(all, run), err
}

func (c *Client) get(ctx context.Context, address string, into any) (*gh.Response, error) {
	request, err := c.api.NewRequest(http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	return c.api.Do(ctx, request, into)
}

// Job is one job, or one matrix leg, of a run.
type Job struct {
	ID, RunID        int64
	Attempt          int
	Name, Conclusion string
}

func job(j *gh.WorkflowJob) Job {
	return Job{
		ID: j.GetID(), RunID: j.GetRunID(), Attempt: max(1, int(j.GetRunAttempt())),
		Name: j.GetName(), Conclusion: j.GetConclusion(),
	}
}

// Jobs lists the jobs of a run's latest attempt.
func (c *Client) Jobs(ctx context.Context, repo Repo, runID int64) ([]Job, error) {
	all, err := pages(func(page gh.ListOptions) ([]*gh.WorkflowJob, *gh.Response, error) {
		list, response, err := c.api.Actions.ListWorkflowJobs(ctx, repo.Owner, repo.Name, runID, &gh.ListWorkflowJobsOptions{ListOptions: page})
		if err != nil {
			return nil, nil, err
		}
		return list.Jobs, response, nil
	})
	return convert(all, job), err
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

// ArtifactZip downloads an artifact, refusing more than limit bytes.
func (c *Client) ArtifactZip(ctx context.Context, repo Repo, id, limit int64) ([]byte, error) {
	return c.read(ctx, fmt.Sprintf("repos/%s/actions/artifacts/%d/zip", repo, id), "", limit)
}

// Failed reports whether a job or a run with this conclusion is red.
func Failed(conclusion string) bool { return conclusion == "failure" || conclusion == "timed_out" }
