package syntax

import (
	"cmp"
	"strconv"
	"strings"
)

var precedence = map[string]int{
	"??": 1, "||": 1, "&&": 2, "==": 3, "!=": 3, "<": 3, "<=": 3, ">": 3, ">=": 3, "in": 3, "instanceof": 3,
	"+": 4, "-": 4, "|": 4, "^": 4,
}

func binding(n *Node) int {
	if !n.Is(Binary) {
		return 9
	}
	if known, ok := precedence[n.Text]; ok {
		return known
	}
	return 5
}

// dialect maps the tree's literals and operators, which are Go's, to those of another language.
type dialect map[string]string

var dialects = map[Language]dialect{
	Python:     {"nil": "None", "true": "True", "false": "False", "&&": "and", "||": "or", "!": "not "},
	Rust:       {"nil": "None"},
	Java:       {"nil": "null"},
	JavaScript: {"nil": "null"},
	TypeScript: {"nil": "null"},
}

// String spells an expression or a simple statement on one line, in the same way for every language.
func (n *Node) String() string { return dialect(nil).spell(n) }

// In is String with a language's own words, for a reader who looks for the code.
func (n *Node) In(language Language) string { return dialects[language].spell(n) }

func (d dialect) word(text string) string { return cmp.Or(d[text], text) }

func (d dialect) spell(n *Node) string {
	if n == nil {
		return ""
	}
	switch n.Kind {
	case String:
		return strconv.Quote(n.Text)
	case Field:
		return d.operand(n.Kid(0), 9) + "." + n.Text
	case Index:
		return d.operand(n.Kid(0), 9) + "[" + d.join(n.Kids[1:], n.Text) + "]"
	case Call:
		return d.spell(n.Kid(0)) + "(" + d.join(n.Kids[1:], ", ") + ")"
	case Unary:
		return d.word(n.Text) + d.operand(n.Kid(0), 9)
	case Binary:
		left := binding(n)
		if left == precedence["=="] {
			// Comparisons do not chain.
			left++
		}
		return d.operand(n.Kid(0), left) + " " + d.word(n.Text) + " " + d.operand(n.Kid(1), binding(n)+1)
	case New:
		return n.Text + "{" + d.join(n.Kids, ", ") + "}"
	case Pair:
		return d.join(n.Kids, ": ")
	case List:
		return d.join(n.Kids, ", ")
	case Closure:
		return "func(" + d.spell(n.Kid(0)) + ") {…}"
	case Await:
		return "await " + d.spell(n.Kid(0))
	case Receive:
		return "<-" + d.spell(n.Kid(0))
	case Propagate:
		return d.spell(n.Kid(0)) + "?"
	case Assign:
		return d.spell(n.Kid(0)) + " " + n.Text + " " + d.spell(n.Kid(1))
	case Send:
		return d.join(n.Kids, " <- ")
	case Return:
		return strings.TrimSpace("return " + d.join(n.Kids, ", "))
	case Other:
		if len(n.Kids) > 0 {
			return "(" + d.join(n.Kids, ", ") + ")"
		}
		return n.Text
	case Literal:
		return d.word(n.Text)
	case Name, Jump:
		return n.Text
	}
	return "…"
}

func (d dialect) operand(n *Node, least int) string {
	if binding(n) < least {
		return "(" + d.spell(n) + ")"
	}
	return d.spell(n)
}

func (d dialect) join(nodes []*Node, separator string) string {
	parts := make([]string, len(nodes))
	for i, n := range nodes {
		parts[i] = d.spell(n)
	}
	return strings.Join(parts, separator)
}

// Last is the final identifier of a name, field, index or call: "c" for a.b.c, a.c[i] and a.c(x).
func (n *Node) Last() string {
	switch {
	case n.Is(Name), n.Is(Field):
		return n.Text
	case n.Is(Index), n.Is(Call), n.Is(Await), n.Is(Propagate):
		return n.Kid(0).Last()
	}
	return ""
}

// Root is the name at the start of a chain of fields, indexes and calls: "a" for a.b[i].c().
func (n *Node) Root() string {
	if root := n.RootName(); root != nil {
		return root.Text
	}
	return ""
}

// RootName is the Name that Root spells, or nil.
func (n *Node) RootName() *Node {
	for n.Is(Field) || n.Is(Index) || n.Is(Call) || n.Is(Await) || n.Is(Propagate) {
		n = n.Kid(0)
	}
	if n.Is(Name) {
		return n
	}
	return nil
}
