package githubtest

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
)

// Run is a workflow run.
type Run struct {
	ID      int64
	Attempt int
	// Workflow is the name of its file.
	Workflow string
	// Trigger is the event that started it.
	Trigger                    string
	HeadRepo, HeadBranch, Head string
	// Conclusion is empty while it runs.
	Conclusion string
	// Title is the pull request's.
	Title string

	repo      *Repo
	jobs      []*Job
	artifacts []*Artifact
}

// Job is a job of a run's latest attempt.
type Job struct {
	ID   int64
	Name string
	// Conclusion is empty while it runs.
	Conclusion, Log string
	// Reruns counts the requests to start it again.
	Reruns int
	// Steps maps the name of a step to its conclusion.
	Steps map[string]string

	run *Run
}

// Artifact is what a run uploaded.
type Artifact struct {
	ID      int64
	Name    string
	Zip     []byte
	Expired bool
}

// Run adds a pull_request run of the workflow ci.yml on the present head, with that conclusion.
func (p *Pull) Run(conclusion string) *Run {
	p.repo.server.mu.Lock()
	defer p.repo.server.mu.Unlock()
	run := &Run{
		ID: p.repo.server.nextID(), Attempt: 1, Workflow: "ci.yml", Trigger: "pull_request", repo: p.repo,
		HeadRepo: p.HeadRepo, HeadBranch: p.HeadRef, Head: p.Head, Conclusion: conclusion, Title: p.Title,
	}
	p.repo.runs = append(p.repo.runs, run)
	return run
}

// Job adds a job.
func (r *Run) Job(name, conclusion, log string) *Job {
	job := &Job{Name: name, Conclusion: conclusion, Log: log, run: r}
	r.repo.server.Locked(func() { job.ID, r.jobs = r.repo.server.nextID(), append(r.jobs, job) })
	return job
}

// Upload adds an artifact that holds files.
func (r *Run) Upload(name string, files map[string]string) *Artifact {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		// Writing to a buffer cannot fail.
		entry, _ := archive.Create(path)
		_, _ = entry.Write([]byte(files[path]))
	}
	_ = archive.Close()
	artifact := &Artifact{Name: name, Zip: packed.Bytes()}
	r.repo.server.Locked(func() { artifact.ID, r.artifacts = r.repo.server.nextID(), append(r.artifacts, artifact) })
	return artifact
}

// Event is the payload of the workflow_run event "completed".
func (r *Run) Event() []byte {
	return r.repo.Event("completed", func() Object { return Object{"workflow_run": r.view()} })
}

// Event is the payload of the workflow_job event "completed".
func (j *Job) Event() []byte {
	return j.run.repo.Event("completed", func() Object { return Object{"workflow_job": j.view()} })
}

func status(conclusion string) string {
	if conclusion == "" {
		return "in_progress"
	}
	return "completed"
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func (r *Run) view() Object {
	// These are all the open pull requests of the branch, whichever started the run. A fork's run has none.
	pulls := []Object{}
	for _, number := range slices.Sorted(maps.Keys(r.repo.Pulls)) {
		if p := r.repo.Pulls[number]; !p.Closed && p.HeadRef == r.HeadBranch && p.HeadRepo == r.HeadRepo && r.HeadRepo == r.repo.FullName {
			pulls = append(pulls, Object{"number": number})
		}
	}
	return Object{
		"id": r.ID, "run_attempt": r.Attempt, "event": r.Trigger, "status": status(r.Conclusion), "conclusion": orNull(r.Conclusion),
		"head_repository": r.repo.view(r.HeadRepo), "head_branch": r.HeadBranch, "head_sha": r.Head,
		"html_url": fmt.Sprintf("%s/actions/runs/%d", r.repo.WebURL(), r.ID),
		// With "run-name" in the workflow, the name differs from run to run.
		"name": fmt.Sprint("Run ", r.ID), "path": ".github/workflows/" + r.Workflow,
		"display_title": r.Title, "pull_requests": pulls,
	}
}

func (j *Job) view() Object {
	steps := []Object{}
	for _, name := range slices.Sorted(maps.Keys(j.Steps)) {
		steps = append(steps, Object{"name": name, "status": "completed", "conclusion": j.Steps[name]})
	}
	return Object{
		"id": j.ID, "run_id": j.run.ID, "run_attempt": j.run.Attempt, "name": j.Name, "steps": steps,
		"status": status(j.Conclusion), "conclusion": orNull(j.Conclusion), "head_sha": j.run.Head, "head_branch": j.run.HeadBranch,
		"html_url": fmt.Sprintf("%s/job/%d", j.run.view()["html_url"], j.ID),
	}
}

func (a *Artifact) view() Object {
	return Object{"id": a.ID, "name": a.Name, "size_in_bytes": len(a.Zip), "expired": a.Expired}
}

// inRuns finds the run, job or artifact that {id} names.
func inRuns[T any](pick func(run *Run, id int64) *T, handle func(*call, *T)) func(*call) {
	return func(c *call) {
		for _, run := range c.Repo.runs {
			if found := pick(run, c.Int("id")); found != nil {
				handle(c, found)
				return
			}
		}
		c.NotFound()
	}
}

func pickRun(r *Run, id int64) *Run { return find([]*Run{r}, func(r *Run) bool { return r.ID == id }) }
func pickJob(r *Run, id int64) *Job { return find(r.jobs, func(j *Job) bool { return j.ID == id }) }
func pickArtifact(r *Run, id int64) *Artifact {
	return find(r.artifacts, func(a *Artifact) bool { return a.ID == id })
}

func actionRoutes(s *Server) {
	const actions, read = " /repos/{owner}/{repo}/actions", "actions:read"
	s.route("GET"+actions+"/runs", read, func(c *call) {
		runs := filter(c.Repo.runs, func(r *Run) bool { return r.Head == cmp.Or(c.FormValue("head_sha"), r.Head) })
		slices.Reverse(runs)
		c.JSON(http.StatusOK, Object{"total_count": len(runs), "workflow_runs": pageOf(c, runs, (*Run).view)})
	})
	s.route("GET"+actions+"/runs/{id}", read, inRuns(pickRun, func(c *call, r *Run) { c.JSON(http.StatusOK, r.view()) }))
	s.route("GET"+actions+"/runs/{id}/jobs", read, inRuns(pickRun, func(c *call, r *Run) {
		c.JSON(http.StatusOK, Object{"total_count": len(r.jobs), "jobs": pageOf(c, r.jobs, (*Job).view)})
	}))
	s.route("GET"+actions+"/runs/{id}/artifacts", read, inRuns(pickRun, func(c *call, r *Run) {
		c.JSON(http.StatusOK, Object{"total_count": len(r.artifacts), "artifacts": pageOf(c, r.artifacts, (*Artifact).view)})
	}))
	s.route("GET"+actions+"/artifacts", read, func(c *call) {
		named := []Object{}
		for _, r := range slices.Backward(c.Repo.runs) {
			for _, a := range filter(r.artifacts, func(a *Artifact) bool { return a.Name == cmp.Or(c.FormValue("name"), a.Name) }) {
				view := a.view()
				view["workflow_run"] = Object{"id": r.ID, "repository_id": c.Repo.view(c.Repo.FullName)["id"], "head_repository_id": c.Repo.view(r.HeadRepo)["id"]}
				named = append(named, view)
			}
		}
		c.JSON(http.StatusOK, Object{"total_count": len(named), "artifacts": named})
	})
	s.route("GET"+actions+"/artifacts/{id}/zip", read, inRuns(pickArtifact, func(c *call, a *Artifact) {
		if a.Expired {
			c.Fail(http.StatusGone, "Artifact has expired")
		} else {
			c.Redirect(a.Zip)
		}
	}))
	s.route("GET"+actions+"/jobs/{id}/logs", read, inRuns(pickJob, func(c *call, j *Job) {
		if j.Conclusion == "" {
			c.NotFound()
		} else {
			c.Redirect([]byte(j.Log))
		}
	}))
	s.route("POST"+actions+"/jobs/{id}/rerun", "actions:write", inRuns(pickJob, rerun))
}

func rerun(c *call, j *Job) {
	if j.run.Conclusion == "" {
		c.Fail(http.StatusForbidden, "The workflow run containing this job is already running")
		return
	}
	j.Reruns++
	j.run.Attempt++
	j.Conclusion, j.run.Conclusion = "", ""
	c.JSON(http.StatusCreated, Object{})
}
