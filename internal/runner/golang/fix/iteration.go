package fix

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/org/dtplan-action/internal/runner/golang/code"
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
func (f *fixer) sorter(d *draft, file *code.Source, element types.Type) string {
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
	if !ok || !strings.HasPrefix(at.Spell(assign.Rhs[0]), "append("+at.Spell(assign.Lhs[0])+",") {
		return false
	}
	slice, ok := f.underlying(at.Source, assign.Lhs[0]).(*types.Slice)
	if !ok || f.sorter(newDraft(), at.Source, slice.Elem()) == "" {
		return false
	}
	d.addAfter(at.Source, loop.End(), f.sorter(d, at.Source, slice.Elem())+"("+at.Spell(assign.Lhs[0])+")")
	return true
}

func (f *fixer) underlying(file *code.Source, expr ast.Expr) types.Type {
	if typ := f.types(file).TypeOf(expr); typ != nil {
		return typ.Underlying()
	}
	return nil
}

func (f *fixer) sortKeys(d *draft, at located, loop *ast.RangeStmt) bool {
	walked, ok := f.underlying(at.Source, loop.X).(*types.Map)
	m := at.Spell(loop.X)
	// The map is named twice, so getting it must have no effect.
	if !ok || loop.Tok != token.DEFINE || strings.ContainsAny(m, "({") || f.sorter(newDraft(), at.Source, walked.Key()) == "" {
		return false
	}
	key := at.Spell(loop.Key)
	if key == "_" {
		key = at.FreshName(at.fn, "key")
	}
	var head string
	if f.allows("go1.23") {
		head = fmt.Sprintf("for _, %s := range %s.Sorted(%s.Keys(%s)) ", key, d.use(at.Source, "slices"), d.use(at.Source, "maps"), m)
	} else {
		keys := at.FreshName(at.fn, "keys")
		typ := types.TypeString(walked.Key(), func(p *types.Package) string { return strings.TrimPrefix(p.Name(), at.File.Name.Name) })
		head = fmt.Sprintf("%[1]s := make([]%[2]s, 0, len(%[3]s))\nfor %[4]s := range %[3]s {\n%[1]s = append(%[1]s, %[4]s)\n}\n%[5]s(%[1]s)\nfor _, %[4]s := range %[1]s ",
			keys, typ, m, key, f.sorter(d, at.Source, walked.Key()))
	}
	d.splices[at.Source] = append(d.splices[at.Source], code.Splice{Start: at.Offset(loop.Pos()), End: at.Offset(loop.Body.Lbrace), Text: head})
	if loop.Value != nil && at.Spell(loop.Value) != "_" {
		d.addAfter(at.Source, loop.Body.Lbrace+1, fmt.Sprintf("%s := %s[%s]", at.Spell(loop.Value), m, key))
	}
	return true
}

// sortReflected handles a loop over the MapKeys of a reflect.Value, whose keys have no order but that of their text.
func (f *fixer) sortReflected(d *draft, at located, loop *ast.RangeStmt) bool {
	call, ok := loop.X.(*ast.CallExpr)
	if !ok || code.LastName(call.Fun) != "MapKeys" {
		return false
	}
	keys := at.FreshName(at.fn, "keys")
	sorting := fmt.Sprintf("%[1]s := %[2]s\n%[3]s.Slice(%[1]s, func(i, j int) bool { return %[4]s.Sprint(%[1]s[i]) < %[4]s.Sprint(%[1]s[j]) })\n",
		keys, at.Spell(call), d.use(at.Source, "sort"), d.use(at.Source, "fmt"))
	d.splices[at.Source] = append(d.splices[at.Source], at.Insert(loop.Pos(), sorting))
	d.replace(at.Source, call, keys)
	return true
}
