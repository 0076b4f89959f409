// Package wrapper finds how a command starts its tests without running it. A script may reset a database or publish a
// result on the way, so shell lines, scripts, makefiles, package scripts and tox settings are only read.
package wrapper

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/runner"
)

// Unknown stands for the output of a command that was not run. That is nearly always a list of packages or files.
const Unknown = "./..."

// mostNested bounds wrappers within wrappers.
const mostNested = 8

// Read returns the calls that the target's command would make, in order. Every branch of a script counts as taken.
func Read(ctx context.Context, target runner.Target) []runner.Call {
	r := reader{ctx: ctx, target: target}
	r.command(runner.Call{Args: target.Command, Dir: target.Dir, Env: target.Env})
	return r.found
}

// Known returns arguments without those that hold Unknown, and without the options whose values they are.
func Known(args []string) []string {
	var known []string
	for _, arg := range args {
		if last := len(known) - 1; !strings.Contains(arg, Unknown) {
			known = append(known, arg)
		} else if last > 0 && strings.HasPrefix(known[last], "-") && !strings.HasPrefix(arg, "-") {
			known = known[:last]
		}
	}
	return known
}

type reader struct {
	ctx    context.Context
	target runner.Target
	found  []runner.Call
	depth  int
}

var (
	assignment = regexp.MustCompile(`^\w+=`)
	// prefixes run the rest of their line, after any options and numbers.
	prefixes     = []string{"env", "exec", "time", "nice", "timeout", "stdbuf", "xvfb-run", "cross-env", "c8", "nyc"}
	prefixOption = regexp.MustCompile(`^[-\d]`)
	shells       = []string{"sh", "bash", "dash", "zsh"}
	inlineOption = regexp.MustCompile(`^-[a-z]*c[a-z]*$`)
)

func name(program string) string {
	return strings.TrimSuffix(strings.TrimSuffix(filepath.Base(program), ".exe"), ".cmd")
}

func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func (r *reader) command(c runner.Call) {
	for prefixed := false; len(c.Args) > 0; c.Args = c.Args[1:] {
		if word := c.Args[0]; assignment.MatchString(word) {
			c.Env = append(slices.Clip(c.Env), word)
		} else if slices.Contains(prefixes, name(word)) {
			prefixed = true
		} else if !prefixed || !prefixOption.MatchString(word) {
			break
		}
	}
	if len(c.Args) == 0 || r.depth >= mostNested {
		return
	}
	r.depth++
	defer func() { r.depth-- }()
	switch program := name(c.Args[0]); {
	case slices.Contains(shells, program):
		r.shell(c)
	case program == "make" || program == "gmake":
		r.make(c)
	case slices.Contains(packageManagers, program):
		r.found = append(r.found, c)
		r.packageManager(c)
	case program == "tox" || len(c.Args) > 2 && c.Args[1] == "-m" && c.Args[2] == "tox":
		r.tox(c)
	case isLauncher(c.Args):
		r.launcher(c)
	default:
		if r.found = append(r.found, c); filepath.Base(c.Args[0]) != c.Args[0] {
			r.newScript(c).file(c.Args[0])
		}
	}
}

func (r *reader) shell(c runner.Call) {
	args, inline := c.Args[1:], false
	for ; len(args) > 0 && strings.HasPrefix(args[0], "-"); args = args[1:] {
		inline = inline || inlineOption.MatchString(args[0])
		if len(args) > 1 && !strings.HasPrefix(args[0], "--") && strings.HasSuffix(args[0], "o") {
			args = args[1:]
		}
	}
	switch c.Args = args; {
	case len(args) == 0:
	case inline:
		c.Args = args[1:]
		r.newScript(c).text(args[0])
	default:
		r.newScript(c).file(args[0])
	}
}

var otherInterpreter = regexp.MustCompile(`^#!.*\b(?:python|node|ruby|perl)`)

// readScript returns the text of a file that may be a shell script.
func readScript(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return ""
	}
	text, _ := os.ReadFile(path)
	if otherInterpreter.Match(text) {
		return ""
	}
	return string(text)
}
