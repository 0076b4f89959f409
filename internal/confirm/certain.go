package confirm

import (
	"context"
	"regexp"
	"slices"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

var (
	// failing matches the calls that fail a test whatever they are given, and asserting those that fail it if told to.
	failing   = regexp.MustCompile(`^(?:(?:Fatal|Error|Fail|FailNow)f?|fail|(?:panic|unreachable|todo|unimplemented)!?)$`)
	asserting = regexp.MustCompile(`^(?:assert\w*!?|require|expect|self)$`)
)

// cannotPass reports whether a test failed at a statement that it always reaches, and that fails whatever came before.
func cannotPass(ctx context.Context, file, source string, failedAt []report.Place) bool {
	parsed, err := syntax.Parse(ctx, file, []byte(source))
	if err != nil {
		return false
	}
	for _, test := range parsed.Funcs {
		if !test.Test || !test.HasBody() {
			continue
		}
		for _, statement := range certain(test.Body()) {
			// A test that expects a panic, or that returns once it is content, ends with a bare failure too.
			escapes := test.Body().Find(func(n *syntax.Node) bool {
				return n.Line < statement.Line && n.Is(syntax.Name) && n.Text == "recover"
			}) != nil || returnsBefore(test.Body(), statement)
			if !escapes && alwaysFails(statement) && slices.Contains(failedAt, report.Place{File: file, Line: statement.Line}) {
				return true
			}
		}
	}
	return false
}

// returnsBefore ignores the returns of other closures than the statement's own.
func returnsBefore(n, statement *syntax.Node) bool {
	if n == nil || n.Is(syntax.Closure) && !n.Holds(statement) {
		return false
	}
	return n.Is(syntax.Return) && n.Line < statement.Line ||
		slices.ContainsFunc(n.Kids, func(kid *syntax.Node) bool { return returnsBefore(kid, statement) })
}

// certain returns the statements of a block that no condition guards.
func certain(block *syntax.Node) (statements []*syntax.Node) {
	if block == nil {
		return nil
	}
	for _, n := range block.Kids {
		switch {
		case n == nil:
		case n.Is(syntax.Block):
			statements = append(statements, certain(n)...)
		case n.Is(syntax.With):
			statements = append(statements, certain(n.Kid(2))...)
		case n.Is(syntax.If) && constant(n.Kid(1)):
			statements = append(statements, certain(n.Kid(2))...)
		case n.Is(syntax.Call) && n.Kid(0).Is(syntax.Field) && n.Kid(0).Text == "Run" && n.Kid(2).Is(syntax.Closure):
			statements = append(statements, certain(n.Kid(2).Kid(1))...)
		default:
			statements = append(statements, n)
		}
	}
	return statements
}

// alwaysFails is asked of a statement that did fail.
func alwaysFails(n *syntax.Node) bool {
	if n.Is(syntax.Throw) || n.Is(syntax.Call) && n.Kid(0) != nil && failing.MatchString(n.Kid(0).Text) && !isAssertion(n.Kid(0), "Error") {
		return true
	}
	if !n.Is(syntax.Call) {
		return false
	}
	for ; n.Is(syntax.Call) || n.Is(syntax.Field); n = n.Kid(0) {
		switch arguments := slices.DeleteFunc(slices.Clone(n.Kids[1:]), func(a *syntax.Node) bool { return a.Is(syntax.Name) && a.Text == "t" }); {
		case n.Is(syntax.Field) && n.Kid(0).Is(syntax.Name) && n.Kid(0).Text == "self" && !asserting.MatchString(n.Text):
			return false
		// What follows a literal false is only the message.
		case n.Kid(0).Is(syntax.Name) && len(arguments) > 0 && arguments[0].Is(syntax.Literal) && slices.Contains([]string{"assert", "assert!"}, n.Kid(0).Text):
		case slices.ContainsFunc(arguments, func(a *syntax.Node) bool { return !constant(a) }):
			return false
		}
	}
	return n.Is(syntax.Name) && asserting.MatchString(n.Text)
}

// isAssertion tells testify's require.Error, which looks at a value, from t.Error.
func isAssertion(callee *syntax.Node, name string) bool {
	return callee.Kid(0).Is(syntax.Name) && asserting.MatchString(callee.Kid(0).Text) && (callee.Text == name || callee.Text == name+"f")
}

func constant(n *syntax.Node) bool {
	return n != nil && n.Find(func(part *syntax.Node) bool { return part.Is(syntax.Name) || part.Is(syntax.Other) }) == nil
}
