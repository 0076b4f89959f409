package syntax

import (
	"context"
	"regexp"
	"slices"
	"strings"
)

var javaFrontEnd = frontEnd{
	language:   Java,
	extensions: []string{".java"},
	testPath:   regexp.MustCompile(`(^|/)(src/(test\w*|it|\w+Test)|tests?)/|[a-z0-9](Tests?|IT)\.java$`),
	parse:      parseJava,
}

var (
	javaTestAnnotation = regexp.MustCompile(`^([\w.]+\.)?(Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)($|\()`)
	javaTypeKinds      = []string{"class_declaration", "interface_declaration", "enum_declaration", "record_declaration"}
)

type javaReader struct {
	lowering
	// constants and methods hold the names that the file declares, in any of its classes.
	constants, methods map[string]bool
	// staticWildcard marks a file that may import any method's name.
	staticWildcard bool
	// locals counts the declarations of each name in scope, and declared lists them in order.
	locals   map[string]int
	declared []string
}

func parseJava(ctx context.Context, file *File, src []byte) error {
	r := &javaReader{lowering: lowering{file: file}, constants: map[string]bool{}, methods: map[string]bool{}, locals: map[string]int{}}
	r.lower = r.statement
	root, err := r.open(ctx, javaGrammar, src)
	if err != nil {
		return err
	}
	root.walk(r.collectNames)
	r.members(root, &Type{}, nil)
	return nil
}

func (r *javaReader) collectNames(c *concrete) bool {
	switch c.kind {
	case "package_declaration":
		r.file.Package = c.part(-1).source()
	case "import_declaration":
		if c.has("asterisk") {
			r.staticWildcard = r.staticWildcard || c.has("static")
		} else if full := c.part(0).source(); full != "" {
			r.file.Imports[full[strings.LastIndex(full, ".")+1:]] = full
		}
	case "method_declaration":
		r.methods[c.get("name").source()] = true
	case "field_declaration", "constant_declaration":
		for _, declarator := range c.all("declarator") {
			if isJavaConstant(c) {
				r.constants[declarator.get("name").source()] = true
			}
		}
	}
	return true
}

func isJavaConstant(c *concrete) bool {
	modifiers := c.find("modifiers")
	return c.is("constant_declaration") || modifiers.has("static") && modifiers.has("final")
}

func javaAnnotations(c *concrete) []string {
	return attributes(c.find("modifiers").each("annotation", "marker_annotation"))
}

// members reads the body of owner, whose declaration is class.
func (r *javaReader) members(body *concrete, owner *Type, class *concrete) {
	for _, c := range body.parts() {
		switch {
		case c.is(javaTypeKinds...):
			r.class(c)
		case c.is("method_declaration", "constructor_declaration", "compact_constructor_declaration"):
			r.method(c, owner, class)
		case c.is("field_declaration", "constant_declaration"):
			r.fields(c, owner)
		case c.is("enum_constant"):
			r.enumConstant(c, owner)
		case c.is("enum_body_declarations", "ERROR"):
			r.members(c, owner, class)
		}
	}
}

func (r *javaReader) class(c *concrete) {
	declared := r.addType(c.get("name").source(), c)
	declared.Attributes, declared.Interface = javaAnnotations(c), c.is("interface_declaration")
	declared.Doc, declared.DocLine = r.doc(c)
	declared.Fields = r.parameters(c.get("parameters"))
	if c.is("enum_declaration") {
		declared.Underlying = "enum"
	}
	bases := slices.Concat(c.get("superclass").parts(), c.find("super_interfaces", "extends_interfaces").part(0).parts())
	for _, base := range bases {
		declared.Bases = append(declared.Bases, bare(base.compact()))
	}
	r.members(c.get("body"), declared, c)
}

func (r *javaReader) enumConstant(c *concrete, owner *Type) {
	v := r.variable(c, c.get("name").source(), nil, nil)
	v.Const, v.Tag = true, strings.Join(javaAnnotations(c), " ")
	if arguments := c.get("arguments"); arguments != nil {
		v.Value = placed(at(c, List, "", r.values(arguments.parts())...), c.line)
	}
	owner.Fields = append(owner.Fields, v)
	r.members(c.get("body"), &Type{Name: owner.Name + "." + v.Name}, nil)
}

func (r *javaReader) fields(c *concrete, owner *Type) {
	tags := javaAnnotations(c)
	for _, modifier := range c.find("modifiers").each("static", "volatile", "transient") {
		tags = append(tags, modifier.kind)
	}
	for _, declarator := range c.all("declarator") {
		name, value := declarator.get("name"), declarator.get("value")
		v := r.variable(declarator, name.source(), c.get("type"), value)
		v.Type += declarator.get("dimensions").compact()
		v.Doc, _ = r.doc(c)
		v.Tag, v.Const = strings.Join(tags, " "), c.find("modifiers").has("final") || isJavaConstant(c)
		if isJavaConstant(c) {
			r.file.Vars = append(r.file.Vars, v)
		} else {
			owner.Fields = append(owner.Fields, v)
		}
		if v.Value.Is(Closure) {
			f := &Func{Name: v.Name, Owner: owner.Name, Self: "this", body: v.Value.Kids[1]}
			for _, parameter := range v.Value.Kids[0].Kids {
				f.Params = append(f.Params, Var{Name: parameter.Text, Line: parameter.Line})
			}
			f.Doc, f.DocLine = r.doc(c)
			r.addFunc(f, name, c)
		} else {
			r.members(value.find("class_body"), &Type{Name: owner.Name}, nil)
		}
	}
}

func (r *javaReader) method(c *concrete, owner *Type, class *concrete) {
	modifiers := c.find("modifiers")
	f := &Func{
		Name: c.get("name").source(), Owner: owner.Name, Self: "this", Attributes: javaAnnotations(c),
		Params: r.parameters(c.get("parameters")), Results: results(c.get("type"), "void"),
		TypeParams:  append(typeParameters(c), typeParameters(class)...),
		Exported:    modifiers.has("public", "protected") || owner.Interface && !modifiers.has("private"),
		Constructor: !c.is("method_declaration"),
	}
	// JUnit 3 knows a test by its name alone.
	f.Test = slices.ContainsFunc(f.Attributes, javaTestAnnotation.MatchString) ||
		slices.Contains(owner.Bases, "TestCase") && strings.HasPrefix(f.Name, "test")
	f.Doc, f.DocLine = r.doc(c)
	if modifiers.has("static") {
		f.Attributes = append(f.Attributes, "static")
	}
	if c.is("compact_constructor_declaration") {
		f.Params = r.parameters(class.get("parameters"))
	}
	if c.get("body") != nil {
		f.body = r.methodBody(c, owner.Name, f.Params)
	}
	r.addFunc(f, c.get("name"), c)
	if f.Constructor {
		adoptFields(owner, f)
	}
}

// methodBody spells a synchronized method as the block that it stands for.
func (r *javaReader) methodBody(c *concrete, owner string, parameters []Var) *Node {
	defer r.scope()()
	for _, parameter := range parameters {
		r.declare(parameter.Name)
	}
	body, modifiers := r.body(c.get("body")), c.find("modifiers")
	if !modifiers.has("synchronized") {
		return body
	}
	monitor := at(c.get("name"), Name, "this")
	if modifiers.has("static") {
		monitor = beside(monitor, Field, "class", beside(monitor, Name, owner))
	}
	return asBlock(beside(monitor, With, "synchronized", monitor, nil, body))
}

func (r *javaReader) parameters(list *concrete) []Var {
	if list.is("identifier") {
		return []Var{{Name: list.text, Line: list.line}}
	}
	var all []Var
	for _, c := range list.parts() {
		v := Var{Name: c.get("name").source(), Type: typeText(c.get("type")), Line: c.line, Tag: strings.Join(javaAnnotations(c), " ")}
		switch c.kind {
		case "identifier":
			v.Name = c.text
		case "spread_parameter":
			v.Name, v.Type = c.part(-1).get("name").source(), typeText(c.part(-2))+"..."
		}
		if v.Name != "" {
			all = append(all, v)
		}
	}
	return all
}

// scope opens a scope for local names, and returns what closes it.
func (r *javaReader) scope() func() {
	outer := len(r.declared)
	return func() {
		for _, name := range r.declared[outer:] {
			r.locals[name]--
		}
		r.declared = r.declared[:outer]
	}
}

func (r *javaReader) declare(name string) {
	r.locals[name]++
	r.declared = append(r.declared, name)
}

var javaPackageRoots = []string{"java", "javax", "jakarta", "org", "com", "io", "net"}

// name spells out "this". A lower-case name that is neither local nor imported must be a field, perhaps an inherited one.
func (r *javaReader) name(c *concrete) *Node {
	name := c.text
	if name == "" || r.locals[name] > 0 || r.constants[name] || r.file.Imports[name] != "" ||
		name[0] >= 'A' && name[0] <= 'Z' || slices.Contains(javaPackageRoots, name) {
		return at(c, Name, name)
	}
	return field(at(c, Name, "this"), c)
}

// callee is the method that a bare name calls.
func (r *javaReader) callee(c *concrete) *Node {
	if name := c.source(); !r.methods[name] && (r.staticWildcard || r.file.Imports[name] != "") {
		return at(c, Name, name)
	}
	return field(at(c, Name, "this"), c)
}
