package bot

import (
	"context"
	"errors"
	"slices"

	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/github"
)

// PublishLeg merges one job's result into the pull request's trace comment, unless a newer push has come.
func (b *Bot) PublishLeg(ctx context.Context, push Push, settings config.Config, leg Leg) (Outcome, error) {
	pr, err := b.Await(ctx, push)
	if errors.Is(err, ErrSuperseded) {
		return Outcome{Skipped: leftToNewerPush}, nil
	} else if err != nil {
		return Outcome{}, err
	}
	b.secrets().Report(leg.Trace)
	leg.Head, leg.Claimed = pr.HeadSHA, Untrusted(pr)
	return b.publishLegs(ctx, pr, settings, []Leg{leg}, nil)
}

// HasTrace reports whether a pull request seems to have a trace comment. It costs a green job one request.
func (b *Bot) HasTrace(ctx context.Context, number int) (bool, error) {
	comments, err := b.GitHub.Comments(ctx, b.Repo, number)
	return slices.ContainsFunc(comments, func(c github.Comment) bool { return hasMarker(c.Body, "trace") }), err
}

// publishLegs records legs, and lets then, unless it is nil, amend the board.
func (b *Bot) publishLegs(ctx context.Context, pr github.PullRequest, settings config.Config, legs []Leg, then func(*board)) (Outcome, error) {
	out := Outcome{PullRequest: pr}
	// Each leg that is tracked costs requests, and a fork chooses how many legs there are.
	const mostTracked = 20
	failures := 0
	for i, leg := range legs {
		if !leg.failed() {
			continue
		}
		if b.Recall != nil {
			b.Recall(ctx, pr, leg)
		}
		if failures++; failures <= mostTracked {
			b.Track(ctx, settings, pr.BaseSHA, pr.Number, &legs[i])
		}
	}
	out.Trace = merge(slices.DeleteFunc(slices.Clone(legs), func(l Leg) bool { return !l.failed() }))
	if settings.Comment == config.Never {
		return out, nil
	}
	comment, err := b.update(ctx, sticky{number: pr.Number, kind: "trace", shared: true}, func(old string) string {
		state := readState[board](old)
		state.Legs = slices.DeleteFunc(state.Legs, func(l Leg) bool { return l.Trace == nil })
		had := len(state.Legs)
		for _, leg := range legs {
			state.record(leg)
		}
		if then != nil {
			then(&state)
		}
		if had+len(state.Legs) == 0 || old == "" && settings.Comment == config.WhenAsked {
			return ""
		}
		shown, _ := state.shown(pr.HeadSHA)
		out.Trace = merge(shown)
		return b.traceComment(state, pr.HeadSHA)
	})
	if out.CommentURL = comment.URL; err != nil || comment.ID == 0 {
		return out, err
	}
	if err := b.suggest(ctx, pr, tracePatches(legs)); err != nil {
		b.warn("suggesting the patch, which the comment holds too: %v", err)
	}
	return out, nil
}
