package golang

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang/code"
	"github.com/org/dtplan-action/internal/runner/golang/golog"
)

func (s *suite) faults(ran proc.Result) []runner.Fault {
	if ran.Status == 0 {
		return nil
	}
	output := strings.ReplaceAll(string(ran.Output), "\r\n", "\n")
	// A test that goes on after a failed check may well crash on what it has just found to be missing.
	complained := slices.ContainsFunc(readOutput(output).Runs, func(run *golog.TestRun) bool { return run.Complained(s.isLog) })
	faults := slices.DeleteFunc(golog.ReadFaults(output), func(f runner.Fault) bool { return complained && f.Kind != runner.KindRace })
	for _, fault := range faults {
		for i, stack := range fault.Stacks {
			for j := range stack {
				stack[j].File = s.relative(stack[j].File)
			}
			fault.Stacks[i] = slices.DeleteFunc(stack, func(p report.Place) bool { return !filepath.IsLocal(p.File) })
		}
	}
	return faults
}

func functions(file string, source []byte) (found []runner.Function) {
	if !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go") {
		return nil
	}
	set := token.NewFileSet()
	parsed, err := parser.ParseFile(set, file, source, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	span := func(node ast.Node) runner.Span {
		return runner.Span{First: set.PositionFor(node.Pos(), false).Line, Last: set.PositionFor(node.End(), false).Line}
	}
	ast.Inspect(parsed, func(node ast.Node) bool {
		switch node.(type) {
		case *ast.FuncDecl, *ast.FuncLit:
		default:
			return true
		}
		function := runner.Function{Span: span(node)}
		for inner := range ast.Preorder(node) {
			for _, statement := range code.StatementsOf(inner) {
				switch statement.(type) {
				case *ast.CaseClause, *ast.CommClause, *ast.EmptyStmt:
				default:
					function.Statements = append(function.Statements, span(statement))
				}
			}
		}
		slices.SortStableFunc(function.Statements, func(a, b runner.Span) int { return a.First - b.First })
		found = append(found, function)
		return false
	})
	return found
}
