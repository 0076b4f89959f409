package fix

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang/code"
	"github.com/org/dtplan-action/internal/runner/golang/golog"
	"github.com/org/dtplan-action/internal/runner/golang/instrument"
)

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
		statement := f.carry(d, at.Source, at.Stmt, victim.Source)
		if change.Kind == runner.StateEnv && testHandle(victim) != "" && f.allows("go1.17") && strings.HasPrefix(statement, "os.Setenv(") {
			statement = testHandle(victim) + strings.TrimPrefix(statement, "os")
		} else if change.Kind == runner.StateEnv || assignment(at.Stmt, golog.BareName(change.Name)) != nil {
			// Set-up of its own must not make it a polluter.
			statement = strings.TrimPrefix(f.restoring(d, victim, change)+"\n", "\n") + statement
		}
		if !slices.Contains(lines, statement) {
			lines = append(lines, statement)
		}
		names = append(names, report.Code(change.Name))
	}
	d.addAtStart(victim, strings.Join(lines, "\n"))
	if f.State[0].Name == instrument.GlobalGenerator {
		f.offer(d, "seed `math/rand` in the test itself")
	} else {
		f.offer(d, "set %s in the test itself", strings.Join(names, " and "))
	}
	return ""
}

// portable returns the first statement of a test file, at one of the places, that would mean the same in another test.
func (f *fixer) portable(to code.Function, places ...report.Place) (located, bool) {
	for _, place := range places {
		at, ok := f.statementAt(place)
		if !ok || !at.IsTest() || !at.IsBeside(to.Source) {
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
