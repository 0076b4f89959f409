package syntax

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"strconv"
	"strings"
)

var goFrontEnd = frontEnd{
	language:   Go,
	extensions: []string{".go"},
	testPath:   regexp.MustCompile(`_test\.go$`),
	parse:      parseGo,
	outline:    outlineGo,
}

var (
	goTestName     = regexp.MustCompile(`^(Test|Fuzz)($|[^a-z])`)
	goMajorVersion = regexp.MustCompile(`[/.]v\d+$`)
)

// goReader turns go/ast into Nodes.
type goReader struct {
	file  *File
	lines *token.File
	src   []byte
	// offset is added to each line, and skipped holds the bodies that the text lacks, by the line of their brace.
	offset  int
	skipped map[int]string
}

func parseGo(_ context.Context, file *File, src []byte) error { return readGo(file, src, nil) }

// readGo deletes from skipped each body that it gives to a function.
func readGo(file *File, src []byte, skipped map[int]string) error {
	positions := token.NewFileSet()
	tree, err := parser.ParseFile(positions, file.Path, src, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return err
	}
	r := goReader{file: file, src: src, lines: positions.File(tree.Pos()), skipped: skipped}
	file.Package = tree.Name.Name
	for _, spec := range tree.Imports {
		r.readImport(spec)
	}
	for _, group := range tree.Comments {
		r.readComments(group, group.Pos() < tree.Package)
	}
	for _, declaration := range tree.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			file.Funcs = append(file.Funcs, r.function(d))
		case *ast.GenDecl:
			r.readDeclaration(d)
		}
	}
	return nil
}

// line ignores //line directives, which would let a file point anywhere.
func (r goReader) line(pos token.Pos) int {
	return r.lines.PositionFor(pos, false).Line + r.offset
}

func (r goReader) doc(groups ...*ast.CommentGroup) (string, int) {
	for _, group := range groups {
		if group != nil {
			return strings.TrimSpace(group.Text()), r.line(group.Pos())
		}
	}
	return "", 0
}

func (r goReader) readImport(spec *ast.ImportSpec) {
	imported, _ := strconv.Unquote(spec.Path.Value) // The parser has checked it.
	name := path.Base(goMajorVersion.ReplaceAllString(imported, ""))
	name = strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(name, "go-"), ".go"), "-go")
	if spec.Name != nil {
		name = spec.Name.Name
	}
	r.file.Imports[name] = imported
}

func (r goReader) readComments(group *ast.CommentGroup, header bool) {
	for _, comment := range group.List {
		if constraint, ok := strings.CutPrefix(comment.Text, "//go:build "); ok && header {
			r.file.Constraint = strings.TrimSpace(constraint)
		}
		text := comment.Text[2:]
		if comment.Text[1] == '*' {
			text = strings.TrimSuffix(text, "*/")
		}
		line := r.line(comment.Pos())
		for part := range strings.SplitSeq(text, "\n") {
			r.file.Comments = append(r.file.Comments, Comment{line, strings.TrimSpace(part)})
			line++
		}
	}
}

func (r goReader) function(d *ast.FuncDecl) *Func {
	f := &Func{
		Name: d.Name.Name, Exported: d.Name.IsExported(), Line: r.line(d.Pos()), EndLine: r.line(d.End()),
		Params: r.variables(d.Type.Params), Results: r.variables(d.Type.Results),
		Test: r.file.Test && goTestName.MatchString(d.Name.Name) && d.Name.Name != "TestMain",
	}
	f.Doc, f.DocLine = r.doc(d.Doc)
	for _, parameter := range r.variables(d.Type.TypeParams) {
		f.TypeParams = append(f.TypeParams, parameter.Name)
	}
	if receivers := r.variables(d.Recv); len(receivers) > 0 {
		owner, parameters, generic := strings.Cut(strings.Trim(receivers[0].Type, "*()"), "[")
		f.Owner, f.Self = owner, receivers[0].Name
		if generic {
			f.TypeParams = append(f.TypeParams, strings.Split(strings.TrimSuffix(parameters, "]"), ", ")...)
		}
	}
	if d.Body == nil {
		return f
	}
	if line := r.line(d.Body.Pos()); r.skipped[line] != "" && f.EndLine > line {
		f.source = r.skipped[line]
		f.later = parseGoBodyLater(r.file, f.source, line)
		delete(r.skipped, line)
	} else {
		f.source = string(r.src[r.lines.Offset(d.Body.Pos()):r.lines.Offset(d.Body.End())])
		f.body = r.block(d.Body.Pos(), d.Body.List)
	}
	return f
}

func (r goReader) variables(list *ast.FieldList) []Var {
	if list == nil {
		return nil
	}
	var all []Var
	for _, field := range list.List {
		v := Var{Type: types.ExprString(field.Type), Line: r.line(field.Pos())}
		v.Doc, _ = r.doc(field.Doc, field.Comment)
		if field.Tag != nil {
			v.Tag, _ = strconv.Unquote(field.Tag.Value)
		}
		if len(field.Names) == 0 {
			all = append(all, v)
		}
		for _, name := range field.Names {
			v.Name = name.Name
			all = append(all, v)
		}
	}
	return all
}

func (r goReader) readDeclaration(d *ast.GenDecl) {
	for i, spec := range d.Specs {
		switch s := spec.(type) {
		case *ast.TypeSpec:
			declared := r.readType(s.Name.Name, s.Type)
			declared.Doc, declared.DocLine = r.doc(s.Doc, d.Doc)
		case *ast.ValueSpec:
			for j, name := range s.Names {
				v := Var{Name: name.Name, Line: r.line(name.Pos()), Const: d.Tok == token.CONST}
				v.Doc, _ = r.doc(s.Doc, s.Comment)
				if s.Type != nil {
					v.Type = types.ExprString(s.Type)
				}
				if j < len(s.Values) {
					v.Value = withIota(r.expression(s.Values[j]), i)
				} else if v.Const && i > 0 {
					v.Type, v.Value = r.repeatedConstant(d.Specs[:i], j, v.Line)
				}
				r.file.Vars = append(r.file.Vars, v)
			}
		}
	}
}

// repeatedConstant gives the type and value of a constant that repeats the last expression written above it.
func (r goReader) repeatedConstant(above []ast.Spec, column, line int) (kind string, value *Node) {
	for i := len(above) - 1; i >= 0; i-- {
		spec, ok := above[i].(*ast.ValueSpec)
		if !ok || column >= len(spec.Values) {
			continue
		}
		if spec.Type != nil {
			kind = types.ExprString(spec.Type)
		}
		value = withIota(r.expression(spec.Values[column]), len(above))
		value.Line = line
		break
	}
	return kind, value
}

// withIota spells iota as a call on its position, so that a renumbered constant has a changed value.
func withIota(value *Node, position int) *Node {
	var uses []*Node
	for n := range value.All() {
		if n.Kind == Name && n.Text == "iota" {
			uses = append(uses, n)
		}
	}
	for _, n := range uses {
		*n = Node{Call, "", n.Line, []*Node{{Name, "iota", n.Line, nil}, {Literal, strconv.Itoa(position), n.Line, nil}}}
	}
	return value
}

// readType also declares each anonymous struct field as a type of its own, named Outer.field.
func (r goReader) readType(name string, definition ast.Expr) *Type {
	declared := &Type{Name: name, Line: r.line(definition.Pos()), EndLine: r.line(definition.End())}
	r.file.Types = append(r.file.Types, declared)
	var members *ast.FieldList
	switch t := definition.(type) {
	case *ast.StructType:
		members = t.Fields
	case *ast.InterfaceType:
		members, declared.Interface = t.Methods, true
	default:
		declared.Underlying = types.ExprString(definition)
		return declared
	}
	for _, member := range members.List {
		for _, v := range r.variables(&ast.FieldList{List: []*ast.Field{member}}) {
			if v.Name == "" {
				declared.Bases = append(declared.Bases, v.Type)
				continue
			}
			if nested, ok := member.Type.(*ast.StructType); ok && len(nested.Fields.List) > 0 {
				v.Type = r.readType(name+"."+v.Name, nested).Name
			}
			declared.Fields = append(declared.Fields, v)
		}
	}
	return declared
}
