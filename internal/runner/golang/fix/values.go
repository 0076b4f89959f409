package fix

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang/code"
	"github.com/org/dtplan-action/internal/runner/golang/golog"
)

// seedGenerator fixes the seed of a test's own random input. Randomness in product code is left in plain view.
func (f *fixer) seedGenerator() string {
	const warning = "; the values that failed may show a real bug, and the repro line keeps them"
	test, found := f.test(f.Test)
	if len(f.Sites) == 0 || !found {
		return ""
	}
	place := f.Sites[0].Place
	file := f.source(place.File)
	if file == nil || slices.ContainsFunc(f.Sites, func(site runner.Site) bool { return !golog.IsTestPlace(site.Place) }) {
		return "the values are drawn in product code, so the failure may be a real bug; a seed in the test would only hide it"
	}
	d, generator := newDraft(), ""
	for node := range ast.Preorder(file.File) {
		call, ok := node.(*ast.CallExpr)
		if !ok || file.Line(call.Pos()) != place.Line {
			continue
		}
		switch name := file.Qualified(call.Fun); name {
		case "math/rand.NewSource", "math/rand.Seed", "math/rand/v2.NewPCG":
			for _, seed := range call.Args {
				d.replace(file, seed, "1")
			}
			f.offer(d, "seed the generator with a constant"+warning)
			return ""
		case "math/rand.New", "math/rand/v2.New":
		default:
			if strings.HasPrefix(name, "math/rand") {
				generator = name[:strings.LastIndexByte(name, '.')]
			}
		}
	}
	if file == test.Source && file.Line(test.Pos()) <= place.Line && place.Line <= file.Line(test.End()) && generator != "" {
		f.ownGenerator(d, test, generator)
		f.offer(d, "give the test a seeded generator of its own"+warning)
	} else if generator == "math/rand" && !f.allows("go1.24") {
		d.addAtStart(test, d.use(test.Source, "math/rand")+".Seed(1) // Some other seeds fail, which may be a real bug.")
		f.offer(d, "seed the generator"+warning)
	}
	return "pass the helper a generator with a fixed seed"
}

func (f *fixer) ownGenerator(d *draft, test code.Function, importPath string) {
	name, pkg := test.FreshName(test.FuncDecl, "rng"), d.use(test.Source, importPath)
	for node := range ast.Preorder(test.Body) {
		if call, ok := node.(*ast.CallExpr); ok && strings.HasPrefix(test.Qualified(call.Fun), importPath+".") && !strings.HasPrefix(code.LastName(call.Fun), "New") {
			d.replace(test.Source, call.Fun, name+"."+code.LastName(call.Fun))
		}
	}
	source := "NewSource(1)"
	if strings.HasSuffix(importPath, "/v2") {
		source = "NewPCG(1, 2)"
	}
	d.addAtStart(test, fmt.Sprintf("%s := %s.New(%[2]s.%s) // Some other seeds fail, which may be a real bug.", name, pkg, source))
}

// pinClock replaces the test's readings of the clock, if nothing else reads it.
func (f *fixer) pinClock() string {
	d := newDraft()
	for _, site := range f.Sites {
		at, ok := f.statementAt(site.Place)
		if !ok || !at.IsTest() {
			return "product code reads the clock too, at " + report.Code(golog.SpellPlace(site.Place)) + ", so the test cannot pin it alone; pass the clock in"
		}
		if call := at.CallOf(at.Stmt, "time.Now"); call != nil {
			t := f.Passing.Clock.UTC()
			d.replace(at.Source, call, fmt.Sprintf("%s.Date(%d, %[1]s.%[3]s, %d, %d, %d, %d, 0, %[1]s.UTC)",
				d.use(at.Source, "time"), t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second()))
		}
	}
	f.offer(d, "use a fixed time instead of the present one")
	return ""
}

// pinZone serves only a test that uses the local zone for itself. Any other may show what users in that zone meet.
func (f *fixer) pinZone() string {
	test, ok := f.test(f.Test)
	if !ok || len(f.Sites) == 0 || slices.ContainsFunc(f.Sites, func(site runner.Site) bool { return !golog.IsTestPlace(site.Place) }) || f.callsProduct(test) {
		return "product code takes part, so this may be a real bug that users in that time zone meet; setting the zone in the test would only hide it"
	}
	if f.Passing.Zone != "UTC" {
		return "name the time zone that the test expects, instead of the local one"
	}
	if parallelCall(test) != nil {
		return "a parallel test cannot set `time.Local`; name the time zone that it expects"
	}
	d := newDraft()
	time := d.use(test.Source, "time")
	d.addAtStart(test, f.saving(test, time+".Local")+fmt.Sprintf("\n%s.Local = %[1]s.UTC", time))
	f.offer(d, "run the test in UTC, which it takes for granted")
	return ""
}

// callsProduct reports whether a test calls, by itself or through helpers, a function of the repository that is not test
// code. Calls are followed by name alone, which errs towards yes.
func (f *fixer) callsProduct(test code.Function) bool {
	return slices.ContainsFunc(code.ReachedFrom(test, f.functions()), func(fn code.Function) bool { return !fn.IsTest() })
}

// bindAnyPort lets the system pick the port, and hands the test's other uses the address that it picked.
func (f *fixer) bindAnyPort() string {
	const byHand = "listen on port 0, and pass on the address that the listener reports"
	if len(f.Sites) == 0 {
		return byHand
	}
	at, ok := f.statementAt(f.Sites[0].Place)
	assign, isAssign := at.Stmt.(*ast.AssignStmt)
	if !ok || !isAssign || !at.IsTest() || at.CallOf(assign, "net.Listen") == nil {
		return byHand
	}
	address, isLiteral := at.CallOf(assign, "net.Listen").Args[1].(*ast.BasicLit)
	if !isLiteral {
		return byHand
	}
	d, port := newDraft(), ":"+strconv.Itoa(f.Sites[0].Port)
	d.replace(at.Source, address, strings.Replace(address.Value, port, ":0", 1))
	for node := range ast.Preorder(at.inner.Body) {
		literal, ok := node.(*ast.BasicLit)
		if !ok || literal.Kind != token.STRING || literal.Pos() < assign.End() {
			continue
		}
		text, _ := strconv.Unquote(literal.Value)
		if host, rest, uses := strings.Cut(text, port); uses {
			scheme := host[:strings.LastIndexByte(host, '/')+1]
			joined := strconv.Quote(scheme) + "+" + at.Spell(assign.Lhs[0]) + ".Addr().String()+" + strconv.Quote(rest)
			d.replace(at.Source, literal, strings.TrimSuffix(strings.TrimPrefix(joined, `""+`), `+""`))
		}
	}
	f.offer(d, "listen on port 0, so that the system picks a free one")
	return byHand
}
