package scaffold

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/suggest"
	"github.com/org/dtplan-action/internal/syntax"
	"github.com/org/dtplan-action/internal/textfile"
	"github.com/org/dtplan-action/internal/vendored"
)

const (
	largestSource = 4 << 20
	// mostNeighbours bounds the files that are searched for routes and for example calls.
	mostNeighbours = 2000
)

// find reads the source file and picks the function.
func (j *job) find(ctx context.Context) error {
	if _, known := languages[syntax.LanguageOf(j.File)]; !known {
		return fmt.Errorf("%s: tests are scaffolded for Go, Python and TypeScript files only", j.File)
	}
	text, err := textfile.ReadFile(j.File, largestSource)
	if err != nil {
		return err
	}
	if j.path, err = filepath.Abs(j.File); err != nil {
		return err
	}
	// Compilers and stack traces name a file by its real path.
	if j.path, err = filepath.EvalSymlinks(j.path); err != nil {
		return err
	}
	file, err := syntax.Parse(ctx, filepath.ToSlash(j.File), text)
	if err != nil {
		return err
	}
	j.source = string(text)
	j.function, err = pick(file, j.Function)
	return err
}

// pick takes Name, Type.Name or Go's (*Type).Name. A method's bare name will do where it is the only one.
func pick(file *syntax.File, name string) (*syntax.Func, error) {
	wanted := strings.NewReplacer("(", "", ")", "", "*", "").Replace(name)
	var all, near []string
	var match *syntax.Func
	for _, f := range file.Funcs {
		switch {
		case !f.HasBody():
			continue
		case f.FullName() == wanted || f.FullName() == name:
			return f, nil
		case f.Name == wanted || strings.Contains(name, " ") && strings.EqualFold(f.Name, name):
			match, near = f, append(near, f.FullName())
		}
		all = append(all, f.FullName())
	}
	switch near = slices.Compact(near); {
	case len(near) == 1:
		return match, nil
	case len(near) > 1:
		return nil, fmt.Errorf("%s has several functions named %q; choose one of: %s", file.Path, name, strings.Join(near, ", "))
	case len(all) == 0:
		return nil, fmt.Errorf("%s has no functions; name the file that defines %q", file.Path, name)
	}
	return nil, fmt.Errorf("%s has no function %q; %s", file.Path, name, report.Clip(suggest.Hint(wanted, all), 600))
}

// mentions returns the files under root, in the function's language, that name it. Its own file comes first.
func (j *job) mentions(ctx context.Context, root string) []*syntax.File {
	files := []*syntax.File{j.function.File}
	for _, path := range sourcesUnder(root, j.function.File.Language) {
		text, err := textfile.ReadFile(path, largestSource)
		if err != nil || path == j.path || !strings.Contains(string(text), j.function.Name) {
			continue
		}
		if file, err := syntax.Parse(ctx, filepath.ToSlash(relative(path)), text); err == nil {
			files = append(files, file)
		}
	}
	return files
}

var buildFolders = []string{"dist", "build"}

func sourcesUnder(root string, language syntax.Language) []string {
	var paths []string
	// A folder that cannot be read only means fewer hints.
	_ = filepath.WalkDir(root, func(path string, entry os.DirEntry, err error) error {
		switch {
		case err != nil:
		case len(paths) == mostNeighbours:
			return filepath.SkipAll
		case entry.IsDir() && path != root && (entry.Name()[0] == '.' || vendored.Folder(entry.Name()) || slices.Contains(buildFolders, entry.Name())):
			return filepath.SkipDir
		case entry.Type().IsRegular() && syntax.LanguageOf(path) == language:
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// above returns the nearest folder, from dir upwards, that holds one of the names, or "".
func above(dir string, names ...string) string {
	for {
		if slices.ContainsFunc(names, func(name string) bool { return exists(filepath.Join(dir, name)) }) {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// relative spells a path from the working directory.
func relative(path string) string {
	dir, _ := os.Getwd()
	dir, _ = filepath.EvalSymlinks(dir)
	return from(dir, path)
}

func from(dir, path string) string {
	if short, err := filepath.Rel(dir, path); err == nil {
		path = short
	}
	return filepath.ToSlash(path)
}
