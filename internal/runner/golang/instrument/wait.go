package instrument

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang/code"
	"github.com/org/dtplan-action/internal/runner/golang/hook"
)

// wait returns the argument that says how long a sleep or deadline is.
func (in *instrumenter) wait(call *ast.CallExpr, parents []ast.Node) (runner.SiteKind, ast.Expr) {
	switch name := in.Qualified(call.Fun); {
	case len(call.Args) == 1 && (name == "time.Sleep" || name == "time.After" && isBareReceive(parents)):
		if !in.IsTest() {
			return "", nil
		}
		if inPollingLoop(parents) {
			return hook.KindPoll, call.Args[0]
		}
		return runner.SiteSleep, call.Args[0]
	case len(call.Args) == 1 && (name == "time.After" || name == "time.NewTimer"):
		return runner.SiteDeadline, call.Args[0]
	case len(call.Args) == 1 && in.isNowPlus(call):
		return runner.SiteDeadline, call.Args[0]
	case len(call.Args) == 2 && name == "context.WithTimeout":
		return runner.SiteDeadline, call.Args[1]
	case len(call.Args) >= 4 && strings.HasPrefix(name, code.Testify) && strings.Contains(name, ".Eventually"):
		return runner.SiteDeadline, call.Args[2]
	}
	return "", nil
}

// isNowPlus matches time.Now().Add(d).
func (in *instrumenter) isNowPlus(call *ast.CallExpr) bool {
	method, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || method.Sel.Name != "Add" {
		return false
	}
	now, ok := method.X.(*ast.CallExpr)
	return ok && in.Qualified(now.Fun) == "time.Now"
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
