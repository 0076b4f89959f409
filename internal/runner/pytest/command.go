package pytest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/plugin"
	"github.com/org/dtplan-action/internal/runner/wrapper"
)

var python = regexp.MustCompile(`^(?:python|pypy)[\d.]*$|^py$`)

// programWords returns how many of the words start pytest itself, or 0 if they start something else.
func programWords(args []string) int {
	if len(args) == 0 {
		return 0
	}
	name := plugin.Name(args[0])
	if name == "pytest" || name == "py.test" || name == "pytest-3" {
		return 1
	}
	if !python.MatchString(name) {
		return 0
	}
	for i, arg := range args[1:] {
		if arg == "-m" && i+2 < len(args) && args[i+2] == "pytest" {
			return i + 3
		}
		if arg == "-m" || strings.HasSuffix(arg, ".py") {
			break
		}
		if plugin.Name(arg) == "pytest" {
			return i + 2
		}
	}
	return 0
}

// findCalls returns the ways in which the user's command starts pytest, or nothing if it does not say.
func findCalls(ctx context.Context, target runner.Target) ([]runner.Call, error) {
	switch {
	case programWords(target.Command) > 0:
		return []runner.Call{{Args: target.Command, Dir: target.Dir, Env: target.Env}}, nil
	case len(target.Calls) > 0 || len(target.Command) == 0:
		return target.Calls, nil
	case hint(target, "") != "":
		return nil, fmt.Errorf("`%s` does not start pytest. %s", proc.Join(target.Command), hint(target, ""))
	}
	var calls []runner.Call
	for _, call := range wrapper.Read(ctx, target) {
		if at := slices.Index(call.Args, "run"); at > 0 && plugin.Name(call.Args[at-1]) == "coverage" && slices.Contains(call.Args, "-m") {
			program := strings.Replace(call.Args[0], "coverage", "python", 1)
			call.Args = append([]string{program}, call.Args[at+max(1, slices.Index(call.Args[at:], "-m")):]...)
		}
		if call.Args = wrapper.Known(call.Args); programWords(call.Args) > 0 && !slices.Contains(call.Args, "--version") {
			calls = append(calls, call)
		}
	}
	return calls, nil
}

func prepend(dir string, env []string, variable string) string {
	if rest := proc.Getenv(env, variable); rest != "" {
		return dir + string(os.PathListSeparator) + rest
	}
	return dir
}

// usualCall is how pytest is started when nothing says: from the project's virtual environment, if it has one.
func usualCall(target runner.Target, file string) runner.Call {
	call := runner.Call{Args: []string{"python3", "-m", "pytest"}, Dir: plugin.Home(target.Root, target.Dir, file), Env: target.Env}
	for _, dir := range []string{call.Dir, target.Root} {
		for _, program := range []string{".venv/bin/python", "venv/bin/python", ".venv/Scripts/python.exe"} {
			if path := filepath.Join(dir, program); plugin.Exists(path) && proc.Getenv(target.Env, "VIRTUAL_ENV") == "" {
				call.Args[0] = path
				return call
			}
		}
		if made, _ := filepath.Glob(filepath.Join(dir, ".nox/*/bin/pytest")); len(made) > 0 && slices.Contains(target.Command, "nox") {
			call.Args = made[:1]
			return call
		}
	}
	// Unlike the script, "python -m" can import the project from the working directory.
	if script, err := proc.LookPath("pytest", call.Dir, call.Env); err == nil {
		beside := filepath.Join(filepath.Dir(script), "python3")
		if first, _ := proc.LookPath("python3", call.Dir, call.Env); !plugin.Exists(beside) {
			call.Args = []string{"pytest"}
		} else if first != beside {
			call.Args[0] = beside
		}
	}
	return call
}
