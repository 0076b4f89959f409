package claim

import (
	"bytes"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/syntax"
)

// Change is what Added reads.
type Change struct {
	Base, Head *source.Tree
	// Paths lists the changed files, and Funcs the head's functions whose behaviour changed.
	Paths []string
	Funcs []*syntax.Func
	// Extra holds the settings' patterns of further documents.
	Extra []string
}

// Promise is a claim with the code that it is about.
type Promise struct {
	Claim
	Code Code
}

// Added returns the promises that a change adds about code that it changes, those of documents first. It reads only the
// changed files. A sentence that was moved, wrapped anew or lightly reworded is not added.
func Added(change Change) []Promise {
	if len(change.Funcs) == 0 {
		return nil
	}
	var documented, commented []Claim
	for _, file := range change.Paths {
		switch {
		case config.MatchAny(change.Extra, file):
			documented = append(documented, change.onNewLines(file, change.document(file, "."))...)
		case IsDocument(file):
			documented = append(documented, change.onNewLines(file, change.document(file, Scope(file)))...)
		case syntax.LanguageOf(file) != "" && source.KindOf(file) == source.Product:
			if parsed, err := change.Head.File(file); err == nil {
				commented = append(commented, change.onNewLines(file, FromSource(parsed))...)
			}
		}
	}
	product, all := NewFinder(InProduct(change.Funcs)), NewFinder(change.Funcs)
	var promises []Promise
	for _, c := range slices.Concat(documented, commented) {
		finder := product
		if !OfProduct(c.Source.File) {
			// An example's own README speaks for it.
			finder = all
		}
		if code := finder.changedCode(c); len(code) > 0 {
			promises = append(promises, Promise{c, code})
		}
	}
	return change.unsaid(promises)
}

// InProduct leaves out the functions of tests, examples and tools.
func InProduct(funcs []*syntax.Func) []*syntax.Func {
	return keep(funcs, func(f *syntax.Func) bool { return !f.Test && source.KindOf(f.File.Path) == source.Product })
}

// fewFiles is the most files that a change may touch for its new promise to be about them without naming any.
const fewFiles = 2

// changedCode is Code for a Finder of the functions that a change touches.
func (f *Finder) changedCode(c Claim) Code {
	if c.Origin == InDocument && !c.firm {
		return f.named(c.Text, c.scope)
	}
	if code := f.Code(c); len(code) > 0 || c.Origin != InDocument || len(f.byFile) > fewFiles || codeName.MatchString(c.Text) {
		return code
	}
	return keep(f.funcs, func(g *syntax.Func) bool {
		return Within(c.scope, g.File.Path) && sharedWords(c, g.File.Path+" "+g.FullName(), phrase.Set{}) > 0
	})
}

func (change Change) document(file, scope string) []Claim {
	// A document that is gone, or cannot be read, makes no promise.
	text, _ := change.Head.Text(file)
	return FromDocument(file, scope, text)
}

// onNewLines drops the claims whose first line the file had before. That is most of them, at little cost.
func (change Change) onNewLines(file string, claims []Claim) []Claim {
	if len(claims) == 0 {
		return nil
	}
	// A new file has no text in the base, and one with claims has been read from the head before.
	before, _ := change.Base.Text(file)
	after, _ := change.Head.Text(file)
	lines := bytes.Split(after, []byte("\n"))
	return slices.DeleteFunc(claims, func(c Claim) bool {
		at := c.Source.Line - 1
		return c.field == "" && at >= 0 && at < len(lines) && bytes.Contains(before, lines[at])
	})
}

// triple is three words in a row.
type triple [3]string

// unsaid keeps the promises of which the changed files held less than half before, counted in triples.
func (change Change) unsaid(promises []Promise) []Promise {
	if len(promises) == 0 {
		return nil
	}
	said := map[triple]bool{}
	for _, p := range promises {
		for _, t := range triples(p.words) {
			said[t] = false
		}
	}
	for _, file := range change.Paths {
		text, _ := change.Base.Text(file) // A new file said nothing.
		for _, t := range triples(phrase.Words(string(text))) {
			if _, wanted := said[t]; wanted {
				said[t] = true
			}
		}
	}
	return slices.DeleteFunc(promises, func(p Promise) bool {
		all, old := triples(p.words), 0
		for _, t := range all {
			old += count(said[t])
		}
		return 2*old >= len(all)
	})
}

func triples(words []string) []triple {
	all := make([]triple, max(0, len(words)-2))
	for i := range all {
		all[i] = triple(words[i:])
	}
	return all
}
