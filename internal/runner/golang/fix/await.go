package fix

import (
	"fmt"
	"go/ast"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang/code"
)

// awaitRead makes a test that reads too early wait for what it asserts, in the way that its package already waits.
func (f *fixer) awaitRead() string {
	if len(f.Sites) > 0 && f.Sites[0].Kind == runner.SiteSelect {
		return "if one case must win, try it first in a `select` of its own, with a `default`; otherwise the test must accept either"
	}
	if len(f.Sites) == 0 || f.Sites[0].Kind != runner.SiteRead {
		return "order the two steps with a channel or a lock, or let the test accept both orders"
	}
	const byHand = "wait for the asserted state before reading it, or have the work signal only once it is done"
	at, ok := f.statementAt(f.Sites[0].Place)
	if !ok {
		return byHand
	}
	if at.CallOf(at.fn, "testing/synctest.Test", "testing/synctest.Run") != nil {
		d := newDraft()
		d.addBefore(at, d.use(at.Source, "testing/synctest")+".Wait()")
		f.offer(d, "call `synctest.Wait` before reading")
		return byHand
	}
	at, check := f.upToCheck(at)
	if len(check) == 0 || !onlyReads(at.Source, check) {
		return byHand
	}
	f.repeatAssertions(at, check)
	if unmet := f.unmetBy(at.Source, check); canBePolled(unmet) {
		f.callWaitHelper(at, unmet)
		d := newDraft()
		d.addBefore(at, d.pollLoop(at, unmet))
		f.offer(d, "wait until the asserted condition holds, for up to five seconds")
	}
	return byHand
}

func (d *draft) addBefore(at located, lines string) {
	d.splices[at.Source] = append(d.splices[at.Source], at.Insert(at.Pos(), lines+"\n"))
}

// upToCheck returns the statements from a read to the check that failed, in the nearest block that holds both.
func (f *fixer) upToCheck(read located) (at located, check []ast.Stmt) {
	fails := func(statement ast.Stmt) bool {
		return slices.ContainsFunc(f.Failure.Places, func(place report.Place) bool {
			return path.Base(place.File) == path.Base(read.Path) && read.Line(statement.Pos()) <= place.Line && place.Line <= read.Line(statement.End())
		})
	}
	ast.PreorderStack(read.fn.Body, nil, func(node ast.Node, parents []ast.Node) bool {
		block := code.StatementsOf(node)
		first := slices.IndexFunc(block, func(s ast.Stmt) bool { return s.Pos() <= read.Pos() && read.End() <= s.End() })
		if last := slices.IndexFunc(block, fails); 0 <= first && first <= last {
			at, check = located{read.Source, block[first], block, read.fn, &ast.FuncLit{Type: read.fn.Type, Body: read.fn.Body}}, block[first:last+1]
			for _, parent := range parents {
				if literal, ok := parent.(*ast.FuncLit); ok {
					at.inner = literal
				}
			}
		}
		return true
	})
	return at, check
}

// onlyReads reports whether statements seem to change nothing. To repeat any others would be to retry.
func onlyReads(file *code.Source, statements []ast.Stmt) bool {
	for _, statement := range statements {
		for node := range ast.Preorder(statement) {
			switch node := node.(type) {
			case *ast.UnaryExpr:
				if node.Op == token.ARROW {
					return false
				}
			case *ast.CallExpr:
				if runner.Acts.MatchString(code.LastName(node.Fun)) {
					return false
				}
			}
		}
	}
	// A call that is only checked for its error is made for its effect.
	last := file.Assertion(statements[len(statements)-1])
	return last == nil || !strings.Contains(code.LastName(last.Fun), "Error")
}

// repeatAssertions lets testify repeat the read and its check. They stay as well, if later lines use what they define.
func (f *fixer) repeatAssertions(at located, check []ast.Stmt) {
	last := at.Assertion(check[len(check)-1])
	if last == nil {
		return
	}
	d := newDraft()
	collect, assert := at.FreshName(at.inner.Body, "c"), d.use(at.Source, code.Testify+"assert")
	var body, defined []string
	reads := false
	for _, statement := range check {
		assign, isAssign := statement.(*ast.AssignStmt)
		switch call := at.Assertion(statement); {
		case call != nil:
			rest := string(at.Text[at.Offset(call.Args[1].Pos()):at.Offset(call.Rparen)])
			line := fmt.Sprintf("%s.%s(%s, %s)", assert, code.LastName(call.Fun), collect, rest)
			if call != last {
				// Only the check that came too early may fail on the way.
				line = fmt.Sprintf("if !%s.%s(%s, %s) {\nreturn\n}", assert, code.LastName(call.Fun), at.Spell(call.Args[0]), rest)
			}
			body, reads = append(body, line), reads || canBePolled(rest)
		case isAssign && (assign.Tok == token.DEFINE || assign.Tok == token.ASSIGN):
			body, reads = append(body, at.Spell(assign)), reads || canBePolled(at.Spell(assign))
			defined = append(defined, code.DeclaredBy(assign)...)
		default:
			return
		}
	}
	if !reads {
		return
	}
	wait := fmt.Sprintf("%s.EventuallyWithT(%s, func(%s *%s.CollectT) {\n%s\n}, 5*%[6]s.Second, %[6]s.Millisecond)",
		at.Spell(last.Fun.(*ast.SelectorExpr).X), at.Spell(last.Args[0]), collect, assert, strings.Join(body, "\n"), d.use(at.Source, "time"))
	needed := slices.ContainsFunc(at.following()[len(check)-1:], func(later ast.Stmt) bool {
		return slices.ContainsFunc(defined, func(name string) bool { return name != "_" && at.Mentions(later, name) })
	})
	if needed {
		d.addBefore(at, wait)
	} else {
		d.splices[at.Source] = []code.Splice{{Start: at.Offset(at.Pos()), End: at.Offset(last.End()), Text: wait}}
	}
	f.offer(d, "wait until the assertion holds, for up to five seconds")
}

var (
	waitHelper = regexp.MustCompile(`(?i)wait|poll|eventually|until`)
	interval   = regexp.MustCompile(`(?i)interval|tick|period|sleep|step|every|poll|^p$`)
)

// callWaitHelper uses a function of the package's tests that takes no more than t, a condition and durations.
func (f *fixer) callWaitHelper(at located, unmet string) {
	for _, helper := range code.FunctionsOf(f.packageOf(at.Source)) {
		if !helper.IsTest() || helper.Recv != nil || helper.Type.Results != nil || !waitHelper.MatchString(helper.Name.Name) {
			continue
		}
		d := newDraft()
		var args []string
		conditions := 0
		for _, field := range helper.Type.Params.List {
			for _, name := range field.Names {
				arg := ""
				switch typ := helper.Spell(field.Type); {
				case name.Name == helper.Handle(helper.Type):
					arg = at.Handle(at.inner.Type)
				case typ == "func() bool":
					arg, conditions = "func() bool { return "+negated(unmet)+" }", conditions+1
				case typ == "time.Duration" && interval.MatchString(name.Name):
					arg = d.use(at.Source, "time") + ".Millisecond"
				case typ == "time.Duration":
					arg = "5*" + d.use(at.Source, "time") + ".Second"
				}
				args = append(args, arg)
			}
		}
		if conditions == 1 && !slices.Contains(args, "") {
			d.addBefore(at, helper.Name.Name+"("+strings.Join(args, ", ")+")")
			f.offer(d, "wait with `%s` until the asserted condition holds", helper.Name.Name)
			return
		}
	}
}

func negated(condition string) string {
	if !strings.ContainsAny(condition, `&|"`) && strings.Count(condition, " != ") == 1 {
		return strings.Replace(condition, " != ", " == ", 1)
	}
	return "!(" + condition + ")"
}
