package github

import (
	"encoding/json"
	"fmt"

	gh "github.com/google/go-github/v62/github"
)

// Event is what dtplan needs of a webhook delivery or a workflow's event. Parts that the event lacks are zero.
type Event struct {
	// Name is the type, as in "pull_request"; Action the subtype, as in "opened".
	Name, Action string
	Repo         Repo
	RepoID       int64
	// RepoURL is the repository's web address.
	RepoURL      string
	Installation int64
	// Number is the pull request's, also for a comment on one. It is zero for a comment on an issue.
	Number      int
	PullRequest *PullRequest
	// Before is the head that a push to a pull request replaced.
	Before     string
	Comment    *Comment
	Run        *Run
	Job        *Job
	MergeGroup *MergeGroup
}

// MergeGroup is a merge queue's trial commit.
type MergeGroup struct {
	HeadRef string `json:"head_ref"`
	HeadSHA string `json:"head_sha"`
	BaseSHA string `json:"base_sha"`
}

// ParseEvent reads the payload of an event.
func ParseEvent(name string, payload []byte) (Event, error) {
	var raw struct {
		Action, Before string
		Number         int
		Repository     *gh.Repository
		Installation   struct{ ID int64 }
		PullRequest    *gh.PullRequest `json:"pull_request"`
		Issue          *gh.Issue
		Comment        *gh.IssueComment
		Run            *workflowRun    `json:"workflow_run"`
		Job            *gh.WorkflowJob `json:"workflow_job"`
		MergeGroup     *MergeGroup     `json:"merge_group"`
	}
	if err := json.Unmarshal(payload, &raw); err != nil {
		return Event{}, fmt.Errorf("the %s event is not what GitHub sends: %w", name, err)
	}
	event := Event{
		Name: name, Action: raw.Action, Before: raw.Before, Installation: raw.Installation.ID, MergeGroup: raw.MergeGroup,
		RepoID: raw.Repository.GetID(), RepoURL: raw.Repository.GetHTMLURL(),
	}
	// Some events, such as "installation", have no repository.
	event.Repo, _ = ParseRepo(raw.Repository.GetFullName())
	if raw.PullRequest != nil {
		event.PullRequest = new(pullRequest(raw.PullRequest))
		event.PullRequest.Number = max(event.PullRequest.Number, raw.Number)
		event.Number = event.PullRequest.Number
	}
	if raw.Issue != nil && raw.Issue.IsPullRequest() {
		event.Number = raw.Issue.GetNumber()
	}
	if raw.Comment != nil {
		event.Comment = new(comment(raw.Comment))
	}
	if raw.Run != nil {
		event.Run = new(run(raw.Run))
	}
	if raw.Job != nil {
		event.Job = new(job(raw.Job))
	}
	return event, nil
}
