package scaffold

import (
	"cmp"
	"fmt"
	"go/constant"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

// mostCases keeps a table short enough to be reviewed.
const mostCases = 80

// testCase is one row of a table.
type testCase struct {
	name string
	// args has one value for each parameter.
	args []value
	rank int
	huge bool
	outcome
}

// cases departs from the usual arguments in one way at a time. It also returns how many cases it had to leave out.
func (b *bounds) cases(params []field, usual []value) (kept []testCase, dropped int) {
	base := holding(usual...)
	all := []testCase{{name: "typical", args: usual}}
	all = append(all, b.pairCases(params, base)...)
	zeros, largest := base, base
	for i, p := range params {
		if !p.Shape.makeable() {
			continue
		}
		for _, e := range b.edges(p.Shape, usual[i], p.Name) {
			all = append(all, testCase{name: e.name, args: base.with(i, e.value).Items, rank: e.rank, huge: e.huge})
			if e.name == p.Name+" is empty" || p.Shape.numeric() && e.value.Text == "0" {
				zeros = zeros.with(i, e.value)
			} else if e.huge && p.Shape.numeric() {
				largest = largest.with(i, e.value)
			}
		}
	}
	all = append(all, testCase{name: "all are zero or empty", args: zeros.Items, rank: 1},
		testCase{name: "all numbers are huge", args: largest.Items, rank: 1, huge: true})
	return shortlist(all)
}

// shortlist drops repeats, and then the least telling cases. The order stays.
func shortlist(all []testCase) (kept []testCase, dropped int) {
	seen, names := map[string]bool{}, map[string]bool{}
	all = slices.DeleteFunc(all, func(c testCase) bool {
		key := fmt.Sprintf("%#v", c.args)
		defer func() { seen[key] = true }()
		return seen[key]
	})
	order := make([]int, len(all))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(all[a].rank, all[b].rank) })
	for _, i := range slices.Sorted(slices.Values(order[:min(len(order), mostCases)])) {
		c := all[i]
		for n := 2; names[c.name]; n++ {
			c.name = fmt.Sprintf("%s (%d)", all[i].name, n)
		}
		kept, names[c.name] = append(kept, c), true
	}
	return kept, len(all) - len(kept)
}

// pairCases puts a number just below, at and just above another input that it is compared with.
func (b *bounds) pairCases(params []field, base value) []testCase {
	whole := &shape{Kind: recordKind, Fields: params}
	var all []testCase
	for _, pair := range b.pairs {
		if strings.HasSuffix(pair[0], "#") {
			pair[0], pair[1] = pair[1], pair[0]
		}
		moved, _, replace := reach(whole, base, strings.Split(pair[0], "."))
		path, measured := strings.CutSuffix(pair[1], "#")
		other, at, _ := reach(whole, base, strings.Split(path, "."))
		if moved == nil || other == nil || !moved.numeric() {
			continue
		}
		limit := parseNumber(at.Text)
		if measured {
			limit, path = constant.MakeInt64(int64(length(other, at))), "the length of "+path
		} else if !other.numeric() || limit == nil {
			continue
		}
		for _, e := range moved.around(limit, pair[0], path) {
			all = append(all, testCase{name: e.name, args: replace(e.value).Items})
		}
		// Where a number may not exceed the other, its higher boundaries are reached only if the other goes along.
		for _, boundary := range b.numbers(pair[0]) {
			if measured || !less(limit, boundary) {
				continue
			}
			for _, e := range moved.around(boundary, pair[0], moved.label(boundary)) {
				if _, _, replaceOther := reach(whole, replace(e.value), strings.Split(path, ".")); other.Kind == moved.Kind && other.Max == moved.Max {
					all = append(all, testCase{name: e.name + ", as is " + path, args: replaceOther(e.value).Items})
				}
			}
		}
	}
	return all
}

func length(s *shape, v value) int {
	if s.Kind == mapKind {
		return len(v.Items) / 2
	}
	return (len(v.Text) + len(v.Items)) * max(v.Repeat, 1)
}

// reach follows field names into v. It returns the part, and a function that gives v with that part replaced.
func reach(s *shape, v value, names []string) (*shape, value, func(value) value) {
	at, inner := 0, s.Elem
	switch {
	case s.Kind == optionalKind:
	case len(names) == 0:
		return s, v, func(other value) value { return other }
	default:
		if at = slices.IndexFunc(s.Fields, func(f field) bool { return f.Name == names[0] }); at < 0 || s.Kind != recordKind {
			return nil, v, nil
		}
		inner, names = s.Fields[at].Shape, names[1:]
	}
	if at >= len(v.Items) {
		return nil, v, nil
	}
	found, part, replace := reach(inner, v.Items[at], names)
	return found, part, func(other value) value { return v.with(at, replace(other)) }
}

// examples returns, for each parameter by its name, the first plain number or string that the project passes for it.
func examples(f *syntax.Func, files []*syntax.File) map[string]constant.Value {
	found := map[string]constant.Value{}
	for _, file := range files {
		for _, caller := range file.Funcs {
			for n := range caller.Body().All() {
				if !n.Is(syntax.Call) || n.Last() != f.Name || len(n.Kids) > len(f.Params)+1 {
					continue
				}
				for i, argument := range n.Kids[1:] {
					name := f.Params[i].Name
					switch {
					case found[name] != nil:
					case argument.Is(syntax.String) && len(argument.Kids) == 0 && argument.Text != "" && len(argument.Text) <= 100:
						found[name] = constant.MakeString(argument.Text)
					case argument.Is(syntax.Literal) && argument.Text != "0":
						found[name] = parseNumber(argument.Text)
					}
				}
			}
		}
	}
	return found
}

// usual returns the typical arguments. A string that the project itself passes beats one that is made up.
func (b *bounds) usual(params []field, passed map[string]constant.Value) []value {
	var args []value
	for _, p := range params {
		v := b.typicalField(p, p.Name)
		if c := passed[p.Name]; c != nil && c.Kind() == constant.String && p.Shape.Kind == stringKind && p.Default == nil {
			v = value{Text: constant.StringVal(c)}
		}
		args = append(args, v)
	}
	return args
}
