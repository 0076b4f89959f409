package github

import "cmp"

// These types hold the fields that dtplan uses, as events and the API both spell them. go-github's own types decode
// every field, and GitHub varies many: a repository's "organization" is a string in a push and an object elsewhere,
// and a custom property is a string or a list.

type wireRepo struct {
	ID       int64
	FullName string `json:"full_name"`
	URL      string `json:"html_url"`
}

type wireUser struct{ Login, Type string }

type wireBranch struct {
	Ref, SHA string
	Repo     wireRepo
}

type wirePull struct {
	Number       int
	State, Title string
	Draft        bool
	User         wireUser
	URL          string `json:"html_url"`
	Head, Base   wireBranch
}

func (p wirePull) plain() PullRequest {
	return PullRequest{
		Number: p.Number, Title: p.Title, Open: p.State != "closed", Draft: p.Draft, Author: p.User.Login, URL: p.URL,
		HeadRepo: p.Head.Repo.FullName, HeadRef: p.Head.Ref, HeadSHA: p.Head.SHA, BaseRef: p.Base.Ref, BaseSHA: p.Base.SHA,
		Fork: p.Head.Repo.FullName != p.Base.Repo.FullName,
	}
}

type wireComment struct {
	ID   int64
	User wireUser
	Body string
	URL  string `json:"html_url"`
}

func (c wireComment) plain() Comment {
	return Comment{ID: c.ID, Author: c.User.Login, Bot: c.User.Type == "Bot", Body: c.Body, URL: c.URL}
}

type wireRun struct {
	ID                              int64
	Attempt                         int `json:"run_attempt"`
	Path, Event, Status, Conclusion string
	Title                           string                 `json:"display_title"`
	HeadRepo                        wireRepo               `json:"head_repository"`
	HeadBranch                      string                 `json:"head_branch"`
	HeadSHA                         string                 `json:"head_sha"`
	URL                             string                 `json:"html_url"`
	Pulls                           []struct{ Number int } `json:"pull_requests"`
}

func (r wireRun) plain() Run {
	run := Run{
		ID: r.ID, Attempt: cmp.Or(r.Attempt, 1), Workflow: WorkflowFile(r.Path), Event: r.Event, Title: r.Title,
		Completed: r.Status == "completed", Conclusion: r.Conclusion,
		HeadRepo: r.HeadRepo.FullName, HeadBranch: r.HeadBranch, HeadSHA: r.HeadSHA, URL: r.URL,
	}
	for _, pull := range r.Pulls {
		run.Pulls = append(run.Pulls, pull.Number)
	}
	return run
}

type wireJob struct {
	ID               int64
	RunID            int64 `json:"run_id"`
	Attempt          int   `json:"run_attempt"`
	Name, Conclusion string
	Steps            []Step
}

func (j wireJob) plain() Job {
	return Job{ID: j.ID, RunID: j.RunID, Attempt: cmp.Or(j.Attempt, 1), Name: j.Name, Conclusion: j.Conclusion, Steps: j.Steps}
}
