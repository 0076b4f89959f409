// Package fix writes the patches for a Go test's proven cause.
package fix

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang/code"
	"github.com/org/dtplan-action/internal/runner/golang/gocmd"
	"github.com/org/dtplan-action/internal/runner/golang/golog"
)

// Package is the code that goes into a test binary.
type Package struct {
	// Root is the repository's root, and Tested the package whose tests these are.
	Root   string
	Tested gocmd.Listed
	// Own lists the repository's packages, and Sources holds their files, which are in Set.
	Own     []gocmd.Listed
	Set     *token.FileSet
	Sources []*code.Source
	// Names holds all packages' names by import path.
	Names    map[string]string
	Importer types.Importer
	// SpecPlace, if the tests are Ginkgo's specs, says where each is declared.
	SpecPlace func(name string) report.Place
}

// fixer makes the patches for one diagnosis.
type fixer struct {
	Package
	runner.Diagnosis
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

// Patches proposes fixes, best first. With none, it may say why.
func Patches(p Package, d runner.Diagnosis) ([]runner.Patch, string) {
	fix := fixes[d.Cause]
	if fix == nil {
		return nil, ""
	}
	f := &fixer{Package: p, Diagnosis: d, checked: map[string]*types.Info{}}
	if blocker := fix(f); len(f.patches) == 0 {
		return nil, blocker
	}
	return f.patches, ""
}

// allows reports whether the module may use what a Go release brought.
func (f *fixer) allows(release string) bool {
	return f.Tested.Module != nil && f.Tested.Module.GoVersion != "" && gocmd.AtLeast("go"+f.Tested.Module.GoVersion, release)
}

func (f *fixer) source(name string) *code.Source {
	if i := slices.IndexFunc(f.Sources, func(s *code.Source) bool { return s.Path == name }); i >= 0 {
		return f.Sources[i]
	}
	return nil
}

// packageOf returns the files that are compiled together with one.
func (f *fixer) packageOf(file *code.Source) []*code.Source {
	return slices.DeleteFunc(slices.Clone(f.Sources), func(other *code.Source) bool { return !file.IsBeside(other) })
}

// types checks a file's package. What cannot be imported is left without a type.
func (f *fixer) types(file *code.Source) *types.Info {
	key := path.Dir(file.Path) + " " + file.File.Name.Name
	if f.checked[key] != nil {
		return f.checked[key]
	}
	var files []*ast.File
	for _, each := range f.packageOf(file) {
		files = append(files, each.File)
	}
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	config := types.Config{Error: func(error) {}, FakeImportC: true, Importer: f.Importer}
	_, _ = config.Check(file.File.Name.Name, f.Set, files, info)
	f.checked[key] = info
	return info
}

func (f *fixer) functions() []code.Function { return code.FunctionsOf(f.Sources) }

// test returns the function of a test, or of the top-level test above a subtest. A suite's method counts as a test.
func (f *fixer) test(name string) (found code.Function, ok bool) {
	if f.SpecPlace != nil {
		return f.specFunction(name)
	}
	for _, fn := range f.functions() {
		switch {
		case !fn.IsTest():
		case fn.Recv != nil && name == golog.TopLevel(name)+"/"+fn.Name.Name:
			return fn, true
		case fn.Recv == nil && fn.Name.Name == golog.TopLevel(name):
			found, ok = fn, true
		}
	}
	return found, ok
}

// located is a statement, with what holds it.
type located struct {
	*code.Source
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
	ast.PreorderStack(file.File, nil, func(node ast.Node, parents []ast.Node) bool {
		if file.Line(node.Pos()) > place.Line || file.Line(node.End()) < place.Line || ok && file.Line(found.Pos()) == place.Line {
			return false
		}
		if decl, is := node.(*ast.FuncDecl); is {
			fn = decl
		} else if literal, is := node.(*ast.FuncLit); is && fn == nil {
			fn = &ast.FuncDecl{Name: ast.NewIdent("_"), Type: literal.Type, Body: literal.Body}
		}
		if statement, is := node.(ast.Stmt); is && fn != nil && code.StatementsOf(parents[len(parents)-1]) != nil {
			found, ok = located{file, statement, code.StatementsOf(parents[len(parents)-1]), fn, &ast.FuncLit{Type: fn.Type, Body: fn.Body}}, true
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

func (l located) following() []ast.Stmt { return l.block[slices.Index(l.block, l.Stmt)+1:] }

// later returns a statement that runs another as the test ends.
func (f *fixer) later(handle, statement string) string {
	if prefix, isSpec := strings.CutSuffix(handle, code.GinkgoHandle); isSpec {
		return fmt.Sprintf("%sDeferCleanup(func() { %s })", prefix, statement)
	}
	if handle != "" && f.allows("go1.14") {
		return fmt.Sprintf("%s.Cleanup(func() { %s })", handle, statement)
	}
	return fmt.Sprintf("defer func() { %s }()", statement)
}

// specFunction returns the body of the spec with a name.
func (f *fixer) specFunction(name string) (code.Function, bool) {
	place := f.SpecPlace(name)
	if file := f.source(place.File); file != nil {
		for node := range ast.Preorder(file.File) {
			if body := file.NodeBody(node, code.SpecNode); body != nil && file.Line(node.Pos()) == place.Line {
				return code.Function{Source: file, FuncDecl: &ast.FuncDecl{Name: ast.NewIdent(name), Type: body.Type, Body: body.Body}}, true
			}
		}
	}
	return code.Function{}, false
}
