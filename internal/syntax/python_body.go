package syntax

import (
	"slices"
	"strings"
)

func (r *pythonReader) statement(c *concrete) *Node {
	switch c.kind {
	case "block":
		return r.block(c, c.parts()...)
	case "expression_statement":
		if c.part(0).is("string", "concatenated_string", "ellipsis") {
			return nil
		}
		return one(c, r.values(c.parts()))
	case "pass_statement", "type_alias_statement", "future_import_statement":
		return nil
	case "import_statement", "import_from_statement":
		r.readImport(c)
		return nil
	case "global_statement", "nonlocal_statement":
		for _, name := range c.parts() {
			r.bound[name.text] = true
		}
		return nil
	case "assignment":
		return r.assignment(c)
	case "augmented_assignment":
		return assign(c, c.get("operator").source(), []*Node{r.value(c.get("left"))}, r.value(c.get("right")))
	case "return_statement":
		if value := r.optional(c.part(0)); value != nil {
			return at(c, Return, "", spread(value)...)
		}
		return at(c, Return, "")
	case "raise_statement":
		return at(c, Throw, "", r.values([]*concrete{c.part(0)})...)
	case "break_statement", "continue_statement":
		return at(c, Jump, strings.TrimSuffix(c.kind, "_statement"))
	case "assert_statement":
		return call(c, at(c, Name, "assert"), r.values(c.parts())...)
	case "delete_statement":
		var removals []*Node
		for _, target := range spread(r.value(c.part(0))) {
			removals = append(removals, remove(c, target))
		}
		return one(c, removals)
	}
	return r.compound(c)
}

func (r *pythonReader) compound(c *concrete) *Node {
	switch c.kind {
	case "if_statement":
		return r.ifChain(c)
	case "while_statement":
		return r.loopElse(c, loop(c, nil, r.value(c.get("condition")), nil, r.body(c.get("body"))))
	case "for_statement":
		repeated := r.forClause(c)
		repeated.Kids[2] = r.body(c.get("body"))
		return r.loopElse(c, repeated)
	case "with_statement":
		return r.with(c)
	case "try_statement":
		return r.try(c)
	case "match_statement":
		return r.match(c)
	case "decorated_definition":
		return r.optional(c.get("definition"))
	case "function_definition":
		parameters := r.parameters(c.get("parameters"))
		nested := closure(c, c.has("async"), parameters, r.functionBody(c, parameters))
		return assign(c, ":=", []*Node{r.value(c.get("name"))}, nested)
	case "class_definition":
		return at(c, Other, "class", r.body(c.get("body")))
	}
	return r.expression(c)
}

// store is a declaration where it gives a local name its first value, since that is what makes the name local.
func (r *pythonReader) store(c *concrete, targets []*Node, values ...*Node) *Node {
	fresh, local := false, true
	for _, target := range targets {
		if target.Kind != Name {
			local = false
			continue
		}
		fresh = fresh || !r.bound[target.Text]
		r.bound[target.Text] = true
	}
	if fresh && local {
		return assign(c, ":=", targets, values...)
	}
	return assign(c, "=", targets, values...)
}

func (r *pythonReader) assignment(c *concrete) *Node {
	if c.get("right") == nil {
		return nil
	}
	targets, value := spread(r.value(c.get("left"))), r.value(c.get("right"))
	if len(targets) > 1 {
		return r.store(c, targets, spread(value)...)
	}
	if value.Kind == Assign && c.get("right").is("assignment") && isPath(value.Kid(0).Kid(0)) {
		return at(c, Block, "", value, r.store(c, targets, clone(value.Kid(0).Kid(0))))
	}
	return r.store(c, targets, value)
}

func (r *pythonReader) ifChain(c *concrete) *Node {
	first := r.branch(c, c.get("condition"), c.get("consequence"), nil)
	last := first
	for i, clause := range c.all("alternative") {
		switch {
		case clause.is("else_clause"):
			last.Kids[3] = r.otherwise(clause.get("body"))
		case i < maxChain:
			last.Kids[3] = r.branch(clause, clause.get("condition"), clause.get("consequence"), nil)
			last = last.Kids[3]
		default:
			r.file.Partial = true
		}
	}
	return first
}

// forClause returns a Range with an empty body.
func (r *pythonReader) forClause(c *concrete) *Node {
	collection := r.value(c.get("right"))
	if c.has("async") {
		collection = beside(collection, Await, "", collection)
	}
	return at(c, Range, "", at(c, List, "", spread(r.value(c.get("left")))...), collection, at(c, Block, ""))
}

// loopElse makes a loop's else clause conditional, since a break skips it.
func (r *pythonReader) loopElse(c *concrete, repeated *Node) *Node {
	clause := c.get("alternative")
	if clause == nil {
		return repeated
	}
	return at(c, Block, "", repeated, at(clause, If, "", nil, at(clause, Other, "no break"), r.body(clause.get("body")), nil))
}

// aliased splits "x as name".
func aliased(c *concrete) (value, name *concrete) {
	if c.is("as_pattern") {
		return c.part(0), c.get("alias").part(0)
	}
	return c, nil
}

func (r *pythonReader) with(c *concrete) *Node {
	outer := at(c, Block, "")
	inner := outer
	for _, item := range r.chain(c.find("with_clause").parts()) {
		resource, name := aliased(item.get("value"))
		held := at(item, With, "with", r.value(resource), nil, at(item, Block, ""))
		if name.is("identifier") {
			held.Kids[1], r.bound[name.text] = r.value(name), true
		}
		inner.Kids, inner = []*Node{held}, held.Kids[2]
	}
	inner.Kids = r.body(c.get("body")).Kids
	return one(c, outer.Kids)
}

// try puts the else clause at the end of the body, where it runs.
func (r *pythonReader) try(c *concrete) *Node {
	n := at(c, Try, "", r.block(c, c.get("body"), c.find("else_clause").get("body")), nil)
	for _, clause := range c.each("except_clause", "except_group_clause") {
		caught, name := aliased(clause.part(0))
		types := at(clause, List, "")
		if caught != nil && !caught.is("block") {
			types.Kids = spread(r.value(caught))
		}
		n.Kids = append(n.Kids, at(clause, Case, name.source(), types, r.body(clause.find("block"))))
	}
	if finally := c.find("finally_clause"); finally != nil {
		n.Kids[1] = r.body(finally.find("block"))
	}
	return n
}

func (r *pythonReader) match(c *concrete) *Node {
	subject := at(c, List, "", r.values(c.all("subject"))...)
	if len(subject.Kids) == 1 {
		subject = subject.Kids[0]
	}
	n := at(c, Switch, "", nil, subject)
	for _, clause := range c.get("body").each("case_clause") {
		patterns := at(clause, List, "")
		for _, pattern := range clause.each("case_pattern") {
			if pattern.text != "_" {
				patterns.Kids = append(patterns.Kids, spread(r.value(pattern))...)
			}
		}
		guarded(patterns, r.optional(clause.get("guard").part(0)))
		n.Kids = append(n.Kids, at(clause, Case, "", patterns, r.body(clause.get("consequence"))))
	}
	return n
}

var pythonCollections = map[string]string{
	"list": "list", "set": "set", "dictionary": "map",
	"list_comprehension": "list", "generator_expression": "list", "set_comprehension": "set", "dictionary_comprehension": "map",
}

func (r *pythonReader) expression(c *concrete) *Node {
	switch c.kind {
	case "identifier":
		return at(c, Name, c.text)
	case "integer", "float":
		return number(c)
	case "true", "false":
		return at(c, Literal, c.kind)
	case "none":
		return at(c, Literal, "nil")
	case "string", "concatenated_string":
		return r.text(c)
	case "parenthesized_expression", "list_splat", "dictionary_splat", "list_splat_pattern", "case_pattern":
		return r.optional(c.part(0))
	case "attribute":
		return field(r.value(c.get("object")), c.get("attribute"))
	case "dotted_name":
		return at(c, Name, c.compact())
	case "subscript":
		return r.subscript(c)
	case "call":
		return r.call(c)
	case "keyword_argument", "pair", "keyword_pattern":
		return at(c, Pair, "", r.value(c.part(0)), r.value(c.part(1)))
	case "not_operator":
		return at(c, Unary, "!", r.value(c.get("argument")))
	case "unary_operator":
		return at(c, Unary, c.get("operator").source(), r.value(c.get("argument")))
	case "binary_operator", "boolean_operator":
		return r.binary(c)
	case "comparison_operator":
		return r.comparison(c)
	case "conditional_expression":
		return r.branch(c, c.part(1), c.part(0), c.part(2))
	case "named_expression":
		return r.store(c, []*Node{r.value(c.get("name"))}, r.value(c.get("value")))
	case "await":
		return at(c, Await, "", r.value(c.part(0)))
	case "lambda":
		return closure(c, false, r.parameters(c.get("parameters")), returning(r.value(c.get("body"))))
	case "tuple", "expression_list", "pattern_list", "tuple_pattern", "list_pattern", "union_pattern":
		return at(c, List, "", r.values(c.parts())...)
	case "list", "set", "dictionary":
		return at(c, New, pythonCollections[c.kind], r.values(c.parts())...)
	case "list_comprehension", "generator_expression", "set_comprehension", "dictionary_comprehension":
		return r.comprehension(c)
	case "class_pattern":
		if patterns := r.values(c.parts()); len(patterns) > 0 {
			return at(c, New, patterns[0].Text, patterns[1:]...)
		}
	}
	return r.unknown(c)
}

func (r *pythonReader) call(c *concrete) *Node {
	arguments := c.get("arguments")
	given := arguments.parts()
	if arguments.is("generator_expression") {
		given = []*concrete{arguments}
	}
	if callee := c.get("function").source(); (callee == "cast" || callee == "typing.cast") && len(given) == 2 && strings.HasPrefix(r.file.Imports[strings.TrimSuffix(callee, ".cast")], "typing") {
		return r.value(given[1])
	}
	return call(arguments, r.value(c.get("function")), r.values(given)...)
}

func (r *pythonReader) subscript(c *concrete) *Node {
	n := at(c, Index, "", r.value(c.get("value")))
	slice := c.get("subscript")
	if !slice.is("slice") {
		n.Kids = append(n.Kids, r.values(c.all("subscript"))...)
		return n
	}
	n.Text, n.Kids = ":", append(n.Kids, nil)
	for _, token := range slice.kids {
		if token.named {
			n.Kids[len(n.Kids)-1] = r.value(token)
		} else {
			n.Kids = append(n.Kids, nil)
		}
	}
	return n
}

// comparison spells a < b < c as a < b && b < c.
func (r *pythonReader) comparison(c *concrete) *Node {
	operands := r.chain(c.parts())
	// "not in" and "is not" are two tokens of one kind.
	operators := slices.CompactFunc(c.filter(func(kid *concrete) bool { return kid.role == "operators" }),
		func(a, b *concrete) bool { return a.kind == b.kind && a.text != b.text })
	if len(operands) < 2 || len(operators) < len(operands)-1 {
		return r.unknown(c)
	}
	var whole *Node
	left := r.value(operands[0])
	for i, operand := range operands[1:] {
		right := r.value(operand)
		if test := binary(operators[i], left, right); whole == nil {
			whole = test
		} else {
			whole = beside(test, Binary, "&&", whole, test)
		}
		if left = beside(right, Other, "…"); isPath(right) || right.Kind == Literal {
			left = clone(right)
		}
	}
	return whole
}

// comprehension is a New that holds the loops which fill it.
func (r *pythonReader) comprehension(c *concrete) *Node {
	n := at(c, New, pythonCollections[c.kind])
	inner := n
	for _, clause := range r.chain(c.each("for_in_clause", "if_clause")) {
		var level *Node
		if clause.is("if_clause") {
			level = r.branch(clause, clause.part(0), nil, nil)
		} else {
			level = r.forClause(clause)
		}
		inner.Kids, inner = []*Node{level}, level.Kids[2]
	}
	inner.Kids = []*Node{r.value(c.get("body"))}
	return n
}

func (r *pythonReader) text(c *concrete) *Node {
	n := at(c, String, "")
	var text strings.Builder
	raw := false
	c.walk(func(piece *concrete) bool {
		switch piece.kind {
		case "string_start":
			raw = strings.ContainsAny(piece.text, "rR")
		case "string_content":
			if raw {
				text.WriteString(piece.text)
			} else {
				text.WriteString(unescaping.Replace(piece.text))
			}
		case "interpolation":
			text.WriteString("{}")
			n.Kids = append(n.Kids, r.value(piece.get("expression")))
		}
		return piece.is("string", "concatenated_string")
	})
	n.Text = text.String()
	return n
}
