package bot

import (
	"context"
	"errors"
	"time"

	"github.com/org/dtplan-action/internal/github"
)

var (
	// ErrSuperseded means that a newer push has replaced the head, and will have an event of its own.
	ErrSuperseded = errors.New("a newer push has replaced this commit")
	// ErrHeadUnknown means that the API lags behind the event. Trying again later helps.
	ErrHeadUnknown = errors.New("GitHub's API does not know this push yet")
)

const leftToNewerPush = "A newer push has replaced this commit, so the comment is left to that one."

// Push is a head of a pull request, as an event told it.
type Push struct {
	Number int
	// Head is empty to mean whichever is current. Before is the head that it replaced, where that is known.
	Head, Before string
}

// Await returns the pull request once the API shows the push. With ErrSuperseded it returns the present state.
func (b *Bot) Await(ctx context.Context, push Push) (github.PullRequest, error) {
	const tries = 5
	for try := 1; ; try++ {
		pr, err := b.GitHub.PullRequest(ctx, b.Repo, push.Number)
		sure := false
		switch {
		case github.IsNotFound(err):
		case err != nil || push.Head == "" || pr.HeadSHA == push.Head:
			return pr, err
		default:
			sure, err = b.whichIsNewer(ctx, push, pr.HeadSHA)
		}
		if sure || try == tries {
			return pr, err
		}
		if err := b.GitHub.Wait(ctx, time.Second<<(try-1)); err != nil {
			return pr, err
		}
	}
}

// whichIsNewer explains why the API shows another head, and says whether waiting is pointless.
func (b *Bot) whichIsNewer(ctx context.Context, push Push, shown string) (sure bool, why error) {
	if shown == push.Before {
		return false, ErrHeadUnknown
	}
	shared, err := b.GitHub.MergeBase(ctx, b.Repo, shown, push.Head)
	switch {
	case github.IsNotFound(err) || shared == shown:
		return false, ErrHeadUnknown
	case err != nil:
		return true, err
	}
	// After a forced push neither descends from the other, and only time tells.
	return shared == push.Head, ErrSuperseded
}
