//go:build cgo

package syntax

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

var statementNames = map[Kind]string{
	If: "if", Loop: "loop", Range: "range", Switch: "switch", Select: "select", Case: "case", Throw: "throw",
	With: "with", Try: "try", Closure: "func", Block: "block",
}

// outline spells out all that a front end made of a file, so that a golden file can hold it.
func outline(file *File) string {
	var out strings.Builder
	fmt.Fprintf(&out, "package %q%s\n", file.Package, flags(map[string]bool{"test": file.Test, "partial": file.Partial}))
	for _, name := range slices.Sorted(maps.Keys(file.Imports)) {
		fmt.Fprintf(&out, "import %s = %s\n", name, file.Imports[name])
	}
	for _, v := range file.Vars {
		fmt.Fprintf(&out, "var %s\n", outlineVars([]Var{v}))
	}
	for _, t := range file.Types {
		fmt.Fprintf(&out, "type %s %d-%d %s%s%s\n", t.Name, t.Line, t.EndLine, t.Underlying, flags(map[string]bool{"interface": t.Interface}),
			notes(t.Doc, t.DocLine, slices.Concat(t.Bases, t.Attributes)))
		for _, v := range t.Fields {
			fmt.Fprintf(&out, "  %s\n", outlineVars([]Var{v}))
		}
	}
	for _, f := range file.Funcs {
		fmt.Fprintf(&out, "func (%s) %s(%s) (%s) %d-%d%s%s\n", f.Self, f.FullName(), outlineVars(f.Params), outlineVars(f.Results), f.Line, f.EndLine,
			flags(map[string]bool{"exported": f.Exported, "async": f.Async, "constructor": f.Constructor, "test": f.Test, "case": f.IsCase()}),
			notes(f.Doc, f.DocLine, slices.Concat(f.TypeParams, f.Attributes)))
		if f.Body() != nil {
			for _, n := range f.Body().Kids {
				outlineNode(&out, n, "  ", true)
			}
		}
	}
	return strings.ReplaceAll(out.String(), " \n", "\n")
}

func flags(set map[string]bool) (text string) {
	for _, name := range slices.Sorted(maps.Keys(set)) {
		if set[name] {
			text += " " + name
		}
	}
	return text
}

func notes(doc string, line int, words []string) (text string) {
	if len(words) > 0 {
		text = fmt.Sprint(" ", words)
	}
	if doc != "" {
		text += fmt.Sprintf(" doc@%d %q", line, doc)
	}
	return text
}

func outlineVars(all []Var) string {
	var parts []string
	for _, v := range all {
		text := v.Name + " " + v.Type + flags(map[string]bool{"const": v.Const}) + " " + v.Tag
		if v.Value != nil {
			text += " = " + v.Value.String()
		}
		parts = append(parts, strings.Join(strings.Fields(text), " "))
	}
	return strings.Join(parts, ", ")
}

// outlineNode prints a simple statement on one line, followed by the compound nodes inside it.
func outlineNode(out *strings.Builder, n *Node, indent string, lines bool) {
	if n == nil {
		return
	}
	name, compound := statementNames[n.Kind]
	text := strings.TrimSpace(name + " " + n.Text)
	if !compound {
		text = n.String()
	}
	if text == "" {
		return
	}
	if lines {
		text += fmt.Sprint(" @", n.Line)
	}
	out.WriteString(indent + text + "\n")
	var below func(*Node)
	below = func(parent *Node) {
		for _, kid := range parent.Kids {
			if kid != nil && (compound || statementNames[kid.Kind] != "") {
				outlineNode(out, kid, indent+"  ", lines && (n.Kind == Block || statementNames[kid.Kind] != ""))
			} else if kid != nil {
				below(kid)
			}
		}
	}
	below(n)
}

// shapes gives the kids of each Kind as node.go documents them: x is any node, ? any or nil, L a List, B a Block,
// b a Block or nil, e a Block, an If or nil, and C a Case. A last * repeats the letter before it, zero or more times.
var shapes = map[Kind]string{
	Other: "x*", Name: "", Literal: "", String: "x*", Field: "x", Index: "x?*", Call: "xx*", Unary: "x", Binary: "xx", New: "x*", Pair: "xx",
	List: "x*", Closure: "LB", Await: "x", Receive: "x", Propagate: "x", Block: "x*", Assign: "LLx*", If: "?xBe", Loop: "???B", Range: "LxB",
	Switch: "??C*", Select: "C*", Case: "LB", Return: "x*", Throw: "x*", Jump: "x*", Spawn: "x", Defer: "x", Send: "xx", With: "x?B", Try: "BbC*",
}

// malformed describes the first node of a file that breaks its documented shape, or returns "".
func malformed(file *File) string {
	for _, f := range file.Funcs {
		if f.Line < 1 || f.EndLine < f.Line || f.Body() != nil && f.Body().Kind != Block {
			return fmt.Sprintf("%s has lines %d-%d, or a body that is no Block", f.FullName(), f.Line, f.EndLine)
		}
		seen := map[*Node]bool{}
		for n := range f.Body().All() {
			if seen[n] || n.Line < f.Line-1 || n.Line > f.EndLine+1 || !fits(n) {
				return fmt.Sprintf("in %s (%d-%d): kind %d %q on line %d with %d kids, seen before: %t", f.FullName(), f.Line, f.EndLine, n.Kind, n.Text, n.Line, len(n.Kids), seen[n])
			}
			seen[n] = true
		}
	}
	return ""
}

func fits(n *Node) bool {
	shape, repeats := strings.CutSuffix(shapes[n.Kind], "*")
	if repeats && len(n.Kids) < len(shape)-1 || !repeats && len(n.Kids) != len(shape) {
		return false
	}
	for i, kid := range n.Kids {
		if !map[byte]bool{
			'x': kid != nil, '?': true, 'L': kid.Is(List), 'B': kid.Is(Block), 'C': kid.Is(Case),
			'b': kid == nil || kid.Is(Block), 'e': kid == nil || kid.Is(Block) || kid.Is(If),
		}[shape[min(i, len(shape)-1)]] {
			return false
		}
	}
	return true
}
