//go:build unix

package pgtest

import (
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// unprivileged makes a command run in dir, and as nobody if the test is root, whom PostgreSQL refuses.
func unprivileged(t testing.TB, cmd *exec.Cmd, dir string) {
	cmd.Dir = dir
	if os.Geteuid() == 0 {
		const nobody = 65534
		require.NoError(t, os.Chown(dir, nobody, nobody))
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
}
