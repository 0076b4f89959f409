package syntax

import (
	"cmp"
	"strings"
)

func (r *scriptReader) functionBody(c *concrete) *Node {
	if body := c.get("body"); !body.is("statement_block") {
		return returning(r.value(body))
	}
	return r.body(c.get("body"))
}

func (r *scriptReader) statement(c *concrete) *Node {
	if r.lifted[c] {
		return nil
	}
	switch c.kind {
	case "statement_block":
		return r.block(c, c.parts()...)
	case "empty_statement", "debugger_statement", "interface_declaration", "type_alias_declaration", "type_annotation", "type_arguments", "jsx_text":
		return nil
	case "expression_statement", "else_clause":
		return r.optional(c.part(0))
	case "labeled_statement":
		return r.optional(c.get("body"))
	case "lexical_declaration", "variable_declaration":
		return one(c, r.values(c.each("variable_declarator")))
	case "variable_declarator":
		return r.store(c, ":=", c.get("name"), c.get("value"))
	case "function_declaration", "generator_function_declaration":
		return assign(c, ":=", []*Node{r.value(c.get("name"))}, r.closure(c))
	case "if_statement", "ternary_expression":
		return r.branch(c, c.get("condition"), c.get("consequence"), c.get("alternative"))
	case "while_statement", "do_statement":
		return loop(c, nil, r.value(c.get("condition")), nil, r.body(c.get("body")))
	case "for_statement":
		return loop(c, r.optional(c.get("initializer")), r.optional(c.get("condition")), r.optional(c.get("increment")), r.body(c.get("body")))
	case "for_in_statement":
		return r.forIn(c)
	case "switch_statement":
		return r.cases(c)
	case "try_statement":
		return r.try(c)
	case "return_statement":
		return at(c, Return, "", r.values(c.parts())...)
	case "throw_statement":
		return at(c, Throw, "", r.values(c.parts())...)
	case "break_statement", "continue_statement":
		return at(c, Jump, strings.TrimSuffix(c.kind, "_statement"), r.values(c.parts())...)
	}
	return r.expression(c)
}

func (r *scriptReader) closure(c *concrete) *Node {
	return closure(c, c.has("async"), r.parameters(c), r.functionBody(c))
}

func names(all []*concrete) []*Node {
	var nodes []*Node
	for _, c := range all {
		nodes = append(nodes, at(c, Name, c.text))
	}
	return nodes
}

// store spells const {a, b} = x.y as a, b := x.y.a, x.y.b, so that the fields are seen to be read.
func (r *scriptReader) store(c *concrete, operator string, target, value *concrete) *Node {
	if module, ok := required(value); ok {
		r.readRequire(target, module)
		return nil
	}
	values := r.values([]*concrete{value})
	if !target.is("object_pattern", "array_pattern") {
		return assign(c, operator, []*Node{r.value(target)}, values...)
	}
	if target.is("array_pattern") && operator == "=" {
		return assign(c, operator, r.values(target.parts()), values...)
	}
	targets, properties := names(boundNames(target)), target.parts()
	if len(values) == 1 && isPath(values[0]) && target.is("object_pattern") && len(targets) == len(properties) && !target.has("rest_pattern") {
		whole := values[0]
		values = nil
		for _, property := range properties {
			values = append(values, field(clone(whole), cmp.Or(property.get("key"), property.get("left"), property)))
		}
	}
	return assign(c, operator, targets, values...)
}

func (r *scriptReader) forIn(c *concrete) *Node {
	collection := r.value(c.get("right"))
	if c.has("await") {
		collection = beside(collection, Await, "", collection)
	}
	n := at(c, Range, "", at(c, List, "", names(boundNames(c.get("left")))...), collection, r.body(c.get("body")))
	if c.has("in") {
		n.Text = "in"
	}
	return n
}

func (r *scriptReader) cases(c *concrete) *Node {
	var cases []*Node
	for _, arm := range c.get("body").parts() {
		cases = append(cases, at(arm, Case, "", at(arm, List, "", r.values(arm.all("value"))...), r.block(arm, arm.all("body")...)))
	}
	return at(c, Switch, "", append([]*Node{nil, r.value(c.get("value"))}, joinCases(cases)...)...)
}

func (r *scriptReader) try(c *concrete) *Node {
	n := at(c, Try, "", r.body(c.get("body")), nil)
	if finally := c.get("finalizer"); finally != nil {
		n.Kids[1] = r.body(finally.get("body"))
	}
	if handler := c.get("handler"); handler != nil {
		n.Kids = append(n.Kids, at(handler, Case, handler.get("parameter").compact(), at(handler, List, ""), r.body(handler.get("body"))))
	}
	return n
}

func (r *scriptReader) expression(c *concrete) *Node {
	switch c.kind {
	case "identifier", "this", "super", "property_identifier", "private_property_identifier", "statement_identifier", "import":
		return at(c, Name, c.text)
	case "number":
		return number(c)
	case "true", "false", "regex":
		return at(c, Literal, c.text)
	case "null", "undefined":
		return at(c, Literal, "nil")
	case "string", "template_string":
		return r.text(c)
	case "parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression", "instantiation_expression",
		"spread_element", "computed_property_name", "jsx_expression":
		return r.optional(c.part(0))
	case "type_assertion":
		return r.optional(c.part(-1))
	case "member_expression":
		return field(r.value(c.get("object")), c.get("property"))
	case "subscript_expression":
		return at(c, Index, "", r.value(c.get("object")), r.value(c.get("index")))
	case "call_expression":
		return r.call(c)
	case "new_expression":
		return r.creation(c)
	case "await_expression":
		return at(c, Await, "", r.value(c.part(0)))
	case "arrow_function", "function_expression", "function", "generator_function":
		return r.closure(c)
	}
	return r.operation(c)
}

func (r *scriptReader) operation(c *concrete) *Node {
	switch c.kind {
	case "array":
		return at(c, New, "list", r.values(c.parts())...)
	case "object":
		return at(c, New, "object", r.values(c.parts())...)
	case "pair":
		return at(c, Pair, "", r.key(c.get("key")), r.value(c.get("value")))
	case "shorthand_property_identifier":
		return at(c, Pair, "", at(c, Name, c.text), at(c, Name, c.text))
	case "method_definition":
		return at(c, Pair, "", r.key(c.get("name")), r.closure(c))
	case "assignment_expression":
		return r.store(c, "=", c.get("left"), c.get("right"))
	case "augmented_assignment_expression":
		return r.store(c, c.get("operator").source(), c.get("left"), c.get("right"))
	case "update_expression":
		return r.step(c)
	case "sequence_expression":
		return r.block(c, c.parts()...)
	case "binary_expression":
		return r.binary(c)
	case "unary_expression":
		return r.unary(c)
	}
	return r.unknown(c)
}

// key is the same with quotes and without.
func (r *scriptReader) key(c *concrete) *Node {
	if c.is("string") {
		return at(c, Name, scriptString(c))
	}
	return r.value(c)
}

func (r *scriptReader) call(c *concrete) *Node {
	arguments := c.get("arguments")
	given := arguments.parts()
	if arguments.is("template_string") {
		given = []*concrete{arguments}
	}
	callee := r.value(c.get("function"))
	// The TypeScript grammar reads await f<T>(x) as (await f)<T>(x).
	if c.get("function").is("await_expression") && callee.Kind == Await {
		callee.Kids[0] = call(arguments, callee.Kids[0], r.values(given)...)
		return callee
	}
	return call(arguments, callee, r.values(given)...)
}

func (r *scriptReader) creation(c *concrete) *Node {
	arguments := r.values(c.get("arguments").parts())
	class := r.value(c.get("constructor"))
	if pause := timerPromise(class, arguments); pause != nil {
		return call(c, at(c, Name, "sleep"), pause)
	}
	if isPath(class) {
		return at(c, New, class.String(), arguments...)
	}
	return call(c, class, arguments...)
}

// timerPromise returns the time in new Promise(resolve => setTimeout(resolve, time)), which is how the language sleeps.
func timerPromise(class *Node, arguments []*Node) *Node {
	if class.Last() != "Promise" || len(arguments) != 1 || !arguments[0].Is(Closure) || arguments[0].Kid(1).Kid(1) != nil {
		return nil
	}
	timer, resolve := arguments[0].Kid(1).Kid(0), arguments[0].Kid(0).Kid(0)
	if timer.Is(Return) {
		timer = timer.Kid(0)
	}
	if !timer.Is(Call) || timer.Last() != "setTimeout" || timer.Kid(1).String() != resolve.String() {
		return nil
	}
	return timer.Kid(2)
}

func (r *scriptReader) unary(c *concrete) *Node {
	value := r.value(c.get("argument"))
	switch operator := c.get("operator").source(); operator {
	case "delete":
		return remove(c, value)
	case "typeof":
		return call(c, at(c, Name, operator), value)
	case "void":
		if value.Kind == Literal {
			value.Text = "nil"
		}
		return value
	default:
		return at(c, Unary, operator, value)
	}
}

func (r *scriptReader) text(c *concrete) *Node {
	n := at(c, String, "")
	var text strings.Builder
	for _, piece := range c.parts() {
		if piece.is("template_substitution") {
			text.WriteString("{}")
			n.Kids = append(n.Kids, r.value(piece.part(0)))
		} else {
			text.WriteString(unescaping.Replace(piece.text))
		}
	}
	n.Text = text.String()
	return n
}
