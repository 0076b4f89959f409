package app

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/org/dtplan-action/app/internal/queue"
	"github.com/org/dtplan-action/app/internal/webhook"
	"github.com/org/dtplan-action/internal/github"
)

// delivery is an event as it arrived.
type delivery struct {
	github.Event
	guid    string
	payload []byte
}

// order starts an order about the event's repository.
func (d delivery) order() order {
	return order{Repository: d.RepoID, Repo: d.Repo.String(), URL: d.RepoURL}
}

// subscription turns one kind of event into a task, or into none.
type subscription struct {
	actions []string
	task    func(delivery) (queue.Task, bool)
}

var subscriptions = map[string]subscription{
	"pull_request":              {[]string{"opened", "reopened", "synchronize", "ready_for_review", "edited"}, pullRequestTask},
	"check_run":                 {[]string{"rerequested"}, checkRunTask},
	"check_suite":               {[]string{"rerequested"}, checkSuiteTask},
	"issue_comment":             {[]string{"created"}, commandTask},
	"workflow_job":              {[]string{"completed"}, jobTask},
	"workflow_run":              {[]string{"completed"}, runTask},
	"installation":              {[]string{"deleted"}, installationTask},
	"installation_repositories": {[]string{"removed"}, repositoriesTask},
}

func subscribed(event, action string) bool {
	return slices.Contains(subscriptions[event].actions, action)
}

// accept stores the task that a verified delivery calls for.
func (s *server) accept(ctx context.Context, guid, event string, payload []byte) (webhook.Result, error) {
	task, wanted, err := taskFor(guid, event, payload)
	if err != nil {
		return webhook.Malformed, err
	}
	if !wanted {
		return webhook.Ignored, nil
	}
	if fresh, err := s.queue.Deliver(ctx, guid, task); !fresh {
		return webhook.Repeated, err
	}
	return webhook.Stored, nil
}

func taskFor(guid, name string, payload []byte) (task queue.Task, wanted bool, err error) {
	var head struct{ Action string }
	if json.Unmarshal(payload, &head) != nil {
		return task, false, errors.New("the body is not a JSON object as GitHub sends it; the webhook's content type must be application/json")
	}
	if !subscribed(name, head.Action) {
		return task, false, nil
	}
	event, err := github.ParseEvent(name, payload)
	if err != nil {
		return task, false, err
	}
	task, wanted = subscriptions[name].task(delivery{event, guid, payload})
	if wanted && (event.Installation <= 0 || task.Installation != 0 && event.Repo == github.Repo{}) {
		return task, false, errors.New("the event names no installation or no repository; it must come from the App's own webhook, not a repository's")
	}
	return task, wanted, nil
}
