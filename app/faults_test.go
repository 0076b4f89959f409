package app

import (
	"database/sql"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/githubtest"
)

func TestAChangePastGitHubsDiffLimitsIsPlanned(t *testing.T) {
	w := smallWorld(t)
	changes := files{"hub/hub.go": riskyHub, "data/long.txt": strings.Repeat("line\n", 20_001), "hub/huge.go": strings.Repeat("/", 5<<20)}
	for i := range 301 {
		changes[fmt.Sprintf("data/%d.txt", i)] = fmt.Sprint(i)
	}
	pull := w.repo.Open(githubtest.Pull{Head: w.repo.Commit(w.repo.Branches["main"], changes)})
	w.start().send("pull_request", pull.Event("opened"))
	assert.Contains(t, w.only(pull, "plan"), "hub/hub.go#L23")
	assert.Contains(t, w.only(pull, "plan"), "hub/huge.go", "what was not read is listed")
	assert.Less(t, len(w.github.Requests("/repos/")), 25)
}

func TestALaggingBaseBringsInNobodyElsesChanges(t *testing.T) {
	w := smallWorld(t)
	old := w.repo.Branches["main"]
	w.repo.Branches["main"] = w.repo.Commit(old, files{"hub/hub.go": riskyHub})
	pull := w.repo.Open(githubtest.Pull{Base: old, Head: w.repo.Commit(w.repo.Branches["main"], files{"README.md": "# The hub\n"})})
	w.start().send("pull_request", pull.Event("opened"))
	assert.Empty(t, pull.Comments())
	assert.Equal(t, "No risk found", w.repo.Checks(pull.Head)[0].Output.Title)
}

func TestAHeadThatTheAPIDoesNotShowYetIsAwaited(t *testing.T) {
	w := smallWorld(t)
	pull := openRisky(w.repo, githubtest.Pull{})
	old, head := pull.Head, w.repo.Commit(pull.Head, files{"README.md": "# The hub\n"})
	pull.Push(head)
	event := pull.Event("synchronize")
	pull.Push(old)
	var looks atomic.Int64
	w.github.Fault(githubtest.Fault{Match: `GET .*/pulls/\d+$`, When: func(*http.Request) bool {
		// That is more than one attempt of the task waits for.
		if looks.Add(1) == 8 {
			pull.Push(head)
		}
		return false
	}})
	w.start().send("pull_request", event)
	assert.Contains(t, w.only(pull, "plan"), plannedAt(head))
	assert.Empty(t, w.github.Requests(old), "the older head is never read")
}

func TestAPushDuringAPlanSupersedesIt(t *testing.T) {
	w := smallWorld(t)
	pull, server := openRisky(w.repo, githubtest.Pull{}), w.start()
	old, head, opened := pull.Head, w.repo.Commit(pull.Head, files{"README.md": "# The hub\n"}), pull.Event("opened")
	var once sync.Once
	w.github.Fault(githubtest.Fault{Match: "/compare/", When: func(*http.Request) bool {
		once.Do(func() {
			pull.Push(head)
			assert.Equal(t, http.StatusAccepted, server.deliver("pull_request", pull.Event("synchronize")))
		})
		return false
	}})
	server.send("pull_request", opened)
	assert.Contains(t, w.only(pull, "plan"), plannedAt(head))
	assert.Zero(t, pull.Comments()[0].Edits)
	assert.Empty(t, w.repo.Checks(old))

	plans := server.metric("dtplan_parsers_total")
	server.send("pull_request", opened)
	assert.Equal(t, plans, server.metric("dtplan_parsers_total"), "a late event plans nothing again")
}

func TestARateLimitIsWaitedOutAndTheCommentPostedOnce(t *testing.T) {
	w := smallWorld(t)
	server := w.start()
	for _, status := range []int{http.StatusForbidden, http.StatusTooManyRequests} {
		pull := openRisky(w.repo, githubtest.Pull{})
		posts := make(chan time.Time, 10)
		w.github.Fault(githubtest.Fault{
			Match: fmt.Sprintf("POST .*/issues/%d/comments", pull.Number), Times: 1, Status: status, Header: map[string]string{"Retry-After": "1"},
			When: func(*http.Request) bool { posts <- time.Now(); return true },
		})
		server.send("issue_comment", pull.Comment("maintainer", "/plan").Event("created"))
		assert.Contains(t, w.only(pull, ""), "Test plan")
		require.Len(t, posts, 2)
		refused := <-posts
		assert.GreaterOrEqual(t, (<-posts).Sub(refused), time.Second)
	}
}

func TestWhatOnlyLooksLikeACommandCostsNothing(t *testing.T) {
	w := smallWorld(t)
	pull, server := openRisky(w.repo, githubtest.Pull{}), w.start()
	events := [][]byte{pull.Comment("maintainer", "/plan").Event("edited"), pull.Comment("other[bot]", "/plan").Event("created")}
	for _, body := range []string{"> /plan", "```\n/plan\n```", "    /plan", "/planet", "try /plan"} {
		events = append(events, pull.Comment("maintainer", body).Event("created"))
	}
	for _, event := range events {
		assert.Equal(t, http.StatusOK, server.deliver("issue_comment", event))
	}
	assert.Empty(t, w.github.Requests("/repos/"))
	server.send("workflow_run", pull.Run("success").Event())
	assert.Len(t, w.github.Requests("/repos/"), 1, "a run that passes costs a look for its reports")
}

func TestALongAndHostileLogStaysShortAndText(t *testing.T) {
	w := smallWorld(t)
	pull := openRisky(w.repo, githubtest.Pull{})
	const hostile = "@octocat #12 ``` </details> ::error::x"
	log := failedLog("TestFirst", hostile)
	for i := range 100 {
		log += failedLog(fmt.Sprint("TestMore", i), strings.Repeat("long ", 600))
	}
	require.Greater(t, len(log), 300_000)
	w.start().send("workflow_job", pull.Run("").Job("test", "failure", log).Event())
	body := w.only(pull, "trace")
	assert.Less(t, len(body), 65_000)
	assert.Contains(t, body, "octocat")
	outsideCode := regexp.MustCompile("(?s)````.*?````|``.*?``|`[^`]*`").ReplaceAllString(body, "")
	assert.NotRegexp(t, `@octocat|[^&\\]#12\b`, outsideCode)
}

func TestACommitThatCannotBePlannedCostsOneTaskAndSaysWhy(t *testing.T) {
	w := smallWorld(t)
	// No process starts in a millisecond.
	server := w.start("DTPLAN_PLAN_TIME=1ms")
	pull := openRisky(w.repo, githubtest.Pull{})
	server.send("pull_request", pull.Event("opened"))
	assert.Contains(t, w.repo.Checks(pull.Head)[0].Output.Summary, "limit of 1ms")
	assert.Empty(t, pull.Comments())
	server.send("issue_comment", pull.Comment("maintainer", "/plan").Event("created"))
	assert.Contains(t, w.only(pull, "failure"), "limit of 1ms")
	assert.EqualValues(t, 2, server.metric(`dtplan_parsers_total\{result="time"\}`))

	broken := w.repo.Commit(w.repo.Branches["main"], files{".github/dtplan.yml": "coment: never\n"})
	pull = w.repo.Open(githubtest.Pull{Base: broken, Head: w.repo.Commit(broken, files{"a": "b"})})
	server.send("pull_request", pull.Event("opened"))
	assert.Contains(t, w.repo.Checks(pull.Head)[0].Output.Summary, "dtplan.yml:1")
}

func TestAnOutageOfGitHubDelaysWorkAndLosesNone(t *testing.T) {
	w := smallWorld(t)
	var up atomic.Bool
	w.github.Fault(githubtest.Fault{Status: http.StatusBadGateway, When: func(*http.Request) bool { return !up.Load() }})
	server := w.start()
	for _, path := range []string{"/healthz", "/readyz"} {
		status, _ := server.get(path)
		assert.Equal(t, http.StatusOK, status)
	}
	pull := openRisky(w.repo, githubtest.Pull{})
	require.Equal(t, http.StatusAccepted, server.deliver("pull_request", pull.Event("opened")))
	server.until(func() bool { return server.metric(`dtplan_tasks_total\{kind="plan",outcome="retried"\}`) > 0 })
	up.Store(true)
	server.settle()
	w.only(pull, "plan")
}

func TestAServerThatCannotStoreIsNotReady(t *testing.T) {
	w := smallWorld(t)
	server := w.start()
	db, err := sql.Open("sqlite3", "file:"+w.database+"?_busy_timeout=60000")
	require.NoError(t, err)
	defer db.Close()
	readiness := func(statement string) int {
		_, err := db.Exec(statement)
		require.NoError(t, err)
		status, _ := server.get("/readyz")
		return status
	}
	assert.Equal(t, http.StatusServiceUnavailable, readiness(`CREATE TRIGGER no_room BEFORE INSERT ON dtplan_delivery BEGIN SELECT RAISE(ABORT, 'no room'); END`))
	assert.Equal(t, http.StatusServiceUnavailable, server.deliver("pull_request", openRisky(w.repo, githubtest.Pull{}).Event("opened")))
	assert.Equal(t, http.StatusOK, readiness(`DROP TRIGGER no_room`))
}

func TestDeliveriesMissedWhileDownAreFetchedAtTheStart(t *testing.T) {
	w := smallWorld(t)
	missed, received := openRisky(w.repo, githubtest.Pull{}), openRisky(w.repo, githubtest.Pull{})
	w.app.Delivered("missed", "pull_request", missed.Event("opened"), 0)
	w.app.Delivered("missed", "pull_request", missed.Event("opened"), http.StatusBadGateway)
	w.app.Delivered("unwanted", "pull_request", missed.Event("labeled"), 0)
	// The missed one is on the log's second page.
	for range 120 {
		w.app.Delivered(w.guid(), "pull_request", received.Event("opened"), http.StatusAccepted)
	}
	for range 2 {
		server := w.start()
		server.settle()
		server.stop()
	}
	w.only(missed, "plan")
	assert.Empty(t, received.Comments())
	assert.Len(t, w.github.Requests(`/deliveries/\d`), 1)
}

func TestAShutdownLetsTheRunningTaskFinish(t *testing.T) {
	w := smallWorld(t)
	pull, server := openRisky(w.repo, githubtest.Pull{}), w.start()
	planning, stopping := make(chan struct{}), make(chan struct{})
	var once sync.Once
	w.github.Fault(githubtest.Fault{Match: "/compare/", When: func(*http.Request) bool {
		once.Do(func() { close(planning) })
		<-stopping
		return false
	}})
	require.Equal(t, http.StatusAccepted, server.deliver("issue_comment", pull.Comment("maintainer", "/plan").Event("created")))
	<-planning
	require.NoError(t, server.cmd.Process.Signal(syscall.SIGTERM))
	server.until(func() bool { return strings.Contains(server.log(), `"stopping"`) })
	close(stopping)
	server.stop()
	w.only(pull, "plan")
}

func TestWhatIsUninstalledIsForgotten(t *testing.T) {
	w := smallWorld(t)
	server := w.start()
	remembered := func() bool {
		pull := openRisky(w.repo, githubtest.Pull{})
		server.send("workflow_job", pull.Run("").Job("test", "failure", failedLog("TestOrder", "no")).Event())
		return strings.Contains(w.only(pull, "trace"), "other pull request")
	}
	require.False(t, remembered())
	server.send("installation", []byte(`{"action": "deleted", "installation": {"id": 2}}`))
	assert.True(t, remembered())
	server.send("installation_repositories", fmt.Appendf(nil, `{"action": "removed", "installation": {"id": 1}, "repositories_removed": [{"id": %d}]}`, w.repo.ID))
	assert.False(t, remembered())
	server.send("installation", []byte(`{"action": "deleted", "installation": {"id": 1}}`))
	assert.False(t, remembered())

	// The event of a removal may never come.
	late := openRisky(w.install("gone/hub", 3), githubtest.Pull{}).Event("opened")
	gone := w.github.Repo("gone/hub")
	w.github.Locked(func() { gone.Installation = 0 })
	server.send("pull_request", late)
	assert.Zero(t, server.metric(`dtplan_tasks_total\{kind="plan",outcome="retried"\}`))
}
