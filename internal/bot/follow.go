package bot

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/render"
)

// Awaited is an attempt of a run, and the answer that has promised its result.
type Awaited struct {
	run     int64
	attempt int
	answer  sticky
}

// awaitRequestIn notes the attempt that the command's answer has started, if it has.
func (r *request) awaitRequestIn(answer github.Comment) {
	if requests := readState[rerunState](text(answer)).Reruns; len(requests) == 1 && !requests[0].Refused {
		r.Awaited = &Awaited{run: requests[0].Run, attempt: requests[0].Attempt, answer: r.sticky("answer")}
	}
}

// Follow waits for the attempt that a command has promised, and publishes its result. A workflow must do so itself,
// since GitHub starts none for the end of an attempt that GITHUB_TOKEN began. If the wait is in vain, the answer is
// changed to say where the result will be.
func (b *Bot) Follow(ctx context.Context, out Outcome, longest time.Duration) (Outcome, error) {
	awaited := *out.Awaited
	run, err := b.awaitAttempt(ctx, awaited, longest)
	if err == nil {
		pr, err := b.Await(ctx, Push{Number: out.PullRequest.Number, Head: out.PullRequest.HeadSHA})
		if errors.Is(err, ErrSuperseded) {
			return Outcome{PullRequest: pr, Skipped: leftToNewerPush}, nil
		} else if err != nil {
			return out, err
		}
		return b.ReportRun(ctx, []github.PullRequest{pr}, run)
	}
	// A runner that stops a step gives it seven and a half seconds.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 7*time.Second)
	defer cancel()
	_, answerErr := b.update(ctx, awaited.answer, func(old string) string {
		// The request stays, or the attempt could turn green.
		state := ""
		if first, _, _ := strings.Cut(old, "\n"); strings.HasPrefix(first, statePrefix) {
			state = first + "\n"
		}
		return state + render.TraceNotAwaited(fmt.Sprintf("%s/actions/runs/%d", b.WebURL, awaited.run))
	})
	return out, errors.Join(err, answerErr)
}

func (b *Bot) awaitAttempt(ctx context.Context, awaited Awaited, longest time.Duration) (github.Run, error) {
	// GitHub lists a new attempt at once, even if it has to wait for a runner.
	const longestUnlisted = time.Minute
	var waited time.Duration
	// At its slowest, this uses up 120 of the 1,000 requests that a repository's workflows have in an hour.
	for pause := time.Second; ; pause = min(pause*3/2, 30*time.Second) {
		if err := b.GitHub.Wait(ctx, pause); err != nil {
			return github.Run{}, err
		}
		waited += pause
		run, err := b.GitHub.Run(ctx, b.Repo, awaited.run)
		switch {
		case err != nil && !github.IsTransient(err):
			return run, err
		case err == nil && run.Attempt >= awaited.attempt && run.Completed:
			return run, nil
		case waited >= longest || err == nil && run.Attempt < awaited.attempt && waited >= longestUnlisted:
			return run, fmt.Errorf("attempt %d of run %d has not ended after %s", awaited.attempt, awaited.run, waited.Round(time.Second))
		}
	}
}
