package syntax

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"strings"
)

var scriptTestPath = regexp.MustCompile(`(^|/)(__tests__|__mocks__|tests?|e2e)/|[.-](test|spec)\.\w+$`)

var (
	javaScriptFrontEnd = frontEnd{
		language: JavaScript, extensions: []string{".js", ".jsx", ".mjs", ".cjs"}, testPath: scriptTestPath, parse: parseScript,
	}
	typeScriptFrontEnd = frontEnd{
		language: TypeScript, extensions: []string{".ts", ".tsx", ".mts", ".cts"}, testPath: scriptTestPath, parse: parseScript,
	}
)

var (
	scriptFunctionKinds = []string{
		"arrow_function", "function_expression", "function", "generator_function",
		"function_declaration", "generator_function_declaration", "method_definition",
	}
	scriptClassKinds = []string{"class", "class_declaration", "abstract_class_declaration"}
)

// scriptReader reads JavaScript and TypeScript, whose grammars differ little.
type scriptReader struct {
	lowering
	// lifted holds the functions that became Funcs, and so are no part of the function or value around them.
	lifted map[*concrete]bool
	// exports holds the names that a list or module.exports gives out.
	exports map[string]bool
}

// slot is the place of a function or class that has no name of its own.
type slot struct {
	name, owner string
	// statement is what a doc comment would stand above.
	statement *concrete
	exported  bool
}

func parseScript(ctx context.Context, file *File, src []byte) error {
	which := javaScriptGrammar
	if strings.EqualFold(path.Ext(file.Path), ".tsx") {
		which = tsxGrammar
	} else if file.Language == TypeScript {
		which = typeScriptGrammar
	}
	r := &scriptReader{lowering: lowering{file: file}, lifted: map[*concrete]bool{}, exports: map[string]bool{}}
	r.lower = r.statement
	root, err := r.open(ctx, which, src)
	if err != nil {
		return err
	}
	if file.Test {
		r.readTests(root, suite{})
	}
	r.declaration(root, slot{})
	for _, f := range file.Funcs {
		f.Exported = f.Exported || f.Owner == "" && r.exports[f.Name]
	}
	return nil
}

// declaration reads a statement outside any function.
func (r *scriptReader) declaration(c *concrete, outer slot) {
	if c == nil || r.lifted[c] {
		return
	}
	place := slot{name: c.get("name").source(), statement: c, exported: outer.exported}
	if outer.exported {
		place.statement = outer.statement
	}
	switch c.kind {
	case "import_statement":
		r.readImport(c)
	case "export_statement":
		for _, specifier := range c.find("export_clause").parts() {
			r.exports[specifier.get("name").source()] = true
		}
		r.declaration(c.get("declaration"), slot{statement: c, exported: true})
		r.export(c.get("value"), c)
	case "lexical_declaration", "variable_declaration":
		for _, declarator := range c.each("variable_declarator") {
			r.declareVariable(declarator, place, c.has("const"))
		}
	case "function_declaration", "generator_function_declaration", "class_declaration", "abstract_class_declaration":
		r.define(c, place)
	case "interface_declaration", "type_alias_declaration", "enum_declaration":
		r.shape(c, place)
	case "assignment_expression":
		r.assignOutside(c)
	case "call_expression", "new_expression":
		r.callbacks(c, place)
	default:
		for _, part := range c.parts() {
			r.declaration(part, slot{})
		}
	}
}

func scriptString(c *concrete) string {
	return strings.Trim(c.source(), "'\"`[]")
}

func moduleName(c *concrete) string {
	return strings.TrimPrefix(scriptString(c), "node:")
}

func (r *scriptReader) readImport(c *concrete) {
	module := moduleName(c.get("source"))
	c.walk(func(part *concrete) bool {
		switch part.kind {
		case "identifier":
			r.file.Imports[part.text] = module
		case "import_require_clause":
			module = moduleName(part.get("source"))
		case "import_specifier":
			r.file.Imports[part.part(-1).source()] = module + "." + part.get("name").source()
			return false
		}
		return true
	})
}

// required returns what require("x") or require("x").y stands for.
func required(c *concrete) (string, bool) {
	if c.is("member_expression") {
		module, ok := required(c.get("object"))
		return module + "." + c.get("property").source(), ok
	}
	argument := c.get("arguments").part(0)
	return moduleName(argument), c.get("function").source() == "require" && argument.is("string")
}

func (r *scriptReader) readRequire(name *concrete, module string) {
	if name.is("identifier") {
		r.file.Imports[name.text] = module
	}
	for _, property := range name.parts() {
		if property.is("pair_pattern") {
			r.readRequire(property.get("value"), module+"."+property.get("key").source())
		} else {
			r.file.Imports[property.text] = module + "." + property.text
		}
	}
}

func (r *scriptReader) declareVariable(c *concrete, place slot, constant bool) {
	name, value := c.get("name"), c.get("value")
	if module, ok := required(value); ok {
		r.readRequire(name, module)
		return
	}
	if place.name = name.source(); !name.is("identifier") || r.define(value, place) {
		return
	}
	v := r.variable(c, name.text, c.get("type"), value)
	v.Const = constant
	r.file.Vars = append(r.file.Vars, v)
}

// assignOutside reads module.exports = …, exports.f = … and T.prototype.f = ….
func (r *scriptReader) assignOutside(c *concrete) {
	left, value := c.get("left"), c.get("right")
	if left.compact() == "module.exports" {
		r.export(value, c)
		return
	}
	place := slot{name: left.source(), statement: c}
	if left.is("member_expression") {
		place = slot{left.get("property").source(), strings.TrimSuffix(left.get("object").compact(), ".prototype"), c, true}
	}
	if place.owner == "exports" || place.owner == "module.exports" {
		place.owner = ""
	}
	r.define(value, place)
}

// export reads a module's default value. A function without a name is known by its file's, as importers call it.
func (r *scriptReader) export(value, statement *concrete) {
	name := value.get("name").source()
	if name == "" && !value.is("object") {
		name, _, _ = strings.Cut(path.Base(r.file.Path), ".")
		if dir := path.Dir(r.file.Path); name == "index" && dir != "." {
			name = path.Base(dir)
		}
	}
	for _, property := range value.each("shorthand_property_identifier") {
		r.exports[property.text] = true
	}
	if value.is("identifier") {
		r.exports[value.text] = true
	}
	r.define(value, slot{name: name, statement: statement, exported: true})
}

// uncast drops what only the type checker or the reader sees.
func uncast(c *concrete) *concrete {
	for c.is("parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression") {
		c = c.part(0)
	}
	return c
}

// define declares the functions and classes in a value, and reports whether the value is itself one.
func (r *scriptReader) define(value *concrete, place slot) bool {
	switch value = uncast(value); {
	case value.is(scriptFunctionKinds...):
		r.function(value, place)
		return true
	case value.is(scriptClassKinds...):
		r.class(value, place)
		return true
	case value.is("object"):
		for _, member := range value.each("pair", "method_definition") {
			property := slot{scriptString(member.part(0)), place.name, member, place.exported}
			if member.is("pair") {
				r.define(member.get("value"), property)
			} else {
				property.name = scriptString(member.get("name"))
				r.function(member, property)
			}
		}
	case value.is("call_expression", "new_expression", "await_expression"):
		r.callbacks(value, place)
	}
	return false
}

// callbacks declares the functions that are handed to a call outside any function, such as a route's handler.
// Each takes the name that the result gets, or else that of the call: "post /orders" for app.post("/orders", …).
func (r *scriptReader) callbacks(c *concrete, place slot) {
	if c.is("await_expression", "member_expression") {
		r.callbacks(uncast(c.part(0)), place)
	}
	if !c.is("call_expression", "new_expression") || r.lifted[c] {
		return
	}
	callee, arguments := uncast(c.part(0)), c.get("arguments").parts()
	if callee.is(scriptFunctionKinds...) {
		place.name = cmp.Or(place.name, callee.get("name").source(), "main")
		r.function(callee, place)
		return
	}
	r.callbacks(callee, place)
	if place.name == "" && callee.is("member_expression", "identifier") {
		place.name = cmp.Or(callee.get("property").source(), callee.source())
		if len(arguments) > 0 && arguments[0].is("string") {
			place.name += " " + scriptString(arguments[0])
		}
	}
	for _, argument := range arguments {
		r.define(argument, place)
	}
}

func (r *scriptReader) function(c *concrete, place slot) *Func {
	f := &Func{
		Name: cmp.Or(place.name, c.get("name").source(), "default"), Owner: place.owner, Async: c.has("async"), Exported: place.exported,
		Params: r.parameters(c), Results: results(c.get("return_type"), "void"), TypeParams: typeParameters(c),
		Attributes: attributes(c.each("decorator")),
	}
	if f.Owner != "" {
		f.Self = "this"
	}
	f.Doc, f.DocLine = r.doc(place.statement, c)
	r.lifted[c] = true
	r.addFunc(f, cmp.Or(c.get("name"), place.statement), c)
	if f.Owner == "" {
		r.liftMethods(c.get("body"))
	}
	if c.get("body") != nil {
		f.body = placed(r.functionBody(c), f.Line)
	}
	return f
}

// liftMethods finds a factory, a function that returns an object or a function of its own making.
// The functions that it declares stand for a class's methods, so each becomes a Func.
func (r *scriptReader) liftMethods(body *concrete) {
	made := uncast(body)
	if body.is("statement_block") {
		made = uncast(body.find("return_statement").part(0))
	}
	named := map[string]bool{}
	var nested []*concrete
	for _, statement := range body.each("function_declaration", "lexical_declaration") {
		if declarator := statement.find("variable_declarator"); declarator == nil {
			nested, named[statement.get("name").source()] = append(nested, statement), true
		} else if len(statement.parts()) == 1 && uncast(declarator.get("value")).is(scriptFunctionKinds...) {
			nested, named[declarator.get("name").source()] = append(nested, statement), true
		}
	}
	factory := made.is("identifier") && named[made.text]
	for _, member := range made.parts() {
		factory = factory || made.is("object") && (member.is("method_definition") || named[member.text] ||
			member.get("value").is(scriptFunctionKinds...) || named[member.get("value").source()])
	}
	if !factory {
		return
	}
	for _, statement := range nested {
		r.declaration(statement, slot{statement: statement, exported: true})
		r.lifted[statement] = true
	}
	r.define(made, slot{exported: true})
}

func (r *scriptReader) parameters(function *concrete) []Var {
	if only := function.get("parameter"); only != nil {
		return []Var{{Name: only.text, Line: only.line}}
	}
	var all []Var
	for _, c := range function.get("parameters").parts() {
		pattern, value := c, c.get("right")
		if c.is("required_parameter", "optional_parameter") {
			pattern, value = c.get("pattern"), c.get("value")
		}
		for _, name := range boundNames(pattern) {
			v := Var{Name: name.text, Line: name.line}
			if !pattern.is("object_pattern", "array_pattern") && !pattern.get("left").is("object_pattern", "array_pattern") {
				v.Type, v.Value = typeText(c.get("type")), r.optional(value)
			}
			all = append(all, v)
		}
	}
	return all
}

// boundNames returns the names that a pattern binds.
func boundNames(pattern *concrete) []*concrete {
	var names []*concrete
	pattern.walk(func(c *concrete) bool {
		if c != pattern && (c.role == "right" || c.role == "key") {
			return false
		}
		if c.is("identifier", "shorthand_property_identifier_pattern") {
			names = append(names, c)
		}
		return true
	})
	return names
}
