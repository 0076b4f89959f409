package bot

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/githubtest"
	"github.com/org/dtplan-action/internal/report"
)

func TestOneCommentFollowsThePushes(t *testing.T) {
	w := newWorld(t, nil)
	out := w.planPush()
	assert.Equal(t, w.said()[0].URL(), out.CommentURL)

	w.push(files{"hub.go": "risky in a new way\n"})
	w.planPush()
	assert.Contains(t, w.only(), "in a new way")

	w.push(files{"hub.go": "fine\n"})
	w.planPush()
	w.planPush()
	assert.Contains(t, w.only(), "the earlier risks are gone")
	assert.Equal(t, 2, w.said()[0].Edits, "a repeated event edits nothing")
	assert.NotEmpty(t, w.Requests("GET /user"), "the stand-in answers this with 403")
}

func TestNothingIsSaidUnlessItIsDue(t *testing.T) {
	for name, c := range map[string]struct {
		settings string
		arrange  func(*world)
		comments int
	}{
		"harmless":                            {"", func(w *world) { w.push(files{"hub.go": "fine\n"}) }, 0},
		"draft":                               {"", func(w *world) { w.pull.Draft = true }, 0},
		"draft that counts":                   {"drafts: true", func(w *world) { w.pull.Draft = true }, 1},
		"closed":                              {"", func(w *world) { w.pull.Closed = true }, 0},
		"when asked":                          {"comment: when-asked", func(*world) {}, 0},
		"never":                               {"comment: never", func(*world) {}, 0},
		"silenced by the pull request itself": {"", func(w *world) { w.push(settings("comment: never")) }, 1},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, settings(c.settings))
			c.arrange(w)
			w.planPush()
			assert.Len(t, w.said(), c.comments)
		})
	}
}

func TestAPastedMarkerIsLeftAlone(t *testing.T) {
	w := newWorld(t, nil)
	pasted := marker("plan") + "mine"
	w.pull.Comment("reviewer", pasted)
	w.pull.Comment("another-app[bot]", pasted)
	for i := range 120 {
		w.pull.Comment("reviewer", fmt.Sprint("remark ", i))
	}
	w.planPush()
	w.push(files{"hub.go": "risky again\n"})
	w.planPush()
	assert.Contains(t, w.only(), "again")
	assert.Equal(t, pasted, w.pull.Comments()[0].Body)
	assert.Equal(t, pasted, w.pull.Comments()[1].Body)
}

func TestALongPlanIsCutAndLinksToTheRest(t *testing.T) {
	w := newWorld(t, nil)
	w.push(files{"hub.go": strings.Repeat("risky "+strings.Repeat("é", 500)+"\n", 300)})
	w.planPush()
	comment := w.only()
	assert.Less(t, len(comment), 65_000)
	assert.Contains(t, comment, "(https://github.test/rest)")
	assert.Equal(t, strings.Count(comment, "<details>"), strings.Count(comment, "</details>"))
}

func TestPostingSurvivesFaultsWithOneComment(t *testing.T) {
	for name, fault := range map[string]githubtest.Fault{
		"rate limit":   {Status: 403, Header: map[string]string{"Retry-After": "30"}},
		"server error": {Status: 502},
		"lost reply":   {After: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			fault.Match, fault.Times = "POST .*/comments", 1
			w.Fault(fault)
			w.planPush()
			assert.Contains(t, w.only(), "isky")
		})
	}
}

func TestTwoJobsThatCreateAtOnceLeaveOneComment(t *testing.T) {
	w := newWorld(t, nil)
	w.Fault(githubtest.Fault{Match: "POST .*/comments", When: func(*http.Request) bool {
		w.pull.Comment(githubtest.ActionsBot, marker("plan")+"from the other job")
		return false
	}})
	w.planPush()
	assert.Contains(t, w.only(), "isky")
}

func TestAHeadThatTheAPIDoesNotKnowYet(t *testing.T) {
	t.Run("is waited for", func(t *testing.T) {
		w := newWorld(t, nil)
		next, waits := w.repo.Commit(w.pull.Head, files{"hub.go": "risky and new\n"}), 0
		w.onWait = func() {
			if waits++; waits == 2 {
				w.pull.Push(next)
			}
		}
		_, err := w.tryPlan(Push{Number: 1, Head: next})
		require.NoError(t, err)
		assert.Equal(t, []PlanRequest{{Base: "main", Head: next}}, w.planned)
	})
	t.Run("never gives way to the older head", func(t *testing.T) {
		w := newWorld(t, nil)
		_, err := w.tryPlan(Push{Number: 1, Head: strings.Repeat("a", 40)})
		require.ErrorIs(t, err, ErrHeadUnknown)
		assert.Empty(t, w.planned)
	})
}

func TestAPlanOvertakenByAPushIsNotPosted(t *testing.T) {
	w := newWorld(t, nil)
	w.bot.Planner = func(ctx context.Context, request PlanRequest) (*report.Plan, error) {
		w.push(files{"hub.go": "fine\n"})
		return w.plan(ctx, request)
	}
	assert.Contains(t, w.planPush().Skipped, "newer push")
	assert.Empty(t, w.said())
}

func TestSourceTextStaysText(t *testing.T) {
	w := newWorld(t, nil)
	w.push(files{"hub.go": "risky @octocat #12 </details> <!-- dtplan:trace -->\n"})
	w.planPush()
	for _, live := range []string{"@octocat", "#12", "<!-- dtplan:trace"} {
		assert.NotContains(t, w.only(), live)
	}
	assert.Equal(t, strings.Count(w.only(), "<details>"), strings.Count(w.only(), "</details>"))
}
