package pytest

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/plugin"
)

func aim(target runner.Target, file string) (runner.Target, bool) {
	target = inProject(target, file)
	target.File = file
	return target, strings.HasSuffix(file, ".py")
}

// reaching returns the whole session: imports do not tell which Python tests run a file.
func reaching(_ context.Context, target runner.Target, file string) ([]runner.Target, bool) {
	if !strings.HasSuffix(file, ".py") {
		return nil, false
	}
	return []runner.Target{inProject(target, file)}, true
}

func inProject(target runner.Target, file string) runner.Target {
	if target.Package = session; len(target.Command) == 0 {
		target.Dir = plugin.Project(target.Root, file, "pyproject.toml", "setup.py", "setup.cfg")
	}
	return target
}

// chooseCallForFile takes the first call that runs in a folder above the target's file.
func (s *suite) chooseCallForFile() {
	path := filepath.Join(s.target.Root, s.target.File)
	if len(s.calls) == 0 {
		// pytest looks for its settings above the paths that it is given.
		file := plugin.Relative(s.target.Root, s.target.Dir, path)
		call := usualCall(s.target, file)
		call.Args = append(call.Args, plugin.Relative(s.target.Root, call.Dir, path))
		s.calls = []runner.Call{call}
	}
	above := slices.IndexFunc(s.calls, func(call runner.Call) bool { return strings.HasPrefix(path, call.Dir+string(filepath.Separator)) })
	s.calls = s.calls[max(above, 0):][:1]
	s.only = []string{plugin.Relative(s.target.Root, s.calls[0].Dir, path)}
	s.chooseCall(s.only[0])
}
