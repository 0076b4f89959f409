package golang

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

// sortIteration sorts at each guilty loop: what it collects, or else its keys.
func (f *fixer) sortIteration() string {
	const byHand = "sort at that line; if the test expects an order that is not sorted, it must change too"
	for _, sorting := range [][]func(*draft, located, *ast.RangeStmt) bool{{f.sortCollected, f.sortKeys}, {f.sortKeys}} {
		d := newDraft()
		collected := false
		for _, site := range f.Sites {
			at, _ := f.statementAt(site.Place)
			loop, ok := at.Stmt.(*ast.RangeStmt)
			if !ok {
				return byHand
			}
			if sorting[0](d, at, loop) {
				collected = len(sorting) > 1
			} else if !f.sortKeys(d, at, loop) && !f.sortReflected(d, at, loop) {
				return byHand
			}
		}
		if !collected {
			f.offer(d, "walk the map in the order of its keys")
			break
		}
		f.offer(d, "sort what the loop collects")
	}
	return byHand
}

// sorter returns the function that sorts a slice of a type, or "".
func (f *fixer) sorter(d *draft, file *source, element types.Type) string {
	basic, ok := element.Underlying().(*types.Basic)
	switch {
	case !ok || basic.Info()&types.IsOrdered == 0:
	case f.allows("go1.21"):
		return d.use(file, "slices") + ".Sort"
	case element == types.Typ[types.String]:
		return d.use(file, "sort") + ".Strings"
	case element == types.Typ[types.Int]:
		return d.use(file, "sort") + ".Ints"
	}
	return ""
}

// sortCollected handles a loop that does nothing but append to one slice.
func (f *fixer) sortCollected(d *draft, at located, loop *ast.RangeStmt) bool {
	if len(loop.Body.List) != 1 {
		return false
	}
	assign, ok := loop.Body.List[0].(*ast.AssignStmt)
	if !ok || !strings.HasPrefix(at.spell(assign.Rhs[0]), "append("+at.spell(assign.Lhs[0])+",") {
		return false
	}
	slice, ok := f.underlying(at.source, assign.Lhs[0]).(*types.Slice)
	if !ok || f.sorter(newDraft(), at.source, slice.Elem()) == "" {
		return false
	}
	d.addAfter(at.source, loop.End(), f.sorter(d, at.source, slice.Elem())+"("+at.spell(assign.Lhs[0])+")")
	return true
}

func (f *fixer) underlying(file *source, expr ast.Expr) types.Type {
	if typ := f.types(file).TypeOf(expr); typ != nil {
		return typ.Underlying()
	}
	return nil
}

func (f *fixer) sortKeys(d *draft, at located, loop *ast.RangeStmt) bool {
	walked, ok := f.underlying(at.source, loop.X).(*types.Map)
	m := at.spell(loop.X)
	// The map is named twice, so getting it must have no effect.
	if !ok || loop.Tok != token.DEFINE || strings.ContainsAny(m, "({") || f.sorter(newDraft(), at.source, walked.Key()) == "" {
		return false
	}
	key := at.spell(loop.Key)
	if key == "_" {
		key = at.freshName(at.fn, "key")
	}
	var head string
	if f.allows("go1.23") {
		head = fmt.Sprintf("for _, %s := range %s.Sorted(%s.Keys(%s)) ", key, d.use(at.source, "slices"), d.use(at.source, "maps"), m)
	} else {
		keys := at.freshName(at.fn, "keys")
		typ := types.TypeString(walked.Key(), func(p *types.Package) string { return strings.TrimPrefix(p.Name(), at.file.Name.Name) })
		head = fmt.Sprintf("%[1]s := make([]%[2]s, 0, len(%[3]s))\nfor %[4]s := range %[3]s {\n%[1]s = append(%[1]s, %[4]s)\n}\n%[5]s(%[1]s)\nfor _, %[4]s := range %[1]s ",
			keys, typ, m, key, f.sorter(d, at.source, walked.Key()))
	}
	d.splices[at.source] = append(d.splices[at.source], splice{at.offset(loop.Pos()), at.offset(loop.Body.Lbrace), head})
	if loop.Value != nil && at.spell(loop.Value) != "_" {
		d.addAfter(at.source, loop.Body.Lbrace+1, fmt.Sprintf("%s := %s[%s]", at.spell(loop.Value), m, key))
	}
	return true
}

// sortReflected handles a loop over the MapKeys of a reflect.Value, whose keys have no order but that of their text.
func (f *fixer) sortReflected(d *draft, at located, loop *ast.RangeStmt) bool {
	call, ok := loop.X.(*ast.CallExpr)
	if !ok || lastName(call.Fun) != "MapKeys" {
		return false
	}
	keys := at.freshName(at.fn, "keys")
	sorting := fmt.Sprintf("%[1]s := %[2]s\n%[3]s.Slice(%[1]s, func(i, j int) bool { return %[4]s.Sprint(%[1]s[i]) < %[4]s.Sprint(%[1]s[j]) })\n",
		keys, at.spell(call), d.use(at.source, "sort"), d.use(at.source, "fmt"))
	d.splices[at.source] = append(d.splices[at.source], at.insert(loop.Pos(), sorting))
	d.replace(at.source, call, keys)
	return true
}

// seedGenerator fixes the seed of a test's own random input. Randomness in product code is left in plain view.
func (f *fixer) seedGenerator() string {
	const warning = "; the values that failed may show a real bug, and the repro line keeps them"
	test, found := f.test(f.Test)
	if len(f.Sites) == 0 || !found {
		return ""
	}
	place := f.Sites[0].Place
	file := f.source(place.File)
	if file == nil || !file.isTest() {
		return "the values are drawn in product code, so the failure may be a real bug; a seed in the test would only hide it"
	}
	d, generator := newDraft(), ""
	for node := range ast.Preorder(file.file) {
		call, ok := node.(*ast.CallExpr)
		if !ok || file.line(call.Pos()) != place.Line {
			continue
		}
		switch name := file.qualified(call.Fun); name {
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
	if file == test.source && file.line(test.Pos()) <= place.Line && place.Line <= file.line(test.End()) && generator != "" {
		f.ownGenerator(d, test, generator)
		f.offer(d, "give the test a seeded generator of its own"+warning)
	} else if generator == "math/rand" && !f.allows("go1.24") {
		d.addAtStart(test, d.use(test.source, "math/rand")+".Seed(1) // Some other seeds fail, which may be a real bug.")
		f.offer(d, "seed the generator"+warning)
	}
	return "pass the helper a generator with a fixed seed"
}

func (f *fixer) ownGenerator(d *draft, test function, importPath string) {
	name, pkg := test.freshName(test.FuncDecl, "rng"), d.use(test.source, importPath)
	for node := range ast.Preorder(test.Body) {
		if call, ok := node.(*ast.CallExpr); ok && strings.HasPrefix(test.qualified(call.Fun), importPath+".") && !strings.HasPrefix(lastName(call.Fun), "New") {
			d.replace(test.source, call.Fun, name+"."+lastName(call.Fun))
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
		if !ok || !at.isTest() {
			return "product code reads the clock too, at " + report.Code(spellPlace(site.Place)) + ", so the test cannot pin it alone; pass the clock in"
		}
		if call := at.callOf(at.Stmt, "time.Now"); call != nil {
			t := f.Passing.Clock.UTC()
			d.replace(at.source, call, fmt.Sprintf("%s.Date(%d, %[1]s.%[3]s, %d, %d, %d, %d, 0, %[1]s.UTC)",
				d.use(at.source, "time"), t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second()))
		}
	}
	f.offer(d, "use a fixed time instead of the present one")
	return ""
}

func (f *fixer) pinZone() string {
	test, ok := f.test(f.Test)
	if !ok || f.Passing.Zone != "UTC" {
		return "name the time zone that the test expects, instead of the local one"
	}
	if parallelCall(test) != nil {
		return "a parallel test cannot set `time.Local`; name the time zone that it expects"
	}
	d := newDraft()
	time := d.use(test.source, "time")
	d.addAtStart(test, f.saving(test, time+".Local")+fmt.Sprintf("\n%s.Local = %[1]s.UTC", time))
	f.offer(d, "run the test in UTC, which it takes for granted")
	return ""
}

// bindAnyPort lets the system pick the port, and hands the test's other uses the address that it picked.
func (f *fixer) bindAnyPort() string {
	const byHand = "listen on port 0, and pass on the address that the listener reports"
	if len(f.Sites) == 0 {
		return byHand
	}
	at, ok := f.statementAt(f.Sites[0].Place)
	assign, isAssign := at.Stmt.(*ast.AssignStmt)
	if !ok || !isAssign || !at.isTest() || at.callOf(assign, "net.Listen") == nil {
		return byHand
	}
	address, isLiteral := at.callOf(assign, "net.Listen").Args[1].(*ast.BasicLit)
	if !isLiteral {
		return byHand
	}
	d, port := newDraft(), ":"+strconv.Itoa(f.Sites[0].Port)
	d.replace(at.source, address, strings.Replace(address.Value, port, ":0", 1))
	for node := range ast.Preorder(at.inner.Body) {
		literal, ok := node.(*ast.BasicLit)
		if !ok || literal.Kind != token.STRING || literal.Pos() < assign.End() {
			continue
		}
		text, _ := strconv.Unquote(literal.Value)
		if host, rest, uses := strings.Cut(text, port); uses {
			scheme := host[:strings.LastIndexByte(host, '/')+1]
			joined := strconv.Quote(scheme) + "+" + at.spell(assign.Lhs[0]) + ".Addr().String()+" + strconv.Quote(rest)
			d.replace(at.source, literal, strings.TrimSuffix(strings.TrimPrefix(joined, `""+`), `+""`))
		}
	}
	f.offer(d, "listen on port 0, so that the system picks a free one")
	return byHand
}
