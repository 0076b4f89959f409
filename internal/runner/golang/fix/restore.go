package fix

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang/code"
	"github.com/org/dtplan-action/internal/runner/golang/golog"
)

// variable is a package-level variable of the repository.
type variable struct {
	*code.Source
	ident *ast.Ident
	// value is its initial value, if it has one.
	value ast.Expr
}

func (f *fixer) variable(state string) (variable, bool) {
	for _, file := range f.Sources {
		object := file.File.Scope.Lookup(golog.BareName(state))
		if object == nil || !strings.HasPrefix(state, file.File.Name.Name+".") {
			continue
		}
		if spec, ok := object.Decl.(*ast.ValueSpec); ok {
			i := slices.IndexFunc(spec.Names, func(name *ast.Ident) bool { return name.Name == object.Name })
			found := variable{Source: file, ident: spec.Names[i]}
			if len(spec.Values) == len(spec.Names) {
				found.value = spec.Values[i]
			}
			return found, true
		}
	}
	return variable{}, false
}

// reach spells a top-level name of one file's package in another file, or returns "" if it cannot be seen there.
func (f *fixer) reach(d *draft, from, home *code.Source, name string) string {
	if from.IsBeside(home) {
		return name
	}
	for _, p := range f.Own {
		if importPath, _, _ := strings.Cut(p.ImportPath, " "); token.IsExported(name) && p.Name == home.File.Name.Name && p.Dir == filepath.Join(f.Root, path.Dir(home.Path)) {
			return d.use(from, importPath) + "." + name
		}
	}
	return ""
}

// testHandle also knows the methods of a testify suite.
func testHandle(test code.Function) string {
	if receiver := receiverName(test); receiver != "" {
		return receiver + ".T()"
	}
	return test.Handle(test.Type)
}

// restoring returns the lines with which a test puts one piece of state back, or "".
func (f *fixer) restoring(d *draft, test code.Function, change runner.Change) string {
	t := testHandle(test)
	switch {
	case change.Kind == runner.StateEnv && t != "" && f.allows("go1.17"):
		return fmt.Sprintf("%s.Setenv(%q, %s.Getenv(%[2]q)) // Puts it back when the test ends.", t, change.Name[1:], d.use(test.Source, "os"))
	case change.Kind == runner.StateEnv:
		return fmt.Sprintf("defer %s.Setenv(%q, %[1]s.Getenv(%[2]q))", d.use(test.Source, "os"), change.Name[1:])
	case change.Kind == runner.StateDir && t != "" && f.allows("go1.24"):
		return t + `.Chdir(".") // Goes back when the test ends.`
	case change.Kind == runner.StateDir:
		dir, os := test.FreshName(test.FuncDecl, "startDir"), d.use(test.Source, "os")
		return fmt.Sprintf("%s, _ := %s.Getwd()\n%s", dir, os, f.later(t, fmt.Sprintf("_ = %s.Chdir(%s)", os, dir)))
	case change.Kind != runner.StateVariable:
		return ""
	}
	if v, own := f.variable(change.Name); own {
		return f.restoringOwn(d, test, v, change)
	}
	if change.Name == "flag.CommandLine" {
		flag := d.use(test.Source, "flag")
		return f.saving(test, flag+".CommandLine") + fmt.Sprintf("\n%s.CommandLine = %[1]s.NewFlagSet(%s.Args[0], %[1]s.ContinueOnError)", flag, d.use(test.Source, "os"))
	}
	for name, importPath := range test.Imports {
		if change.Name == f.Names[importPath]+"."+golog.BareName(change.Name) && token.IsIdentifier(golog.BareName(change.Name)) {
			return f.saving(test, name+"."+golog.BareName(change.Name))
		}
	}
	return ""
}

func oldName(test code.Function, expr string) string {
	name := strings.TrimSuffix(expr[strings.LastIndexByte(expr, '.')+1:], "()")
	return test.FreshName(test.FuncDecl, "old"+strings.ToUpper(name[:1])+name[1:])
}

func (f *fixer) saving(test code.Function, expr string) string {
	old := oldName(test, strings.TrimPrefix(expr, "*"))
	return fmt.Sprintf("%s := %s\n%s", old, expr, f.later(testHandle(test), expr+" = "+old))
}

var resetName = regexp.MustCompile(`(?i)^(reset|clear|flush|purge|restore)`)

func (f *fixer) restoringOwn(d *draft, test code.Function, v variable, change runner.Change) string {
	t := testHandle(test)
	for _, fn := range f.functionsBeside(v.Source) {
		if !resetName.MatchString(fn.Name.Name) || fn.Type.Params.NumFields()+fn.Type.Results.NumFields() > 0 || !fn.Mentions(fn.Body, v.ident.Name) ||
			fn.Path == change.Place.File && fn.Line(fn.Pos()) <= change.Place.Line && change.Place.Line <= fn.Line(fn.End()) {
			continue
		}
		if reset := f.reach(d, test.Source, v.Source, fn.Name.Name); reset != "" && t != "" && f.allows("go1.14") {
			return t + ".Cleanup(" + reset + ")"
		} else if reset != "" {
			return "defer " + reset + "()"
		}
	}
	name := f.reach(d, test.Source, v.Source, v.ident.Name)
	if name == "" {
		return f.restoringBySetter(d, test, v)
	}
	if f.isReplaced(test, v, change) {
		return f.saving(test, name)
	}
	// It is changed in place, so the test gets a copy or a fresh one.
	switch typ := f.typeOf(v).Underlying().(type) {
	case *types.Map:
		if f.allows("go1.21") {
			return f.saving(test, name) + fmt.Sprintf("\n%s = %s.Clone(%[1]s)", name, d.use(test.Source, "maps"))
		}
	case *types.Slice:
		return f.saving(test, name) + fmt.Sprintf("\n%s = append(%[1]s[:0:0], %[1]s...)", name)
	case *types.Pointer:
		if isPlain(typ.Elem()) {
			return f.saving(test, "*"+name)
		}
	default:
		if isPlain(typ) {
			return f.saving(test, name)
		}
		if named, ok := f.typeOf(v).(*types.Named); ok && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == "sync/atomic" {
			old := oldName(test, name)
			return fmt.Sprintf("%s := %s.Load()\n%s", old, name, f.later(t, name+".Store("+old+")"))
		}
		return ""
	}
	home, value := f.initialValue(v)
	if value == nil || !test.IsBeside(v.Source) {
		return ""
	}
	return f.saving(test, name) + "\n" + name + " = " + f.carry(d, home, value, test.Source)
}

// initialValue returns what a variable is declared with, or else what init or TestMain gives it without the help of
// their own variables.
func (f *fixer) initialValue(v variable) (*code.Source, ast.Expr) {
	if v.value != nil {
		return v.Source, v.value
	}
	for _, fn := range f.functionsBeside(v.Source) {
		value := assignment(fn.Body, v.ident.Name)
		if value == nil || fn.Name.Name != "init" && fn.Name.Name != "TestMain" {
			continue
		}
		_, several := f.types(fn.Source).TypeOf(value).(*types.Tuple)
		for node := range ast.Preorder(value) {
			if ident, ok := node.(*ast.Ident); several || ok && ident.Obj != nil && ident.Obj.Pos() > fn.Name.End() && ident.Obj.Pos() < value.Pos() {
				return nil, nil
			}
		}
		return fn.Source, value
	}
	return nil, nil
}

func (f *fixer) functionsBeside(file *code.Source) []code.Function {
	return slices.DeleteFunc(f.functions(), func(fn code.Function) bool { return !fn.IsBeside(file) || fn.Recv != nil })
}

// isPlain reports whether copying a value copies all of it, and no lock.
func isPlain(typ types.Type) bool {
	if named, ok := typ.(*types.Named); ok && named.Obj().Pkg() != nil && strings.HasPrefix(named.Obj().Pkg().Path(), "sync") {
		return false
	}
	switch typ := typ.Underlying().(type) {
	case *types.Map:
		return false
	case *types.Struct:
		for field := range typ.Fields() {
			if !isPlain(field.Type()) {
				return false
			}
		}
	}
	return true
}

// isReplaced reports whether the variable as a whole is assigned: at the write, by the test, or by a function that it calls.
func (f *fixer) isReplaced(test code.Function, v variable, change runner.Change) bool {
	if at, ok := f.statementAt(change.Place); ok && assignment(at.Stmt, v.ident.Name) != nil {
		return true
	}
	return assignment(test.Body, v.ident.Name) != nil || slices.ContainsFunc(f.functionsBeside(v.Source), func(fn code.Function) bool {
		return code.Calls(test, fn.Name.Name) && assignment(fn.Body, v.ident.Name) != nil
	})
}

// assignment returns the first value, beneath a node, that is assigned to a name.
func assignment(node ast.Node, name string) ast.Expr {
	for each := range ast.Preorder(node) {
		if assign, ok := each.(*ast.AssignStmt); ok && assign.Tok != token.DEFINE {
			if i := slices.IndexFunc(assign.Lhs, func(target ast.Expr) bool { return code.LastName(target) == name }); i >= 0 {
				return assign.Rhs[min(i, len(assign.Rhs)-1)]
			}
		}
	}
	return nil
}

// assignsParameter reports whether a function is a setter of a variable.
func (f *fixer) assignsParameter(fn code.Function, name string) bool {
	params := fn.Type.Params
	return params.NumFields() == 1 && len(params.List[0].Names) == 1 && code.LastName(assignment(fn.Body, name)) == params.List[0].Names[0].Name
}

// restoringBySetter goes through another package's setter, with what its getter gives or else the initial value.
func (f *fixer) restoringBySetter(d *draft, test code.Function, v variable) string {
	var setter, getter string
	for _, fn := range f.functionsBeside(v.Source) {
		if !fn.Name.IsExported() || len(fn.Body.List) == 0 {
			continue
		}
		last, returns := fn.Body.List[len(fn.Body.List)-1].(*ast.ReturnStmt)
		if f.assignsParameter(fn, v.ident.Name) {
			setter = f.reach(d, test.Source, v.Source, fn.Name.Name)
		} else if returns && fn.Type.Params.NumFields() == 0 && len(last.Results) == 1 && fn.Spell(last.Results[0]) == v.ident.Name {
			getter = f.reach(d, test.Source, v.Source, fn.Name.Name) + "()"
		}
	}
	switch initial := v.value.(type) {
	case *ast.BasicLit:
		if setter != "" && getter == "" {
			return f.later(testHandle(test), setter+"("+initial.Value+")")
		}
	case *ast.Ident:
		if setter != "" && getter == "" && initial.IsExported() {
			return f.later(testHandle(test), setter+"("+f.reach(d, test.Source, v.Source, initial.Name)+")")
		}
	}
	if setter == "" || getter == "" {
		return ""
	}
	old := oldName(test, v.ident.Name)
	return fmt.Sprintf("%s := %s\n%s", old, getter, f.later(testHandle(test), setter+"("+old+")"))
}

// carry spells code of one file in another, with the imports that it needs.
func (f *fixer) carry(d *draft, from *code.Source, node ast.Node, to *code.Source) string {
	var splices []code.Splice
	start := from.Offset(node.Pos())
	for each := range ast.Preorder(node) {
		if selector, ok := each.(*ast.SelectorExpr); ok && from.Qualified(selector) != "" {
			splices = append(splices, code.Splice{Start: from.Offset(selector.X.Pos()) - start, End: from.Offset(selector.X.End()) - start, Text: d.use(to, from.Imports[code.LastName(selector.X)])})
		}
	}
	return string(code.ApplySplices([]byte(from.Spell(node)), splices))
}
