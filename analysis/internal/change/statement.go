package change

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

// behavioural matches the decorators and annotations that change what a function does.
var behavioural = regexp.MustCompile(`(?i)retry|cache|lock|atomic|transaction|synchronized|async`)

// Inert reports whether a statement changes nothing but the logs.
func Inert(n *syntax.Node) bool {
	switch {
	case n == nil, effect.IsLog(n), n.Is(syntax.String):
		return true
	case n.Is(syntax.Block):
		return !slices.ContainsFunc(n.Kids, func(kid *syntax.Node) bool { return !Inert(kid) })
	case n.Is(syntax.If):
		return n.Kid(0) == nil && Inert(n.Kid(2)) && Inert(n.Kid(3))
	case n.Is(syntax.Defer):
		return effect.IsLog(n.Kid(0))
	case n.Is(syntax.Call):
		return n.Kid(0).Is(syntax.Name) && n.Last() == "assert"
	}
	return false
}

// bare looks through a discarded result, and through a failure that is only logged.
func bare(n *syntax.Node) *syntax.Node {
	if n.Is(syntax.If) && Inert(n.Kid(2)) && Inert(n.Kid(3)) && n.Kid(0).Is(syntax.Assign) {
		return n.Kid(0).Kid(1).Kid(0)
	}
	if n.Is(syntax.Assign) && n.Kid(0) != nil && !slices.ContainsFunc(n.Kid(0).Kids, func(t *syntax.Node) bool { return t.Last() != "_" }) {
		return n.Kid(1).Kid(0)
	}
	return n
}

// eachStatement visits the statements below n, each before those that it holds.
func eachStatement(n *syntax.Node, depth int, visit func(n *syntax.Node, depth int)) {
	if n == nil {
		return
	}
	for _, kid := range n.Kids {
		if n.Kind == syntax.Block || kid.Is(syntax.Case) || n.Kind == syntax.If && kid.Is(syntax.If) {
			if kid = bare(kid); Inert(kid) {
				continue
			}
			if !kid.Is(syntax.Block) {
				visit(kid, depth)
			}
			eachStatement(kid, depth+1, visit)
		} else {
			eachStatement(kid, depth, visit)
		}
	}
}

func (c *Change) statements(s *effect.Summary) []Item[*syntax.Node] {
	var items []Item[*syntax.Node]
	eachStatement(s.Func.Body(), 0, func(n *syntax.Node, _ int) {
		items = append(items, Item[*syntax.Node]{Spell(s, heading(n)), n})
	})
	return items
}

// heading is a statement without its arms.
func heading(n *syntax.Node) *syntax.Node {
	head := *n
	switch n.Kind {
	case syntax.If, syntax.Switch:
		head.Kids = n.Kids[:min(2, len(n.Kids))]
	case syntax.Select, syntax.Try:
		head.Kids = nil
	case syntax.Case:
		head.Text = ""
	}
	return &head
}

// outline is the whole behaviour of a function as text, so that equal outlines mean no change.
func (c *Change) outline(s *effect.Summary) []string {
	lines := slices.DeleteFunc(slices.Clone(s.Func.Attributes), func(a string) bool { return !behavioural.MatchString(a) })
	numbers := map[*effect.Local]int{}
	eachStatement(s.Func.Body(), 0, func(n *syntax.Node, depth int) {
		spelled := speller{in: s, numbers: numbers}
		spelled.write(heading(n))
		lines = append(lines, strconv.Itoa(depth)+c.Renamed(spelled.out.String()))
	})
	return lines
}
