package syntax

import (
	"slices"
	"strings"
)

func (r *javaReader) statement(c *concrete) *Node {
	switch c.kind {
	case "block", "constructor_body":
		defer r.scope()()
		return r.block(c, c.parts()...)
	case ";", "modifiers", "type_arguments":
		return nil
	case "expression_statement", "yield_statement":
		return r.optional(c.part(0))
	case "labeled_statement":
		return r.optional(c.part(1))
	case "local_variable_declaration":
		return r.localDeclaration(c)
	case "if_statement", "ternary_expression":
		return r.branch(c, c.get("condition"), c.get("consequence"), c.get("alternative"))
	case "while_statement", "do_statement":
		return loop(c, nil, r.value(c.get("condition")), nil, r.body(c.get("body")))
	case "for_statement":
		defer r.scope()()
		return loop(c, one(c, r.values(c.all("init"))), r.optional(c.get("condition")), one(c, r.values(c.all("update"))), r.body(c.get("body")))
	case "enhanced_for_statement":
		defer r.scope()()
		collection := r.value(c.get("value"))
		return at(c, Range, "", at(c, List, "", r.local(c.get("name"))), collection, r.body(c.get("body")))
	case "switch_expression":
		return r.cases(c)
	case "return_statement":
		return at(c, Return, "", r.values(c.parts())...)
	case "throw_statement":
		return at(c, Throw, "", r.values(c.parts())...)
	case "break_statement", "continue_statement":
		jump := at(c, Jump, strings.TrimSuffix(c.kind, "_statement"))
		if label := c.part(0); label != nil {
			jump.Kids = []*Node{at(label, Name, label.text)}
		}
		return jump
	case "assert_statement":
		return call(c, at(c, Name, "assert"), r.values(c.parts())...)
	case "synchronized_statement":
		return at(c, With, "synchronized", r.value(c.part(0)), nil, r.body(c.get("body")))
	case "try_statement", "try_with_resources_statement":
		return r.try(c)
	case "explicit_constructor_invocation":
		return call(c, r.value(c.get("constructor")), r.values(c.get("arguments").parts())...)
	}
	if c.is(javaTypeKinds...) {
		return at(c, Other, "class", r.anonymousMethods(c.get("body"))...)
	}
	return r.expression(c)
}

// local declares a name and returns it.
func (r *javaReader) local(c *concrete) *Node {
	r.declare(c.source())
	return at(c, Name, c.source())
}

func (r *javaReader) localDeclaration(c *concrete) *Node {
	var all []*Node
	for _, declarator := range c.all("declarator") {
		values := r.values([]*concrete{declarator.get("value")})
		n := assign(declarator, ":=", []*Node{r.local(declarator.get("name"))}, values...)
		if len(values) == 0 {
			n.Kids = append(n.Kids, at(c, Name, typeText(c.get("type"))))
		}
		all = append(all, n)
	}
	return one(c, all)
}

func (r *javaReader) cases(c *concrete) *Node {
	defer r.scope()()
	subject := r.value(c.get("condition"))
	var cases []*Node
	for _, arm := range c.get("body").parts() {
		values := at(arm, List, "")
		for _, label := range arm.each("switch_label") {
			values.Kids = append(values.Kids, r.values(label.filter(func(kid *concrete) bool { return kid.named && !kid.is("guard") }))...)
			guarded(values, r.optional(label.find("guard").part(0)))
		}
		body := r.block(arm, arm.filter(func(kid *concrete) bool { return kid.named && !kid.is("switch_label") })...)
		if arm.is("switch_rule") {
			body.Kids = append(body.Kids, at(arm, Jump, "break"))
		}
		cases = append(cases, at(arm, Case, "", values, body))
	}
	return at(c, Switch, "", append([]*Node{nil, subject}, joinCases(cases)...)...)
}

func (r *javaReader) try(c *concrete) *Node {
	n := at(c, Try, "", r.withResources(c), nil)
	for _, clause := range c.each("catch_clause") {
		leave := r.scope()
		parameter, types := clause.find("catch_formal_parameter"), at(clause, List, "")
		for _, caught := range parameter.find("catch_type").parts() {
			types.Kids = append(types.Kids, at(caught, Name, caught.compact()))
		}
		n.Kids = append(n.Kids, at(clause, Case, r.local(parameter.get("name")).Text, types, r.body(clause.get("body"))))
		leave()
	}
	if finally := c.find("finally_clause"); finally != nil {
		n.Kids[1] = r.body(finally.find("block"))
	}
	if len(n.Kids) == 2 && n.Kids[1] == nil {
		return one(c, n.Kids[0].Kids)
	}
	return n
}

func (r *javaReader) withResources(c *concrete) *Node {
	defer r.scope()()
	outer := at(c, Block, "")
	inner := outer
	for _, resource := range r.chain(c.get("resources").parts()) {
		held := at(resource, With, "with", r.value(resource.part(-1)), nil, at(resource, Block, ""))
		if name := resource.get("name"); name != nil {
			held.Kids[1] = r.local(name)
		}
		inner.Kids, inner = []*Node{held}, held.Kids[2]
	}
	inner.Kids = r.body(c.get("body")).Kids
	return outer
}

func (r *javaReader) expression(c *concrete) *Node {
	switch c.kind {
	case "identifier":
		return r.name(c)
	case "this", "super", "type_identifier", "scoped_type_identifier", "generic_type", "array_type":
		return at(c, Name, bare(c.compact()))
	case "decimal_integer_literal", "hex_integer_literal", "octal_integer_literal", "binary_integer_literal", "decimal_floating_point_literal":
		return number(c)
	case "true", "false", "character_literal":
		return at(c, Literal, c.text)
	case "null_literal":
		return at(c, Literal, "nil")
	case "string_literal":
		quote := `"`
		if strings.HasPrefix(c.text, `"""`) {
			quote = `"""`
		}
		return at(c, String, unescaping.Replace(strings.TrimSuffix(strings.TrimPrefix(c.text, quote), quote)))
	case "parenthesized_expression", "cast_expression", "pattern":
		return r.optional(c.part(-1))
	case "type_pattern", "record_pattern_component":
		r.declare(c.part(-1).source())
		return r.optional(c.part(0))
	case "field_access":
		if c.get("field").is("this") {
			return at(c, Name, "this")
		}
		return field(r.value(c.get("object")), c.get("field"))
	case "class_literal", "method_reference":
		return field(r.value(c.part(0)), c.kids[len(c.kids)-1])
	case "array_access":
		return at(c, Index, "", r.value(c.get("array")), r.value(c.get("index")))
	case "method_invocation":
		callee := r.callee(c.get("name"))
		if object := c.get("object"); object != nil {
			callee = field(r.value(object), c.get("name"))
		}
		return call(c.get("arguments"), callee, r.values(c.get("arguments").parts())...)
	}
	return r.operation(c)
}

func (r *javaReader) operation(c *concrete) *Node {
	switch c.kind {
	case "assignment_expression":
		return assign(c, c.get("operator").source(), []*Node{r.value(c.get("left"))}, r.value(c.get("right")))
	case "update_expression":
		return r.step(c)
	case "unary_expression":
		return at(c, Unary, c.get("operator").source(), r.value(c.get("operand")))
	case "binary_expression":
		return r.binary(c)
	case "instanceof_expression":
		n := at(c, Binary, "instanceof", r.value(c.get("left")), r.value(c.part(1)))
		r.declare(c.get("name").source())
		return n
	case "lambda_expression":
		defer r.scope()()
		parameters := r.parameters(c.get("parameters"))
		for _, parameter := range parameters {
			r.declare(parameter.Name)
		}
		if body := c.get("body"); !body.is("block") {
			return closure(c, false, parameters, returning(r.value(body)))
		}
		return closure(c, false, parameters, r.body(c.get("body")))
	case "object_creation_expression":
		return r.creation(c)
	case "array_creation_expression":
		if value := c.get("value"); value != nil {
			return r.value(value)
		}
		return at(c, New, typeText(c.get("type"))+"[]", r.values(c.get("dimensions").parts())...)
	case "array_initializer":
		return at(c, New, "list", r.values(c.parts())...)
	}
	return r.unknown(c)
}

// javaStatefulBases are classes whose anonymous subclass is more than the one method that it overrides.
var javaStatefulBases = []string{"Thread", "ThreadLocal", "LinkedHashMap"}

// creation makes an anonymous class with one method the same as a lambda. Other methods become Closures among the arguments.
func (r *javaReader) creation(c *concrete) *Node {
	n := at(c, New, bare(c.get("type").compact()), r.values(c.get("arguments").parts())...)
	methods := r.anonymousMethods(c.find("class_body"))
	if len(methods) == 1 && len(n.Kids) == 0 && methods[0].Kind == Closure && !slices.Contains(javaStatefulBases, n.Text) {
		return methods[0]
	}
	n.Kids = append(n.Kids, methods...)
	if n.Text == "Thread" {
		// As a call, it can have an effect: its argument runs elsewhere.
		return call(c, at(c, Name, n.Text), n.Kids...)
	}
	return n
}

func (r *javaReader) anonymousMethods(body *concrete) []*Node {
	defer r.scope()()
	var all []*Node
	for _, member := range body.parts() {
		switch member.kind {
		case "method_declaration":
			parameters := r.parameters(member.get("parameters"))
			all = append(all, closure(member.get("name"), false, parameters, r.methodBody(member, "", parameters)))
		case "field_declaration":
			if n := r.localDeclaration(member); n != nil {
				all = append(all, n)
			}
		case "block":
			all = append(all, r.body(member))
		}
	}
	return all
}
