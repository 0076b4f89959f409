package rule

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var plumbingWords = phrase.List("ctx, context, log*, tx, txn, db, conn*, client, session, timeout, ttl, opts, options, fn, func, load*, fetch*, now, expir*")

var cacheKeyIncomplete = rule{name: "cache-key-incomplete", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, fill := range in.Effects {
		key, value := cacheEntry(fill)
		if key == nil || !in.Resolve(value).Is(syntax.Call) && !in.Resolve(value).Is(syntax.Await) && !value.Is(syntax.Name) {
			continue
		}
		lookup := in.First(func(e *effect.Effect) bool {
			return e.Is(effect.Read) && e.Target == fill.Target && e.Index < fill.Index && !within(fill.Node, e.Node)
		})
		inKey, inValue := identifiers(in.Sources(key)), identifiers(in.Sources(value))
		for _, parameter := range in.Func.Params {
			name := parameter.Name
			if lookup == nil || fill.Target == "" || slices.Contains(inKey, name) || !slices.Contains(inValue, name) || value.Last() == name ||
				named(plumbingWords, name, parameter.Type) || !slices.ContainsFunc(inKey, in.IsParam) ||
				slices.ContainsFunc(fill.Checks, func(c effect.Check) bool { return usesName(c.Cond, name) }) {
				continue
			}
			h := hazard{
				key: fill.Target, weight: 74, places: at(fill, lookup), subjects: []string{fill.Subject.String(), name},
				title:  say("%s can answer one %s with what it cached for another", in, code(name)),
				detail: say("The value that it keeps in %s %s depends on %s, but its key, %s, does not.", fill.Subject, cite(fill), code(name), keyText(in, key)),
				trial:  say("call %s twice with only %s different; each call must get its own result", in, code(name)),
			}
			if named(tenantWords, name) {
				h.weight, h.surface = 92, "tenancy"
			}
			found = append(found, h)
		}
	}
	return found
}}

func keyText(in *effect.Summary, key *syntax.Node) *syntax.Node {
	if key.Is(syntax.Index) {
		key = key.Kid(1)
	}
	return in.Resolve(key)
}

// cacheEntry returns the key and value that an effect puts into a cache.
func cacheEntry(e *effect.Effect) (key, value *syntax.Node) {
	if refreshes(e) == "" {
		return nil, nil
	}
	if target := e.Node.Kid(0).Kid(0); e.Is(effect.Store) && e.Node.Is(syntax.Assign) && target.Is(syntax.Index) && e.Value != nil {
		return target, e.Value
	}
	arguments := slices.DeleteFunc(slices.Clone(e.Args()), func(n *syntax.Node) bool { return n.Last() == "ctx" })
	if e.IsCall() && len(arguments) >= 2 && named(phrase.List("set, put, add, store"), e.Name) {
		return arguments[0], arguments[1]
	}
	return nil, nil
}
