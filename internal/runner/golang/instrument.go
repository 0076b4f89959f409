package golang

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"path"
	"strconv"
	"strings"
)

// withHookImport makes the hook start before this file's package does.
func (s *source) withHookImport() []byte {
	return applySplices(s.text, []splice{s.insert(s.file.Name.End(), `; import _ "`+hookPath+`"`)})
}

// instrumenter adds calls of the hook to a file, each on the line that it speaks of, so that no line moves.
type instrumenter struct {
	*source
	packageNames map[string]string
	splices      []splice
	variables    []string
}

func (s *source) instrumented(packageNames map[string]string) []byte {
	in := &instrumenter{source: s, packageNames: packageNames}
	in.splices = append(in.splices, s.insert(s.file.Name.End(), `; import _dtplan "`+hookPath+`"`))
	for _, decl := range s.file.Decls {
		if general, ok := decl.(*ast.GenDecl); ok && general.Tok == token.VAR {
			for _, spec := range general.Specs {
				for _, name := range spec.(*ast.ValueSpec).Names {
					in.register(s.file.Name.Name+"."+name.Name, name.Name)
				}
			}
		}
	}
	ast.PreorderStack(s.file, nil, in.visit)
	return fmt.Appendf(applySplices(s.text, in.splices), "\nvar _ = _dtplan.Step\nfunc init() { %s }\n", strings.Join(in.variables, "; "))
}

// stepped returns a file whose statements can be held, and which has no other hooks.
func (s *source) stepped() []byte {
	in := &instrumenter{source: s, splices: []splice{s.insert(s.file.Name.End(), `; import _dtplan "`+hookPath+`"`)}}
	ast.PreorderStack(s.file, nil, func(node ast.Node, _ []ast.Node) bool {
		for _, statement := range statementsOf(node) {
			switch statement.(type) {
			case *ast.CaseClause, *ast.CommClause, *ast.EmptyStmt:
			default:
				in.splices = append(in.splices, s.insert(statement.Pos(), "_dtplan.Step("+in.place(statement)+"); "))
			}
		}
		return true
	})
	return append(applySplices(s.text, in.splices), "\nvar _ = _dtplan.Step\n"...)
}

func (in *instrumenter) register(name, expr string) {
	if expr != "_" {
		in.variables = append(in.variables, fmt.Sprintf("_dtplan.Var(%q, &%s)", name, expr))
	}
}

func (in *instrumenter) place(node ast.Node) string {
	return strconv.Quote(fmt.Sprintf("%s:%d", in.name, in.line(node.Pos())))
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
			if name := in.qualified(target); name != "" {
				dot := strings.LastIndexByte(name, '.')
				in.register(cmp.Or(in.packageNames[name[:dot]], path.Base(name[:dot]))+name[dot:], in.spell(target))
			}
		}
	case *ast.FuncDecl:
		in.sharedLocals(node)
	case *ast.CallExpr:
		in.containerLocals(node)
		if in.isSuiteRun(node) {
			in.splices = append(in.splices, in.insert(node.Args[1].Pos(), "_dtplan.Fields("),
				in.insert(node.Args[1].End(), ").("+in.spell(node.Fun.(*ast.SelectorExpr).X)+".TestingSuite)"))
		}
		if in.qualified(node.Fun) == "time.Since" && len(node.Args) == 1 {
			in.splices = append(in.splices, in.insert(node.Args[0].Pos(), "_dtplan.Began("+in.place(node)+", "), in.insert(node.Args[0].End(), ")"))
		}
		if kind, length := in.wait(node, parents); length != nil {
			in.splices = append(in.splices, in.insert(length.Pos(), fmt.Sprintf("_dtplan.Wait(%q, %s, ", kind, in.place(node))), in.insert(length.End(), ")"))
		}
	}
	return true
}

func (s *source) isSuiteRun(call *ast.CallExpr) bool {
	return s.qualified(call.Fun) == testify+"suite.Run" && len(call.Args) == 2
}

// sharedLocals registers the variables of a test that its subtests use.
func (in *instrumenter) sharedLocals(fn *ast.FuncDecl) {
	if fn.Body == nil || !isTestFunction(function{in.source, fn}) {
		return
	}
	inSubtests := map[string]bool{}
	ast.Inspect(fn.Body, func(node ast.Node) bool {
		literal, ok := node.(*ast.FuncLit)
		if !ok || in.handle(literal.Type) == "" {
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
		for _, name := range declaredBy(statement) {
			if inSubtests[name] {
				in.splices = append(in.splices, in.insert(statement.End(), fmt.Sprintf("; _dtplan.Local(%q, &%s)", fn.Name.Name+"."+name, name)))
			}
		}
	}
}

func declaredBy(statement ast.Stmt) []string {
	var names []string
	switch statement := statement.(type) {
	case *ast.AssignStmt:
		for _, target := range statement.Lhs {
			if statement.Tok == token.DEFINE {
				names = append(names, lastName(target))
			}
		}
	case *ast.DeclStmt:
		if general, ok := statement.Decl.(*ast.GenDecl); ok && general.Tok == token.VAR {
			for _, spec := range general.Specs {
				for _, name := range spec.(*ast.ValueSpec).Names {
					names = append(names, name.Name)
				}
			}
		}
	}
	return names
}

func (in *instrumenter) steps(statements []ast.Stmt, call string) {
	for _, statement := range statements {
		if _, empty := statement.(*ast.EmptyStmt); empty {
			continue
		}
		in.splices = append(in.splices, in.insert(statement.Pos(), "_dtplan."+call+"("+in.place(statement)+"); "))
		call = "Step"
		switch statement.(type) {
		case *ast.AssignStmt, *ast.IncDecStmt, *ast.ExprStmt:
			// A function may end in a panic instead of a return, but not in a call after one.
			if !strings.HasPrefix(in.spell(statement), "panic(") {
				in.splices = append(in.splices, in.insert(statement.End(), "; _dtplan.After("+in.place(statement)+")"))
			}
		}
	}
}
