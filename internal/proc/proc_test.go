//go:build unix

package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStatusAndOutput(t *testing.T) {
	result, err := Run(t.Context(), Command{Args: Shell("echo a; echo b >&2; exit 3")})
	require.NoError(t, err)
	assert.Equal(t, "a\nb\n", string(result.Output))
	assert.Equal(t, 3, result.Status)

	_, err = Run(t.Context(), Command{Args: []string{"sh"}, Env: []string{"PATH=" + t.TempDir()}})
	assert.ErrorContains(t, err, `cannot run "sh"`)
}

func TestOutputKeepsItsStartAndEnd(t *testing.T) {
	result, err := Run(t.Context(), Command{Args: Shell("echo first; yes | head -c 1000000; echo last"), Keep: 12})
	require.NoError(t, err)
	assert.Equal(t, "first\n\n[999999 bytes left out]\n\nlast\n", string(result.Output))
}

func TestLimitEndsACommand(t *testing.T) {
	result, err := Run(t.Context(), Command{Args: []string{"sleep", "600"}, Limit: 200 * time.Millisecond})
	require.NoError(t, err)
	assert.True(t, result.TimedOut)
}

func TestOutputThatIsReadLateIsNotLost(t *testing.T) {
	r, w, err := os.Pipe()
	require.NoError(t, err)
	_, err = w.WriteString("the end\n")
	require.NoError(t, errors.Join(err, w.Close(), r.SetReadDeadline(time.Unix(1, 0))))
	output := newBuffer(0)
	drain(r, output, nil, nil)
	assert.Equal(t, "the end\n", string(output.bytes()))
}

type writerFunc func([]byte)

func (w writerFunc) Write(p []byte) (int, error) { w(p); return len(p), nil }

func TestNoChildOutlivesItsCommand(t *testing.T) {
	for name, ending := range map[string]string{"it ends": "exit 0", "it is interrupted": "echo ready; wait"} {
		// The child holds the pipe open for as long as it lives.
		pipe := filepath.Join(t.TempDir(), "pipe")
		require.NoError(t, syscall.Mkfifo(pipe, 0o600))
		closed := make(chan error)
		go func() {
			_, err := os.ReadFile(pipe)
			closed <- err
		}()
		ctx, cancel := context.WithCancel(t.Context())
		_, err := Run(ctx, Command{Args: Shell("exec 3>" + Quote(pipe) + "; sleep 6000 & " + ending), Stdout: writerFunc(func([]byte) { cancel() }), Stderr: io.Discard})
		assert.Equal(t, ctx.Err(), err, name)
		cancel()
		require.NoError(t, <-closed, name)
	}
}

func TestSignalsNoGroupButARealOne(t *testing.T) {
	// Signal 0 is never delivered.
	for _, id := range []int{-1, 0, 1} {
		assert.ErrorIs(t, signalGroup(id, 0), syscall.EINVAL)
	}
}

func TestQuotedWordsSurviveTheShell(t *testing.T) {
	words := []string{"", "a b", "it's", `"$HOME"`, "`x`", "^(A|B)$", "*", "~", "a\nb", `\`}
	result, err := Run(t.Context(), Command{Args: Shell("printf '%s;' " + Join(words))})
	require.NoError(t, err)
	assert.Equal(t, strings.Join(words, ";")+";", string(result.Output))
}
