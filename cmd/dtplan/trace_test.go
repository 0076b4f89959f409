package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestTraceExample runs the command that docs/traces.md shows, and compares what it prints with the page.
func TestTraceExample(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/traces.md")
	require.NoError(t, err)
	shown := regexp.MustCompile("(?s)```console\n\\$ dtplan (trace .*?)\n(.*?)```").FindStringSubmatch(string(page))
	require.NotNil(t, shown)

	cmd := exec.Command("dtplan", strings.Fields(strings.Replace(shown[1], "trace", "trace --budget 1h", 1))...)
	cmd.Dir = "../.."
	if _, err := os.Stat("../../.git"); err != nil {
		// Outside a repository, paths are given from the example's own directory.
		shown[2] = strings.NewReplacer("cd examples/flaky && ", "", "examples/flaky/", "").Replace(shown[2])
	}
	output, _ := cmd.Output()
	require.Equal(t, shown[2], string(output))
	require.Equal(t, exitNo, cmd.ProcessState.ExitCode())
}
