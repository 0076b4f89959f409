package bot

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/githubtest"
	"github.com/org/dtplan-action/internal/report"
)

var commandCases = map[string]string{
	"/plan":                          "/plan",
	"/plan\r\n":                      "/plan",
	"/plan\n\n<!-- from mobile -->":  "/plan",
	"/plan <!-- x -->":               "/plan",
	"\r\n /PLAN  project \r\nthanks": "/plan project",
	"/trace TestA/b c":               "/trace TestA/b c",
	"/test-trace":                    "/test-trace",
	"/chaos-experiment S1 --x y":     "/chaos-experiment S1 --x y",
	"/planet":                        "",
	"/plan-b":                        "",
	"> /plan":                        "",
	"```\n/plan\n```":                "",
	"`/plan`":                        "",
	"    /plan":                      "",
	"\t/plan":                        "",
	"try /plan":                      "",
	"<!--\n/plan\n-->":               "",
	"":                               "",
}

func TestParseCommand(t *testing.T) {
	for body, want := range commandCases {
		got := ""
		if ask := parseCommand(body); ask != nil {
			got = strings.TrimSpace(ask.name + " " + ask.arguments)
		}
		assert.Equal(t, want, got, "%q", body)
	}
}

func FuzzParseCommand(f *testing.F) {
	for body := range commandCases {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		if ask := parseCommand(body); ask != nil {
			assert.NotContains(t, ask.arguments, "\n")
		}
		assert.Nil(t, parseCommand("> "+body))
	})
}

func TestOnlyAPersonsNewCommentIsACommand(t *testing.T) {
	w := newWorld(t, nil)
	is := func(author, action string) bool {
		return IsCommand(w.event("issue_comment", w.pull.Comment(author, "/plan").Event(action)))
	}
	assert.True(t, is("maintainer", "created"))
	assert.False(t, is("maintainer", "edited"))
	assert.False(t, is("helper[bot]", "created"))
}

func TestPlanAnswersEvenOnAQuietDraft(t *testing.T) {
	w := newWorld(t, settings("comment: when-asked"))
	w.pull.Draft = true
	w.push(files{"hub.go": "fine\n"})
	comment := w.ask("maintainer", "/plan")
	require.NoError(t, w.deliver(comment))
	assert.Contains(t, w.only(), "nothing found in")
	require.Len(t, w.pull.Comments("maintainer")[0].Reactions, 1)
	assert.Equal(t, "eyes", w.pull.Comments("maintainer")[0].Reactions[0].Content)
}

func TestPlanPointsToAnEarlierComment(t *testing.T) {
	w := newWorld(t, nil)
	w.planPush()
	w.ask("maintainer", "/plan")
	require.Len(t, w.said(), 2)
	assert.Contains(t, w.last(), w.said()[0].URL())
}

func TestAProjectPlanHasACommentOfItsOwn(t *testing.T) {
	w := newWorld(t, nil)
	w.planPush()
	w.ask("maintainer", "/plan project")
	assert.True(t, w.planned[1].Project)
	require.Len(t, w.said(), 2)
	assert.Zero(t, w.said()[0].Edits)
}

func TestAStrangerIsRefusedOnce(t *testing.T) {
	w := newWorld(t, nil)
	w.ask("stranger", "/plan")
	w.ask("stranger", "/plan")
	assert.Contains(t, w.only(), "needs write access")
	assert.Empty(t, w.planned)
}

func TestAnUncheckedPermissionIsARefusal(t *testing.T) {
	w := newWorld(t, nil)
	w.Fault(githubtest.Fault{Match: "permission", Status: 500})
	require.Error(t, w.deliver(w.pull.Comment("maintainer", "/plan")))
	assert.Contains(t, w.only(), "checking the commenter's permission")
	assert.Empty(t, w.planned)
}

func TestAFailedReactionDoesNotStopACommand(t *testing.T) {
	w := newWorld(t, nil)
	w.Fault(githubtest.Fault{Match: "reactions", Status: 403})
	w.ask("maintainer", "/plan")
	assert.Contains(t, w.only(), "Test plan")
}

func TestEveryCommandIsAnswered(t *testing.T) {
	for name, c := range map[string]struct{ settings, command, answer string }{
		"usage":            {"", "/plan everything", "| `/plan project` |"},
		"never":            {"comment: never", "/plan", "comment: when-asked"},
		"bad settings":     {"draft: true", "/plan", `did you mean "drafts"`},
		"nothing to trace": {"", "/trace TestA", "dtplan trace --test TestA"},
		"no experiment":    {"", "/chaos-experiment --atack latency", "No experiment was designed"},
		"no such scenario": {"", "/chaos-experiment S9", "S9"},
		"experiment":       {"", `/chaos-experiment --attack latency --target checkout --magnitude 200ms --hypothesis "p99 < 1s" --abort-if "p99 > 2s"`, "Chaos experiment"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, settings(c.settings))
			require.NoError(t, w.deliver(w.ask("maintainer", c.command)))
			assert.Contains(t, w.only(), c.answer)
		})
	}
}

func TestAFailureIsAnsweredAndTakenBackOnSuccess(t *testing.T) {
	w := newWorld(t, nil)
	w.bot.Planner = func(context.Context, PlanRequest) (*report.Plan, error) { return nil, errors.New("out of luck") }
	comment := w.pull.Comment("maintainer", "/plan")
	require.Error(t, w.deliver(comment))
	assert.Contains(t, w.only(), "out of luck")

	w.bot.Planner = w.plan
	require.NoError(t, w.deliver(comment))
	assert.Contains(t, w.only(), "Test plan")
}
