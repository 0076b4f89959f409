package github

import (
	"encoding/json"
	"fmt"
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

// ParseEvent reads the payload of an event. The event's name decides which parts are read, since one key means
// different things in different events: a deployment has a "workflow_run" too, and its review a "comment" that is text.
func ParseEvent(name string, payload []byte) (Event, error) {
	var common struct {
		Action, Before string
		Repository     wireRepo
		Installation   struct{ ID int64 }
	}
	err := json.Unmarshal(payload, &common)
	event := Event{
		Name: name, Action: common.Action, Before: common.Before, Installation: common.Installation.ID,
		RepoID: common.Repository.ID, RepoURL: common.Repository.URL,
	}
	// Some events, such as "installation", have no repository.
	event.Repo, _ = ParseRepo(common.Repository.FullName)
	if err == nil {
		err = event.readSubject(payload)
	}
	if err != nil {
		return Event{Name: name}, fmt.Errorf("the %s event is not what GitHub sends: %w", name, err)
	}
	return event, nil
}

func (e *Event) readSubject(payload []byte) (err error) {
	switch e.Name {
	case "pull_request", "pull_request_target", "pull_request_review", "pull_request_review_comment":
		var raw struct {
			Number int
			Pull   *wirePull `json:"pull_request"`
		}
		if err = json.Unmarshal(payload, &raw); raw.Pull != nil {
			raw.Pull.Number = max(raw.Pull.Number, raw.Number)
			e.Number, e.PullRequest = raw.Pull.Number, new(raw.Pull.plain())
		}
	case "issue_comment":
		var raw struct {
			Issue struct {
				Number int
				Pull   *struct{} `json:"pull_request"`
			}
			Comment *wireComment
		}
		if err = json.Unmarshal(payload, &raw); raw.Comment != nil {
			e.Comment = new(raw.Comment.plain())
		}
		if raw.Issue.Pull != nil {
			e.Number = raw.Issue.Number
		}
	case "workflow_run":
		var raw struct {
			Run *wireRun `json:"workflow_run"`
		}
		if err = json.Unmarshal(payload, &raw); raw.Run != nil {
			e.Run = new(raw.Run.plain())
		}
	case "workflow_job":
		var raw struct {
			Job *wireJob `json:"workflow_job"`
		}
		if err = json.Unmarshal(payload, &raw); raw.Job != nil {
			e.Job = new(raw.Job.plain())
		}
	case "merge_group":
		var raw struct {
			Group *MergeGroup `json:"merge_group"`
		}
		err = json.Unmarshal(payload, &raw)
		e.MergeGroup = raw.Group
	}
	return err
}
