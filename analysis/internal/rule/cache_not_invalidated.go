package rule

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var (
	cacheWords      = phrase.List("cache*, lru, memo, memoized")
	invalidateWords = phrase.List("invalidat*, evict*, bust*")
	// reloadWords names functions that copy from the store, and so change nothing in it.
	reloadWords = phrase.List("restore, load, reload, refresh, hydrate, deserializ*, unmarshal*, decode")
)

// refreshes names the cache that an effect changes, or returns "".
func refreshes(e *effect.Effect) string {
	changes := e.Is(effect.Store) || e.IsCall() && named(writeVerbs, e.Name)
	if e.Is(effect.Invalidate, effect.CacheWrite) || changes && named(cacheWords, e.Spelling()) || e.IsCall() && named(invalidateWords, e.Name) && (e.Subject != nil || e.Dropped) {
		return "cache"
	}
	return ""
}

var cacheNotInvalidated = rule{name: "cache-not-invalidated", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	changesData := func(e *effect.Effect) bool {
		return strings.HasPrefix(deed(e), "write ") && refreshes(e) == "" && !named(cacheWords, in.Func.Owner) && e.Way != effect.Adjust && !named(reloadWords, in.Func.Name)
	}
	// Filling a cache after a miss is no invalidation.
	outdates := func(e *effect.Effect) string {
		if e.Is(effect.Store) && e.Way == effect.Insert && slices.ContainsFunc(tested(e), func(x *effect.Effect) bool { return x.Target == e.Target }) {
			return ""
		}
		return refreshes(e)
	}
	for _, b := range breaches(in, 1, changesData, outdates) {
		h := hazard{
			key: deed(b.deed), weight: 68 + 8*min(b.support, 3), places: b.places(), subjects: b.subjects(), detail: b.says(),
			title: say("After %s, readers can get the old value from the cache", in),
			trial: say("read, call %s, and read again; the second read must see the change", in),
		}
		if b.deed.Is(effect.Store) && b.deed.Way == effect.Replace && (b.support == 1 || b.deed.Value.Is(syntax.Literal)) {
			// A bare setter is mostly there for tests, and a function that starts afresh has its own ways.
			h.weight = map[bool]int{true: 30, false: 50}[len(in.Func.Body.Kids) == 1 || b.deed.Value.Is(syntax.Literal)]
		}
		found = append(found, h)
	}
	return found
}}
