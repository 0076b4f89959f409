package golang

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/runner"
)

// splice replaces the bytes from start to end.
type splice struct {
	start, end int
	text       string
}

func applySplices(text []byte, splices []splice) []byte {
	splices = slices.Clone(splices)
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var out []byte
	done := 0
	for _, s := range splices {
		if s.start >= done {
			out, done = append(append(out, text[done:s.start]...), s.text...), s.end
		}
	}
	return append(out, text[done:]...)
}

// source is a parsed file of the repository.
type source struct {
	// name is the path from the repository's root.
	name string
	text []byte
	file *ast.File
	set  *token.FileSet
	// imports holds import paths by the name that this file gives them.
	imports map[string]string
}

// parseSource takes the names of packages by import path; a missing one is guessed.
func parseSource(set *token.FileSet, name string, text []byte, packageNames map[string]string) (*source, error) {
	file, err := parser.ParseFile(set, name, text, parser.ParseComments)
	if err != nil {
		return nil, err
	}
	s := &source{name, text, file, set, map[string]string{}}
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		local := cmp.Or(packageNames[imported], path.Base(imported))
		if spec.Name != nil {
			local = spec.Name.Name
		}
		s.imports[local] = imported
	}
	return s, nil
}

func (s *source) offset(pos token.Pos) int { return s.set.PositionFor(pos, false).Offset }
func (s *source) line(pos token.Pos) int   { return s.set.PositionFor(pos, false).Line }
func (s *source) isTest() bool             { return strings.HasSuffix(s.name, "_test.go") }

func (s *source) spell(node ast.Node) string {
	return string(s.text[s.offset(node.Pos()):s.offset(node.End())])
}

func (s *source) insert(pos token.Pos, text string) splice {
	return splice{s.offset(pos), s.offset(pos), text}
}

// qualified spells a selector of an imported package as "import/path.Name", and anything else as "".
func (s *source) qualified(expr ast.Expr) string {
	if selector, ok := expr.(*ast.SelectorExpr); ok {
		// The parser resolves local names, so one that it left alone is no variable that hides the import.
		if pkg, ok := selector.X.(*ast.Ident); ok && pkg.Obj == nil && s.imports[pkg.Name] != "" {
			return s.imports[pkg.Name] + "." + selector.Sel.Name
		}
	}
	return ""
}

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
		if in.isSuiteRun(node) {
			in.splices = append(in.splices, in.insert(node.Args[1].Pos(), "_dtplan.Fields("),
				in.insert(node.Args[1].End(), ").("+in.spell(node.Fun.(*ast.SelectorExpr).X)+".TestingSuite)"))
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

// wait returns the argument that says how long a sleep or deadline is.
func (in *instrumenter) wait(call *ast.CallExpr, parents []ast.Node) (runner.SiteKind, ast.Expr) {
	switch name := in.qualified(call.Fun); {
	case len(call.Args) == 1 && (name == "time.Sleep" || name == "time.After" && isBareReceive(parents)):
		if !in.isTest() {
			return "", nil
		}
		if inPollingLoop(parents) {
			return runner.SiteDeadline, call.Args[0]
		}
		return runner.SiteSleep, call.Args[0]
	case len(call.Args) == 1 && (name == "time.After" || name == "time.NewTimer"):
		return runner.SiteDeadline, call.Args[0]
	case len(call.Args) == 2 && name == "context.WithTimeout":
		return runner.SiteDeadline, call.Args[1]
	case len(call.Args) >= 4 && strings.HasPrefix(name, testify) && strings.Contains(name, ".Eventually"):
		return runner.SiteDeadline, call.Args[2]
	}
	return "", nil
}

// isBareReceive reports whether the parents are those of the call in the statement "<-call()", outside any select.
func isBareReceive(parents []ast.Node) bool {
	n := len(parents)
	_, receive := parents[n-1].(*ast.UnaryExpr)
	statement, bare := parents[n-2].(*ast.ExprStmt)
	if !receive || !bare {
		return false
	}
	clause, inSelect := parents[n-3].(*ast.CommClause)
	return !inSelect || clause.Comm != statement
}

// inPollingLoop reports whether the nearest loop around a node can end on a condition other than a count.
func inPollingLoop(parents []ast.Node) bool {
	for _, parent := range slices.Backward(parents) {
		switch loop := parent.(type) {
		case *ast.FuncLit:
			return false
		case *ast.ForStmt:
			_, compound := loop.Cond.(*ast.BinaryExpr)
			counted := loop.Post != nil && compound && loop.Cond.(*ast.BinaryExpr).Op != token.LAND
			return !counted || leavesEarly(loop.Body)
		case *ast.RangeStmt:
			return leavesEarly(loop.Body)
		}
	}
	return false
}

func leavesEarly(body *ast.BlockStmt) bool {
	for node := range ast.Preorder(body) {
		switch node := node.(type) {
		case *ast.ReturnStmt:
			return true
		case *ast.BranchStmt:
			if node.Tok != token.CONTINUE {
				return true
			}
		}
	}
	return false
}
