package change

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

// Two functions of different names are one if this share of their statements is the same.
const leastSimilarity = 0.6

// pair matches functions by place and name, then by name alone, then by their bodies. It drops those that are the same.
func (c *Change) pair(before, after []*syntax.Func) []*Pair {
	partner, taken := map[*syntax.Func]*syntax.Func{}, map[*syntax.Func]bool{}
	for _, key := range []func(*syntax.Func) string{
		func(f *syntax.Func) string { return f.File.Path + " " + signature(f) },
		func(f *syntax.Func) string { return f.File.Path + " " + f.FullName() },
		func(f *syntax.Func) string { return path.Dir(f.File.Path) + " " + f.FullName() },
		func(f *syntax.Func) string { return string(f.File.Language) + " " + f.FullName() },
		func(f *syntax.Func) string { return f.File.Path + " " + f.Owner + " " + plainName(f.Name) },
	} {
		free := map[string][]*syntax.Func{}
		for _, f := range before {
			if !taken[f] {
				free[key(f)] = append(free[key(f)], f)
			}
		}
		for _, f := range after {
			if k := key(f); partner[f] == nil && len(free[k]) > 0 {
				partner[f], taken[free[k][0]], free[k] = free[k][0], true, free[k][1:]
			}
		}
	}
	pairByBody(before, after, partner, taken)

	var pairs []*Pair
	for _, f := range after {
		switch old := partner[f]; {
		case old == nil:
			pairs = append(pairs, &Pair{Head: c.Head.Of(f)})
		case !old.SameBody(f) || !slices.Equal(old.Attributes, f.Attributes):
			pairs = append(pairs, &Pair{Base: c.Base.Of(old), Head: c.Head.Of(f)})
		}
	}
	for _, f := range before {
		if !taken[f] {
			pairs = append(pairs, &Pair{Base: c.Base.Of(f)})
		}
	}
	return pairs
}

var accessorPrefix = regexp.MustCompile(`^[_#]*(get|is)?`)

// plainName is the same for getTokens and Tokens.
func plainName(name string) string {
	return strings.ReplaceAll(accessorPrefix.ReplaceAllString(strings.ToLower(name), ""), "_", "")
}

func signature(f *syntax.Func) string {
	parts := []string{f.FullName()}
	for _, parameter := range f.Params {
		parts = append(parts, parameter.Type)
	}
	return strings.Join(parts, ",")
}

// A token that this many functions share tells none of them apart, and following it would take quadratic time.
const commonToken = 30

// pairByBody pairs what is left by the tokens of its bodies, likest first.
func pairByBody(before, after []*syntax.Func, partner map[*syntax.Func]*syntax.Func, taken map[*syntax.Func]bool) {
	bags, holders := map[*syntax.Func]map[string]int{}, map[string][]*syntax.Func{}
	for _, f := range before {
		if !taken[f] {
			bags[f] = tokens(f)
			for token := range bags[f] {
				holders[token] = append(holders[token], f)
			}
		}
	}
	type candidate struct {
		old, new *syntax.Func
		likeness float64
	}
	var candidates []candidate
	for _, f := range after {
		if partner[f] != nil {
			continue
		}
		bag, seen := tokens(f), map[*syntax.Func]bool{}
		for token := range bag {
			for _, old := range holders[token] {
				if !seen[old] && len(holders[token]) <= commonToken && old.File.Language == f.File.Language {
					seen[old] = true
					candidates = append(candidates, candidate{old, f, similarity(bags[old], bag)})
				}
			}
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.likeness, a.likeness), byPlace(a.new, b.new), byPlace(a.old, b.old))
	})
	for _, found := range candidates {
		if found.likeness >= leastSimilarity && !taken[found.old] && partner[found.new] == nil {
			partner[found.new], taken[found.old] = found.old, true
		}
	}
}

func byPlace(a, b *syntax.Func) int {
	return cmp.Or(cmp.Compare(a.File.Path, b.File.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Name, b.Name))
}

// tokens counts a body's members, operators and statements. Bare names are left out, since locals get renamed.
func tokens(f *syntax.Func) map[string]int {
	bag := map[string]int{}
	for n := range f.Body().All() {
		switch n.Kind {
		case syntax.Name, syntax.List, syntax.Block:
		case syntax.Call:
			bag["call "+n.Last()]++
		default:
			bag[string(rune('A'+n.Kind))+n.Text]++
		}
	}
	return bag
}

func similarity(a, b map[string]int) float64 {
	shared, total := 0, 0
	for token, count := range a {
		shared, total = shared+min(count, b[token]), total+count
	}
	for _, count := range b {
		total += count
	}
	return float64(shared) / float64(max(total-shared, 1))
}
