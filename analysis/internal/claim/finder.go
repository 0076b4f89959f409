package claim

import (
	"path"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

// mostLinked bounds the functions that one claim is tied to.
const mostLinked = 12

// Finder goes from a claim to its code, where Linker goes from code to its claims.
type Finder struct {
	linker          Linker
	byName, byOwner map[string][]*syntax.Func
}

// Finder indexes a project's functions.
func (l Linker) Finder(funcs []*syntax.Func) *Finder {
	f := &Finder{linker: l, byName: map[string][]*syntax.Func{}, byOwner: map[string][]*syntax.Func{}}
	for _, function := range funcs {
		f.byName[function.Name] = append(f.byName[function.Name], function)
		if function.Owner != "" && function.Exported && !function.Constructor {
			f.byOwner[function.Owner] = append(f.byOwner[function.Owner], function)
		}
	}
	return f
}

// Code returns the functions that a claim documents or names, or else those methods of such a type that it is about.
func (f *Finder) Code(c Claim) []*syntax.Func {
	switch {
	case c.Origin == InTest:
		return nil
	case c.Func != nil:
		return []*syntax.Func{c.Func}
	}
	var named, methods []*syntax.Func
	if c.Type != nil {
		methods = slices.DeleteFunc(slices.Clone(f.byOwner[c.Type.Name]), func(m *syntax.Func) bool { return path.Dir(m.File.Path) != path.Dir(c.Type.File.Path) })
	}
	for _, name := range identifier.FindAllString(c.Text, -1) {
		for _, function := range f.byName[name] {
			if len(named) < mostLinked && f.linker.Names(c, function) && !slices.Contains(named, function) {
				named = append(named, function)
			}
		}
		for _, m := range f.byOwner[name] {
			if c.Type == nil && len(methods) < mostLinked && Within(c.scope, m.File.Path) {
				if how, _ := f.linker.mentions(c.Text, Subject{File: m.File.Path, Func: m}); how == byNeighbour {
					methods = append(methods, m)
				}
			}
		}
	}
	if len(named) > 0 {
		return named
	}
	// Safety for concurrent use is a promise of every method. Any other is about those that it speaks of.
	if c.Category != "isolation" {
		methods = slices.DeleteFunc(methods, func(m *syntax.Func) bool { return !speaksOf(c, m) })
	}
	return methods[:min(len(methods), mostLinked)]
}

func speaksOf(c Claim, f *syntax.Func) bool {
	own := stems(f.Name)
	return slices.ContainsFunc(c.prose, func(word string) bool { return len(word) > 2 && own[stem(word)] })
}

// Telling returns the stems of the claim's words that not every claim has.
func (c Claim) Telling() []string {
	var telling []string
	for _, word := range c.words {
		if root := phrase.Stem(word); len(root) > 2 && !commonWords[stem(word)] && !slices.Contains(telling, root) {
			telling = append(telling, root)
		}
	}
	return telling
}
