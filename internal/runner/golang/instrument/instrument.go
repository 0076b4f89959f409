// Package instrument rewrites the user's files and the standard library's to call package hook. No line moves.
package instrument

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"path"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/runner/golang/code"
)

// WithHookImport makes the hook start before this file's package does.
func WithHookImport(s *code.Source) []byte {
	return code.ApplySplices(s.Text, []code.Splice{s.Insert(s.File.Name.End(), `; import _ "`+hookPath+`"`)})
}

// instrumenter adds calls of the hook to a file, each on the line that it speaks of, so that no line moves.
type instrumenter struct {
	*code.Source
	packageNames map[string]string
	splices      []code.Splice
	variables    []string
}

func File(s *code.Source, packageNames map[string]string) []byte {
	in := &instrumenter{Source: s, packageNames: packageNames}
	in.splices = append(in.splices, s.Insert(s.File.Name.End(), `; import _dtplan "`+hookPath+`"`))
	for _, decl := range s.File.Decls {
		if general, ok := decl.(*ast.GenDecl); ok && general.Tok == token.VAR {
			for _, spec := range general.Specs {
				for _, name := range spec.(*ast.ValueSpec).Names {
					in.register(s.File.Name.Name+"."+name.Name, name.Name)
				}
			}
		}
	}
	ast.PreorderStack(s.File, nil, in.visit)
	return fmt.Appendf(code.ApplySplices(s.Text, in.splices), "\nvar _ = _dtplan.Step\nfunc init() { %s }\n", strings.Join(in.variables, "; "))
}

// Stepped returns a file whose statements can be held, and which has no other hooks.
func Stepped(s *code.Source) []byte {
	in := &instrumenter{Source: s, splices: []code.Splice{s.Insert(s.File.Name.End(), `; import _dtplan "`+hookPath+`"`)}}
	ast.PreorderStack(s.File, nil, func(node ast.Node, _ []ast.Node) bool {
		for _, statement := range code.StatementsOf(node) {
			switch statement.(type) {
			case *ast.CaseClause, *ast.CommClause, *ast.EmptyStmt:
			default:
				in.splices = append(in.splices, s.Insert(statement.Pos(), "_dtplan.Step("+in.place(statement)+"); "))
			}
		}
		return true
	})
	return append(code.ApplySplices(s.Text, in.splices), "\nvar _ = _dtplan.Step\n"...)
}

func (in *instrumenter) register(name, expr string) {
	if expr != "_" {
		in.variables = append(in.variables, fmt.Sprintf("_dtplan.Var(%q, &%s)", name, expr))
	}
}

func (in *instrumenter) place(node ast.Node) string {
	return strconv.Quote(fmt.Sprintf("%s:%d", in.Path, in.Line(node.Pos())))
}

func (in *instrumenter) visit(node ast.Node, parents []ast.Node) bool {
	switch node := node.(type) {
	case *ast.BlockStmt:
		switch parents[len(parents)-1].(type) {
		case *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
		case *ast.FuncDecl, *ast.FuncLit, *ast.ForStmt, *ast.RangeStmt:
			in.steps(node.List, "Enter")
		default:
			in.steps(node.List, "Step")
		}
	case *ast.CaseClause:
		in.steps(node.Body, "Step")
	case *ast.CommClause:
		in.steps(node.Body, "Enter")
	case *ast.AssignStmt:
		// This is how variables of the standard library and of other modules come to be watched.
		for _, target := range node.Lhs {
			if name := in.Qualified(target); name != "" {
				dot := strings.LastIndexByte(name, '.')
				in.register(cmp.Or(in.packageNames[name[:dot]], path.Base(name[:dot]))+name[dot:], in.Spell(target))
			}
		}
	case *ast.FuncDecl:
		in.sharedLocals(node)
	case *ast.CallExpr:
		in.containerLocals(node)
		if in.IsSuiteRun(node) {
			in.splices = append(in.splices, in.Insert(node.Args[1].Pos(), "_dtplan.Fields("),
				in.Insert(node.Args[1].End(), ").("+in.Spell(node.Fun.(*ast.SelectorExpr).X)+".TestingSuite)"))
		}
		if in.Qualified(node.Fun) == "time.Since" && len(node.Args) == 1 {
			in.splices = append(in.splices, in.Insert(node.Args[0].Pos(), "_dtplan.Began("+in.place(node)+", "), in.Insert(node.Args[0].End(), ")"))
		}
		if kind, length := in.wait(node, parents); length != nil {
			in.splices = append(in.splices, in.Insert(length.Pos(), fmt.Sprintf("_dtplan.Wait(%q, %s, ", kind, in.place(node))), in.Insert(length.End(), ")"))
		}
	}
	return true
}

// sharedLocals registers the variables of a test that its subtests use.
func (in *instrumenter) sharedLocals(fn *ast.FuncDecl) {
	if fn.Body == nil || !code.IsTestFunction(code.Function{Source: in.Source, FuncDecl: fn}) {
		return
	}
	inSubtests := map[string]bool{}
	ast.Inspect(fn.Body, func(node ast.Node) bool {
		literal, ok := node.(*ast.FuncLit)
		if !ok || in.Handle(literal.Type) == "" {
			return true
		}
		for each := range ast.Preorder(literal.Body) {
			if ident, ok := each.(*ast.Ident); ok && ident.Name != "_" {
				inSubtests[ident.Name] = true
			}
		}
		return false
	})
	for _, statement := range fn.Body.List {
		for _, name := range code.DeclaredBy(statement) {
			if inSubtests[name] {
				in.splices = append(in.splices, in.Insert(statement.End(), fmt.Sprintf("; _dtplan.Local(%q, &%s)", fn.Name.Name+"."+name, name)))
			}
		}
	}
}

func (in *instrumenter) steps(statements []ast.Stmt, call string) {
	for _, statement := range statements {
		if _, empty := statement.(*ast.EmptyStmt); empty {
			continue
		}
		in.splices = append(in.splices, in.Insert(statement.Pos(), "_dtplan."+call+"("+in.place(statement)+"); "))
		call = "Step"
		switch statement.(type) {
		case *ast.AssignStmt, *ast.IncDecStmt, *ast.ExprStmt:
			// A function may end in a panic instead of a return, but not in a call after one.
			if !strings.HasPrefix(in.Spell(statement), "panic(") {
				in.splices = append(in.splices, in.Insert(statement.End(), "; _dtplan.After("+in.place(statement)+")"))
			}
		}
	}
}

// containerLocals registers the variables of a container, which its specs share.
func (in *instrumenter) containerLocals(call *ast.CallExpr) {
	body := in.NodeBody(call, code.ContainerNode)
	if body == nil {
		return
	}
	for _, statement := range body.Body.List {
		for _, name := range code.DeclaredBy(statement) {
			if name != "_" {
				in.splices = append(in.splices, in.Insert(statement.End(), fmt.Sprintf("; _dtplan.Local(%q, &%s)", code.LastName(call.Fun)+"."+name, name)))
			}
		}
	}
}
