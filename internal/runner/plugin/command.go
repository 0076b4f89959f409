package plugin

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/vendored"
)

// LocateVariable names the directory in which a plugin notes how its framework was started.
const LocateVariable = "DTPLAN_LOCATE"

// Locate runs the user's wrapper in its own checkout with env added, under which the framework notes its call and
// ends before any test. It returns the calls as they would be in the target's copy.
func Locate(ctx context.Context, target runner.Target, framework string, env []string) ([]runner.Call, error) {
	notes, err := os.MkdirTemp(target.Scratch, "locate")
	if err != nil {
		return nil, err
	}
	home := target.MovedTo(target.Origin)
	ran, err := proc.Run(ctx, proc.Command{Args: home.Command, Dir: home.Dir, Keep: 16 << 10,
		Env: slices.Concat(target.Env, env, []string{LocateVariable + "=" + notes})})
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(notes)
	if err != nil {
		return nil, err
	}
	home.Calls = nil
	for _, entry := range entries {
		var call runner.Call
		if data, err := os.ReadFile(filepath.Join(notes, entry.Name())); err == nil && json.Unmarshal(data, &call) == nil {
			home.Calls = append(home.Calls, call)
		}
	}
	if len(home.Calls) == 0 {
		return nil, fmt.Errorf("`%s` was not seen to start %s; give the %[2]s command itself after --\n%s",
			proc.Join(home.Command), framework, Tail(string(ran.Output)))
	}
	return home.MovedTo(target.Root).Calls, nil
}

// Name returns a program's name without its directory or Windows extension.
func Name(program string) string {
	return strings.TrimSuffix(strings.TrimSuffix(filepath.Base(program), ".exe"), ".cmd")
}

// Without removes options from args. Each name maps to whether a value follows it; "--name=value" is removed as well.
func Without(args []string, options map[string]bool) []string {
	var kept []string
	for i := 0; i < len(args); i++ {
		name, _, joined := strings.Cut(args[i], "=")
		valued, unwanted := options[name]
		switch {
		case !unwanted:
			kept = append(kept, args[i])
		case valued && !joined:
			i++
		}
	}
	return kept
}

// Relative spells a path from dir if it lies under root, and else leaves it.
func Relative(root, dir, path string) string {
	if inside, err := filepath.Rel(root, path); err != nil || !filepath.IsLocal(inside) {
		return path
	}
	relative, _ := filepath.Rel(dir, path)
	return filepath.ToSlash(relative)
}

// Line returns a shell line, for the repository root, that runs args in dir with the variables set.
func Line(root, dir string, variables, args []string) string {
	line := proc.Join(slices.Concat(variables, args))
	if dir != root {
		line = "cd " + proc.Quote(Relative(root, root, dir)) + " && " + line
	}
	return line
}

// Sources lists the project's own files under dir for which wanted is true, as paths from dir.
func Sources(dir string, wanted func(path string) bool) []string {
	var found []string
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
		case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "target" || vendored.Folder(entry.Name())):
			return fs.SkipDir
		case entry.Type().IsRegular() && wanted(path):
			found = append(found, path)
		}
		return nil
	})
	return found
}

// Home returns the directory from which a log's relative path is spelled: dir if the file is there, or else the one
// place under root where it is.
func Home(root, dir, file string) string {
	if Exists(filepath.Join(dir, file)) {
		return dir
	}
	if found := Sources(root, func(path string) bool { return strings.HasSuffix("/"+path, "/"+file) }); len(found) == 1 {
		return filepath.Join(root, strings.TrimSuffix(found[0], file))
	}
	return dir
}

// Exists reports whether there is anything at a path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
