package github_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/githubtest"
	"github.com/org/dtplan-action/internal/textfile"
)

var (
	shop  = github.Repo{Owner: "acme", Name: "shop"}
	epoch = time.Unix(1_800_000_000, 0)
)

type world struct {
	*githubtest.Server
	repo   *githubtest.Repo
	pull   *githubtest.Pull
	client *github.Client
	waits  []time.Duration
}

func newWorld(t *testing.T, login string, permissions ...string) *world {
	t.Parallel()
	w := &world{Server: githubtest.New(t)}
	w.repo = w.Repo(shop.String())
	base := w.repo.Commit("", map[string]string{"docs/a b.md": "one\n"})
	w.pull = w.repo.Open(githubtest.Pull{Head: w.repo.Commit(base, map[string]string{"docs/a b.md": "two\n"})})
	var err error
	w.client, err = github.New(github.Options{
		APIURL: w.URL, Token: w.Token(login, permissions...), Now: func() time.Time { return epoch },
		Wait: func(_ context.Context, d time.Duration) error { w.waits = append(w.waits, d); return nil },
	})
	require.NoError(t, err)
	return w
}

func TestRateLimitIsWaitedOutAndTheCommentPostedOnce(t *testing.T) {
	reset := strconv.FormatInt(epoch.Unix()+30, 10)
	for name, c := range map[string]struct {
		fault githubtest.Fault
		wait  time.Duration
	}{
		"403 with retry-after": {githubtest.Fault{Status: 403, Header: map[string]string{"Retry-After": "7"}}, 7 * time.Second},
		"429 with retry-after": {githubtest.Fault{Status: 429, Header: map[string]string{"Retry-After": "9"}}, 9 * time.Second},
		"hourly limit":         {githubtest.Fault{Status: 403, Header: map[string]string{"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": reset}}, 31 * time.Second},
		"message alone":        {githubtest.Fault{Status: 403, Message: "You have exceeded a secondary rate limit"}, time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, githubtest.ActionsBot, "pull_requests:write")
			c.fault.Times = 1
			w.Fault(c.fault)
			_, err := w.client.CreateComment(t.Context(), shop, 1, "hello")
			require.NoError(t, err)
			assert.Equal(t, []time.Duration{c.wait}, w.waits)
			require.Len(t, w.pull.Comments(), 1)
			assert.Equal(t, "hello", w.pull.Comments()[0].Body)
		})
	}
}

func TestLongRateLimitIsAnError(t *testing.T) {
	w := newWorld(t, githubtest.ActionsBot, "pull_requests:read")
	w.Fault(githubtest.Fault{Status: 429, Header: map[string]string{"Retry-After": "900"}})
	_, err := w.client.PullRequest(t.Context(), shop, 1)
	var limit *github.RateLimitError
	require.ErrorAs(t, err, &limit)
	assert.Equal(t, 15*time.Minute, limit.RetryAfter)
	assert.False(t, github.IsForbidden(err) || github.IsTransient(err))
	assert.Empty(t, w.waits)
}

func TestMissingPermissionIsNotRetried(t *testing.T) {
	w := newWorld(t, githubtest.ActionsBot, "pull_requests:read")
	_, err := w.client.CreateComment(t.Context(), shop, 1, "hello")
	assert.True(t, github.IsForbidden(err))
	assert.Len(t, w.Requests("POST"), 1)
}

func TestOnlyReadsAreRepeatedAfterAServerError(t *testing.T) {
	w := newWorld(t, githubtest.ActionsBot, "pull_requests:write")
	w.Fault(githubtest.Fault{Match: "GET", Times: 2, Status: 502})
	w.Fault(githubtest.Fault{Match: "POST", Status: 502, After: true})
	pr, err := w.client.PullRequest(t.Context(), shop, 1)
	require.NoError(t, err)
	assert.Equal(t, w.pull.Head, pr.HeadSHA)
	_, err = w.client.CreateComment(t.Context(), shop, 1, "hello")
	assert.True(t, github.IsTransient(err))
	assert.Len(t, w.pull.Comments(), 1)
}

func TestListsFollowEveryPage(t *testing.T) {
	w := newWorld(t, githubtest.ActionsBot, "pull_requests:read")
	for i := range 201 {
		w.pull.Comment("reviewer", fmt.Sprint(i))
	}
	comments, err := w.client.Comments(t.Context(), shop, 1)
	require.NoError(t, err)
	require.Len(t, comments, 201)
	assert.Equal(t, "200", comments[200].Body)
	assert.Len(t, w.Requests("GET"), 3)
}

func TestLogin(t *testing.T) {
	for _, login := range []string{"octocat", "other-app[bot]", githubtest.ActionsBot} {
		t.Run(login, func(t *testing.T) {
			got, err := newWorld(t, login).client.Login(t.Context())
			require.NoError(t, err)
			assert.Equal(t, login, got)
		})
	}
	t.Run("no GraphQL", func(t *testing.T) {
		w := newWorld(t, githubtest.ActionsBot)
		w.Fault(githubtest.Fault{Match: "graphql", Status: 404})
		got, err := w.client.Login(t.Context())
		require.NoError(t, err)
		assert.Equal(t, githubtest.ActionsBot, got)
	})
}

// The stand-in fails the test if the token follows the redirect.
func TestDownloadsAreLimitedAndCarryNoToken(t *testing.T) {
	w := newWorld(t, githubtest.ActionsBot, "actions:read", "contents:read")
	job := w.pull.Run("failure").Job("test", "failure", "0123456789")
	log, err := w.client.JobLog(t.Context(), shop, job.ID, 10)
	require.NoError(t, err)
	assert.Equal(t, "0123456789", string(log))
	_, err = w.client.JobLog(t.Context(), shop, job.ID, 9)
	require.ErrorIs(t, err, textfile.ErrTooLarge)

	w.Fault(githubtest.Fault{Match: "_downloads", Status: 403})
	_, err = w.client.JobLog(t.Context(), shop, job.ID, 10)
	require.Error(t, err)
	assert.NotContains(t, err.Error(), "signature")

	text, err := w.client.File(t.Context(), shop, "main", "docs/a b.md", 10)
	require.NoError(t, err)
	assert.Equal(t, "one\n", string(text))
}

func TestEnterpriseAddressKeepsItsPath(t *testing.T) {
	var paths []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		paths = append(paths, r.URL.Path)
		if strings.HasSuffix(r.URL.Path, "/user") {
			w.WriteHeader(http.StatusForbidden)
		}
		fmt.Fprint(w, `{"data": {"viewer": {"login": "planner"}}}`)
	}))
	client, err := github.New(github.Options{APIURL: server.URL + "/api/v3"})
	require.NoError(t, err)
	login, err := client.Login(t.Context())
	server.Close()
	require.NoError(t, err)
	assert.Equal(t, "planner[bot]", login)
	assert.Equal(t, []string{"/api/v3/user", "/api/graphql"}, paths)

	_, err = github.New(github.Options{APIURL: "github.example.com"})
	assert.ErrorContains(t, err, "want one like https://")
}

func TestParseEvent(t *testing.T) {
	w := newWorld(t, githubtest.ActionsBot)
	fork := w.repo.Open(githubtest.Pull{Head: w.pull.Head, HeadRepo: "guest/shop"})
	event, err := github.ParseEvent("pull_request", fork.Event("opened"))
	require.NoError(t, err)
	assert.Equal(t, shop, event.Repo)
	assert.Equal(t, 2, event.Number)
	assert.True(t, event.PullRequest.Fork)

	event, err = github.ParseEvent("issue_comment", w.pull.Comment("helper[bot]", "/plan").Event("created"))
	require.NoError(t, err)
	assert.Equal(t, 1, event.Number)
	assert.True(t, event.Comment.Bot)

	event, err = github.ParseEvent("issue_comment", []byte(`{"issue": {"number": 4}, "comment": {"body": "/plan"}}`))
	require.NoError(t, err)
	assert.Zero(t, event.Number, "an issue is no pull request")
}

func FuzzParseEvent(f *testing.F) {
	for _, seed := range []string{`{}`, `null`, `{"pull_request": {"head": null}}`, `{"workflow_run": {}, "workflow_job": {}, "issue": {}}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		if event, err := github.ParseEvent("any", payload); err == nil {
			assert.Equal(t, "any", event.Name)
		}
	})
}
