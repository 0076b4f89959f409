package golang

import (
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// fixer makes the patches for one diagnosis.
type fixer struct {
	*suite
	runner.Diagnosis
	set     *token.FileSet
	sources []*source
	checked map[string]*types.Info
	patches []runner.Patch
}

// fixes offer patches for a cause. Each returns why it has none, if it knows.
var fixes = map[string]func(*fixer) (blocker string){
	report.CausePolluter:      (*fixer).restoreState,
	report.CauseNonIdempotent: (*fixer).restoreState,
	report.CauseBrittle:       (*fixer).copySetUp,
	report.CauseIteration:     (*fixer).sortIteration,
	report.CauseSeed:          (*fixer).seedGenerator,
	report.CauseClock:         (*fixer).pinClock,
	report.CauseTimezone:      (*fixer).pinZone,
	report.CauseAsyncWait:     (*fixer).awaitCondition,
	report.CauseRace:          (*fixer).configureBeforeStart,
	report.CauseParallel:      (*fixer).runSerially,
	report.CauseInterleaving:  (*fixer).awaitRead,
	report.CausePort:          (*fixer).bindAnyPort,
	report.CauseTimeout:       because("how long the work may take is for its owner to say; lengthen the deadline, or use a fake clock"),
	report.CauseLeak:          because(stopGoroutine),
	report.CauseNetwork:       because("serve the reply from `httptest.NewServer`, or put the test behind a build tag"),
}

const stopGoroutine = "the goroutine needs a way to be stopped, and the test must wait for it in `t.Cleanup`"

func because(blocker string) func(*fixer) string { return func(*fixer) string { return blocker } }

func (s *suite) Patches(_ context.Context, d runner.Diagnosis) ([]runner.Patch, string) {
	fix := fixes[d.Cause]
	if fix == nil {
		return nil, ""
	}
	f := &fixer{suite: s, Diagnosis: d, set: token.NewFileSet(), checked: map[string]*types.Info{}}
	f.sources = s.parseAll(f.set)
	if blocker := fix(f); len(f.patches) == 0 {
		return nil, blocker
	}
	return f.patches, ""
}

// allows reports whether the module may use what a Go release brought.
func (f *fixer) allows(release string) bool {
	return f.pkg.Module != nil && f.pkg.Module.GoVersion != "" && atLeast("go"+f.pkg.Module.GoVersion, release)
}

func (f *fixer) source(name string) *source {
	if i := slices.IndexFunc(f.sources, func(s *source) bool { return s.name == name }); i >= 0 {
		return f.sources[i]
	}
	return nil
}

// packageOf returns the files that are compiled together with one.
func (f *fixer) packageOf(file *source) []*source {
	return slices.DeleteFunc(slices.Clone(f.sources), func(other *source) bool { return !file.isBeside(other) })
}

func (s *source) isBeside(other *source) bool {
	return path.Dir(s.name) == path.Dir(other.name) && s.file.Name.Name == other.file.Name.Name
}

// types checks a file's package. What cannot be imported is left without a type.
func (f *fixer) types(file *source) *types.Info {
	key := path.Dir(file.name) + " " + file.file.Name.Name
	if f.checked[key] != nil {
		return f.checked[key]
	}
	var files []*ast.File
	for _, each := range f.packageOf(file) {
		files = append(files, each.file)
	}
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	config := types.Config{Error: func(error) {}, FakeImportC: true, Importer: f.importer}
	_, _ = config.Check(file.file.Name.Name, f.set, files, info)
	f.checked[key] = info
	return info
}

// function is a top-level function.
type function struct {
	*source
	*ast.FuncDecl
}

func (f *fixer) functions() []function { return functionsOf(f.sources) }

func functionsOf(files []*source) []function {
	var all []function
	for _, file := range files {
		for _, decl := range file.file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil {
				all = append(all, function{file, fn})
			}
		}
	}
	return all
}

// test returns the function of a test, or of the top-level test above a subtest. A suite's method counts as a test.
func (f *fixer) test(name string) (found function, ok bool) {
	if f.specs {
		return f.specFunction(name)
	}
	for _, fn := range f.functions() {
		switch {
		case !fn.isTest():
		case fn.Recv != nil && name == topLevel(name)+"/"+fn.Name.Name:
			return fn, true
		case fn.Recv == nil && fn.Name.Name == topLevel(name):
			found, ok = fn, true
		}
	}
	return found, ok
}

// located is a statement, with what holds it.
type located struct {
	*source
	ast.Stmt
	// block holds it and its neighbours. fn is the top-level function, and inner the nearest one's type and body.
	block []ast.Stmt
	fn    *ast.FuncDecl
	inner *ast.FuncLit
}

// statementAt returns the innermost statement of a block that spans a line.
func (f *fixer) statementAt(place report.Place) (found located, ok bool) {
	file := f.source(place.File)
	if file == nil {
		return found, false
	}
	var fn *ast.FuncDecl
	ast.PreorderStack(file.file, nil, func(node ast.Node, parents []ast.Node) bool {
		if file.line(node.Pos()) > place.Line || file.line(node.End()) < place.Line || ok && file.line(found.Pos()) == place.Line {
			return false
		}
		if decl, is := node.(*ast.FuncDecl); is {
			fn = decl
		} else if literal, is := node.(*ast.FuncLit); is && fn == nil {
			fn = &ast.FuncDecl{Name: ast.NewIdent("_"), Type: literal.Type, Body: literal.Body}
		}
		if statement, is := node.(ast.Stmt); is && fn != nil && statementsOf(parents[len(parents)-1]) != nil {
			found, ok = located{file, statement, statementsOf(parents[len(parents)-1]), fn, &ast.FuncLit{Type: fn.Type, Body: fn.Body}}, true
			for _, parent := range parents {
				if literal, is := parent.(*ast.FuncLit); is {
					found.inner = literal
				}
			}
		}
		return true
	})
	return found, ok
}

func statementsOf(node ast.Node) []ast.Stmt {
	switch node := node.(type) {
	case *ast.BlockStmt:
		return node.List
	case *ast.CaseClause:
		return node.Body
	case *ast.CommClause:
		return node.Body
	}
	return nil
}

func (l located) following() []ast.Stmt { return l.block[slices.Index(l.block, l.Stmt)+1:] }

// callOf returns the first call, beneath a node, of a function of an imported package.
func (s *source) callOf(node ast.Node, names ...string) *ast.CallExpr {
	for each := range ast.Preorder(node) {
		if call, ok := each.(*ast.CallExpr); ok && slices.Contains(names, s.qualified(call.Fun)) {
			return call
		}
	}
	return nil
}

// handle returns how a function spells its *testing.T, or "".
func (s *source) handle(signature *ast.FuncType) string {
	for _, field := range signature.Params.List {
		typ := field.Type
		if pointer, ok := typ.(*ast.StarExpr); ok {
			typ = pointer.X
		}
		if name := s.qualified(typ); (name == "testing.T" || name == "testing.TB") && len(field.Names) > 0 && field.Names[0].Name != "_" {
			return field.Names[0].Name
		}
	}
	return s.specHandle(signature)
}

// mentions reports whether a name occurs beneath a node.
func (s *source) mentions(node ast.Node, name string) bool {
	for each := range ast.Preorder(node) {
		if ident, ok := each.(*ast.Ident); ok && ident.Name == name {
			return true
		}
	}
	return false
}

// freshName returns a name that a function does not use yet.
func (s *source) freshName(fn ast.Node, name string) string {
	for n, base := 2, name; s.mentions(fn, name); n++ {
		name = base + strconv.Itoa(n)
	}
	return name
}

// later returns a statement that runs another as the test ends.
func (f *fixer) later(handle, statement string) string {
	if prefix, isSpec := strings.CutSuffix(handle, ginkgoHandle); isSpec {
		return fmt.Sprintf("%sDeferCleanup(func() { %s })", prefix, statement)
	}
	if handle != "" && f.allows("go1.14") {
		return fmt.Sprintf("%s.Cleanup(func() { %s })", handle, statement)
	}
	return fmt.Sprintf("defer func() { %s }()", statement)
}
