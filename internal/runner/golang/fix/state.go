package fix

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang/code"
	"github.com/org/dtplan-action/internal/runner/golang/golog"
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
	case strings.HasPrefix(change.Name, golog.TopLevel(f.Test)+"."):
		return "the subtests share " + report.Code(golog.BareName(change.Name)) + "; give each one its own"
	case f.SpecPlace != nil && code.ContainerNode.MatchString(strings.Split(change.Name, ".")[0]):
		return "the specs share " + report.Code(golog.BareName(change.Name)) + "; give it its value in a `BeforeEach`"
	case f.renewField(change):
		return "give " + report.Code(golog.BareName(change.Name)) + " a fresh value in `SetupTest`"
	case f.scopeCall(change), f.rearmOnce(change):
	}
	// Most victims have several polluters, and those that make the same call are the likeliest.
	alike := f.testsLike(culprit, change, true)
	if len(alike) > 1 {
		f.restoreIn(alike, fmt.Sprintf("in the %d tests that change it so", len(alike)))
	}
	f.restoreIn([]code.Function{culprit}, "in "+report.Code(culprit.Name.Name))
	if v, own := f.variable(change.Name); own && f.reach(newDraft(), culprit.Source, v.Source, v.ident.Name) != "" {
		return report.Code(change.Name) + " is changed in place, and dtplan knows no way to copy it or make a fresh one; give each test its own"
	}
	return report.Code(change.Name) + " cannot be reached from the test; its package needs a way to put it back"
}

// writer returns the test that made a change, or the subtest if the victim is beneath the same test.
func (f *fixer) writer(change runner.Change) (code.Function, bool) {
	if at, ok := f.statementAt(change.Call); ok && (strings.HasPrefix(at.fn.Name.Name, "Test") || at.SpecHandle(at.inner.Type) != "") {
		if (f.SpecPlace != nil || strings.HasPrefix(f.Test, at.fn.Name.Name+"/")) && at.Handle(at.inner.Type) != "" {
			return code.Function{Source: at.Source, FuncDecl: &ast.FuncDecl{Name: ast.NewIdent(f.Culprits[len(f.Culprits)-1]), Type: at.inner.Type, Body: at.inner.Body}}, true
		}
		return code.Function{Source: at.Source, FuncDecl: at.fn}, true
	}
	if len(f.Culprits) == 0 {
		return code.Function{}, false
	}
	return f.test(f.Culprits[len(f.Culprits)-1])
}

// testsLike returns the culprit and the tests that, as it does, call a helper which changes the state.
func (f *fixer) testsLike(culprit code.Function, change runner.Change, unlessRestored bool) []code.Function {
	name := golog.BareName(change.Name)
	write, _ := f.statementAt(change.Place)
	helpers := slices.DeleteFunc(f.functions(), func(fn code.Function) bool {
		changes := fn.IsTest() && (fn.FuncDecl == write.fn || assignment(fn.Body, name) != nil) || f.assignsParameter(fn, name)
		return !changes || fn.Recv != nil || !code.Calls(culprit, fn.Name.Name)
	})
	return slices.DeleteFunc(f.functions(), func(fn code.Function) bool {
		return fn.FuncDecl != culprit.FuncDecl && !slices.ContainsFunc(helpers, func(helper code.Function) bool {
			return code.IsTestFunction(fn) && code.Calls(fn, helper.Name.Name) && (!unlessRestored || !restores(fn, helper.Name.Name, name))
		})
	})
}

// restores reports whether a function has a defer or a clean-up that mentions one of the names.
func restores(fn code.Function, names ...string) bool {
	for node := range ast.Preorder(fn.Body) {
		call, isCall := node.(*ast.CallExpr)
		_, deferred := node.(*ast.DeferStmt)
		if (deferred || isCall && code.LastName(call.Fun) == "Cleanup") && slices.ContainsFunc(names, func(name string) bool { return fn.Mentions(node, name) }) {
			return true
		}
	}
	return false
}

// scopeCall swaps a test's own os.Setenv or os.Chdir for the testing package's, which undoes itself.
func (f *fixer) scopeCall(change runner.Change) bool {
	at, ok := f.statementAt(change.Place)
	if !ok || !at.IsTest() || at.Handle(at.inner.Type) == "" || len(f.State) > 1 {
		return false
	}
	for name, release := range map[string]string{"Setenv": "go1.17", "Chdir": "go1.24"} {
		call := at.CallOf(at.Stmt, "os."+name)
		if call != nil && f.allows(release) && onlyCalls(at.Stmt, call) {
			d := newDraft()
			d.replace(at.Source, at.Stmt, at.Handle(at.inner.Type)+"."+name+string(at.Text[at.Offset(call.Lparen):at.Offset(call.End())]))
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
		return outer == call || outer != nil && code.LastName(outer.Fun) == "NoError"
	case *ast.AssignStmt:
		return statement.Rhs[0] == call && code.LastName(statement.Lhs[0]) == "_"
	case *ast.IfStmt:
		init, ok := statement.Init.(*ast.AssignStmt)
		return ok && init.Rhs[0] == call && init.Tok == token.DEFINE && statement.Else == nil
	}
	return false
}

func (f *fixer) removeFile(change runner.Change) {
	at, ok := f.statementAt(change.Place)
	if !ok || !at.IsTest() || at.Handle(at.inner.Type) == "" {
		return
	}
	if call := at.CallOf(at.Stmt, "os.WriteFile", "os.Create", "os.OpenFile", "io/ioutil.WriteFile"); call != nil {
		d := newDraft()
		cleanUp := f.later(at.Handle(at.inner.Type), d.use(at.Source, "os")+".Remove("+at.Spell(call.Args[0])+")")
		d.splices[at.Source] = []code.Splice{at.Insert(at.Pos(), cleanUp+"\n")}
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
	name := f.reach(d, victim.Source, v.Source, v.ident.Name)
	if name != "" {
		d.addAtStart(victim, fmt.Sprintf("%s = %s.Once{} // An earlier test may have used it up.", name, d.use(victim.Source, "sync")))
		f.offer(d, "give the test a fresh %s", report.Code(change.Name))
	}
	return name != ""
}

func (f *fixer) typeOf(v variable) types.Type {
	if object := f.types(v.Source).Defs[v.ident]; object != nil {
		return object.Type()
	}
	return types.Typ[types.Invalid]
}

func (f *fixer) restoreIn(tests []code.Function, where string) {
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
