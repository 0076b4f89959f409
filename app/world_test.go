package app

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/app/internal/setup"
	"github.com/org/dtplan-action/internal/bot"
	"github.com/org/dtplan-action/internal/githubtest"
	"github.com/org/dtplan-action/internal/report"
)

type files = map[string]string

const safeHub = `package hub

import "sync"

// Hub delivers each event to every subscriber. A slow subscriber never blocks the others.
type Hub struct {
	mu   sync.Mutex
	subs []chan string
}

// Subscribe adds a subscriber.
func (h *Hub) Subscribe(sub chan string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.subs = append(h.subs, sub)
}

// Publish never blocks on a slow subscriber.
func (h *Hub) Publish(event string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, sub := range h.subs {
		select {
		case sub <- event:
		default:
		}
	}
}
`

// riskyHub sends while it holds the lock, on line 23.
var riskyHub = strings.Replace(safeHub, "select {\n\t\tcase sub <- event:\n\t\tdefault:\n\t\t}", "sub <- event", 1)

var project = files{"go.mod": "module example.com/hub\n\ngo 1.26\n", "hub/hub.go": safeHub, "README.md": "# hub\n"}

// world is a GitHub with the App installed on one repository, and a database for the App's servers.
type world struct {
	t        testing.TB
	github   *githubtest.Server
	app      *githubtest.App
	repo     *githubtest.Repo
	database string
	// program is the server, unless it is empty: then the test binary is.
	program string
	client  *http.Client
	stirred chan struct{}
	counter atomic.Int64
}

func newWorld(t testing.TB, github *githubtest.Server, database string) *world {
	w := &world{
		t: t, github: github, app: github.App(setup.Permissions), database: database, stirred: make(chan struct{}, 1),
		client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}},
	}
	t.Cleanup(w.client.CloseIdleConnections)
	w.repo = w.install("acme/hub", 1)
	return w
}

// smallWorld has SQLite, and leaves out the check of requests that TestEndToEnd makes.
func smallWorld(t *testing.T) *world {
	t.Parallel()
	return newWorld(t, githubtest.NewUnchecked(t), scratchDatabase(t))
}

func scratchDatabase(t testing.TB) string { return filepath.Join(t.TempDir(), "dtplan.db") }

func (w *world) install(name string, installation int64) *githubtest.Repo {
	repo := w.github.Repo(name)
	w.github.Locked(func() { repo.Installation, repo.Permissions["maintainer"] = installation, "write" })
	repo.Commit("", project)
	return repo
}

func (w *world) stir() {
	select {
	case w.stirred <- struct{}{}:
	default:
	}
}

func (w *world) guid() string { return fmt.Sprint("guid-", w.counter.Add(1)) }

// hook is a delivery.
type hook struct {
	guid, event string
	payload     []byte
}

// post returns the status of a delivery, or 0 if there was no answer.
func (w *world) post(url string, h hook, secret string) int {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(h.payload)
	request, _ := http.NewRequest(http.MethodPost, url+"/webhook", bytes.NewReader(h.payload))
	request.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	request.Header.Set("X-GitHub-Delivery", h.guid)
	request.Header.Set("X-GitHub-Event", h.event)
	response, err := w.client.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body)
	return response.StatusCode
}

func openRisky(repo *githubtest.Repo, pull githubtest.Pull) *githubtest.Pull {
	pull.Head = repo.Commit(repo.Branches["main"], files{"hub/hub.go": riskyHub})
	return repo.Open(pull)
}

// said returns the App's comments whose marker starts with a kind.
func (w *world) said(pull *githubtest.Pull, kind string) (bodies []string) {
	for _, comment := range pull.Comments(w.app.Login) {
		if strings.HasPrefix(comment.Body, "<!-- dtplan:"+kind) {
			bodies = append(bodies, comment.Body)
		}
	}
	return bodies
}

// only returns the one comment of a kind.
func (w *world) only(pull *githubtest.Pull, kind string) string {
	w.t.Helper()
	bodies := w.said(pull, kind)
	require.Len(w.t, bodies, 1, "%s comments on pull request %d", kind, pull.Number)
	return bodies[0]
}

func plannedAt(commit string) string { return "planned at `" + commit[:7] }

// failedLog is a job's log as GitHub keeps it.
func failedLog(test, message string, more ...string) string {
	lines := append([]string{
		"##[group]Run go test -shuffle=on ./...", "##[endgroup]", "-test.shuffle 1234567",
		"--- FAIL: " + test + " (0.00s)", "    hub_test.go:12: " + message, "FAIL", "FAIL\texample.com/hub/hub\t0.012s", "FAIL",
	}, more...)
	const stamp = "2026-03-04T14:32:09.5024381Z "
	return "\uFEFF" + stamp + strings.Join(lines, "\r\n"+stamp) + "\r\n" + stamp + "##[error]Process completed with exit code 1.\r\n"
}

// provenTrace is the artifact of a job that has traced a test to its polluter.
func provenTrace(t testing.TB, test string, attempt int) files {
	trace := report.NewTrace(report.TraceDone)
	trace.Results = []report.TraceResult{{
		Runner: "go", Package: "example.com/hub/hub", Test: test, Verdict: report.VerdictFlaky, Cause: report.CausePolluter, Proven: true,
		Summary: "it fails after `TestPolluter`", Polluters: []string{"TestPolluter"}, Root: &report.Place{File: "hub/hub.go", Line: 23}, Runs: 12,
		Fix: &report.TraceFix{
			Summary: "drop the event", Verified: true, Patch: "--- a/hub/hub.go\n+++ b/hub/hub.go\n@@ -23 +23 @@\n-\t\tsub <- event\n+\t\t_ = sub\n",
			Edits: []report.TraceEdit{{File: "hub/hub.go", Line: 23, EndLine: 23, Text: "\t\t_ = sub\n"}},
		},
	}}
	saved, err := bot.Leg{Name: "test", Attempt: attempt, Trace: trace}.Save()
	require.NoError(t, err)
	return files{"trace.json": string(saved)}
}

func tree(all files) fstest.MapFS {
	mapped := fstest.MapFS{}
	for path, text := range all {
		mapped[path] = &fstest.MapFile{Data: []byte(text)}
	}
	return mapped
}
