package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/org/dtplan-action/app/internal/identity"
	"github.com/org/dtplan-action/app/internal/queue"
	"github.com/org/dtplan-action/internal/bot"
	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/remote"
	"github.com/org/dtplan-action/internal/sandbox"
)

// The kinds of task. They are stored, so they stay.
const (
	kindPlan    = "plan"
	kindSuite   = "suite"
	kindCommand = "command"
	kindJob     = "job"
	kindRun     = "run"
	kindForget  = "forget"
	kindCatchUp = "catch-up"
	kindMissed  = "missed"
	kindExpire  = "expire"
)

// order is a task's payload: the little of an event that is needed. Tasks outlive upgrades, so fields are only added.
type order struct {
	Repository int64  `json:"repository,omitempty"`
	Repo       string `json:"repo,omitempty"`
	URL        string `json:"url,omitempty"`
	Number     int    `json:"number,omitempty"`
	Head       string `json:"head,omitempty"`
	Before     string `json:"before,omitempty"`
	// Numbers are the pull requests that a check suite names.
	Numbers []int `json:"numbers,omitempty"`
	// Again names a request to plan a head that has been planned.
	Again   string `json:"again,omitempty"`
	Comment int64  `json:"comment,omitempty"`
	Author  string `json:"author,omitempty"`
	Body    string `json:"body,omitempty"`
	Run     int64  `json:"run,omitempty"`
	Attempt int    `json:"attempt,omitempty"`
	Job     int64  `json:"job,omitempty"`
	JobName string `json:"job_name,omitempty"`
	// Branch is the one that a run tested, if that run passed.
	Branch string `json:"branch,omitempty"`
	// Installation is the one to forget: all of it, or only Repositories.
	Installation int64   `json:"installation,omitempty"`
	Repositories []int64 `json:"repositories,omitempty"`
	Delivery     int64   `json:"delivery,omitempty"`
	GUID         string  `json:"guid,omitempty"`
	Event        string  `json:"event,omitempty"`
}

// pack makes a task of an order. Orders about one pull request never run at once, and one of the same kind and name is replaced.
func (o order) pack(installation int64, kind string, name ...any) queue.Task {
	// Plain data always encodes.
	payload, _ := json.Marshal(o)
	task := queue.Task{Installation: installation, Kind: kind, Name: kind, Payload: string(payload)}
	for _, part := range name {
		task.Name += fmt.Sprint("/", part)
	}
	if task.Subject = task.Name; o.Number != 0 {
		task.Subject = fmt.Sprint(o.Repository, "#", o.Number)
	}
	return task
}

func chore(kind string) queue.Task { return order{}.pack(0, kind) }

var (
	repositoryTasks = map[string]func(*visit, context.Context) error{
		kindPlan: (*visit).plan, kindCommand: (*visit).command, kindJob: (*visit).jobFailed, kindRun: (*visit).runCompleted,
		kindSuite: (*visit).planSuite,
	}
	appTasks = map[string]func(*server, context.Context, order) error{
		kindForget: (*server).forget, kindCatchUp: (*server).catchUp, kindMissed: (*server).fetchMissed, kindExpire: (*server).expire,
	}
)

func (s *server) handle(ctx context.Context, task queue.Task) (err error) {
	var o order
	if err := json.Unmarshal([]byte(task.Payload), &o); err != nil {
		return queue.Final(err)
	}
	if do := repositoryTasks[task.Kind]; do != nil {
		err = s.visit(ctx, task, o, do)
	} else if do := appTasks[task.Kind]; do != nil {
		err = do(s, ctx, o)
	} else {
		// During an upgrade, a newer replica may know it.
		err = fmt.Errorf("this release has no task of kind %q", task.Kind)
	}
	limit, limited := errors.AsType[*github.RateLimitError](err)
	switch {
	case limited:
		return queue.Pause{For: limit.RetryAfter}
	case errors.Is(err, identity.ErrRemoved):
		return s.forget(ctx, order{Installation: task.Installation})
	case err != nil && hopeless(err, task.Attempt):
		return queue.Final(err)
	}
	return err
}

// lagAttempts is how long GitHub's API may deny what an event told: some minutes, at the usual delay.
const lagAttempts = 12

// hopeless reports whether another attempt would end the same way.
func hopeless(err error, attempt int) bool {
	status := github.Status(err)
	switch {
	case unplannable(err):
		return true
	case errors.Is(err, bot.ErrHeadUnknown), status == http.StatusNotFound:
		return attempt >= lagAttempts
	}
	// A 401 passes with the next token, or once the operator has mended the key.
	return status/100 == 4 && status != http.StatusUnauthorized && status != http.StatusRequestTimeout
}

// unplannable reports whether the fault lies in the commit.
func unplannable(err error) bool {
	return errors.As(err, new(*sandbox.Failure)) || errors.As(err, new(*config.Error)) || errors.Is(err, remote.ErrTooLarge)
}
