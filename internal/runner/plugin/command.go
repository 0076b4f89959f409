package plugin

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/vendored"
)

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

// Project returns the nearest directory above a file of the repository that holds one of the manifests, or else root.
func Project(root, file string, manifests ...string) string {
	for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if slices.ContainsFunc(manifests, func(name string) bool { return Exists(filepath.Join(root, dir, name)) }) {
			return filepath.Join(root, dir)
		}
	}
	return root
}
