package coverage

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

// Reach is a test's shortest way to a function.
type Reach struct {
	Test *Test
	// Entry is the function that the test itself calls, and Steps counts the calls from there.
	Entry *syntax.Func
	Steps int
}

// Reaching returns the tests that reach f, the nearest first.
func (x *Index) Reaching(f *syntax.Func) []Reach {
	if known, done := x.reaches[f]; done {
		return known
	}
	var found []Reach
	g, seen, taken := x.graphOf(f.File), map[*syntax.Func]bool{f: true}, map[*Test]bool{}
	for steps, ring := 0, []*syntax.Func{f}; len(ring) > 0; steps++ {
		var next []*syntax.Func
		for _, entry := range ring {
			for _, t := range x.calling(entry, g, taken) {
				taken[t], found = true, append(found, Reach{t, entry, steps})
			}
			for _, caller := range g.callers[entry] {
				if !seen[caller] {
					seen[caller], next = true, append(next, caller)
				}
			}
		}
		ring = next
	}
	x.reaches[f] = found
	return found
}

func (x *Index) calling(f *syntax.Func, g *graph, taken map[*Test]bool) []*Test {
	var tests []*Test
	for _, t := range x.byCall[calledAs(f)] {
		if !taken[t] && sees(t.Func.File, f) && t.holds(f, g) {
			tests = append(tests, t)
		}
	}
	if route := routeOf(f); route != "" {
		for _, t := range x.Tests {
			requests := slices.ContainsFunc(t.routes, func(url string) bool { return strings.Contains(url, route) })
			if requests && !t.skipped && !taken[t] && !slices.Contains(tests, t) {
				tests = append(tests, t)
			}
		}
	}
	return tests
}

// sees reports whether a test file can name f at all.
func sees(test *syntax.File, f *syntax.Func) bool {
	if folderOf(test).language != folderOf(f.File).language {
		return false
	}
	if f.File.Language != syntax.Go || path.Dir(test.Path) == path.Dir(f.File.Path) {
		return true
	}
	imported, found := test.Imports[f.File.Package]
	return f.Exported && found && (path.Dir(f.File.Path) == "." || strings.HasSuffix(imported, "/"+path.Base(path.Dir(f.File.Path))))
}

// holds reports whether the test's call of f's name is likely to be one of f.
func (t *Test) holds(f *syntax.Func, g *graph) bool {
	file := t.Func.File
	beside := file == f.File || file.Language == syntax.Go && path.Dir(file.Path) == path.Dir(f.File.Path)
	if f.Owner == "" || f.Constructor {
		return beside || t.imports(f)
	}
	if t.names[f.Owner] || slices.ContainsFunc(g.makers[f.Owner], func(maker string) bool { return t.calls[maker] }) {
		return true
	}
	if _, imported := file.Imports[f.Owner]; imported || (beside || t.imports(f)) && len(g.byName[f.Name]) == 1 && !isEveryday(f.Name) {
		return true
	}
	for name := range t.names {
		if len(name) >= len(f.Owner) && resembles(name, f.Owner) {
			return true
		}
	}
	return false
}

// imports reports whether the test's file names f, or the module that declares it.
func (t *Test) imports(f *syntax.Func) bool {
	file, module := t.Func.File, moduleOf(f.File)
	if _, named := file.Imports[calledAs(f)]; named || file.Language == syntax.Go || strings.Contains(path.Base(file.Path), module) {
		return true
	}
	for _, imported := range file.Imports {
		if slices.Contains(strings.FieldsFunc(imported, func(r rune) bool { return strings.ContainsRune("./:", r) }), module) {
			return true
		}
	}
	return false
}

func moduleOf(file *syntax.File) string {
	name, _, _ := strings.Cut(path.Base(file.Path), ".")
	if slices.Contains([]string{"__init__", "index", "mod", "lib"}, name) {
		return path.Base(path.Dir(file.Path))
	}
	return name
}

var routeAttribute = regexp.MustCompile(`\(\s*(?:\w+\s*=\s*)?["'](/[\w/-]{2,})`)

// routeOf returns the fixed start of the path that a handler serves, or "".
func routeOf(f *syntax.Func) string {
	for _, attribute := range f.Attributes {
		if found := routeAttribute.FindStringSubmatch(attribute); found != nil {
			return found[1]
		}
	}
	return ""
}
