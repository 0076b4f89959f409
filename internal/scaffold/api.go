package scaffold

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/report"
)

// apiWriter is one language's part in API.
type apiWriter interface {
	// endpoint returns what a request must hold, and where the test goes.
	endpoint() (*endpoint, testFile)
	// probe returns a command that sends the request, as observe expects, and what clears up after it.
	probe(ctx context.Context, r httpRequest) (proc.Command, func(), error)
	test(r httpRequest, want expectation) (string, error)
}

// response is what a handler answered.
type response struct {
	Status               int
	Type, Location, Body string
}

// API writes one test that sends a handler a good request, within the test's process, and checks the response.
func API(ctx context.Context, r Request) (*report.Scaffold, error) {
	j, err := start(ctx, r, "api")
	if err != nil {
		return nil, err
	}
	defer j.close()
	w, err := j.language().api(ctx, j)
	if err != nil {
		return nil, err
	}
	e, file := w.endpoint()
	if err := j.vacant(file); err != nil {
		return nil, err
	}
	request, outcomes, err := j.findHappyPath(ctx, w, e.requests())
	if err != nil {
		return nil, err
	}
	first := outcomes[0]
	doc := &report.Scaffold{Notes: e.notes, Cases: []report.ScaffoldCase{{
		Name: "happy path", Call: strings.TrimSpace(request.Method + " " + request.URL + " " + request.Body),
		Outcome: first.Outcome, Result: first.summary(), Place: first.Place,
	}}}
	want := expectation{Status: http.StatusOK, Skip: "TODO: give the handler what it needs. For now: " + comment(first.summary())}
	if len(outcomes) == 2 {
		want = expect(*first.Response, *outcomes[1].Response)
	} else {
		doc.Problem = "No request that was tried succeeded, so the test is written as skipped. Fill in what the handler needs."
	}
	if len(want.Varying) > 0 {
		doc.Notes = append(doc.Notes, "These fields vary or are long, so only their presence is checked: "+report.Code(strings.Join(want.Varying, ", "))+".")
	}
	text, err := w.test(request, want)
	if err != nil {
		return nil, err
	}
	return doc, j.deliver(ctx, file, text, doc)
}

// findHappyPath returns the first request that succeeds in two processes, with both outcomes.
// If there is none, it returns the first request and its one outcome.
func (j *job) findHappyPath(ctx context.Context, w apiWriter, requests []httpRequest) (httpRequest, []outcome, error) {
	var failures []outcome
	for _, request := range requests {
		outcomes, err := j.send(ctx, w, request)
		if err != nil {
			return request, nil, err
		}
		failed := slices.IndexFunc(outcomes, func(o outcome) bool { return o.Outcome != report.CaseReturned })
		if failed < 0 {
			return request, outcomes, nil
		}
		failures = append(failures, outcomes[failed])
	}
	return requests[0], failures[:1], nil
}

// send sends a request, and if that succeeds sends it again from a fresh process.
func (j *job) send(ctx context.Context, w apiWriter, request httpRequest) ([]outcome, error) {
	j.logf("sending %s %s", request.Method, request.URL)
	command, clear, err := w.probe(ctx, request)
	if err != nil {
		return nil, err
	}
	defer clear()
	var all []outcome
	for len(all) == 0 || len(all) == 1 && all[0].Outcome == report.CaseReturned {
		if len(all) == 1 {
			// A token may hold the time in whole seconds, which only a later second shows.
			time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
		}
		outcomes, err := j.observe(ctx, command, 1)
		if e, blocked := errors.AsType[effect](err); blocked {
			return nil, j.refuse(request.Method+" "+request.URL, e)
		} else if err != nil {
			return nil, err
		}
		o := outcomes[0]
		if r := o.Response; r != nil {
			if o.Message = strings.TrimSpace(fmt.Sprintf("%d %s", r.Status, report.Clip(r.Body, 300))); r.Status >= http.StatusBadRequest {
				o.Outcome = report.CaseRejected
			}
		}
		all = append(all, o)
	}
	return all, nil
}
