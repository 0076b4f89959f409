// Package pgtest starts a PostgreSQL server for a test.
package pgtest

import (
	"bufio"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/testtool"
)

// Each runs a test on a new SQLite file and on a new PostgreSQL server, in parallel.
func Each(t *testing.T, test func(t *testing.T, address string)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, filepath.Join(t.TempDir(), "dtplan.db"))
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, Start(t))
	})
}

// Start returns the URL of an empty database. The server listens on a socket in its own folder, and ends with the test.
func Start(t testing.TB, settings ...string) string {
	t.Helper()
	initdb, postgres := testtool.Need(t, "initdb"), testtool.Need(t, "postgres")
	// A socket's path must be short, and t.TempDir is closed to other users.
	dir, err := os.MkdirTemp("", "pg")
	require.NoError(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })

	create := exec.Command(initdb, "-D", dir, "-U", "dtplan", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
	unprivileged(t, create, dir)
	output, err := create.CombinedOutput()
	require.NoError(t, err, "%s", output)

	args := []string{"-D", dir, "-k", dir, "-c", "listen_addresses=", "-c", "fsync=off", "-c", "shared_buffers=16MB"}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	server := exec.Command(postgres, args...)
	unprivileged(t, server, dir)
	log, err := server.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Signal(os.Interrupt)
		_ = server.Wait()
	})
	var said []string
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if strings.Contains(lines.Text(), "ready to accept connections") {
			go io.Copy(io.Discard, log) //nolint:errcheck // It only keeps the pipe from filling.
			return "postgres://dtplan@/postgres?host=" + url.QueryEscape(dir)
		}
		said = append(said, lines.Text())
	}
	t.Fatalf("PostgreSQL did not start:\n%s", strings.Join(said, "\n"))
	return ""
}
