package main

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/shlex"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// notRun holds the commands and outputs of the manual that no script can have as they stand, each with its reason.
var notRun = map[string]string{
	"serve":                "it takes a fixed port and never ends; the tests of package app start it on a free one",
	"To register the App,": "this is what serve prints",
	"TestCounted is flaky": "its counts differ from run to run; timing_test.go in the Go runner traces such flakes",
	"chaos run plan.txt --listen 127.0.0.1:9001 --upstream 127.0.0.1:9000 --probe http://127.0.0.1:8080/checkout": "it needs " +
		"the reader's services on fixed ports; TestChaosExampleHolds gives the same flags free ones",
}

var (
	commandInBlock = regexp.MustCompile(`(?m)(?:^ *(?:\$ )?|[|&] )(?:go run \./cmd/|\./)?dtplan ([a-z-](?:.*\\\n)*.*)$`)
	commandInText  = regexp.MustCompile("`dtplan ([^`]+)`")
	// A call that is refused with status 2 shows nothing of an example.
	commandInScript = regexp.MustCompile(`(?m)^(?:exec|status [13]) dtplan (.*)$`)
	outputInScript  = regexp.MustCompile(`(?m)^shown (\S+) '(.*)'$`)
	fencedBlock     = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	placeholder     = regexp.MustCompile(`^[A-Z]+$`)
)

// arguments splits a command line, up to any pipe or redirection.
func arguments(t *testing.T, line string) []string {
	args, err := shlex.Split(strings.ReplaceAll(line, "\\\n", " "))
	require.NoError(t, err, line)
	if end := slices.IndexFunc(args, func(arg string) bool { return arg == "|" || arg == ">" }); end >= 0 {
		return args[:end]
	}
	return args
}

// commandsIn returns the calls of dtplan in a page. Where a sentence only names a command, that must exist.
func commandsIn(t *testing.T, page string) (calls [][]string) {
	for _, block := range fencedBlock.FindAllStringSubmatch(page, -1) {
		for _, match := range commandInBlock.FindAllStringSubmatch(block[2], -1) {
			calls = append(calls, arguments(t, match[1]))
		}
	}
	for _, match := range commandInText.FindAllStringSubmatch(fencedBlock.ReplaceAllString(page, ""), -1) {
		args := arguments(t, match[1])
		if _, rest, err := rootCommand(&console{}, nil).Find(args); err != nil || len(rest) > 0 {
			calls = append(calls, args)
		}
	}
	return calls
}

// outputsIn returns the blocks of a page that show what dtplan prints.
func outputsIn(page string) (outputs []string) {
	for _, block := range fencedBlock.FindAllStringSubmatch(page, -1) {
		switch block[1] {
		case "", "text":
			outputs = append(outputs, strings.TrimLeft(block[2], " "))
		case "console":
			_, output, _ := strings.Cut(block[2], "\n")
			outputs = append(outputs, output)
		}
	}
	return outputs
}

func inScripts(t *testing.T, pattern *regexp.Regexp) (matches [][]string) {
	names, err := filepath.Glob("testdata/*/*.txtar")
	require.NoError(t, err)
	for _, name := range names {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		script, _, _ := strings.Cut(string(text), "\n-- ")
		matches = append(matches, pattern.FindAllStringSubmatch(script, -1)...)
	}
	return matches
}

// runsAsShown lets a script fill in a placeholder such as FILE, lengthen a trace's budget for a busy machine, and
// leave stress to another script.
func runsAsShown(run, shown []string) bool {
	if i := slices.Index(run, "--budget"); i >= 0 && !slices.Contains(shown, "--budget") {
		run = slices.Concat(run[:i], run[i+2:])
	}
	if i := slices.Index(run, "--no-stress"); i >= 0 && !slices.Contains(shown, "--no-stress") {
		run = slices.Concat(run[:i], run[i+1:])
	}
	return slices.EqualFunc(run, shown, func(r, s string) bool { return r == s || placeholder.MatchString(s) })
}

// TestScripts runs the scripts. This makes sure that they leave out nothing which the manual shows.
func TestTheScriptsRunEveryExampleOfTheManual(t *testing.T) {
	var run [][]string
	for _, match := range inScripts(t, commandInScript) {
		run = append(run, arguments(t, match[1]))
	}
	compared, unused, seen := inScripts(t, outputInScript), maps.Clone(notRun), 0
	for name, page := range pages(t, "README.md", "docs/*.md") {
		for _, shown := range commandsIn(t, page) {
			line := strings.Join(shown, " ")
			delete(unused, line)
			seen++
			assert.True(t, notRun[line] != "" || slices.ContainsFunc(run, func(args []string) bool { return runsAsShown(args, shown) }),
				"%s shows \"dtplan %s\": run it in a script under testdata, or give the reason in notRun", name, line)
		}
		for _, output := range outputsIn(page) {
			checked := slices.ContainsFunc(compared, func(match []string) bool { return match[1] == name && strings.HasPrefix(output, match[2]) })
			for start := range notRun {
				if strings.HasPrefix(output, start) {
					delete(unused, start)
					checked = true
				}
			}
			assert.True(t, checked, "compare this output with \"shown %s 'ITS START'\" in a script, or give the reason in notRun:\n%s", name, output)
		}
	}
	assert.Greater(t, seen, 30)
	assert.Empty(t, unused, "the manual no longer shows these")
}

// The pages of results say how other projects were measured, so their commands can only be looked up.
func TestTheCommandsBehindTheResultsExist(t *testing.T) {
	for name, page := range pages(t, "docs/results/*.md") {
		for _, args := range commandsIn(t, page) {
			cmd, rest, err := rootCommand(&console{}, nil).Find(args)
			require.NoError(t, err, "%s: %q", name, args)
			assert.NoError(t, cmd.ParseFlags(rest), "%s: %q", name, args)
		}
	}
}

// expectShown implements "shown PAGE START": the last command printed the page's block of output that starts so.
func expectShown(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 2 {
		ts.Fatalf("usage: shown PAGE START")
	}
	outputs := outputsIn(ts.ReadFile(filepath.Join(ts.Getenv("SOURCE"), args[0])))
	i := slices.IndexFunc(outputs, func(output string) bool { return strings.HasPrefix(output, args[1]) })
	if i < 0 {
		ts.Fatalf("%s shows no output that starts with %q", args[0], args[1])
	}
	if !strings.Contains(ts.ReadFile("stdout")+ts.ReadFile("stderr"), outputs[i]) {
		ts.Fatalf("%s shows something else:\n%s", args[0], outputs[i])
	}
}
