package change

import (
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

// Atoms splits a condition at its ands, ors and nots.
func Atoms(cond *syntax.Node) []*syntax.Node {
	switch {
	case cond == nil:
		return nil
	case cond.Is(syntax.Unary) && cond.Text == "!":
		return Atoms(cond.Kid(0))
	case cond.Is(syntax.Binary) && (cond.Text == "&&" || cond.Text == "||"):
		return append(Atoms(cond.Kid(0)), Atoms(cond.Kid(1))...)
	}
	return []*syntax.Node{cond}
}

// shorthands maps calls whose result is compared with a number to the ones that ask the same outright.
var shorthands = map[string]string{"Compare": "Equal", "Index": "Contains", "indexOf": "includes"}

// Predicate spells what an atom tests, whichever outcome is wanted: "a >= b" and "a < b" test the same.
func Predicate(in *effect.Summary, atom *syntax.Node) string {
	if atom.Is(syntax.Call) && (atom.Last() == "is_empty" || atom.Last() == "isEmpty" || atom.Last() == "is_some" || atom.Last() == "is_none") {
		return Spell(in, atom.Kid(0).Kid(0))
	}
	if name := atom.Last(); atom.Is(syntax.Call) && atom.Root() == "os" && (name == "IsNotExist" || name == "IsExist") {
		sentinel := &syntax.Node{Kind: syntax.Name, Text: "Err" + strings.TrimPrefix(name, "Is")}
		atom = &syntax.Node{Kind: syntax.Binary, Text: "==", Kids: []*syntax.Node{atom.Kid(1), sentinel}}
	}
	if atom.Is(syntax.Call) && atom.Last() == "Is" && len(atom.Kids) == 3 {
		atom = &syntax.Node{Kind: syntax.Binary, Text: "==", Kids: atom.Kids[1:]}
	}
	if !atom.Is(syntax.Binary) {
		return Spell(in, atom)
	}
	left, right := atom.Kid(0), atom.Kid(1)
	if right.Is(syntax.List) && len(right.Kids) == 1 {
		right = right.Kid(0)
	}
	a, b := Spell(in, left), Spell(in, right)
	if plain, ok := shorthands[left.Last()]; ok && left.Is(syntax.Call) && (atom.Text == "==" || atom.Text == "!=" || plain != "Equal") {
		return strings.Replace(a, left.Last(), plain, 1)
	}
	switch atom.Text {
	case "==", "!=":
		if sized := Sized(left); sized != nil && b == "0" {
			return Spell(in, sized)
		}
		if b == "nil" || b == "true" || b == "false" || b == `""` {
			return a
		}
		return min(a, b) + " == " + max(a, b)
	case ">", "<=":
		if sized := Sized(left); sized != nil && b == "0" {
			return Spell(in, sized)
		}
		return b + " < " + a
	case "<", ">=":
		return a + " < " + b
	}
	return Spell(in, atom)
}

// Sized returns x for len(x), x.length and the like, or nil.
func Sized(n *syntax.Node) *syntax.Node {
	switch name := strings.ToLower(n.Last()); {
	case name != "len" && name != "cap" && name != "length" && name != "size":
		return nil
	case n.Is(syntax.Call) && len(n.Kids) == 2:
		return n.Kid(1)
	case n.Is(syntax.Call):
		return n.Kid(0).Kid(0)
	}
	return n.Kid(0)
}
