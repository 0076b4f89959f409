package golang

import (
	"fmt"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/runner/golang/code"
	"github.com/org/dtplan-action/internal/runner/golang/gocmd"
	"github.com/org/dtplan-action/internal/runner/golang/instrument"
)

var (
	startsGoroutine = regexp.MustCompile(`(?m)^\s*go [\w(]`)
	// The goroutines of these only run the test or check on it.
	testingModule = regexp.MustCompile(`^(?:github\.com/(?:stretchr|onsi)/|go\.uber\.org/goleak)`)
)

// foreignPackages returns the packages that start goroutines, in the modules that the repository's code imports.
func (s *suite) foreignPackages() []gocmd.Listed {
	imported := map[string]bool{}
	for _, p := range s.own {
		for _, importPath := range p.Imports {
			imported[importPath] = true
		}
	}
	modules := map[string]bool{}
	for _, p := range s.foreign {
		if imported[p.ImportPath] && !testingModule.MatchString(p.ImportPath) {
			modules[p.Module.Path] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(s.foreign), func(p gocmd.Listed) bool {
		return !modules[p.Module.Path] || !slices.ContainsFunc(p.GoFiles, func(name string) bool {
			text, _ := os.ReadFile(filepath.Join(p.Dir, name))
			return startsGoroutine.Match(text)
		})
	})
}

// foreignName spells a dependency's file as in "example.com/mod@v1.2.3/pkg/file.go".
func foreignName(p gocmd.Listed, file string) string {
	importPath, _, _ := strings.Cut(p.ImportPath, " ")
	return path.Join(p.Module.Path+"@"+p.Module.Version+strings.TrimPrefix(importPath, p.Module.Path), file)
}

func (s *suite) isForeign(file string) bool {
	return strings.Contains(file, "@") && slices.ContainsFunc(s.foreign, func(p gocmd.Listed) bool { return foreignName(p, "") == path.Dir(file) })
}

// reachForeign lets the steps of dependencies be held. The go command refuses to overlay the module cache, so each
// module is replaced with a link to itself.
func (s *suite) reachForeign(files instrument.Overlay) error {
	links, replacements := map[string]string{}, ""
	for _, p := range s.foreignPackages() {
		dir := p.Dir
		if module := p.Module; isInside(dir, s.goEnv.GOMODCACHE) {
			if links[module.Path] == "" {
				link := filepath.Join(s.target.Scratch, "module"+strconv.Itoa(len(links)))
				if err := os.Symlink(module.Dir, link); err != nil && !os.IsExist(err) {
					return err
				}
				if _, err := os.Stat(filepath.Join(link, "go.mod")); err != nil {
					files[filepath.Join(link, "go.mod")] = fmt.Appendf(nil, "module %q\n", module.Path)
				}
				links[module.Path] = link
				replacements += fmt.Sprintf("\nreplace %s %s => %q\n", module.Path, module.Version, link)
			}
			dir = links[module.Path] + strings.TrimPrefix(dir, module.Dir)
		}
		for _, name := range p.GoFiles {
			text, _ := os.ReadFile(filepath.Join(p.Dir, name))
			if file, err := code.ParseSource(token.NewFileSet(), foreignName(p, name), text, s.names); err == nil {
				files[filepath.Join(dir, name)], s.lines[file.Path] = instrument.Stepped(file), strings.SplitAfter(string(text), "\n")
			}
		}
	}
	if replacements == "" {
		return nil
	}
	list := s.goEnv.GOMOD
	if s.goEnv.GOWORK != "" && s.goEnv.GOWORK != "off" {
		list = s.goEnv.GOWORK
	}
	text, err := os.ReadFile(list)
	files[list] = append(text, replacements...)
	return err
}
