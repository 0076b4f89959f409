package golang

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang/gocmd"
)

// aim takes the whole package, so that its new test files share one build.
func aim(target runner.Target, file string) (runner.Target, bool) {
	target.Package = filepath.Dir(filepath.Join(target.Root, file))
	return target, strings.HasSuffix(file, "_test.go")
}

var testDeclaration = regexp.MustCompile(`(?m)^func (Test\w*)\(\w+ \*\w+\.T\)`)

func declared(source string) []string {
	var names []string
	for _, match := range testDeclaration.FindAllStringSubmatch(source, -1) {
		names = append(names, match[1])
	}
	return names
}

// reaching returns the packages whose tests import the file's, by the number of imports that lie between.
func reaching(ctx context.Context, target runner.Target, file string) (targets []runner.Target, all bool) {
	if !strings.HasSuffix(file, ".go") {
		return nil, false
	}
	calls := gocmd.Invocations(ctx, target)
	var packages []gocmd.Listed
	all = true
	for _, call := range defaultInvocations(target) {
		if len(calls) > 0 {
			call.Build, call.Env = calls[0].Build, calls[0].Env
		}
		found, err := call.List(ctx, call.Packages...)
		packages, all = append(packages, found...), all && err == nil
	}
	own := slices.IndexFunc(packages, func(p gocmd.Listed) bool { return p.Dir == filepath.Dir(filepath.Join(target.Root, file)) })
	if own < 0 || !slices.Contains(packages[own].GoFiles, filepath.Base(file)) {
		return nil, false
	}
	distance := map[string]int{packages[own].ImportPath: 1}
	nearest := func(imports []string) (least int) {
		for _, path := range imports {
			if d := distance[path]; d > 0 && (least == 0 || d < least) {
				least = d
			}
		}
		return least
	}
	for step, grew := 1, true; grew; step++ {
		grew = false
		for _, p := range packages {
			if distance[p.ImportPath] == 0 && nearest(p.Imports) == step {
				distance[p.ImportPath], grew = step+1, true
			}
		}
	}
	away := map[string]int{}
	for _, p := range packages {
		d := nearest(slices.Concat([]string{p.ImportPath}, p.TestImports, p.XTestImports))
		if d > 0 && len(p.TestGoFiles)+len(p.XTestGoFiles) > 0 {
			if target.Package, away[p.Dir] = p.Dir, d; p.Dir == packages[own].Dir {
				away[p.Dir] = 0
			}
			targets = append(targets, target)
		}
	}
	slices.SortStableFunc(targets, func(a, b runner.Target) int { return cmp.Compare(away[a.Package], away[b.Package]) })
	return targets, all
}
