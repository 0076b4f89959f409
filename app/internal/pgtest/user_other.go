//go:build !unix

package pgtest

import (
	"os/exec"
	"testing"
)

func unprivileged(t testing.TB, _ *exec.Cmd, _ string) {
	t.Skip("the test server listens on a Unix socket")
}
