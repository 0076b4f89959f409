package bot

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
)

// Rerun asks one attempt of a job to trace. A rerun takes no inputs, so the request waits in a comment.
//
// Starting the failed job again is the only way in which the bot has tests run. It has the job's own services and
// matrix values, and never a token, secret or cache that the first attempt lacked.
type Rerun struct {
	Run     int64  `json:"run"`
	Attempt int    `json:"attempt"`
	Job     int64  `json:"job"`
	Leg     string `json:"leg"`
	// Step is empty to mean any of the job's.
	Step string `json:"step,omitempty"`
	// Failure is the one to look into should every test pass this time.
	Failure report.TraceResult `json:"failure"`
	// Refused means that GitHub answered with a refusal. It also does so when an earlier call, whose reply was lost,
	// has started the job.
	Refused bool `json:"refused,omitempty"`
}

// rerunState holds a comment's requests, the latest last. An attempt that found none could turn green, so a request
// for one workflow must not displace that for another.
type rerunState struct {
	Reruns []Rerun `json:"reruns"`
}

func (s rerunState) with(request Rerun) rerunState {
	const mostKept = 30
	others := slices.DeleteFunc(slices.Clone(s.Reruns), func(r Rerun) bool { return r.Run == request.Run })
	return rerunState{append(others[max(0, len(others)-mostKept+1):], request)}
}

// RerunOf returns the request that started this attempt of a leg, or nil if somebody simply ran it again.
// actor is who started the attempt.
func (b *Bot) RerunOf(ctx context.Context, number int, leg Leg, actor string) (*Rerun, error) {
	comments, err := b.GitHub.Comments(ctx, b.Repo, number)
	for _, comment := range slices.Backward(comments) {
		if !strings.HasPrefix(comment.Body, "<!-- dtplan:") || !comment.Bot && comment.Author != actor {
			continue
		}
		for _, r := range readState[rerunState](text(comment)).Reruns {
			same := r.Run == leg.Run && r.Attempt == leg.Attempt && r.Leg == leg.Name && cmp.Or(r.Step, leg.Step) == leg.Step
			if same && (!r.Refused || comment.Author == actor) {
				return &r, nil
			}
		}
	}
	return nil, err
}

// AfterPassingRerun reports a failure whose job passed when it was started again. hunted is what a search in that one
// test then found, which counts only if it is the same failure.
func AfterPassingRerun(failure report.TraceResult, hunted []report.TraceResult) []report.TraceResult {
	for _, r := range hunted {
		switch {
		case r.Package != failure.Package || r.Test != failure.Test:
		case r.Proven && (signature(r) == signature(failure) || samePlace(r.Symptom.Place, failure.Symptom.Place)):
			r.Provoked = false
			failure = r
		default:
			failure.Tried, failure.Untried, failure.Runs, failure.Seconds = r.Tried, r.Untried, r.Runs, r.Seconds
		}
	}
	if failure.Verdict == "" {
		return nil
	}
	markFlaky(&failure)
	return []report.TraceResult{failure}
}

// samePlace allows for a log, which may give a file without its folder.
func samePlace(traced, logged *report.Place) bool {
	return traced != nil && logged != nil && traced.Line == logged.Line && path.Base(traced.File) == path.Base(logged.File)
}

// startTrace leaves the request in a comment, and only then starts the job, which must find it.
func (b *Bot) startTrace(ctx context.Context, s sticky, run github.Run, logged loggedJob, test string) (github.Comment, error) {
	request := Rerun{Run: run.ID, Attempt: run.Attempt + 1, Job: logged.job.ID, Leg: logged.Name, Step: logged.Step}
	if results := logged.Trace.Results; len(results) > 0 {
		request.Failure = slimResult(results[max(0, indexOfTest(results, test))], withoutLongText)
	}
	comment, err := b.sayRequest(ctx, s, request, render.TraceStarted(logged.job.Name, run.HeadSHA, run.URL))
	if err != nil {
		return comment, err
	}
	return b.rerun(ctx, s, comment, request)
}

func (b *Bot) sayRequest(ctx context.Context, s sticky, request Rerun, body string) (github.Comment, error) {
	return b.update(ctx, s, func(old string) string { return stateLine(readState[rerunState](old).with(request)) + body })
}

// rerun starts the job that a comment announces, unless that has happened.
func (b *Bot) rerun(ctx context.Context, s sticky, comment github.Comment, request Rerun) (github.Comment, error) {
	run, err := b.GitHub.Run(ctx, b.Repo, request.Run)
	if err != nil || run.Attempt >= request.Attempt {
		return comment, err
	}
	if err = b.GitHub.RerunJob(ctx, b.Repo, request.Job); github.Status(err)/100 == 4 {
		const why = "GitHub refused to start the job again. That needs the `actions: write` permission, and a run under 30 days old."
		request.Refused = true
		return b.sayRequest(ctx, s, request, render.TraceByHand(why, request.Failure.Test))
	}
	return comment, err
}
