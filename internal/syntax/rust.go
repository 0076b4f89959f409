package syntax

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var rustFrontEnd = frontEnd{
	language:   Rust,
	extensions: []string{".rs"},
	testPath:   regexp.MustCompile(`(^|/)(tests|benches)/|(^|[/_])tests?\.rs$`),
	parse:      parseRust,
}

var (
	rustTestAttribute = regexp.MustCompile(`^(\w+::)*(\w+_)?(test|rstest|test_case|quickcheck)($|\()`)
	rustTestOnly      = regexp.MustCompile(`^cfg\((all\(([^()]*, ?)?)?test\b`)
)

type rustReader struct {
	lowering
	ctx context.Context
	// self is the type that Self stands for.
	self string
	// macroDepth counts the macros around the text that is being read.
	macroDepth int
	// tails holds the expressions whose value a function returns.
	tails map[*concrete]bool
}

// rustScope is what an item takes from the module, trait or impl block around it.
type rustScope struct {
	owner      string
	typeParams []string
	// public marks a trait and its implementations, whose methods need no "pub".
	public   bool
	testOnly bool
}

// rustItem is an item with the attributes above it.
type rustItem struct {
	*concrete
	attributes []string
	// above holds the attributes' nodes and then the item's, for finding its doc comment.
	above []*concrete
}

func parseRust(ctx context.Context, file *File, src []byte) error {
	r := &rustReader{lowering: lowering{file: file}, ctx: ctx, tails: map[*concrete]bool{}}
	r.lower = r.statement
	root, err := r.open(ctx, rustGrammar, src)
	if err != nil {
		return err
	}
	r.items(root, rustScope{})
	r.importCrates(root)
	return ctx.Err()
}

// importCrates notes the crates that are named in paths such as reqwest::Client, which need no "use".
func (r *rustReader) importCrates(root *concrete) {
	root.walk(func(c *concrete) bool {
		if first := c.get("path"); c.is("scoped_identifier", "scoped_type_identifier") && first.is("identifier") {
			if name := first.text; name == strings.ToLower(name) && r.file.Imports[name] == "" {
				r.file.Imports[name] = name
			}
		}
		return !c.is("use_declaration", "attribute_item")
	})
}

func rustItems(list *concrete) []rustItem {
	var items []rustItem
	var next rustItem
	for _, c := range list.parts() {
		next.above = append(next.above, c)
		switch c.kind {
		case "attribute_item":
			next.attributes = append(next.attributes, c.part(0).compact())
		case "visibility_modifier":
		default:
			next.concrete = c
			items, next = append(items, next), rustItem{}
		}
	}
	return items
}

func (r *rustReader) items(list *concrete, outer rustScope) {
	for _, item := range rustItems(list) {
		scope := outer
		scope.testOnly = scope.testOnly || slices.ContainsFunc(item.attributes, rustTestOnly.MatchString)
		switch item.kind {
		case "inner_attribute_item":
			outer.testOnly = outer.testOnly || rustTestOnly.MatchString(item.part(0).compact())
		case "use_declaration":
			r.readUse(item.get("argument"), "")
		case "function_item", "function_signature_item":
			r.function(item, scope)
		case "struct_item", "enum_item", "union_item", "type_item":
			if scope.owner == "" {
				r.structure(item, item.get("name").source(), scope)
			}
		case "impl_item", "trait_item":
			r.methods(item, scope)
		case "const_item", "static_item":
			v := r.variable(item.concrete, item.get("name").source(), item.get("type"), item.get("value"))
			v.Const = item.is("const_item")
			r.file.Vars = append(r.file.Vars, v)
		case "mod_item":
			r.items(item.get("body"), scope)
		case "ERROR", "expression_statement":
			r.items(item.concrete, scope)
		case "macro_invocation":
			r.macroItems(item.concrete, scope)
		}
	}
	r.linkTraits(list)
}

// rustPath spells a path with dots, as a Field prints.
func rustPath(c *concrete) string {
	return strings.ReplaceAll(strings.TrimPrefix(bare(c.compact()), "::"), "::", ".")
}

func (r *rustReader) readUse(c *concrete, prefix string) {
	switch {
	case c == nil || c.is("use_wildcard"):
	case c.is("scoped_use_list"):
		r.readUse(c.get("list"), strings.TrimPrefix(prefix+rustPath(c.get("path"))+".", "."))
	case c.is("use_list"):
		for _, part := range c.parts() {
			r.readUse(part, prefix)
		}
	default:
		full := strings.TrimSuffix(prefix+rustPath(cmp.Or(c.get("alias"), c)), ".self")
		name := full[strings.LastIndex(full, ".")+1:]
		if c.is("use_as_clause") {
			full = strings.TrimSuffix(prefix+rustPath(c.get("path")), ".self")
		}
		r.file.Imports[name] = full
	}
}

// rustTypeName is "T" for &mut a::T<U>.
func rustTypeName(c *concrete) string {
	for c.is("reference_type", "generic_type", "pointer_type") {
		c = c.get("type")
	}
	return cmp.Or(c.get("name"), c).compact()
}

func (r *rustReader) methods(item rustItem, scope rustScope) {
	scope.owner, scope.typeParams = rustTypeName(cmp.Or(item.get("type"), item.get("name"))), typeParameters(item.concrete)
	scope.public = item.is("trait_item") || item.get("trait") != nil
	if item.is("trait_item") {
		r.structure(item, scope.owner, scope).Interface = true
	}
	outer := r.self
	r.self = scope.owner
	r.items(item.get("body"), scope)
	r.self = outer
}

// linkTraits adds to the Bases of each type the traits that list implements for it.
func (r *rustReader) linkTraits(list *concrete) {
	traits := map[string][]string{}
	for _, c := range list.each("impl_item") {
		if trait := c.get("trait"); trait != nil {
			owner := rustTypeName(c.get("type"))
			traits[owner] = append(traits[owner], rustTypeName(trait))
		}
	}
	if len(traits) == 0 {
		return
	}
	for _, declared := range r.file.Types {
		declared.Bases = append(declared.Bases, traits[declared.Name]...)
	}
}

// structure also declares each enum variant with named fields as a type of its own, named Enum.Variant.
func (r *rustReader) structure(item rustItem, name string, scope rustScope) *Type {
	declared := r.addType(name, item.concrete)
	declared.Attributes, declared.Underlying = item.attributes, typeText(item.get("type"))
	declared.Doc, declared.DocLine = r.doc(item.above...)
	if scope.testOnly {
		declared.Attributes = append(declared.Attributes, "cfg(test)")
	}
	if item.is("enum_item") {
		declared.Underlying = "enum"
	}
	if item.is("trait_item") {
		return declared
	}
	for i, member := range rustItems(item.get("body")) {
		v := r.variable(member.concrete, member.get("name").source(), member.get("type"), member.get("value"))
		v.Tag = strings.Join(member.attributes, " ")
		v.Doc, _ = r.doc(member.above...)
		switch body := member.get("body"); {
		case member.role == "type":
			v.Name, v.Type = strconv.Itoa(i), member.compact()
		case body.is("field_declaration_list"):
			v.Type = r.structure(member, name+"."+v.Name, scope).Name
		case body != nil:
			v.Type = body.compact()
		}
		v.Const = member.is("enum_variant")
		declared.Fields = append(declared.Fields, v)
	}
	return declared
}

// function marks everything under cfg(test) as a Test. A test case is one whose Attributes say so.
func (r *rustReader) function(item rustItem, scope rustScope) {
	f := &Func{
		Name: item.get("name").source(), Owner: scope.owner, Attributes: item.attributes,
		Params: rustParameters(item.get("parameters")), Results: results(item.get("return_type"), "()"),
		TypeParams: append(typeParameters(item.concrete), scope.typeParams...),
		Exported:   scope.public || item.has("visibility_modifier"), Async: item.find("function_modifiers").has("async"),
		Test: scope.testOnly || slices.ContainsFunc(item.attributes, rustTestAttribute.MatchString),
	}
	if first := item.get("parameters").part(0); first.is("self_parameter") || first.get("pattern").is("self") {
		f.Self = "self"
	}
	f.Constructor = f.Owner != "" && f.Self == "" && f.Name == "new"
	f.Doc, f.DocLine = r.doc(item.above...)
	if item.get("body") != nil {
		f.body = r.functionBody(item.concrete)
	}
	r.addFunc(f, item.get("name"), item.concrete)
}

// IsCase reports whether f is a test that a runner runs, and not a helper that is compiled only for tests.
func (f *Func) IsCase() bool {
	return f.Test && (f.File.Language != Rust || slices.ContainsFunc(f.Attributes, rustTestAttribute.MatchString))
}

func rustParameters(list *concrete) []Var {
	var all []Var
	for _, c := range list.parts() {
		if c.is("attribute_item") {
			continue
		}
		pattern := c
		if c.is("parameter") {
			pattern = c.get("pattern")
		}
		for _, name := range rustBindings(pattern) {
			all = append(all, Var{Name: name.text, Line: name.line})
			if name == pattern {
				all[len(all)-1].Type = typeText(c.get("type"))
			}
		}
	}
	return all
}

// rustBindings returns the names that a pattern binds. By convention, one that starts with a capital is a constant or a variant.
func rustBindings(pattern *concrete) []*concrete {
	var bound []*concrete
	pattern.walk(func(c *concrete) bool {
		if c.role == "type" || c.is("scoped_identifier", "self_parameter") {
			return false
		}
		if c.is("identifier", "shorthand_field_identifier", "_") && c.text != "" && (c.text[0] < 'A' || c.text[0] > 'Z') && (c == pattern || c.text != "_") {
			bound = append(bound, c)
		}
		return true
	})
	return bound
}
