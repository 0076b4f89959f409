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

// findCalls returns the ways in which the user's command starts pytest, or nothing if there is no command.
func findCalls(ctx context.Context, target runner.Target, plugins string) ([]runner.Call, error) {
	switch {
	case programWords(target.Command) > 0:
		return []runner.Call{{Args: target.Command, Dir: target.Dir, Env: target.Env}}, nil
	case len(target.Calls) > 0 || len(target.Command) == 0:
		return target.Calls, nil
	case hint(target, "") != "":
		return nil, fmt.Errorf("`%s` does not start pytest. %s", proc.Join(target.Command), hint(target, ""))
	}
	// The stand-ins catch a script that sets PYTHONPATH for itself, and so hides the plugin.
	env, recorded, err := runner.Record(filepath.Join(target.Scratch, "record"), target.Env, []string{"pytest", "py.test", "python", "python3"})
	if err != nil {
		return nil, err
	}
	const passed = "PYTHONPATH,PYTEST_PLUGINS," + plugin.LocateVariable
	added := []string{"PYTHONPATH=" + prepend(plugins, env, "PYTHONPATH"), "PYTEST_PLUGINS=dtplan_pytest.locate",
		"TOX_OVERRIDE=testenv.pass_env+=" + passed + ";tool.tox.env_run_base.pass_env+=" + passed}
	calls, err := plugin.Locate(ctx, target, "pytest", added)
	if err != nil && ctx.Err() == nil {
		_, _ = plugin.Locate(ctx, target, "pytest", append(added, "PATH="+proc.Getenv(env, "PATH")))
		home := target.MovedTo(target.Origin)
		home.Calls = slices.DeleteFunc(recorded(), func(call runner.Call) bool { return programWords(call.Args) == 0 })
		if calls = home.MovedTo(target.Root).Calls; len(calls) > 0 {
			err = nil
		}
	}
	for i := range calls {
		calls[i].Env = append(calls[i].Env, "PYTEST_PLUGINS="+proc.Getenv(target.Env, "PYTEST_PLUGINS"))
	}
	return calls, err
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
