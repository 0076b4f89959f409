package confine

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/testtool"
)

// confined runs a line of bash in dir, which is also its home, and returns its output and attempts.
func confined(t *testing.T, dir, line string) (result proc.Result, attempts string) {
	folder := t.TempDir()
	log := filepath.Join(folder, "log")
	wrapper, err := Wrapper(folder, log)
	require.NoError(t, err)
	result, err = proc.Run(t.Context(), proc.Command{Args: append(wrapper, "bash", "-c", line), Dir: dir, Env: append(os.Environ(), "HOME="+dir)})
	require.NoError(t, err)
	text, err := os.ReadFile(log)
	require.NoError(t, err, "%s", result.Output)
	return result, string(text)
}

func TestFilesStayAsTheyAre(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	notes := filepath.Join(dir, "notes")
	require.NoError(t, os.WriteFile(notes, []byte("precious"), 0o644))
	before, err := os.Stat(notes)
	require.NoError(t, err)
	for line, want := range map[string]string{
		"rm notes": "delete", "rm -r " + dir: "delete", "echo >~/notes": "write", "mv notes $TMPDIR": "move", "chmod 0 notes": "change",
		"touch -c notes": "change", "truncate -s0 notes": "write", "ln notes $TMPDIR/hard": "link",
		"ln -s ~/notes $TMPDIR/soft && chmod 0 $TMPDIR/soft": "change", "ln -s ~ $TMPDIR/home && rm $TMPDIR/home/notes": "delete",
	} {
		result, attempts := confined(t, dir, line)
		assert.NotZero(t, result.Status, line)
		assert.Contains(t, attempts, want+" "+notes, line)
	}
	// The supervisor cannot see where a link to nothing leads. The kernel can.
	result, _ := confined(t, dir, "ln -s ~/new $TMPDIR/soft && echo >$TMPDIR/soft")
	assert.NotZero(t, result.Status)
	assert.NoFileExists(t, filepath.Join(dir, "new"))

	after, err := os.Stat(notes)
	require.NoError(t, err)
	assert.Equal(t, []any{before.Size(), before.Mode(), before.ModTime()}, []any{after.Size(), after.Mode(), after.ModTime()})
}

func TestServicesAndProcessesAreOutOfReach(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer tcp.Close()
	local, err := net.Listen("unix", filepath.Join(dir, "s"))
	require.NoError(t, err)
	defer local.Close()
	bystander := exec.CommandContext(t.Context(), "sleep", "600")
	require.NoError(t, bystander.Start())
	t.Cleanup(func() { _ = bystander.Wait() })

	python := testtool.Need(t, "python3")
	for line, want := range map[string]string{
		fmt.Sprint("echo >/dev/tcp/127.0.0.1/", tcp.Addr().(*net.TCPAddr).Port):     "use the network",
		python + ` -Bc 'import socket; socket.socket(socket.AF_UNIX).connect("s")'`: "connect to the socket s",
		fmt.Sprint("kill ", bystander.Process.Pid):                                  "signal another process",
	} {
		result, attempts := confined(t, dir, line)
		assert.NotZero(t, result.Status, line)
		assert.Contains(t, attempts, want, line)
	}
}

func TestOrdinaryWorkGoesOn(t *testing.T) {
	t.Parallel()
	result, attempts := confined(t, t.TempDir(), `set -e; ls ~ >/dev/null; cd "$(mktemp -d)"; echo kept >a; chmod 600 a; mv a b; cat b >/dev/stdout; rm b
		sleep 600 & kill $!; exit 7`)
	assert.Equal(t, []any{7, "kept\n", ""}, []any{result.Status, string(result.Output), attempts})

	// Outside the confinement this would be everybody's folder.
	_, attempts = confined(t, t.TempDir(), `rmdir "$TMPDIR"`)
	assert.Contains(t, attempts, "delete")
}
