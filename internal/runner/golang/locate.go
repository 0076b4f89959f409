package golang

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang/gocmd"
	"github.com/org/dtplan-action/internal/vendored"
)

// inDirectory returns the package with tests whose path from the root ends a directory of another machine, or -1.
func inDirectory(packages []gocmd.Listed, root, dir string) int {
	best := -1
	for i, p := range packages {
		relative := filepath.ToSlash(strings.TrimPrefix(p.Dir, root))
		if len(p.TestGoFiles)+len(p.XTestGoFiles) > 0 && strings.HasSuffix(filepath.ToSlash(dir), relative) && (best < 0 || len(p.Dir) > len(packages[best].Dir)) {
			best = i
		}
	}
	return best
}

// locate returns the package that the target names, and the call that tested it.
func locate(ctx context.Context, target runner.Target) (gocmd.Invocation, gocmd.Listed, error) {
	calls := gocmd.Invocations(ctx, target)
	others := defaultInvocations(target)
	if len(calls) > 0 {
		// The packages may have been named by something that could not be read. The flags still hold.
		for i, other := range others {
			others[i] = calls[0]
			others[i].Dir, others[i].Packages = other.Dir, other.Packages
		}
	}
	var fault error
	for _, call := range append(calls, others...) {
		packages, err := call.List(ctx, call.Packages...)
		if fault == nil {
			fault = err
		}
		// A test binary that was run by itself does not print its package.
		if target.Package == "" && len(packages) == 1 {
			return call, packages[0], nil
		}
		i := slices.IndexFunc(packages, func(p gocmd.Listed) bool { return p.IsNamed(target.Package) })
		if gocmd.IsDirectory(target.Package) {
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
	return gocmd.Invocation{}, gocmd.Listed{}, fault
}

// defaultInvocations returns "go test ./..." for each module of the repository, nearest the working directory first.
func defaultInvocations(target runner.Target) []gocmd.Invocation {
	var near, far []gocmd.Invocation
	_ = filepath.WalkDir(target.Root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && path != target.Root && (strings.ContainsAny(entry.Name()[:1], "._") || vendored.Folder(entry.Name())):
			return fs.SkipDir
		case entry.Name() == "go.mod" && isInside(target.Dir, filepath.Dir(path)):
			near = append(gocmd.ReadCall([]string{"go", "test", "./..."}, filepath.Dir(path), target.Env), near...)
		case entry.Name() == "go.mod":
			far = append(far, gocmd.ReadCall([]string{"go", "test", "./..."}, filepath.Dir(path), target.Env)...)
		}
		return nil
	})
	return append(near, far...)
}

func isInside(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}
