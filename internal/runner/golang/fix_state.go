package golang

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// restoreState makes the test that changes state put it back.
func (f *fixer) restoreState() string {
	if len(f.State) == 0 || f.State[0].Place.File == "" {
		return "the state that passes between the tests was not found"
	}
	change := f.State[0]
	culprit, ok := f.writer(change)
	switch {
	case change.Kind == runner.StateTask:
		return stopGoroutine
	case !ok:
		return ""
	case change.Kind == runner.StateFile:
		f.removeFile(change)
		return "let the test write " + report.Code(change.Name) + " under `t.TempDir()`"
	case strings.HasPrefix(change.Name, topLevel(f.Test)+"."):
		return "the subtests share " + report.Code(bareName(change.Name)) + "; give each one its own"
	case f.specs && containerNode.MatchString(strings.Split(change.Name, ".")[0]):
		return "the specs share " + report.Code(bareName(change.Name)) + "; give it its value in a `BeforeEach`"
	case f.renewField(change):
		return "give " + report.Code(bareName(change.Name)) + " a fresh value in `SetupTest`"
	case f.scopeCall(change), f.rearmOnce(change):
	}
	// Most victims have several polluters, and those that make the same call are the likeliest.
	alike := f.testsLike(culprit, change, true)
	if len(alike) > 1 {
		f.restoreIn(alike, fmt.Sprintf("in the %d tests that change it so", len(alike)))
	}
	f.restoreIn([]function{culprit}, "in "+report.Code(culprit.Name.Name))
	if v, own := f.variable(change.Name); own && f.reach(newDraft(), culprit.source, v.source, v.ident.Name) != "" {
		return report.Code(change.Name) + " is changed in place, and dtplan knows no way to copy it or make a fresh one; give each test its own"
	}
	return report.Code(change.Name) + " cannot be reached from the test; its package needs a way to put it back"
}

// writer returns the test that made a change, or the subtest if the victim is beneath the same test.
func (f *fixer) writer(change runner.Change) (function, bool) {
	if at, ok := f.statementAt(change.Call); ok && (strings.HasPrefix(at.fn.Name.Name, "Test") || at.specHandle(at.inner.Type) != "") {
		if (f.specs || strings.HasPrefix(f.Test, at.fn.Name.Name+"/")) && at.handle(at.inner.Type) != "" {
			return function{at.source, &ast.FuncDecl{Name: ast.NewIdent(f.Culprits[len(f.Culprits)-1]), Type: at.inner.Type, Body: at.inner.Body}}, true
		}
		return function{at.source, at.fn}, true
	}
	if len(f.Culprits) == 0 {
		return function{}, false
	}
	return f.test(f.Culprits[len(f.Culprits)-1])
}

// testsLike returns the culprit and the tests that, as it does, call a helper which changes the state.
func (f *fixer) testsLike(culprit function, change runner.Change, unlessRestored bool) []function {
	name := bareName(change.Name)
	write, _ := f.statementAt(change.Place)
	helpers := slices.DeleteFunc(f.functions(), func(fn function) bool {
		changes := fn.isTest() && (fn.FuncDecl == write.fn || assignment(fn.Body, name) != nil) || f.assignsParameter(fn, name)
		return !changes || fn.Recv != nil || !calls(culprit, fn.Name.Name)
	})
	return slices.DeleteFunc(f.functions(), func(fn function) bool {
		return fn.FuncDecl != culprit.FuncDecl && !slices.ContainsFunc(helpers, func(helper function) bool {
			return isTestFunction(fn) && calls(fn, helper.Name.Name) && (!unlessRestored || !restores(fn, helper.Name.Name, name))
		})
	})
}

func isTestFunction(fn function) bool {
	return fn.isTest() && strings.HasPrefix(fn.Name.Name, "Test") && fn.Name.Name != "TestMain"
}

func calls(fn function, name string) bool {
	for node := range ast.Preorder(fn.Body) {
		if call, ok := node.(*ast.CallExpr); ok && lastName(call.Fun) == name {
			return true
		}
	}
	return false
}

// restores reports whether a function has a defer or a clean-up that mentions one of the names.
func restores(fn function, names ...string) bool {
	for node := range ast.Preorder(fn.Body) {
		call, isCall := node.(*ast.CallExpr)
		_, deferred := node.(*ast.DeferStmt)
		if (deferred || isCall && lastName(call.Fun) == "Cleanup") && slices.ContainsFunc(names, func(name string) bool { return fn.mentions(node, name) }) {
			return true
		}
	}
	return false
}

func lastName(expr ast.Expr) string {
	switch expr := expr.(type) {
	case *ast.Ident:
		return expr.Name
	case *ast.SelectorExpr:
		return expr.Sel.Name
	}
	return ""
}

// scopeCall swaps a test's own os.Setenv or os.Chdir for the testing package's, which undoes itself.
func (f *fixer) scopeCall(change runner.Change) bool {
	at, ok := f.statementAt(change.Place)
	if !ok || !at.isTest() || at.handle(at.inner.Type) == "" || len(f.State) > 1 {
		return false
	}
	for name, release := range map[string]string{"Setenv": "go1.17", "Chdir": "go1.24"} {
		call := at.callOf(at.Stmt, "os."+name)
		if call != nil && f.allows(release) && onlyCalls(at.Stmt, call) {
			d := newDraft()
			d.replace(at.source, at.Stmt, at.handle(at.inner.Type)+"."+name+string(at.text[at.offset(call.Lparen):at.offset(call.End())]))
			f.offer(d, "use `t.%s`, which puts %s back", name, report.Code(change.Name))
			return true
		}
	}
	return false
}

// onlyCalls reports whether a statement does no more than make a call and perhaps check its error.
func onlyCalls(statement ast.Stmt, call *ast.CallExpr) bool {
	switch statement := statement.(type) {
	case *ast.ExprStmt:
		outer, _ := statement.X.(*ast.CallExpr)
		return outer == call || outer != nil && lastName(outer.Fun) == "NoError"
	case *ast.AssignStmt:
		return statement.Rhs[0] == call && lastName(statement.Lhs[0]) == "_"
	case *ast.IfStmt:
		init, ok := statement.Init.(*ast.AssignStmt)
		return ok && init.Rhs[0] == call && init.Tok == token.DEFINE && statement.Else == nil
	}
	return false
}

func (f *fixer) removeFile(change runner.Change) {
	at, ok := f.statementAt(change.Place)
	if !ok || !at.isTest() || at.handle(at.inner.Type) == "" {
		return
	}
	if call := at.callOf(at.Stmt, "os.WriteFile", "os.Create", "os.OpenFile", "io/ioutil.WriteFile"); call != nil {
		d := newDraft()
		cleanUp := f.later(at.handle(at.inner.Type), d.use(at.source, "os")+".Remove("+at.spell(call.Args[0])+")")
		d.splices[at.source] = []splice{at.insert(at.Pos(), cleanUp+"\n")}
		f.offer(d, "remove %s when the test ends", report.Code(change.Name))
	}
}

// rearmOnce gives the victim a fresh sync.Once, which holds against every test that fires it.
func (f *fixer) rearmOnce(change runner.Change) bool {
	v, known := f.variable(change.Name)
	victim, found := f.test(f.Test)
	if !known || !found || len(f.State) > 1 || f.typeOf(v).String() != "sync.Once" {
		return false
	}
	d := newDraft()
	name := f.reach(d, victim.source, v.source, v.ident.Name)
	if name != "" {
		d.addAtStart(victim, fmt.Sprintf("%s = %s.Once{} // An earlier test may have used it up.", name, d.use(victim.source, "sync")))
		f.offer(d, "give the test a fresh %s", report.Code(change.Name))
	}
	return name != ""
}

func (f *fixer) typeOf(v variable) types.Type {
	if object := f.types(v.source).Defs[v.ident]; object != nil {
		return object.Type()
	}
	return types.Typ[types.Invalid]
}

func (f *fixer) restoreIn(tests []function, where string) {
	d := newDraft()
	var names []string
	for _, change := range f.State {
		names = append(names, report.Code(change.Name))
	}
	for _, test := range tests {
		var paragraphs []string
		for _, change := range f.State {
			paragraphs = append(paragraphs, f.restoring(d, test, change))
		}
		if slices.Contains(paragraphs, "") {
			return
		}
		d.addAtStart(test, strings.Join(paragraphs, "\n"))
	}
	f.offer(d, "restore %s %s", strings.Join(names, " and "), where)
}
