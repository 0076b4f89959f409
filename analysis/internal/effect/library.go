package effect

import (
	"maps"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/syntax"
)

// library holds the catalog's patterns that apply to one package.
type library struct {
	exact map[string]Kind
	// globs holds qualified patterns with a star, and methods those that start with "*.". Later ones win.
	globs, methods []glob
	known          map[[2]string]Kind
}

type glob struct {
	prefix, suffix string
	kind           Kind
}

func (g glob) matches(name string) bool {
	if middle, suffix, starred := strings.Cut(g.suffix, "*"); starred {
		rest, begins := strings.CutPrefix(name, g.prefix)
		_, rest, found := strings.Cut(rest, middle)
		return begins && found && glob{suffix: suffix}.matches(rest)
	}
	return len(name) >= len(g.prefix)+len(g.suffix) && strings.HasPrefix(name, g.prefix) && strings.HasSuffix(name, g.suffix)
}

func libraryFor(language syntax.Language, files []*syntax.File) *library {
	imports := map[string]bool{}
	for _, file := range files {
		for _, imported := range file.Imports {
			imports[strings.ReplaceAll(imported, "::", ".")] = true
		}
	}
	imported := func(prefix string) bool {
		for name := range imports {
			if strings.HasPrefix(name, prefix) {
				return true
			}
		}
		return false
	}
	l := &library{exact: map[string]Kind{}, known: map[[2]string]Kind{}}
	for _, conditional := range []bool{false, true} {
		for _, entry := range catalog.Libraries() {
			if slices.Contains(entry.Languages, string(language)) && (len(entry.When) > 0) == conditional &&
				(!conditional || slices.ContainsFunc(entry.When, imported)) {
				l.add(entry)
			}
		}
	}
	return l
}

func (l *library) add(entry catalog.Library) {
	for _, kind := range slices.Sorted(maps.Keys(entry.Effects)) {
		for _, pattern := range entry.Effects[kind] {
			method, anyReceiver := strings.CutPrefix(pattern, "*.")
			prefix, suffix, starred := strings.Cut(method, "*")
			switch {
			case !starred:
				l.exact[pattern] = Kind(kind)
			case anyReceiver:
				l.methods = append(l.methods, glob{prefix, suffix, Kind(kind)})
			default:
				l.globs = append(l.globs, glob{prefix, suffix, Kind(kind)})
			}
		}
	}
}

// kind classifies a call by its qualified name, if known, and else by its method name, if it has one.
func (l *library) kind(qualified, method string) Kind {
	key := [2]string{qualified, method}
	kind, ok := l.known[key]
	if !ok {
		if kind = lookUp(l.exact[qualified], l.globs, qualified); kind == "" {
			kind = lookUp(l.exact["*."+method], l.methods, method)
		}
		l.known[key] = kind
	}
	return kind
}

func lookUp(exact Kind, globs []glob, name string) Kind {
	if exact != "" || name == "" {
		return exact
	}
	for _, g := range slices.Backward(globs) {
		if g.matches(name) {
			return g.kind
		}
	}
	return ""
}
