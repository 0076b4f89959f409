package syntax

import (
	"regexp"
	"strings"
)

// lowering is what the tree-sitter front ends share: ways to build well-formed Nodes from a tree that may lack any part.
type lowering struct {
	file *File
	// lower is the language's own translation. It gets no nil, and returns nil for what leaves no trace.
	lower func(*concrete) *Node
	// docs holds each run of comment lines, by the line below it.
	docs map[int]Comment
}

// at builds a Node on the line where c starts.
func at(c *concrete, kind Kind, text string, kids ...*Node) *Node {
	n := &Node{Kind: kind, Text: text, Kids: kids}
	if c != nil {
		n.Line = c.line
	}
	return n
}

// beside builds a Node on the line of another.
func beside(other *Node, kind Kind, text string, kids ...*Node) *Node {
	return &Node{Kind: kind, Text: text, Line: other.Line, Kids: kids}
}

func (l *lowering) optional(c *concrete) *Node {
	if c == nil {
		return nil
	}
	return l.lower(c)
}

// value is for a kid that must be there.
func (l *lowering) value(c *concrete) *Node {
	if n := l.optional(c); n != nil {
		return n
	}
	return at(c, Other, "…")
}

func (l *lowering) values(all []*concrete) []*Node {
	var nodes []*Node
	for _, c := range all {
		if n := l.optional(c); n != nil {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// block lowers statements into one Block. Blocks among them are spliced in.
func (l *lowering) block(c *concrete, statements ...*concrete) *Node {
	block := at(c, Block, "")
	for _, n := range l.values(statements) {
		if n.Kind == Block {
			block.Kids = append(block.Kids, n.Kids...)
		} else {
			block.Kids = append(block.Kids, n)
		}
	}
	return block
}

// body lowers a branch or a loop's body to a Block, whether or not it had braces.
func (l *lowering) body(c *concrete) *Node {
	n := l.optional(c)
	if n == nil {
		return at(c, Block, "")
	}
	return asBlock(n)
}

func asBlock(n *Node) *Node {
	if n.Kind == Block {
		return n
	}
	return beside(n, Block, "", n)
}

// otherwise lowers an else branch to a Block or an If.
func (l *lowering) otherwise(c *concrete) *Node {
	if c == nil {
		return nil
	}
	block := l.body(c)
	if len(block.Kids) == 1 && block.Kids[0].Kind == If {
		return block.Kids[0]
	}
	return block
}

func (l *lowering) branch(c, condition, then, otherwise *concrete) *Node {
	return at(c, If, "", nil, l.value(condition), l.body(then), l.otherwise(otherwise))
}

// unknown keeps what a construct holds, so that the calls inside it are still seen.
func (l *lowering) unknown(c *concrete) *Node {
	if kids := l.values(c.parts()); len(kids) > 0 {
		return at(c, Other, c.kind, kids...)
	}
	return at(c, Other, c.compact())
}

// field sits on the line of its name, and call on the line of its arguments, as chains often span lines.
func field(of *Node, name *concrete) *Node {
	return at(name, Field, name.source(), of)
}

func call(arguments *concrete, callee *Node, values ...*Node) *Node {
	return at(arguments, Call, "", append([]*Node{callee}, values...)...)
}

func assign(c *concrete, operator string, targets []*Node, values ...*Node) *Node {
	return at(c, Assign, operator, at(c, List, "", targets...), at(c, List, "", values...))
}

// spread returns the values of a tuple, or the one value.
func spread(n *Node) []*Node {
	if n.Is(List) && len(n.Kids) > 0 {
		return n.Kids
	}
	return []*Node{n}
}

// one returns the only statement of several, or a Block of them.
func one(c *concrete, statements []*Node) *Node {
	switch len(statements) {
	case 0:
		return nil
	case 1:
		return statements[0]
	}
	return at(c, Block, "", statements...)
}

var goSpelling = map[string]string{"===": "==", "!==": "!=", "is": "==", "is not": "!=", "and": "&&", "or": "||", "<>": "!="}

func binary(operator *concrete, left, right *Node) *Node {
	text := ""
	if operator != nil {
		text = operator.kind
	}
	if spelled, ok := goSpelling[text]; ok {
		text = spelled
	}
	switch {
	case text == "not in":
		return not(at(operator, Binary, "in", left, right))
	case text == "+" && left.Kind == String && right.Kind == String:
		// Where a long string is broken is formatting.
		return beside(left, String, left.Text+right.Text, append(left.Kids, right.Kids...)...)
	}
	return at(operator, Binary, text, left, right)
}

func (l *lowering) binary(c *concrete) *Node {
	return binary(c.get("operator"), l.value(c.get("left")), l.value(c.get("right")))
}

func not(n *Node) *Node {
	return beside(n, Unary, "!", n)
}

// step lowers ++ and --.
func (l *lowering) step(c *concrete) *Node {
	operator := "+="
	if c.has("--") {
		operator = "-="
	}
	return assign(c, operator, []*Node{l.value(c.part(0))}, at(c, Literal, "1"))
}

// loop leaves out a condition that is always true, as Go does.
func loop(c *concrete, setUp, condition, step, body *Node) *Node {
	if condition.Is(Literal) && (condition.Text == "true" || condition.Text == "1") {
		condition = nil
	}
	return at(c, Loop, "", setUp, condition, step, body)
}

// remove spells the deletion of an entry as Go does.
func remove(c *concrete, target *Node) *Node {
	if target.Kind == Index && target.Text == "" {
		return call(c, at(c, Name, "delete"), target.Kids...)
	}
	return call(c, at(c, Name, "delete"), target)
}

// joinCases gives the cases of a C-like switch Go's shape: those that share a body are one, and none ends in break.
func joinCases(cases []*Node) []*Node {
	var joined, waiting []*Node
	fallback := false
	for i, arm := range cases {
		values, body := arm.Kids[0], arm.Kids[1]
		waiting, fallback = append(waiting, values.Kids...), fallback || len(values.Kids) == 0
		if len(body.Kids) == 0 && i < len(cases)-1 {
			continue
		}
		if last := body.Kid(len(body.Kids) - 1); last.Is(Jump) && last.Text == "break" && len(last.Kids) == 0 {
			body.Kids = body.Kids[:len(body.Kids)-1]
		}
		if values.Kids = waiting; fallback {
			values.Kids = nil
		}
		joined, waiting, fallback = append(joined, arm), nil, false
	}
	return joined
}

func closure(c *concrete, async bool, parameters []Var, body *Node) *Node {
	names := at(c, List, "")
	for _, parameter := range parameters {
		names.Kids = append(names.Kids, at(c, Name, parameter.Name))
	}
	if async {
		return at(c, Closure, "async", names, body)
	}
	return at(c, Closure, "", names, body)
}

// returning is the body of a function that is one expression.
func returning(value *Node) *Node {
	if value.Kind == Assign || value.Kind == Throw {
		return asBlock(value)
	}
	return asBlock(beside(value, Return, "", value))
}

var numberSuffix = regexp.MustCompile(`([iu](8|16|32|64|128|size)|[lLn])$`)

func number(c *concrete) *Node {
	text := strings.ToLower(strings.ReplaceAll(c.text, "_", ""))
	return at(c, Literal, numberSuffix.ReplaceAllString(text, ""))
}

// unescaping undoes the escapes that depend on the style of quotes, and the commonest others.
var unescaping = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`, "\\`", "`", `\n`, "\n", `\t`, "\t", `\r`, "\r", "\\\n", "")

// bare returns a type's name without its arguments.
func bare(written string) string {
	name, _, _ := strings.Cut(written, "<")
	return strings.TrimSuffix(strings.TrimSpace(name), "::")
}

// placed gives each node that stands for a missing part the line of its parent.
func placed(n *Node, line int) *Node {
	if n == nil {
		return nil
	}
	if n.Line == 0 {
		n.Line = line
	}
	for _, kid := range n.Kids {
		placed(kid, n.Line)
	}
	return n
}

// clone copies a tree, so that no Node has two parents.
func clone(n *Node) *Node {
	if n == nil {
		return nil
	}
	copied := beside(n, n.Kind, n.Text)
	for _, kid := range n.Kids {
		copied.Kids = append(copied.Kids, clone(kid))
	}
	return copied
}

// isPath reports whether n is a short chain of fields on a name, which can be repeated without repeating an effect.
func isPath(n *Node) bool {
	const longest = 8
	for i := 0; i < longest && n.Is(Field); i++ {
		n = n.Kid(0)
	}
	return n.Is(Name)
}

// maxChain bounds the nesting that is made of a flat list, such as one of elif clauses.
const maxChain = 500

func (l *lowering) chain(links []*concrete) []*concrete {
	l.file.Partial = l.file.Partial || len(links) > maxChain
	return links[:min(len(links), maxChain)]
}

// guarded joins a guard, if any, to the last of an arm's patterns.
func guarded(patterns, guard *Node) {
	last := len(patterns.Kids) - 1
	switch {
	case guard == nil:
	case last < 0:
		patterns.Kids = []*Node{guard}
	default:
		patterns.Kids[last] = beside(guard, Binary, "&&", patterns.Kids[last], guard)
	}
}
