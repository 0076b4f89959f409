package golang

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"regexp"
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
	case f.scopeCall(change), f.rearmOnce(change):
	}
	// Most victims have several polluters, and those that make the same call are the likeliest.
	alike := f.testsLike(culprit, change, true)
	if len(alike) > 1 {
		f.restoreIn(alike, fmt.Sprintf("in the %d tests that change it so", len(alike)))
	}
	f.restoreIn([]function{culprit}, "in "+report.Code(culprit.Name.Name))
	return report.Code(change.Name) + " cannot be reached from the test; its package needs a way to put it back"
}

// writer returns the test that made a change.
func (f *fixer) writer(change runner.Change) (function, bool) {
	if at, ok := f.statementAt(change.Call); ok && strings.HasPrefix(at.fn.Name.Name, "Test") {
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

// variable is a package-level variable of the repository.
type variable struct {
	*source
	ident *ast.Ident
	// value is its initial value, if it has one.
	value ast.Expr
}

func (f *fixer) variable(state string) (variable, bool) {
	for _, file := range f.sources {
		object := file.file.Scope.Lookup(bareName(state))
		if object == nil || !strings.HasPrefix(state, file.file.Name.Name+".") {
			continue
		}
		if spec, ok := object.Decl.(*ast.ValueSpec); ok {
			i := slices.IndexFunc(spec.Names, func(name *ast.Ident) bool { return name.Name == object.Name })
			found := variable{source: file, ident: spec.Names[i]}
			if len(spec.Values) == len(spec.Names) {
				found.value = spec.Values[i]
			}
			return found, true
		}
	}
	return variable{}, false
}

// reach spells a top-level name of one file's package in another file, or returns "" if it cannot be seen there.
func (f *fixer) reach(d *draft, from, home *source, name string) string {
	if from.isBeside(home) {
		return name
	}
	for _, p := range f.own {
		if importPath, _, _ := strings.Cut(p.ImportPath, " "); token.IsExported(name) && p.Name == home.file.Name.Name && f.relative(p.Dir) == path.Dir(home.name) {
			return d.use(from, importPath) + "." + name
		}
	}
	return ""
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

// testHandle also knows the methods of a testify suite.
func testHandle(test function) string {
	if test.Recv != nil && len(test.Recv.List[0].Names) > 0 {
		return test.Recv.List[0].Names[0].Name + ".T()"
	}
	return test.handle(test.Type)
}

// restoring returns the lines with which a test puts one piece of state back, or "".
func (f *fixer) restoring(d *draft, test function, change runner.Change) string {
	t := testHandle(test)
	switch {
	case change.Kind == runner.StateEnv && t != "":
		return fmt.Sprintf("%s.Setenv(%q, %s.Getenv(%[2]q)) // Puts it back when the test ends.", t, change.Name[1:], d.use(test.source, "os"))
	case change.Kind == runner.StateDir && t != "" && f.allows("go1.24"):
		return t + `.Chdir(".") // Goes back when the test ends.`
	case change.Kind == runner.StateDir:
		dir, os := test.freshName(test.FuncDecl, "startDir"), d.use(test.source, "os")
		return fmt.Sprintf("%s, _ := %s.Getwd()\n%s", dir, os, f.later(t, fmt.Sprintf("_ = %s.Chdir(%s)", os, dir)))
	case change.Kind != runner.StateVariable:
		return ""
	}
	if v, own := f.variable(change.Name); own {
		return f.restoringOwn(d, test, v, change)
	}
	if change.Name == "flag.CommandLine" {
		flag := d.use(test.source, "flag")
		return f.saving(test, flag+".CommandLine") + fmt.Sprintf("\n%s.CommandLine = %[1]s.NewFlagSet(%s.Args[0], %[1]s.ContinueOnError)", flag, d.use(test.source, "os"))
	}
	for name, importPath := range test.imports {
		if change.Name == f.names[importPath]+"."+bareName(change.Name) && token.IsIdentifier(bareName(change.Name)) {
			return f.saving(test, name+"."+bareName(change.Name))
		}
	}
	return ""
}

func oldName(test function, expr string) string {
	name := strings.TrimSuffix(expr[strings.LastIndexByte(expr, '.')+1:], "()")
	return test.freshName(test.FuncDecl, "old"+strings.ToUpper(name[:1])+name[1:])
}

func (f *fixer) saving(test function, expr string) string {
	old := oldName(test, strings.TrimPrefix(expr, "*"))
	return fmt.Sprintf("%s := %s\n%s", old, expr, f.later(testHandle(test), expr+" = "+old))
}

var resetName = regexp.MustCompile(`(?i)^(reset|clear|flush|purge|restore)`)

func (f *fixer) restoringOwn(d *draft, test function, v variable, change runner.Change) string {
	t := testHandle(test)
	for _, fn := range f.functionsBeside(v.source) {
		if !resetName.MatchString(fn.Name.Name) || fn.Type.Params.NumFields()+fn.Type.Results.NumFields() > 0 || !fn.mentions(fn.Body, v.ident.Name) ||
			fn.name == change.Place.File && fn.line(fn.Pos()) <= change.Place.Line && change.Place.Line <= fn.line(fn.End()) {
			continue
		}
		if reset := f.reach(d, test.source, v.source, fn.Name.Name); reset != "" && t != "" && f.allows("go1.14") {
			return t + ".Cleanup(" + reset + ")"
		} else if reset != "" {
			return "defer " + reset + "()"
		}
	}
	name := f.reach(d, test.source, v.source, v.ident.Name)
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
			return f.saving(test, name) + fmt.Sprintf("\n%s = %s.Clone(%[1]s)", name, d.use(test.source, "maps"))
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
	if v.value == nil || !test.isBeside(v.source) {
		return ""
	}
	return f.saving(test, name) + "\n" + name + " = " + f.carry(d, v.source, v.value, test.source)
}

func (f *fixer) functionsBeside(file *source) []function {
	return slices.DeleteFunc(f.functions(), func(fn function) bool { return !fn.isBeside(file) || fn.Recv != nil })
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
func (f *fixer) isReplaced(test function, v variable, change runner.Change) bool {
	if at, ok := f.statementAt(change.Place); ok && assignment(at.Stmt, v.ident.Name) != nil {
		return true
	}
	return assignment(test.Body, v.ident.Name) != nil || slices.ContainsFunc(f.functionsBeside(v.source), func(fn function) bool {
		return calls(test, fn.Name.Name) && assignment(fn.Body, v.ident.Name) != nil
	})
}

// assignment returns the first value, beneath a node, that is assigned to a name.
func assignment(node ast.Node, name string) ast.Expr {
	for each := range ast.Preorder(node) {
		if assign, ok := each.(*ast.AssignStmt); ok && assign.Tok != token.DEFINE {
			if i := slices.IndexFunc(assign.Lhs, func(target ast.Expr) bool { return lastName(target) == name }); i >= 0 {
				return assign.Rhs[min(i, len(assign.Rhs)-1)]
			}
		}
	}
	return nil
}

// assignsParameter reports whether a function is a setter of a variable.
func (f *fixer) assignsParameter(fn function, name string) bool {
	params := fn.Type.Params
	return params.NumFields() == 1 && len(params.List[0].Names) == 1 && lastName(assignment(fn.Body, name)) == params.List[0].Names[0].Name
}

// restoringBySetter goes through another package's setter, with what its getter gives or else the initial value.
func (f *fixer) restoringBySetter(d *draft, test function, v variable) string {
	var setter, getter string
	for _, fn := range f.functionsBeside(v.source) {
		if !fn.Name.IsExported() || len(fn.Body.List) == 0 {
			continue
		}
		last, returns := fn.Body.List[len(fn.Body.List)-1].(*ast.ReturnStmt)
		if f.assignsParameter(fn, v.ident.Name) {
			setter = f.reach(d, test.source, v.source, fn.Name.Name)
		} else if returns && fn.Type.Params.NumFields() == 0 && len(last.Results) == 1 && fn.spell(last.Results[0]) == v.ident.Name {
			getter = f.reach(d, test.source, v.source, fn.Name.Name) + "()"
		}
	}
	switch initial := v.value.(type) {
	case *ast.BasicLit:
		if setter != "" && getter == "" {
			return f.later(testHandle(test), setter+"("+initial.Value+")")
		}
	case *ast.Ident:
		if setter != "" && getter == "" && initial.IsExported() {
			return f.later(testHandle(test), setter+"("+f.reach(d, test.source, v.source, initial.Name)+")")
		}
	}
	if setter == "" || getter == "" {
		return ""
	}
	old := oldName(test, v.ident.Name)
	return fmt.Sprintf("%s := %s\n%s", old, getter, f.later(testHandle(test), setter+"("+old+")"))
}

// carry spells code of one file in another, with the imports that it needs.
func (f *fixer) carry(d *draft, from *source, node ast.Node, to *source) string {
	var splices []splice
	start := from.offset(node.Pos())
	for each := range ast.Preorder(node) {
		if selector, ok := each.(*ast.SelectorExpr); ok && from.qualified(selector) != "" {
			splices = append(splices, splice{from.offset(selector.X.Pos()) - start, from.offset(selector.X.End()) - start, d.use(to, from.imports[lastName(selector.X)])})
		}
	}
	return string(applySplices([]byte(from.spell(node)), splices))
}

// copySetUp gives a brittle test the statements that it relied on another test to run.
func (f *fixer) copySetUp() string {
	victim, ok := f.test(f.Test)
	if !ok || len(f.State) == 0 {
		return "the state that it needs was not found"
	}
	d := newDraft()
	var lines, names []string
	for _, change := range f.State {
		at, ok := f.portable(victim, change.Place, change.Call)
		if !ok {
			return "what sets " + report.Code(change.Name) + " uses the other test's own variables; move it to a helper that both call"
		}
		statement := f.carry(d, at.source, at.Stmt, victim.source)
		if change.Kind == runner.StateEnv && testHandle(victim) != "" && strings.HasPrefix(statement, "os.Setenv(") {
			statement = testHandle(victim) + strings.TrimPrefix(statement, "os")
		} else if assignment(at.Stmt, bareName(change.Name)) != nil {
			// Set-up of its own must not make it a polluter.
			statement = strings.TrimPrefix(f.restoring(d, victim, change)+"\n", "\n") + statement
		}
		if !slices.Contains(lines, statement) {
			lines = append(lines, statement)
		}
		names = append(names, report.Code(change.Name))
	}
	d.addAtStart(victim, strings.Join(lines, "\n"))
	f.offer(d, "set %s in the test itself", strings.Join(names, " and "))
	return ""
}

// portable returns the first statement of a test file, at one of the places, that would mean the same in another test.
func (f *fixer) portable(to function, places ...report.Place) (located, bool) {
	for _, place := range places {
		at, ok := f.statementAt(place)
		if !ok || !at.isTest() || !at.isBeside(to.source) {
			continue
		}
		local := false
		for node := range ast.Preorder(at.Stmt) {
			if ident, is := node.(*ast.Ident); is && ident.Obj != nil && ident.Name != testHandle(to) {
				declared := ident.Obj.Pos()
				local = local || declared > at.fn.Name.End() && declared < at.Pos()
			}
		}
		if assign, is := at.Stmt.(*ast.AssignStmt); !local && (!is || assign.Tok != token.DEFINE) {
			return at, true
		}
	}
	return located{}, false
}
