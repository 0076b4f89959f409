package syntax

import (
	"context"
	"regexp"
	"slices"
	"strings"
)

var pythonFrontEnd = frontEnd{
	language:   Python,
	extensions: []string{".py"},
	testPath:   regexp.MustCompile(`(^|/)(tests?/|test_[^/]*$|(conftest|tests)\.py$)|_tests?\.py$`),
	parse:      parsePython,
}

type pythonReader struct {
	lowering
	// bound holds the names that the current function has given a value, or takes from outside.
	bound map[string]bool
}

func parsePython(ctx context.Context, file *File, src []byte) error {
	r := &pythonReader{lowering: lowering{file: file}, bound: map[string]bool{}}
	r.lower = r.statement
	root, err := r.open(ctx, pythonGrammar, src)
	if err != nil {
		return err
	}
	r.declarations(root, nil)
	return nil
}

// declarations reads a module's or a class's body, and looks inside "if" and "try".
func (r *pythonReader) declarations(body *concrete, owner *Type) {
	for _, c := range body.parts() {
		definition := c
		if c.is("decorated_definition") {
			definition = c.get("definition")
		}
		switch {
		case definition.is("function_definition"):
			r.function(definition, c, owner)
		case definition.is("class_definition"):
			r.class(definition, c)
		case c.is("import_statement", "import_from_statement"):
			r.readImport(c)
		case c.is("expression_statement", "ERROR") && c.has("assignment"):
			r.declareVariable(c.find("assignment"), owner)
		case c.is("if_statement", "elif_clause", "else_clause", "try_statement", "except_clause", "with_statement", "block", "ERROR"):
			r.declarations(c, owner)
		}
	}
}

func (r *pythonReader) readImport(c *concrete) {
	from := c.get("module_name").source()
	if from != "" && !strings.HasSuffix(from, ".") {
		from += "."
	}
	for _, imported := range c.all("name") {
		switch {
		case imported.is("aliased_import"):
			r.file.Imports[imported.get("alias").source()] = from + imported.get("name").source()
		case from == "":
			top, _, _ := strings.Cut(imported.text, ".")
			r.file.Imports[top] = top
		default:
			r.file.Imports[imported.text] = from + imported.text
		}
	}
}

func (r *pythonReader) declareVariable(c *concrete, owner *Type) {
	if !c.get("left").is("identifier") {
		return
	}
	v := r.variable(c, c.get("left").text, c.get("type"), c.get("right"))
	v.Const = isConstantName(v.Name)
	if owner != nil {
		owner.Fields = append(owner.Fields, v)
	} else {
		r.file.Vars = append(r.file.Vars, v)
	}
}

func (r *pythonReader) class(c, decorated *concrete) {
	declared := r.addType(c.get("name").source(), c)
	declared.Attributes = attributes(decorated.each("decorator"))
	declared.Doc, declared.DocLine = r.docstring(c, decorated)
	for _, base := range c.get("superclasses").parts() {
		if !base.is("keyword_argument") {
			declared.Bases = append(declared.Bases, base.compact())
		}
	}
	declared.Interface = slices.Contains(declared.Bases, "Protocol") || slices.Contains(declared.Bases, "typing.Protocol")
	r.declarations(c.get("body"), declared)
}

func (r *pythonReader) function(c, decorated *concrete, owner *Type) {
	name := c.get("name").source()
	f := &Func{
		Name: name, Async: c.has("async"), Attributes: attributes(decorated.each("decorator")),
		Params: r.parameters(c.get("parameters")), Results: results(c.get("return_type"), "None"),
		TypeParams: typeParameters(c), Exported: !strings.HasPrefix(name, "_") || strings.HasSuffix(name, "__"),
	}
	if slices.Contains(f.Attributes, "overload") || slices.Contains(f.Attributes, "typing.overload") {
		return
	}
	fixture := slices.ContainsFunc(f.Attributes, func(a string) bool { return strings.Contains(a, "fixture") && !strings.Contains(a, "usefixtures") })
	f.Test = r.file.Test && strings.HasPrefix(name, "test") && !fixture
	f.Doc, f.DocLine = r.docstring(c, decorated)
	f.body = r.functionBody(c, f.Params)
	if owner != nil {
		f.Owner, f.Constructor = owner.Name, name == "__init__" || name == "__post_init__" || name == "__new__"
		if len(f.Params) > 0 && !slices.Contains(f.Attributes, "staticmethod") {
			f.Self, f.Params = f.Params[0].Name, f.Params[1:]
		}
	}
	r.addFunc(f, c.get("name"), c)
	if f.Constructor {
		annotateFields(owner, c.get("body"), f.Self)
		adoptFields(owner, f)
	}
}

// annotateFields declares each field that a constructor annotates, as in "self.x: int = 0".
func annotateFields(owner *Type, body *concrete, self string) {
	body.walk(func(c *concrete) bool {
		if left := c.get("left"); c.is("assignment") && c.get("type") != nil && left.is("attribute") && left.get("object").source() == self {
			name := left.get("attribute").source()
			if !slices.ContainsFunc(owner.Fields, func(v Var) bool { return v.Name == name }) {
				owner.Fields = append(owner.Fields, Var{Name: name, Type: typeText(c.get("type")), Line: c.line})
			}
		}
		return true
	})
}

func (r *pythonReader) functionBody(c *concrete, parameters []Var) *Node {
	outer := r.bound
	defer func() { r.bound = outer }()
	r.bound = map[string]bool{}
	for _, parameter := range parameters {
		r.bound[parameter.Name] = true
	}
	return r.body(c.get("body"))
}

func (r *pythonReader) parameters(list *concrete) []Var {
	var all []Var
	for _, c := range list.parts() {
		name := c
		for name != nil && !name.is("identifier") {
			name = name.part(0)
		}
		if name != nil {
			all = append(all, Var{Name: name.text, Type: typeText(c.get("type")), Line: c.line, Value: r.optional(c.get("value"))})
		}
	}
	return all
}

func (r *pythonReader) docstring(c, decorated *concrete) (string, int) {
	first := c.get("body").part(0)
	if !first.is("expression_statement") || !first.part(0).is("string") {
		return r.doc(decorated)
	}
	lines := strings.Split(first.part(0).find("string_content").source(), "\n")
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	doc := docOf(lines, first.line)
	return doc.Text, doc.Line
}
