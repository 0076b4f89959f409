package action

import (
	"cmp"
	"context"
	"strings"

	"github.com/org/dtplan-action/internal/bot"
)

// subject is the change that a job tests.
type subject struct {
	// target has the number 0 where there is no pull request to comment on.
	target bot.Push
	// base is the commit without the change, or empty. policy is the commit whose settings hold.
	base, policy string
}

func (s *step) subject(ctx context.Context) subject {
	if pr := s.event.PullRequest; pr != nil {
		base, _ := s.baseTip(ctx)
		return subject{target: s.push(), base: base, policy: pr.BaseSHA}
	}
	if group := s.event.MergeGroup; group != nil {
		return subject{target: bot.Push{Number: bot.Queued(group.HeadRef)}, base: group.BaseSHA, policy: group.BaseSHA}
	}
	head, _ := s.checkout.head(ctx)
	found := subject{policy: cmp.Or(head, s.getenv("GITHUB_SHA"))}
	// A push that creates a branch has zeros here.
	if strings.Trim(s.event.Before, "0") != "" {
		found.base = s.event.Before
	}
	return found
}
