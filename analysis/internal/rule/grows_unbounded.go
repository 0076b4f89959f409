package rule

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var perCallWords = phrase.List("request*, session*, connection*, conn, conns, job*, task*, message*, tenant*, user*, client*, subscri*, watch*, stream*, seen, pending, cache*, timer*, lease*, transaction*, waiter*")

var shortLived = phrase.List("iterator, iter, builder, batch, visitor, walker, parser")

var growsUnbounded = rule{name: "grows-unbounded", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, e := range in.Of(effect.Store) {
		if e.Way != effect.Insert || e.Target == "" || e.SetsUp() || owner(e.Target) != in.Func.Owner || named(shortLived, in.Func.Owner) || !private(e) || !plainMap(e) {
			continue
		}
		key := keyOf(e)
		if key == nil || !slices.ContainsFunc(identifiers(in.Sources(key)), in.IsParam) || !named(perCallWords, e.Name, key.String()) || !stateful(in.Package) ||
			slices.ContainsFunc(in.Package.Uses(e.Target), mayShrink) {
			continue
		}
		found = append(found, hazard{
			surface: map[bool]string{true: "caching", false: "lifecycle"}[named(cacheWords, e.Name, in.Func.Owner)],
			key:     e.Target, weight: 54, places: at(e), subjects: []string{e.Subject.String()},
			alike: slices.DeleteFunc(slices.Clone(someUses(in.Package, e.Target)), func(use *effect.Effect) bool {
				return !use.Is(effect.Store) || use.Way != effect.Insert || use.SetsUp()
			}),
			title:  say("%s grows for as long as its %s lives", e.Subject, code(in.Func.Owner)),
			detail: say("%s adds an entry for each %s %s, and nothing in the package removes one or starts afresh.", in, firstOf(key), cite(e)),
			trial:  say("call %s with a million keys that are each used once; memory must level off", in),
		})
	}
	return found
}}

// private reports whether only its own package can reach a field.
func private(e *effect.Effect) bool {
	return e.In.Func.File.Language != syntax.Go || e.Name[:1] == strings.ToLower(e.Name[:1])
}

var mapType = regexp.MustCompile(`^(map\[|(Concurrent|Linked)?(Hash|BTree|Tree)?Map\b|[dD]ict\b|map$|defaultdict)`)

// plainMap reports whether a field is a map with no eviction of its own.
func plainMap(e *effect.Effect) bool { return mapType.MatchString(e.In.TypeOf(e.Subject)) }

// mayShrink reports whether a use removes entries, or hands the collection to something that might.
func mayShrink(use *effect.Effect) bool {
	switch {
	case use.Is(effect.Store):
		return use.Way == effect.Delete || use.Way == effect.Replace && !use.Fresh && !madeOnDemand(use)
	case use.Is(effect.Read):
		return use.In.First(func(e *effect.Effect) bool {
			return slices.Contains(e.Args(), use.Node) && !e.Is(effect.Pure) || e.Value == use.Node || e.Is(effect.Return) && e.Node.Kid(0) == use.Node
		}) != nil
	}
	return use.IsCall() && !use.Is(effect.Mutate) && !readVerb.MatchString(use.Name)
}

func madeOnDemand(store *effect.Effect) bool {
	return slices.ContainsFunc(store.Checks, func(c effect.Check) bool { return slices.Contains(identifiers(store.In.Sources(c.Cond)), store.Name) })
}

// firstOf returns the key among a call's arguments.
func firstOf(key *syntax.Node) *syntax.Node {
	if key.Is(syntax.List) {
		return key.Kid(0)
	}
	return key
}
