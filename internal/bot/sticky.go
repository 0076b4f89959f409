package bot

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/github"
)

// maxComment stays under every limit that GitHub has been seen to apply, in bytes or in characters.
const maxComment = 65_000

// sticky is the one comment of a kind on a pull request.
type sticky struct {
	number int
	kind   string
	// shared says that several jobs merge their results into it, so that edits must take turns.
	shared bool
}

func marker(kind string) string { return "<!-- dtplan:" + kind + " -->\n" }

// hasMarker looks at the first line only, because later ones may quote anybody.
func hasMarker(body, kind string) bool {
	first, _, _ := strings.Cut(body, "\n")
	return strings.TrimSpace(first)+"\n" == marker(kind)
}

// text is a comment without its marker.
func text(c github.Comment) string {
	_, rest, _ := strings.Cut(c.Body, "\n")
	return strings.ReplaceAll(rest, "\r\n", "\n")
}

// find returns the oldest of the bot's own comments of this kind, or a zero one. Two jobs may each have created one at
// the same moment; the later ones are deleted here.
func (b *Bot) find(ctx context.Context, s sticky) (github.Comment, error) {
	comments, err := b.GitHub.Comments(ctx, b.Repo, s.number)
	comments = slices.DeleteFunc(comments, func(c github.Comment) bool { return !hasMarker(c.Body, s.kind) })
	if err != nil || len(comments) == 0 {
		return github.Comment{}, err
	}
	login, err := b.GitHub.Login(ctx)
	// Anybody can paste a marker.
	comments = slices.DeleteFunc(comments, func(c github.Comment) bool { return !strings.EqualFold(c.Author, login) })
	if err != nil || len(comments) == 0 {
		return github.Comment{}, err
	}
	for _, double := range comments[1:] {
		if err := b.GitHub.DeleteComment(ctx, b.Repo, double.ID); err != nil {
			return github.Comment{}, err
		}
	}
	return comments[0], nil
}

// update makes a sticky comment say write(old), and returns it. old is empty where there is no comment yet, and an
// empty result changes nothing. write may be called several times, and with its own result.
func (b *Bot) update(ctx context.Context, s sticky, write func(old string) string) (github.Comment, error) {
	const tries = 3
	var created github.Comment
	for try := 1; ; try++ {
		comment, err := b.find(ctx, s)
		if err != nil {
			return comment, err
		}
		body := write(text(comment))
		switch {
		case body == "" || strings.TrimSpace(body) == strings.TrimSpace(text(comment)):
			return comment, nil
		case len(marker(s.kind)+body) > maxComment:
			return comment, fmt.Errorf("the %s comment is %d bytes long, over the limit of %d", s.kind, len(body), maxComment)
		case comment.ID != 0 && s.shared:
			return b.editInTurn(ctx, s, comment, write)
		case comment.ID != 0:
			return b.GitHub.EditComment(ctx, b.Repo, comment.ID, marker(s.kind)+body)
		case created.ID != 0:
			// The list does not show it yet.
			return created, nil
		}
		// Look again either way: another job may have been faster, and a lost reply may hide a success.
		created, err = b.GitHub.CreateComment(ctx, b.Repo, s.number, marker(s.kind)+body)
		if err != nil && (!github.IsTransient(err) || try >= tries) {
			return github.Comment{}, err
		}
		if err != nil {
			if err := b.GitHub.Wait(ctx, time.Second); err != nil {
				return github.Comment{}, err
			}
		}
	}
}

// say makes a sticky comment say body.
func (b *Bot) say(ctx context.Context, s sticky, body string) (github.Comment, error) {
	return b.update(ctx, s, func(string) string { return body })
}

func (b *Bot) editInTurn(ctx context.Context, s sticky, comment github.Comment, write func(string) string) (github.Comment, error) {
	unlock, err := b.lock(ctx, comment.ID)
	if err != nil {
		return comment, err
	}
	defer unlock()
	// Whoever had the last turn may have changed it.
	if comment, err = b.find(ctx, s); err != nil || comment.ID == 0 {
		return comment, err
	}
	body := write(text(comment))
	if body == "" {
		return comment, nil
	}
	return b.GitHub.EditComment(ctx, b.Repo, comment.ID, marker(s.kind)+body)
}

// lock takes a turn at editing a comment. GitHub has no conditional edit, but it tells only one of an account's
// callers that a reaction is new, and reactions notify nobody.
func (b *Bot) lock(ctx context.Context, commentID int64) (unlock func(), err error) {
	const patience = 20 * time.Second
	var holder int64
	var waited time.Duration
	// Pauses grow, so that a large matrix stays under the limit on writes.
	for pause := time.Second / 2; ; pause = min(2*pause, 8*time.Second) {
		id, mine, err := b.GitHub.React(ctx, b.Repo, commentID, "eyes")
		if err != nil {
			// Editing out of turn risks one leg's result; not editing would lose it for sure.
			return func() {}, ctx.Err()
		}
		if id != holder {
			holder, waited = id, 0
		}
		// A turn that lasts this long belongs to a job that was killed.
		if mine || waited >= patience {
			return func() {
				if err := b.GitHub.Unreact(context.WithoutCancel(ctx), b.Repo, commentID, id); err != nil {
					b.warn("removing a reaction: %v", err)
				}
			}, nil
		}
		if err := b.GitHub.Wait(ctx, pause+rand.N(pause)); err != nil {
			return nil, err
		}
		waited += pause
	}
}
