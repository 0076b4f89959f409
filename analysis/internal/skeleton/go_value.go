package skeleton

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

// goGuesser writes Go code that calls the project's.
type goGuesser struct {
	*draft
	names map[string]bool
	// built is whether the variable sut exists, and ready the fields that it is known to have set.
	built bool
	ready map[string]bool
}

// scope is where a type was written.
type scope struct {
	file       *syntax.File
	typeParams []string
}

func scopeOf(fn *syntax.Func) scope { return scope{fn.File, fn.TypeParams} }

var (
	goWideNumber = regexp.MustCompile(`^(u?int(32|64)?|float64)$`)
	goNumber     = regexp.MustCompile(`^(u?int(8|16|32|64)?|float(32|64)|byte|rune)$`)
	goNilable    = regexp.MustCompile(`^(\*|\[\]|map\[|chan\b|<-chan\b|func\(|interface\{|error$)`)
	digits       = regexp.MustCompile(`^\d+$`)
)

// spell rewrites a type for the test file. Every type parameter becomes string.
func (g *goGuesser) spell(written string, in scope) (string, bool) {
	tree, err := parser.ParseExpr(written)
	ok := err == nil
	if !ok {
		return written, false
	}
	ast.Inspect(tree, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Field:
			n.Names = nil
		case *ast.StructType:
			ok = ok && n.Fields.NumFields() == 0
		case *ast.InterfaceType:
			ok = ok && n.Methods.NumFields() == 0
		case *ast.SelectorExpr:
			qualifier, isName := n.X.(*ast.Ident)
			ok = ok && isName && g.qualify(qualifier, in.file)
			return false
		case *ast.Ident:
			switch {
			case slices.Contains(in.typeParams, n.Name):
				n.Name = "string"
			case g.names[n.Name]:
				n.Name = own + n.Name
			default:
				ok = ok && types.Universe.Lookup(n.Name) != nil
			}
		}
		return ok
	})
	return types.ExprString(tree), ok
}

// qualify gives an imported package its name in the test file.
func (g *goGuesser) qualify(qualifier *ast.Ident, file *syntax.File) bool {
	name := qualifier.Name
	imported := file.Imports[name]
	if imported == "" || imported == "C" {
		return false
	}
	if imported != goStandard[name] {
		for g.imports[name] != "" && g.imports[name] != imported || g.names[name] {
			name += "pkg"
		}
		g.imports[name], qualifier.Name = imported, own+name
	}
	return true
}

// standard returns a type as path.Name if it is imported, and as written otherwise.
func standard(written string, file *syntax.File) string {
	if qualifier, name, ok := strings.Cut(strings.TrimPrefix(written, "*"), "."); ok && file.Imports[qualifier] != "" {
		return written[:len(written)-len(qualifier+"."+name)] + file.Imports[qualifier] + "." + name
	}
	return written
}

// basic sees through a type parameter, or a name for a number or a string.
func (g *goGuesser) basic(written string, in scope) string {
	if slices.Contains(in.typeParams, written) {
		return "string"
	}
	if declared := g.typeNamed(written); declared != nil && (declared.Underlying == "string" || goNumber.MatchString(declared.Underlying)) {
		return declared.Underlying
	}
	return written
}

// scalar makes a value of a simple type from number, which is an int expression.
func (g *goGuesser) scalar(written string, in scope, number string) (snippet, bool) {
	text := "strconv.Itoa(" + number + ")"
	if digits.MatchString(number) {
		text = `"` + number + `"`
	}
	basic := g.basic(written, in)
	switch {
	case basic == "[]byte":
		return snippet{text: "[]byte(" + text + ")", sure: true}, true
	case basic == "interface{}" || basic == "any":
		return snippet{text: text, sure: true}, true
	case goNumber.MatchString(basic):
		text = number
	case basic != "string":
		return snippet{}, false
	}
	kind, _ := g.spell(written, in)
	if kind != "string" && kind != "int" && !digits.MatchString(number) {
		text = kind + "(" + text + ")"
	}
	// A named type may be an enumeration, of which most values mean nothing.
	return snippet{text: text, sure: !strings.HasPrefix(kind, own) && (basic == "string" || goWideNumber.MatchString(basic))}, true
}

// value makes an argument. number gives the int expression from which to make the one of that name.
func (g *goGuesser) value(v syntax.Var, in scope, number func(name string) string) snippet {
	if simple, ok := g.scalar(v.Type, in, number(v.Name)); ok {
		return simple
	}
	switch standard(v.Type, in.file) {
	case "context.Context":
		return snippet{text: "context.Background()", sure: true}
	case "time.Duration":
		return snippet{text: "time.Minute", sure: true}
	case "time.Time":
		return snippet{text: "time.Now()", sure: true}
	case "*testing.T", "testing.TB":
		return snippet{text: "t", sure: true}
	case "bool":
		return snippet{text: "false"}
	}
	name := strings.TrimPrefix(v.Type, "*")
	declared := g.typeNamed(name)
	if isStruct(declared) {
		literal := g.literal(declared, number)
		literal.text = strings.Repeat("&", len(v.Type)-len(name)) + literal.text
		return literal
	}
	if goNilable.MatchString(name) || declared != nil && declared.Interface {
		return snippet{text: "nil"}
	}
	kind, ok := g.spell(name, in)
	variable := v.Name + "Arg"
	return snippet{
		before: fmt.Sprintf("var %s %s\n", variable, kind), text: strings.Repeat("&", len(v.Type)-len(name)) + variable, broken: !ok,
	}
}

func isStruct(declared *syntax.Type) bool {
	return declared != nil && !declared.Interface && declared.Underlying == ""
}

// literal fills in a small struct's simple fields.
func (g *goGuesser) literal(declared *syntax.Type, number func(name string) string) snippet {
	const mostFields = 5
	made := snippet{sure: len(declared.Bases) == 0 && len(declared.Fields) <= mostFields}
	var fields []string
	for _, field := range declared.Fields {
		simple, ok := g.scalar(field.Type, scope{file: declared.File}, number(field.Name))
		if made.sure = made.sure && ok && simple.sure; ok && field.Name != "_" && len(declared.Fields) <= mostFields {
			fields = append(fields, goKey(field.Name)+": "+simple.text)
		}
	}
	made.text = own + declared.Name + "{" + strings.Join(fields, ", ") + "}"
	return made
}

// goKey keeps a field's name from being renamed like a variable. A dot would, but a literal's keys have none.
func goKey(field string) string {
	if token.IsExported(field) {
		return field
	}
	return key + field
}

var anyString = regexp.MustCompile(`^(any|comparable|interface\{\}|(cmp|constraints)\.Ordered)$`)

// typeParams returns the names of a type's or function's type parameters, and whether string fits them all.
func (g *goGuesser) typeParams(file *syntax.File, name string) (names []string, fit bool) {
	text, err := g.head.Text(file.Path)
	if err != nil {
		return nil, false
	}
	tree, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	if err != nil {
		return nil, false
	}
	list := &ast.FieldList{}
	ast.Inspect(tree, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.TypeSpec:
			if n.Name.Name == name && n.TypeParams != nil {
				list = n.TypeParams
			}
		case *ast.FuncDecl:
			if n.Name.Name == name && n.Type.TypeParams != nil {
				list = n.Type.TypeParams
			}
			return false
		}
		return true
	})
	fit = true
	for _, field := range list.List {
		fit = fit && anyString.MatchString(types.ExprString(field.Type))
		for _, parameter := range field.Names {
			names = append(names, parameter.Name)
		}
	}
	return names, fit
}

func instantiate(name string, typeParams []string) string {
	if len(typeParams) == 0 {
		return own + name
	}
	return own + name + "[" + strings.Repeat("string, ", len(typeParams)-1) + "string]"
}

// invoke spells a call, with arguments from the parameters' types.
func (g *goGuesser) invoke(fn *syntax.Func, argument func(v syntax.Var) snippet) snippet {
	call := snippet{text: "sut." + fn.Name, sure: true, broken: !g.built || fn.Owner != g.fn.Owner || fn.Name == "_"}
	if fn.Owner == "" {
		call.text, call.broken = instantiate(fn.Name, fn.TypeParams), fn.Name == "init" || fn.Name == "_"
		if len(fn.TypeParams) > 0 {
			_, fit := g.typeParams(fn.File, fn.Name)
			call.broken = call.broken || !fit
		}
	}
	var arguments []string
	for i, parameter := range fn.Params {
		if strings.HasPrefix(parameter.Type, "...") {
			// go vet refuses a format that is no constant.
			if i > 0 && fn.Params[i-1].Type == "string" && anyString.MatchString(parameter.Type[3:]) {
				arguments[i-1] = `"text"`
			}
			call.sure = call.sure && fn.Owner == ""
			break
		}
		if parameter.Name == "" || parameter.Name == "_" {
			parameter.Name = fmt.Sprint("arg", i)
		}
		one := argument(parameter)
		call.before += one.before
		call.sure, call.broken = call.sure && one.sure, call.broken || one.broken
		arguments = append(arguments, one.text)
	}
	call.text += "(" + strings.Join(arguments, ", ") + ")"
	return call
}

func (s snippet) code(statements string) string {
	return s.in("//", statements)
}
