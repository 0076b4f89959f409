package fix

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner/golang/code"
	"github.com/org/dtplan-action/internal/runner/golang/golog"
)

// awaitCondition replaces a sleep with a wait for what the test asserts next. The assertion stays as it is.
func (f *fixer) awaitCondition() string {
	const byHand = "wait on a channel or a `sync.WaitGroup` that the work signals, instead of sleeping"
	if len(f.Sites) == 0 {
		return byHand
	}
	at, ok := f.statementAt(f.Sites[0].Place)
	if _, plain := at.Stmt.(*ast.ExprStmt); !ok || !plain {
		return byHand
	}
	f.assertEventually(at)
	unmet := f.unmetBy(at.Source, at.following())
	if !canBePolled(unmet) {
		return byHand
	}
	d := newDraft()
	// The comment beside a sleep speaks of the sleep.
	end := at.Offset(at.End())
	if strings.HasPrefix(strings.TrimSpace(string(at.Text[end:at.LineEnd(at.End())])), "//") {
		end = at.LineEnd(at.End())
	}
	d.splices[at.Source] = []code.Splice{{Start: at.Offset(at.Pos()), End: end, Text: d.pollLoop(at, unmet)}}
	f.offer(d, "wait until the asserted condition holds, for up to five seconds, instead of sleeping")
	return byHand
}

func (d *draft) pollLoop(at located, unmet string) string {
	time, deadline := d.use(at.Source, "time"), at.FreshName(at.inner.Body, "deadline")
	return fmt.Sprintf("for %[1]s := %[2]s.Now().Add(5 * %[2]s.Second); %[3]s && %[2]s.Now().Before(%[1]s); {\n%[2]s.Sleep(%[2]s.Millisecond)\n}", deadline, time, unmet)
}

// canBePolled reports whether code makes a call. A bare variable cannot be read in a loop without a data race.
func canBePolled(code string) bool {
	return strings.Contains(strings.ReplaceAll(code, "len(", ""), "(")
}

// assertEventually lets testify repeat the assertion that follows a sleep.
func (f *fixer) assertEventually(sleep located) {
	if len(sleep.following()) == 0 {
		return
	}
	next := sleep.following()[0]
	call := sleep.Assertion(next)
	if call == nil {
		return
	}
	rest := string(sleep.Text[sleep.Offset(call.Args[1].Pos()):sleep.Offset(call.Rparen)])
	if !canBePolled(rest) {
		return
	}
	d := newDraft()
	d.removeLines(sleep.Source, sleep.Stmt)
	d.replace(sleep.Source, next, fmt.Sprintf("%s.EventuallyWithT(%s, func(%[3]s *%[4]s.CollectT) {\n%[4]s.%[5]s(%[3]s, %[6]s)\n}, 5*%[7]s.Second, %[7]s.Millisecond)",
		sleep.Spell(call.Fun.(*ast.SelectorExpr).X), sleep.Spell(call.Args[0]), sleep.FreshName(call, "c"), d.use(sleep.Source, code.Testify+"assert"),
		code.LastName(call.Fun), rest, d.use(sleep.Source, "time")))
	f.offer(d, "repeat the assertion until it holds, for up to five seconds, instead of sleeping")
}

// unmetBy spells the condition under which the first check among statements fails, with its variables written out.
func (f *fixer) unmetBy(at *code.Source, statements []ast.Stmt) string {
	values := map[string]string{}
	define := func(statement ast.Stmt) bool {
		assign, ok := statement.(*ast.AssignStmt)
		if !ok || len(assign.Lhs) != len(assign.Rhs) {
			return false
		}
		for i, target := range assign.Lhs {
			values[at.Spell(target)] = at.Inlined(assign.Rhs[i], values, true)
		}
		return true
	}
	for _, statement := range statements {
		switch statement := statement.(type) {
		case *ast.IfStmt:
			if statement.Init != nil && !define(statement.Init) || !complains(statement.Body) {
				return ""
			}
			or, isOr := statement.Cond.(*ast.BinaryExpr)
			return at.Inlined(statement.Cond, values, isOr && or.Op == token.LOR)
		case *ast.ExprStmt:
			return f.unmetAssertion(at, statement.X, values)
		}
		if !define(statement) {
			return ""
		}
	}
	return ""
}

func (f *fixer) unmetAssertion(file *code.Source, expr ast.Expr, values map[string]string) string {
	call, ok := expr.(*ast.CallExpr)
	if !ok || !strings.HasPrefix(file.Qualified(call.Fun), code.Testify) || len(call.Args) < 2 {
		return ""
	}
	arg := func(i int) string { return file.Inlined(call.Args[min(i, len(call.Args)-1)], values, true) }
	switch strings.TrimSuffix(code.LastName(call.Fun), "f") {
	case "Equal":
		return arg(2) + " != " + arg(1)
	case "Len":
		return "len(" + arg(1) + ") != " + arg(2)
	case "True":
		return "!" + arg(1)
	case "False":
		return arg(1)
	}
	return ""
}

func complains(body *ast.BlockStmt) bool {
	for node := range ast.Preorder(body) {
		if call, ok := node.(*ast.CallExpr); ok && slices.Contains([]string{"Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow"}, code.LastName(call.Fun)) {
			return true
		}
	}
	return false
}

// parallelCall returns a test's own t.Parallel().
func parallelCall(test code.Function) ast.Stmt {
	for _, statement := range test.Body.List {
		if test.Spell(statement) == test.Handle(test.Type)+".Parallel()" {
			return statement
		}
	}
	return nil
}

// runSerially takes the tests that change shared state out of the parallel ones.
func (f *fixer) runSerially() string {
	var tests []code.Function
	for _, name := range f.Culprits {
		if test, ok := f.test(name); ok {
			tests = append(tests, test)
		}
	}
	reason := "it upsets " + golog.TopLevel(f.Test)
	if len(f.State) > 0 && len(tests) > 0 {
		reason = "it changes " + golog.BareName(f.State[0].Name) + ", which other tests use"
		if alike := f.testsLike(tests[0], f.State[0], false); len(tests) == 1 {
			tests = alike
		}
	}
	d := newDraft()
	var names []string
	for _, test := range tests {
		if call := parallelCall(test); call != nil {
			d.replace(test.Source, call, "// Not parallel: "+reason+".")
			names = append(names, report.Code(test.Name.Name))
		}
	}
	f.offer(d, "take `t.Parallel` out of %s", strings.Join(names, " and "))
	return "give each subtest state of its own, or take `t.Parallel` out of them"
}

// configureBeforeStart mends the one race that is plainly the test's: setting up a test server that is already running.
func (f *fixer) configureBeforeStart() string {
	if len(f.Sites) == 0 {
		return ""
	}
	for _, site := range f.Sites {
		if !golog.IsTestPlace(site.Place) {
			return "the race is in product code, at " + report.Code(golog.SpellPlace(site.Place)) + "; a change to the test would only hide it"
		}
	}
	const byHand = "guard both accesses with one mutex, or order them with a channel"
	write, ok := f.statementAt(f.Sites[0].Place)
	if !ok {
		return byHand
	}
	for i, statement := range write.block {
		assign, ok := statement.(*ast.AssignStmt)
		start := write.CallOf(statement, "net/http/httptest.NewServer", "net/http/httptest.NewTLSServer")
		if !ok || start == nil {
			continue
		}
		server := write.Spell(assign.Lhs[0])
		configures := func(s ast.Stmt) bool { return strings.HasPrefix(write.Spell(s), server+".Config.") }
		if !configures(write.Stmt) {
			continue
		}
		last := write.Stmt
		for _, later := range write.block[i:] {
			if configures(later) {
				last = later
			}
		}
		d := newDraft()
		d.replace(write.Source, start.Fun.(*ast.SelectorExpr).Sel, "NewUnstartedServer")
		d.addAfter(write.Source, last.End(), server+".Start"+strings.TrimSuffix(strings.TrimPrefix(code.LastName(start.Fun), "New"), "Server")+"()")
		f.offer(d, "start the test server after it is configured")
	}
	return byHand
}
