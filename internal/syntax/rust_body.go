package syntax

import (
	"cmp"
	"strings"
)

// functionBody returns the tail's value only where there is one, so that a last semicolon is formatting.
func (r *rustReader) functionBody(c *concrete) *Node {
	if results(c.get("return_type"), "()") == nil {
		return r.body(c.get("body"))
	}
	return r.tail(c.get("body"))
}

// tail lowers an expression whose value the function returns, to a Block in which each way out is a Return.
func (r *rustReader) tail(c *concrete) *Node {
	r.markTail(c)
	return r.body(c)
}

func (r *rustReader) markTail(c *concrete) {
	switch {
	case c == nil || c.is("return_expression", "break_expression", "continue_expression", "loop_expression", "while_expression", "for_expression",
		"assignment_expression", "compound_assignment_expr", "unit_expression"):
	case c.is("block"):
		last := c.part(-1)
		if last != nil && !last.has(";") && !last.is("empty_statement", "attribute_item", "label") && !strings.HasSuffix(last.kind, "_item") {
			r.markTail(last)
		}
	case c.is("expression_statement", "unsafe_block", "else_clause"):
		r.markTail(c.part(0))
	case c.is("if_expression"):
		if c.get("alternative") != nil {
			r.markTail(c.get("consequence"))
			r.markTail(c.get("alternative"))
		}
	case c.is("match_expression"):
		for _, arm := range c.get("body").parts() {
			r.markTail(arm.get("value"))
		}
	default:
		r.tails[c] = true
	}
}

func (r *rustReader) statement(c *concrete) *Node {
	n := r.control(c)
	if r.tails[c] && n != nil && n.Kind != Throw && n.Kind != Return && n.Kind != Select {
		return at(c, Return, "", spread(n)...)
	}
	return n
}

func (r *rustReader) control(c *concrete) *Node {
	switch c.kind {
	case "block":
		return r.sequence(c)
	case "expression_statement", "unsafe_block", "const_block", "else_clause":
		return r.optional(c.part(0))
	case "empty_statement", "attribute_item", "inner_attribute_item", "label", "type_arguments", "mutable_specifier",
		"struct_item", "enum_item", "impl_item", "type_item", "trait_item", "macro_definition", "remaining_field_pattern":
		return nil
	case "use_declaration":
		r.readUse(c.get("argument"), "")
		return nil
	case "function_item":
		nested := closure(c, c.find("function_modifiers").has("async"), rustParameters(c.get("parameters")), r.functionBody(c))
		return assign(c, ":=", []*Node{r.value(c.get("name"))}, nested)
	case "const_item", "static_item":
		return assign(c, ":=", []*Node{r.value(c.get("name"))}, r.value(c.get("value")))
	case "let_declaration":
		return r.let(c)
	case "if_expression":
		setUp, condition := r.condition(c.get("condition"))
		return at(c, If, "", setUp, condition, r.body(c.get("consequence")), r.otherwise(c.get("alternative")))
	case "match_expression":
		return r.match(c)
	case "loop_expression":
		return loop(c, nil, nil, nil, r.body(c.get("body")))
	case "while_expression":
		return r.while(c)
	case "for_expression":
		return at(c, Range, "", at(c, List, "", names(rustBindings(c.get("pattern")))...), r.value(c.get("value")), r.body(c.get("body")))
	case "return_expression":
		if value := r.optional(c.part(0)); value != nil {
			return at(c, Return, "", spread(value)...)
		}
		return at(c, Return, "")
	case "break_expression", "continue_expression":
		return r.jump(c)
	}
	return r.expression(c)
}

// sequence keeps inner blocks, which end a guard's life, and splices in what one statement was lowered to.
func (r *rustReader) sequence(c *concrete) *Node {
	block := at(c, Block, "")
	for _, statement := range c.parts() {
		braced := statement.is("block") || statement.is("expression_statement") && statement.has("block")
		switch n := r.optional(statement); {
		case n == nil:
		case n.Kind == Block && !braced:
			block.Kids = append(block.Kids, n.Kids...)
		default:
			block.Kids = append(block.Kids, n)
		}
	}
	return block
}

func (r *rustReader) jump(c *concrete) *Node {
	n := at(c, Jump, strings.TrimSuffix(c.kind, "_expression"))
	if label := c.find("label"); label != nil {
		n.Kids = []*Node{at(c, Name, strings.TrimPrefix(label.text, "'"))}
	}
	return one(c, append(r.values(c.parts()), n))
}

func (r *rustReader) let(c *concrete) *Node {
	if otherwise := c.get("alternative"); otherwise != nil {
		setUp, condition := r.binding(c, c.get("pattern"), r.value(c.get("value")))
		check := at(c, If, "", nil, negated(condition), r.body(otherwise), nil)
		if setUp == nil {
			return check
		}
		return at(c, Block, "", setUp, check)
	}
	n := assign(c, ":=", names(rustBindings(c.get("pattern"))), r.values(c.all("value"))...)
	if c.get("pattern").is("_") {
		n.Text = "="
	}
	if value := n.Kids[1].Kid(0); value.Is(List) && len(value.Kids) == len(n.Kids[0].Kids) && len(value.Kids) > 1 {
		n.Kids[1].Kids = value.Kids
	}
	return n
}

func negated(n *Node) *Node {
	if opposite := map[string]string{"==": "!=", "!=": "=="}[n.Text]; n.Kind == Binary && opposite != "" {
		return beside(n, Binary, opposite, n.Kids...)
	}
	return not(n)
}

// condition spells "if let" as Go would: a set-up that binds the names, and a test.
func (r *rustReader) condition(c *concrete) (setUp, test *Node) {
	switch {
	case c.is("let_condition"):
		return r.binding(c, c.get("pattern"), r.value(c.get("value")))
	case c.is("let_chain"):
		var setUps []*Node
		for _, link := range r.chain(c.parts()) {
			bind, next := r.condition(link)
			if bind != nil {
				setUps = append(setUps, bind)
			}
			if test != nil {
				next = beside(next, Binary, "&&", test, next)
			}
			test = next
		}
		return one(c, setUps), cmp.Or(test, r.value(nil))
	}
	return nil, r.value(c)
}

// binding tests the value itself where it is a plain path, and otherwise the first name, so that no call is repeated.
func (r *rustReader) binding(c, pattern *concrete, value *Node) (setUp, test *Node) {
	subject := value
	if bound := names(rustBindings(pattern)); len(bound) > 0 {
		setUp, subject = assign(c, ":=", bound, value), clone(bound[0])
		if isPath(value) {
			subject = clone(value)
		}
	}
	return setUp, matching(subject, r.pattern(pattern))
}

// matching tests a value against a pattern. Some(x) is a value that is not nil.
func matching(subject, pattern *Node) *Node {
	plain := pattern.Kind == New
	for _, kid := range pattern.Kids {
		if kid.Kind == Pair {
			kid = kid.Kids[1]
		}
		plain = plain && kid.Kind == Name && strings.ToLower(kid.Text) == kid.Text
	}
	switch {
	case plain && pattern.Text == "Some":
		return beside(subject, Binary, "!=", subject, beside(subject, Literal, "nil"))
	case plain:
		return beside(subject, Binary, "instanceof", subject, beside(pattern, Name, pattern.Text))
	case pattern.Kind == New:
		return beside(subject, Binary, "instanceof", subject, pattern)
	case pattern.Kind == List:
		return beside(subject, Binary, "in", subject, beside(pattern, New, "list", pattern.Kids...))
	}
	return beside(subject, Binary, "==", subject, pattern)
}

// while spells "while let" as a loop that binds and then breaks, since the value is made anew in each round.
func (r *rustReader) while(c *concrete) *Node {
	setUp, test := r.condition(c.get("condition"))
	body := r.body(c.get("body"))
	if setUp == nil {
		return loop(c, nil, test, nil, body)
	}
	leave := at(c, If, "", nil, negated(test), at(c, Block, "", at(c, Jump, "break")), nil)
	body.Kids = append([]*Node{setUp, leave}, body.Kids...)
	return loop(c, nil, nil, nil, body)
}

func (r *rustReader) match(c *concrete) *Node {
	n := at(c, Switch, "", nil, r.value(c.get("value")))
	for _, arm := range c.get("body").each("match_arm") {
		patterns, caught := at(arm, List, ""), ""
		if pattern := arm.get("pattern").part(0); pattern != nil && pattern.role != "condition" {
			patterns.Kids = []*Node{r.pattern(pattern)}
			if pattern.is("or_pattern") {
				patterns.Kids = patterns.Kids[0].Kids
			}
			if bound := rustBindings(pattern); pattern.get("type").source() == "Err" && len(bound) > 0 {
				caught = bound[0].text
			}
		}
		if guard := arm.get("pattern").get("condition"); guard != nil {
			_, test := r.condition(guard)
			guarded(patterns, test)
		}
		n.Kids = append(n.Kids, at(arm, Case, caught, patterns, r.body(arm.get("value"))))
	}
	return n
}

// pattern makes a New of a variant or struct with fields, so that it is not taken for a call, and a List of alternatives.
func (r *rustReader) pattern(c *concrete) *Node {
	var kids []*Node
	if c.is("tuple_struct_pattern", "struct_pattern", "tuple_pattern", "slice_pattern", "or_pattern") {
		for _, part := range c.parts() {
			switch {
			case part.role == "type" || part.is("remaining_field_pattern"):
			case part.is("or_pattern") && c.is("or_pattern"):
				kids = append(kids, r.pattern(part).Kids...)
			default:
				kids = append(kids, r.pattern(part))
			}
		}
	}
	switch {
	case c.is("or_pattern"):
		return at(c, List, "", kids...)
	case c.is("tuple_pattern", "slice_pattern"):
		return at(c, New, "list", kids...)
	case c.is("tuple_struct_pattern", "struct_pattern"):
		return at(c, New, r.typePath(c.get("type")), kids...)
	case c.is("field_pattern") && c.get("pattern") != nil:
		return at(c, Pair, "", r.value(c.get("name")), r.pattern(c.get("pattern")))
	case c.is("field_pattern", "ref_pattern", "mut_pattern", "reference_pattern", "captured_pattern"):
		return r.pattern(c.part(-1))
	}
	return r.value(c)
}

// typePath is a type's path with dots, and with its name in place of Self.
func (r *rustReader) typePath(c *concrete) string {
	written := rustPath(c)
	if rest, ok := strings.CutPrefix(written, "Self"); ok && r.self != "" && (rest == "" || rest[0] == '.') {
		return r.self + rest
	}
	return written
}

func (r *rustReader) expression(c *concrete) *Node {
	switch c.kind {
	case "identifier", "type_identifier", "field_identifier", "shorthand_field_identifier", "primitive_type", "self", "super", "crate", "_":
		if c.text == "None" {
			return at(c, Literal, "nil")
		}
		return at(c, Name, r.typePath(c))
	case "integer_literal", "float_literal", "negative_literal":
		return number(c)
	case "boolean_literal", "char_literal":
		return at(c, Literal, c.text)
	case "string_literal", "raw_string_literal":
		return rustText(c)
	case "parenthesized_expression", "reference_expression", "base_field_initializer":
		return r.optional(c.part(-1))
	case "type_cast_expression", "generic_function", "generic_type", "generic_type_with_turbofish", "bracketed_type", "qualified_type":
		return r.optional(c.part(0))
	case "scoped_identifier", "scoped_type_identifier":
		if c.get("path") == nil {
			return r.optional(c.get("name"))
		}
		return field(r.value(c.get("path")), c.get("name"))
	case "field_expression":
		return field(r.value(c.get("value")), c.get("field"))
	case "index_expression":
		return r.index(c)
	case "call_expression":
		return call(c.get("arguments"), r.value(c.get("function")), r.values(c.get("arguments").parts())...)
	case "macro_invocation":
		return r.macro(c)
	case "await_expression":
		return at(c.find("await"), Await, "", r.value(c.part(0)))
	case "try_expression":
		return at(c.find("?"), Propagate, "", r.value(c.part(0)))
	case "async_block":
		return closure(c, true, nil, r.tail(c.find("block")))
	case "closure_expression":
		return closure(c, c.has("async"), rustParameters(c.get("parameters")), r.tail(c.get("body")))
	}
	return r.operation(c)
}

func (r *rustReader) operation(c *concrete) *Node {
	switch c.kind {
	case "assignment_expression":
		return assign(c, "=", spread(r.value(c.get("left"))), r.value(c.get("right")))
	case "compound_assignment_expr":
		return assign(c, c.get("operator").source(), []*Node{r.value(c.get("left"))}, r.value(c.get("right")))
	case "binary_expression":
		return r.binary(c)
	case "unary_expression":
		// Copying out of a temporary ends it, which matters if it is a lock's guard.
		if c.has("*") && !c.part(0).is("await_expression", "call_expression", "try_expression") {
			return r.optional(c.part(0))
		}
		return at(c, Unary, c.text[:min(1, len(c.text))], r.value(c.part(0)))
	case "range_expression":
		if len(c.kids) == 3 {
			return binary(c.kids[1], r.value(c.kids[0]), r.value(c.kids[2]))
		}
	case "tuple_expression", "unit_expression":
		return at(c, List, "", r.values(c.parts())...)
	case "array_expression":
		return at(c, New, "list", r.values(c.parts())...)
	case "struct_expression":
		return at(c, New, r.typePath(c.get("name")), r.values(c.get("body").parts())...)
	case "field_initializer":
		return at(c, Pair, "", r.value(c.get("field")), r.value(c.get("value")))
	case "shorthand_field_initializer":
		return at(c, Pair, "", r.value(c.part(-1)), r.value(c.part(-1)))
	}
	return r.unknown(c)
}

func (r *rustReader) index(c *concrete) *Node {
	bounds := c.part(1)
	if !bounds.is("range_expression") || bounds.has("..=") {
		return at(c, Index, "", r.value(c.part(0)), r.value(bounds))
	}
	n := at(c, Index, ":", r.value(c.part(0)), nil, nil)
	side := 1
	for _, token := range bounds.kids {
		if token.named {
			n.Kids[side] = r.value(token)
		} else {
			side = 2
		}
	}
	return n
}

func rustText(c *concrete) *Node {
	start, end := strings.IndexByte(c.text, '"'), strings.LastIndexByte(c.text, '"')
	if start >= end {
		return at(c, String, "")
	}
	text := c.text[start+1 : end]
	if c.is("string_literal") {
		text = unescaping.Replace(text)
	}
	return at(c, String, text)
}
