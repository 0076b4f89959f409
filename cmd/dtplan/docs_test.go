package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/shlex"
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

func pages(t *testing.T) map[string]string {
	texts := map[string]string{}
	for _, pattern := range []string{"README.md", "docs/*.md", "docs/results/*.md"} {
		names, err := filepath.Glob("../../" + pattern)
		require.NoError(t, err)
		for _, name := range names {
			text, err := os.ReadFile(name)
			require.NoError(t, err)
			texts[name] = string(text)
		}
	}
	return texts
}

var shownCommand = regexp.MustCompile("(?m)^(?:\\$ )?(?:go run \\./cmd/)?dtplan ((?:.*\\\\\n)*.*)$|`dtplan ([^`]+)`")

// shownIn returns the arguments of each call of dtplan in a page, up to any pipe or redirection.
func shownIn(t *testing.T, page string) [][]string {
	var calls [][]string
	fenced := strings.Split(page, "```")
	for i, part := range fenced {
		for _, match := range shownCommand.FindAllStringSubmatch(part, -1) {
			if line := match[2-i%2]; line != "" {
				args, err := shlex.Split(strings.ReplaceAll(line, "\\\n", " "))
				require.NoError(t, err, line)
				if end := slices.IndexFunc(args, func(arg string) bool { return arg == "|" || arg == ">" }); end >= 0 {
					args = args[:end]
				}
				calls = append(calls, args)
			}
		}
	}
	return calls
}

// Most examples need a project of their own, which the tests of each command have. Here, none may name what is not there.
func TestEveryCommandInTheDocsExists(t *testing.T) {
	seen := 0
	for name, page := range pages(t) {
		for _, args := range shownIn(t, page) {
			root := rootCommand(&console{}, nil)
			root.InitDefaultCompletionCmd()
			cmd, rest, err := root.Find(args)
			require.NoError(t, err, "%s: %q", name, args)
			for _, arg := range rest {
				if arg == "--" {
					break
				}
				if flag, isFlag := strings.CutPrefix(arg, "--"); isFlag && flag != "help" {
					flag, _, _ = strings.Cut(flag, "=")
					assert.NotNil(t, cmd.Flag(flag), "%s: %q", name, args)
				}
			}
			seen++
		}
	}
	assert.Greater(t, seen, 30)
}

func TestTheReadmesPlanQuotesThePromiseAtStake(t *testing.T) {
	calls := shownIn(t, pages(t)["../../README.md"])
	i := slices.IndexFunc(calls, func(args []string) bool { return slices.Contains(args, "--diff") })
	require.GreaterOrEqual(t, i, 0)
	out, status := dtplanIn(t, exampleRepository(t), calls[i]...)
	assert.Zero(t, status)
	assert.Contains(t, string(out), "send-under-lock")
	assert.Contains(t, string(out), "A slow subscriber never blocks the other topics")
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w./-]+)(?:#[\w-]+)?\)`)
	for name, page := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(page, -1) {
			_, err := os.Stat(filepath.Join(filepath.Dir(name), match[1]))
			assert.NoError(t, err, name)
		}
	}
}
