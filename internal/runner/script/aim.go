package script

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/plugin"
)

var frameworkImport = regexp.MustCompile(`['"](vitest|@jest/globals|node:test)['"]`)

// aim goes by what the file imports, or else by the command or the nearest package's test script.
func (f *framework) aim(target runner.Target, file string) (runner.Target, bool) {
	if !isSourceFile(file) {
		return target, false
	}
	near := target
	near.Dir = plugin.Project(target.Root, file, "package.json")
	if len(target.Command) == 0 {
		target.Dir = target.Root
	}
	target.File, target.Package = file, plugin.Relative(target.Root, target.Dir, filepath.Join(target.Root, file))
	text, _ := os.ReadFile(filepath.Join(target.Root, file))
	if imported := frameworkImport.FindSubmatch(text); imported != nil {
		return target, string(imported[1]) == f.module
	}
	return target, f.couldRun(near)
}

// reaching returns every test file, with those first that name the file or lie near it.
func (f *framework) reaching(_ context.Context, target runner.Target, file string) (targets []runner.Target, all bool) {
	if !isSourceFile(file) {
		return nil, false
	}
	stem, _, _ := strings.Cut(path.Base(file), ".")
	closeness := map[string]int{}
	for _, test := range plugin.Sources(target.Root, testFile.MatchString) {
		if aimed, ours := f.aim(target, test); ours {
			targets, closeness[test] = append(targets, aimed), sharedStart(test, file)
			if text, _ := os.ReadFile(filepath.Join(target.Root, test)); strings.Contains(string(text), "/"+stem) {
				closeness[test] += len(file)
			}
		}
	}
	slices.SortStableFunc(targets, func(a, b runner.Target) int { return cmp.Compare(closeness[b.File], closeness[a.File]) })
	return targets, len(targets) > 0
}
