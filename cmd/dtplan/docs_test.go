package main

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// exampleRepository is a repository that holds the examples where this one does.
func exampleRepository(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(root, "examples"), os.DirFS("../../examples")))
	for _, args := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm start"} {
		out, err := exec.Command("git", append([]string{"-C", root}, strings.Fields(args)...)...).CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	return root
}

// dtplanIn runs the program, and returns its standard output and exit status.
func dtplanIn(t *testing.T, dir string, args ...string) ([]byte, int) {
	t.Helper()
	var out, log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "dtplan", args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.Env = dir, &out, &log, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	_ = cmd.Run() // The status says more.
	require.Contains(t, []int{0, exitNo}, cmd.ProcessState.ExitCode(), "dtplan %q: %s", args, &log)
	return out.Bytes(), cmd.ProcessState.ExitCode()
}

// pages returns the text of each page by its path in the repository.
func pages(t *testing.T, patterns ...string) map[string]string {
	texts, source := map[string]string{}, os.DirFS("../..")
	for _, pattern := range patterns {
		names, err := fs.Glob(source, pattern)
		require.NoError(t, err)
		require.NotEmpty(t, names, pattern)
		for _, name := range names {
			text, err := fs.ReadFile(source, name)
			require.NoError(t, err)
			texts[name] = string(text)
		}
	}
	return texts
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w./-]+)(?:#[\w-]+)?\)`)
	for name, page := range pages(t, "README.md", "docs/*.md", "docs/results/*.md") {
		for _, match := range link.FindAllStringSubmatch(page, -1) {
			_, err := os.Stat(filepath.Join("../..", filepath.Dir(name), match[1]))
			assert.NoError(t, err, name)
		}
	}
}
