package syntax

import (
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

// String spells an expression or a simple statement on one line, close to how it was written.
func (n *Node) String() string {
	if n == nil {
		return ""
	}
	switch n.Kind {
	case String:
		return strconv.Quote(n.Text)
	case Field:
		return operand(n.Kid(0), 9) + "." + n.Text
	case Index:
		return operand(n.Kid(0), 9) + "[" + join(n.Kids[1:], n.Text) + "]"
	case Call:
		return n.Kid(0).String() + "(" + join(n.Kids[1:], ", ") + ")"
	case Unary:
		return n.Text + operand(n.Kid(0), 9)
	case Binary:
		left := binding(n)
		if left == precedence["=="] {
			// Comparisons do not chain.
			left++
		}
		return operand(n.Kid(0), left) + " " + n.Text + " " + operand(n.Kid(1), binding(n)+1)
	case New:
		return n.Text + "{" + join(n.Kids, ", ") + "}"
	case Pair:
		return join(n.Kids, ": ")
	case List:
		return join(n.Kids, ", ")
	case Closure:
		return "func(" + n.Kid(0).String() + ") {…}"
	case Await:
		return "await " + n.Kid(0).String()
	case Receive:
		return "<-" + n.Kid(0).String()
	case Propagate:
		return n.Kid(0).String() + "?"
	case Assign:
		return n.Kid(0).String() + " " + n.Text + " " + n.Kid(1).String()
	case Send:
		return join(n.Kids, " <- ")
	case Return:
		return strings.TrimSpace("return " + join(n.Kids, ", "))
	case Other:
		if len(n.Kids) > 0 {
			return "(" + join(n.Kids, ", ") + ")"
		}
		return n.Text
	case Name, Literal, Jump:
		return n.Text
	}
	return "…"
}

func operand(n *Node, least int) string {
	if binding(n) < least {
		return "(" + n.String() + ")"
	}
	return n.String()
}

func join(nodes []*Node, separator string) string {
	parts := make([]string, len(nodes))
	for i, n := range nodes {
		parts[i] = n.String()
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
	for n.Is(Field) || n.Is(Index) || n.Is(Call) || n.Is(Await) || n.Is(Propagate) {
		n = n.Kid(0)
	}
	if n.Is(Name) {
		return n.Text
	}
	return ""
}
