package script

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/plugin"
)

// Listing a file's tests means loading it, so only this many of the likeliest are tried.
const mostSearched = 6

var (
	testFile  = regexp.MustCompile(`(?:[._-](?:test|spec)|(?:^|/)(?:__)?tests?(?:__)?/.*)\.[cm]?[jt]sx?$`)
	titleCall = regexp.MustCompile("\\b(?:it|test|describe|suite)\\b[\\w.]*(?:\\(.*\\))?\\(\\s*(?:'([^'\\n]+)'|\"([^\"\\n]+)\"|`([^`\\n]+)`)")
)

// find takes a test's whole name, its titles joined by spaces, or its last titles.
func (f *framework) find(ctx context.Context, target runner.Target, test string) ([]runner.Symptom, error) {
	if reason := unsupported(target, ""); reason != "" {
		// One of the two runners says so.
		if f == jest {
			return nil, errors.New(reason)
		}
		return nil, nil
	}
	if !f.couldRun(target) {
		return nil, nil
	}
	file, titles := f.split("", test)
	files := []string{file}
	if !isSourceFile(file) {
		titles = strings.Split(test, f.separator)
		files = holding(target.Dir, strings.Join(titles, " "))
	}
	var found []runner.Symptom
	for _, target.Package = range files {
		names, err := f.listIn(ctx, target)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			_, all := f.split(target.Package, name)
			if slices.Equal(all[max(0, len(all)-len(titles)):], titles) || strings.Join(all, " ") == test {
				found = append(found, runner.Symptom{Package: target.Package, Test: name})
			}
		}
	}
	return found, nil
}

// couldRun keeps a search for another framework's test from starting this one.
func (f *framework) couldRun(target runner.Target) bool {
	if c, ok := f.parse(target.Command, target.Dir, 0); ok {
		return c.entry != "" || f.installed(target.Dir) != ""
	}
	other := jest
	if f == jest {
		other = vitest
	}
	command := target.Command
	if len(command) == 0 {
		command = []string{"npm", "test"}
	}
	_, theirs := other.parse(command, target.Dir, 0)
	return !theirs && f.installed(target.Dir) != "" && !slices.Contains([]string{"go", "cargo", "pytest"}, plugin.Name(command[0]))
}

// holding returns the test files whose titles make up the most of a name.
func holding(dir, name string) []string {
	var files []string
	best := 1
	for _, file := range plugin.Sources(dir, testFile.MatchString) {
		text, _ := os.ReadFile(filepath.Join(dir, file))
		var first, last int
		for _, match := range titleCall.FindAllStringSubmatch(string(text), -1) {
			title := match[1] + match[2] + match[3]
			if strings.HasSuffix(" "+name, " "+title) {
				last = max(last, len(title))
			} else if strings.HasPrefix(name, title+" ") {
				first = max(first, len(title))
			}
		}
		if first+last > best {
			files, best = nil, first+last
		}
		if first+last == best && len(files) < mostSearched {
			files = append(files, file)
		}
	}
	return files
}

func (f *framework) listIn(ctx context.Context, target runner.Target) (names []string, err error) {
	if target.Scratch, err = os.MkdirTemp(target.Scratch, "list"); err != nil {
		return nil, err
	}
	s, err := f.newSuite(ctx, target)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	listed, err := s.list(ctx, "", s.home)
	for _, e := range listed {
		names = append(names, e.Test)
	}
	return names, err
}
