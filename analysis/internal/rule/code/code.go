// Package code answers the questions about effects and syntax that rules of several kinds ask.
package code

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

// MostCompared bounds how many uses of one field, or callers of one function, a rule compares with each other. More
// would add nothing to a finding, and make its cost quadratic.
const MostCompared = 200

// Some returns the first MostCompared of some effects.
func Some(effects []*effect.Effect) []*effect.Effect {
	return effects[:min(len(effects), MostCompared)]
}

// First returns the first of some effects that matches, or nil.
func First(effects []*effect.Effect, match func(*effect.Effect) bool) *effect.Effect {
	if i := slices.IndexFunc(effects, match); i >= 0 {
		return effects[i]
	}
	return nil
}

// Last returns the end of a chain of calls.
func Last(chain []*effect.Effect) *effect.Effect { return chain[len(chain)-1] }

// Named reports whether one of the words of an identifier or expression is in a set.
func Named(set phrase.Set, texts ...string) bool {
	return set.In(phrase.Words(strings.Join(texts, " ")))
}

// Identifiers returns the names in an expression, and in the values of its locals.
func Identifiers(in *effect.Summary, n *syntax.Node) []string {
	var names []string
	for _, part := range in.Sources(n) {
		if part.Is(syntax.Name) || part.Is(syntax.Field) {
			names = append(names, part.Text)
		}
	}
	return names
}

// Literal returns the value of a number, a truth value or nil, or else "".
func Literal(n *syntax.Node) string {
	if n.Is(syntax.Literal) {
		return n.Text
	}
	return ""
}

// Ordered reports whether an expression compares two values by size.
func Ordered(n *syntax.Node) bool {
	return n.Is(syntax.Binary) && slices.Contains([]string{"<", "<=", ">", ">="}, n.Text)
}

// Comparison reports whether an expression compares two values.
func Comparison(n *syntax.Node) bool {
	return Ordered(n) || n.Is(syntax.Binary) && (n.Text == "==" || n.Text == "!=")
}

// TestsPresence reports whether a condition only asks if something is there, as in "x == nil" or "len(x) > 0".
func TestsPresence(atom *syntax.Node) bool {
	if !atom.Is(syntax.Binary) {
		return atom.Is(syntax.Index) || atom.Is(syntax.Assign) || presenceName.MatchString(atom.Last())
	}
	other := atom.Kid(1)
	return Literal(other) == "nil" || Literal(other) == "0" || other.Is(syntax.String) && other.Text == ""
}

var presenceName = regexp.MustCompile(`^(ok|found|exists|is_?[eE]mpty|is_some|is_none|isinstance|hasattr|length|size)$`)

// Branch tells one branch of a function from another, by the last condition on the way to an effect.
func Branch(e *effect.Effect) string {
	if len(e.Checks) == 0 {
		return ""
	}
	return change.Spell(e.In, e.Checks[len(e.Checks)-1].Cond)
}

// Owner is the type in a Target or in the name of a lock.
func Owner(target string) string {
	name, _, _ := strings.Cut(target, ".")
	return name
}

// Written reports whether a function is in one of the languages.
func Written(in *effect.Summary, languages ...syntax.Language) bool {
	return slices.Contains(languages, in.Func.File.Language)
}

// Awaited reports whether a call's result is awaited at once.
func Awaited(call *effect.Effect) bool {
	next := call.In.Effects[call.Index+1:]
	return slices.ContainsFunc(next[:min(len(next), 3)], func(e *effect.Effect) bool {
		return e.Is(effect.Await) && e.Node.Holds(call.Node)
	})
}

// Tested reports whether a read is part of a condition.
func Tested(read *effect.Effect) bool {
	return read.In.Has(func(e *effect.Effect) bool { return e.Is(effect.Guard) && e.Node.Holds(read.Node) })
}
