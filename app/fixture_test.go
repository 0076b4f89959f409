package app

import (
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/app/internal/pgtest"
	"github.com/org/dtplan-action/app/internal/settings"
	"github.com/org/dtplan-action/app/internal/store"
	"github.com/org/dtplan-action/internal/githubtest"
	"github.com/org/dtplan-action/internal/testtool"
)

var keep = flag.String("keep", "", "add this release's databases to testdata under that `name`, such as schema-2")

// stoppedWorld is the GitHub of every kept database. Its ids are fixed, since the stored tasks hold them.
type stoppedWorld struct {
	*world
	pull  *githubtest.Pull
	hooks []hook
}

func newStoppedWorld(t *testing.T, database string) stoppedWorld {
	w := newWorld(t, githubtest.NewUnchecked(t), database)
	head := strings.Repeat("a", 40)
	w.repo.Add(githubtest.Commit{SHA: head, Parents: []string{w.repo.Branches["main"]}, Files: files{"go.mod": project["go.mod"], "hub/hub.go": riskyHub}})
	pull := w.repo.Open(githubtest.Pull{Head: head})
	comment, run := pull.Comment("maintainer", "/plan everything"), pull.Run("failure")
	job := run.Job("test", "failure", failedLog("TestOrder", "no"))
	run.Upload("dtplan-test", provenTrace(t, "TestOrder", 1))
	w.repo.ID, comment.ID, run.ID, job.ID = 11, 12, 13, 14
	return stoppedWorld{w, pull, []hook{
		{"kept-1", "pull_request", pull.Event("opened")}, {"kept-2", "issue_comment", comment.Event("created")},
		{"kept-3", "workflow_job", job.Event()}, {"kept-4", "workflow_run", run.Event()},
	}}
}

var (
	keptCredentials = settings.Credentials{AppID: 5, PrivateKey: "not a key", WebhookSecret: "not a secret"}
	keptFailure     = store.Failure{Package: "example.com/hub/hub", Test: "TestOrder", Pull: 9, Cause: "clock", At: time.UnixMilli(1_790_000_000_000)}
)

// TestEveryReleasesDatabaseOpens starts on databases that a killed server left with work in them. Never remake one.
func TestEveryReleasesDatabaseOpens(t *testing.T) {
	t.Parallel()
	if *keep != "" {
		keepDatabases(t, filepath.Join("testdata", *keep))
	}
	kept, err := filepath.Glob("testdata/schema-*")
	require.NoError(t, err)
	require.NotEmpty(t, kept)
	for _, file := range kept {
		t.Run(filepath.Base(file), func(t *testing.T) {
			w := newStoppedWorld(t, restore(t, file))
			db, err := store.Open(t.Context(), w.database, 1)
			require.NoError(t, err)
			credentials, err := (&server{store: db}).savedCredentials(t.Context())
			require.NoError(t, err)
			assert.Equal(t, keptCredentials, credentials)
			failures, err := db.Memory(1, w.repo.ID).Failures(t.Context(), keptFailure.Package, keptFailure.Test)
			require.NoError(t, err)
			assert.Equal(t, []store.Failure{keptFailure}, failures)
			// The work is due even where the clock is behind that of the machine which stored it.
			_, err = db.Exec(`UPDATE dtplan_task SET due_at = due_at - 1000000000000; UPDATE river_job SET scheduled_at = '2000-01-01 00:00:00.000'`)
			require.NoError(t, err)
			require.NoError(t, db.Close())

			w.start().settle()
			assert.Contains(t, w.only(w.pull, "plan"), plannedAt(w.pull.Head))
			assert.Contains(t, w.only(w.pull, "answer-12 "), "takes")
			assert.Contains(t, w.only(w.pull, "trace"), "TestPolluter")
		})
	}
}

func restore(t *testing.T, file string) (address string) {
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	if filepath.Ext(file) == ".db" {
		address = scratchDatabase(t)
		require.NoError(t, os.WriteFile(address, content, 0o600))
		return address
	}
	address = pgtest.Start(t)
	db, err := sql.Open("pgx", address)
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Exec(string(content))
	require.NoError(t, err)
	return address
}

func keepDatabases(t *testing.T, name string) {
	require.NoFileExists(t, name+".db")
	db := stoppedDatabase(t, scratchDatabase(t))
	_, err := db.Exec(fmt.Sprintf(`PRAGMA journal_mode = DELETE; PRAGMA page_size = 512; VACUUM INTO '%s.db'`, name))
	require.NoError(t, err)

	address := pgtest.Start(t)
	stoppedDatabase(t, address)
	dump, err := exec.Command(testtool.Need(t, "pg_dump"), "--inserts", "--no-owner", address).Output()
	require.NoError(t, err)
	var statements strings.Builder
	for line := range strings.Lines(string(dump)) {
		if line != "\n" && !strings.HasPrefix(line, "--") && !strings.HasPrefix(line, `\`) {
			statements.WriteString(line)
		}
	}
	require.NoError(t, os.WriteFile(name+".sql", []byte(statements.String()), 0o644))
}

func stoppedDatabase(t *testing.T, address string) *store.Store {
	w := newStoppedWorld(t, address)
	// GitHub hangs, so that the kill finds tasks both running and waiting.
	w.github.Fault(githubtest.Fault{When: func(r *http.Request) bool { <-r.Context().Done(); return true }})
	server := w.start()
	for _, h := range w.hooks {
		require.Equal(t, http.StatusAccepted, w.post(server.url, h, w.app.WebhookSecret))
	}
	server.kill()
	db, err := store.Open(t.Context(), address, 1)
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	credentials, _ := json.Marshal(keptCredentials)
	require.NoError(t, db.SetValue(t.Context(), credentialsValue, string(credentials)))
	require.NoError(t, db.Memory(1, w.repo.ID).Remember(t.Context(), keptFailure))
	// River names its clients after the host.
	_, err = db.Exec(`DELETE FROM river_leader; UPDATE river_job SET attempted_by = NULL`)
	require.NoError(t, err)
	return db
}
