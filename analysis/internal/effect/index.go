package effect

import (
	"iter"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

// A change touches a few functions of a package that may have thousands. So nothing here walks them all: a look-up
// starts from a name, and only the functions that mention it are reduced to effects.

// Mentioning yields the functions that people wrote and whose bodies hold a name, in the order of their files.
func (p *Package) Mentioning(name string) iter.Seq[*Summary] {
	return func(yield func(*Summary) bool) {
		for f := range p.mentioning(name) {
			if !yield(p.Of(f)) {
				return
			}
		}
	}
}

func (p *Package) mentioning(name string) iter.Seq[*syntax.Func] {
	if p.mentions == nil {
		p.mentions = map[string][]*syntax.Func{}
		for _, file := range p.Files {
			for _, f := range file.Funcs {
				if !file.Generated && !f.Test {
					p.noteMentions(f)
				}
			}
		}
	}
	return func(yield func(*syntax.Func) bool) {
		for _, f := range p.mentions[name] {
			if f.Mentions(name) && !yield(f) {
				return
			}
		}
	}
}

func (p *Package) noteMentions(f *syntax.Func) {
	for word := range f.Words() {
		if known := p.mentions[word]; len(known) == 0 || known[len(known)-1] != f {
			p.mentions[word] = append(known, f)
		}
	}
}

// matching yields the effects that match, of the functions that mention a name.
func (p *Package) matching(name string, match func(*Effect) bool) iter.Seq[*Effect] {
	return func(yield func(*Effect) bool) {
		for in := range p.Mentioning(name) {
			for _, e := range in.Effects {
				if match(e) && !yield(e) {
					return
				}
			}
		}
	}
}

type (
	callersOf struct{ *syntax.Func }
	usesOf    string
	namedSo   string
	isRare    string
)

// Callers returns the calls of and references to a function.
func (p *Package) Callers(f *syntax.Func) []*Effect {
	return Memo(p, callersOf{f}, func() []*Effect { return slices.Collect(p.eachCaller(f)) })
}

func (p *Package) eachCaller(f *syntax.Func) iter.Seq[*Effect] {
	return p.matching(f.Name, func(e *Effect) bool { return e.Callee == f })
}

// Named returns the effects with a Name, whatever they act on.
func (p *Package) Named(name string) []*Effect {
	return Memo(p, namedSo(name), func() []*Effect {
		return slices.Collect(p.matching(name, func(e *Effect) bool { return e.Name == name }))
	})
}

// Uses returns the effects on a Target.
func (p *Package) Uses(target string) []*Effect {
	return Memo(p, usesOf(target), func() []*Effect { return slices.Collect(p.EachUse(target)) })
}

// EachUse is Uses for a caller that stops at the first that suits it.
func (p *Package) EachUse(target string) iter.Seq[*Effect] {
	onTarget := func(e *Effect) bool { return e.Target == target }
	if p.types[target] == nil {
		return p.matching(target[strings.LastIndexByte(target, '.')+1:], onTarget)
	}
	// A type that is its own lock is taken without a field's name.
	return func(yield func(*Effect) bool) {
		for _, in := range p.Methods(target) {
			for _, e := range in.Where(onTarget) {
				if !yield(e) {
					return
				}
			}
		}
	}
}

// Methods returns the effects of a type's methods.
func (p *Package) Methods(owner string) []*Summary {
	var found []*Summary
	for _, f := range p.owned[owner] {
		found = append(found, p.Of(f))
	}
	return found
}

// Namesake returns the function with the file and the full name of one from the other side of a change, or nil.
func (p *Package) Namesake(f *syntax.Func) *Summary {
	for _, other := range p.functions[f.FullName()] {
		if other.File.Path == f.File.Path && len(other.Params) == len(f.Params) {
			return p.Of(other)
		}
	}
	return nil
}

// Rare reports whether so few functions mention a Target's name that all its uses can be compared with each other.
func (p *Package) Rare(target string) bool {
	const most = 100
	name := target[strings.LastIndexByte(target, '.')+1:]
	return Memo(p, isRare(name), func() bool {
		count := 0
		for range p.mentioning(name) {
			if count++; count > most {
				return false
			}
		}
		return true
	})
}
