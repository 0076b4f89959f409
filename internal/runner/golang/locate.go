package golang

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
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

// listed is a package as "go list" tells of it.
type listed struct {
	ImportPath, Name, Dir              string
	GoFiles, TestGoFiles, XTestGoFiles []string
	Imports, TestImports, XTestImports []string
	Module                             *struct{ Path, Version, Dir, GoVersion string }
}

const listedFields = "-json=ImportPath,Name,Dir,GoFiles,TestGoFiles,XTestGoFiles,Imports,TestImports,XTestImports,Module"

func (p listed) hasTestFile(wanted func(text []byte) bool) bool {
	return slices.ContainsFunc(slices.Concat(p.TestGoFiles, p.XTestGoFiles), func(name string) bool {
		text, _ := os.ReadFile(filepath.Join(p.Dir, name))
		return wanted(text)
	})
}

// inDirectory returns the package with tests whose path from the root ends a directory of another machine, or -1.
func inDirectory(packages []listed, root, dir string) int {
	best := -1
	for i, p := range packages {
		relative := filepath.ToSlash(strings.TrimPrefix(p.Dir, root))
		if len(p.TestGoFiles)+len(p.XTestGoFiles) > 0 && strings.HasSuffix(filepath.ToSlash(dir), relative) && (best < 0 || len(p.Dir) > len(packages[best].Dir)) {
			best = i
		}
	}
	return best
}

// isNamed also takes the path from the module's root, which is what gotestsum prints.
func (p listed) isNamed(name string) bool {
	return p.ImportPath == name || p.Module != nil && p.ImportPath == strings.TrimSuffix(p.Module.Path+"/"+name, "/.")
}

// goCommand runs the go command and returns its standard output. A failure's error holds what it said.
func (call invocation) goCommand(ctx context.Context, args ...string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	ran, err := proc.Run(ctx, proc.Command{Args: append([]string{call.program}, args...), Dir: call.dir, Env: call.env, Stdout: &stdout, Stderr: &stderr, Keep: 1})
	if err == nil && ran.Status != 0 {
		err = errors.New(strings.TrimSpace(stderr.String() + "\n" + stdout.String()))
	}
	return stdout.Bytes(), err
}

func (call invocation) list(ctx context.Context, args ...string) ([]listed, error) {
	output, err := call.goCommand(ctx, slices.Concat([]string{"list", "-e", listedFields}, call.build, args)...)
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	var packages []listed
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var p listed
		if err := decoder.Decode(&p); err != nil {
			return nil, fmt.Errorf("go list: %w", err)
		}
		if p.Dir != "" {
			packages = append(packages, p)
		}
	}
	return packages, nil
}

// locate returns the package that the target names, and the call that tested it.
func locate(ctx context.Context, target runner.Target) (invocation, listed, error) {
	calls := invocations(ctx, target)
	others := defaultInvocations(target)
	if len(calls) > 0 {
		// The packages may have been named by something that could not be read. The flags still hold.
		for i, other := range others {
			others[i] = calls[0]
			others[i].dir, others[i].packages = other.dir, other.packages
		}
	}
	var fault error
	for _, call := range append(calls, others...) {
		packages, err := call.list(ctx, call.packages...)
		if fault == nil {
			fault = err
		}
		// A test binary that was run by itself does not print its package.
		if target.Package == "" && len(packages) == 1 {
			return call, packages[0], nil
		}
		i := slices.IndexFunc(packages, func(p listed) bool { return p.isNamed(target.Package) })
		if isDirectory(target.Package) {
			i = inDirectory(packages, target.Root, target.Package)
		}
		if i >= 0 {
			return call, packages[i], nil
		}
	}
	switch {
	case fault != nil:
	case target.Package == "":
		fault = errors.New("the log does not name its package; give the command, as in `-- go test ./pkg`")
	default:
		fault = fmt.Errorf("this repository has no Go package %s; run dtplan in the repository whose tests failed", target.Package)
	}
	return invocation{}, listed{}, fault
}

// defaultInvocations returns "go test ./..." for each module of the repository, nearest the working directory first.
func defaultInvocations(target runner.Target) []invocation {
	var near, far []invocation
	_ = filepath.WalkDir(target.Root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && path != target.Root && (strings.ContainsAny(entry.Name()[:1], "._") || vendored.Folder(entry.Name())):
			return fs.SkipDir
		case entry.Name() == "go.mod" && isInside(target.Dir, filepath.Dir(path)):
			near = append(readCall([]string{"go", "test", "./..."}, filepath.Dir(path), target.Env), near...)
		case entry.Name() == "go.mod":
			far = append(far, readCall([]string{"go", "test", "./..."}, filepath.Dir(path), target.Env)...)
		}
		return nil
	})
	return append(near, far...)
}

func isInside(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}
