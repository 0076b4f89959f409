package code

import (
	"go/ast"
	"maps"
	"slices"
)

// callDepth is how many calls away from a test a write may be. Calls are followed by name alone, so with more nearly
// every test would be a suspect.
const callDepth = 2

var sharedWrites = []string{"os.Setenv", "os.Unsetenv", "os.Clearenv", "os.Chdir", "math/rand.Seed", "flag.Set", "log.SetOutput", "log.SetFlags"}

// StateWriters returns the names of the functions that seem to write state which outlasts a test. It is a guess, which
// only decides what is tried first.
func StateWriters(files []*Source) map[string]bool {
	globals := map[string]bool{}
	for _, file := range files {
		for name, object := range file.File.Scope.Objects {
			globals[name] = globals[name] || object.Kind == ast.Var
		}
	}
	writers, functions := map[string]bool{}, FunctionsOf(files)
	for _, fn := range functions {
		if fn.writesShared(globals) {
			writers[fn.Name.Name] = true
		}
	}
	for range callDepth {
		known := maps.Clone(writers)
		for _, fn := range functions {
			for node := range ast.Preorder(fn.Body) {
				if call, ok := node.(*ast.CallExpr); ok && known[LastName(call.Fun)] {
					writers[fn.Name.Name] = true
				}
			}
		}
	}
	return writers
}

func (fn Function) writesShared(globals map[string]bool) bool {
	for node := range ast.Preorder(fn.Body) {
		var targets []ast.Expr
		switch node := node.(type) {
		case *ast.AssignStmt:
			targets = node.Lhs
		case *ast.IncDecStmt:
			targets = []ast.Expr{node.X}
		case *ast.CallExpr:
			if slices.Contains(sharedWrites, fn.Qualified(node.Fun)) {
				return true
			}
			if method, ok := node.Fun.(*ast.SelectorExpr); ok && slices.Contains([]string{"Do", "Store", "Add", "Set", "Register"}, method.Sel.Name) {
				targets = []ast.Expr{method.X}
			}
		}
		if slices.ContainsFunc(targets, func(target ast.Expr) bool { return fn.isShared(target, globals) }) {
			return true
		}
	}
	return false
}

// isShared reports whether an expression is a package-level variable, or a part of one.
func (fn Function) isShared(expr ast.Expr, globals map[string]bool) bool {
	switch expr := expr.(type) {
	case *ast.Ident:
		return globals[expr.Name] && (expr.Obj == nil || expr.Obj == fn.File.Scope.Lookup(expr.Name))
	case *ast.SelectorExpr:
		return fn.Qualified(expr) != "" || fn.isShared(expr.X, globals)
	case *ast.IndexExpr:
		return fn.isShared(expr.X, globals)
	case *ast.StarExpr:
		return fn.isShared(expr.X, globals)
	}
	return false
}
