package rule

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

// safeguard is a kind of effect whose loss has a known consequence.
type safeguard struct {
	name, surface string
	is            func(*effect.Effect) bool
	weight        int
	// title takes the function.
	title string
}

func ofKind(kinds ...effect.Kind) func(*effect.Effect) bool {
	return func(e *effect.Effect) bool { return e.Is(kinds...) }
}

var safeguards = []safeguard{
	{"sync", "persistence", ofKind(effect.Sync), 90, "What %s writes is no longer safe from a crash"},
	{"flush", "persistence", ofKind(effect.Flush), 60, "What %s writes can now stay in a buffer"},
	{"transaction", "persistence", ofKind(effect.Begin), 78, "The writes of %s are no longer saved together"},
	{"rollback", "persistence", ofKind(effect.Rollback), 70, "%s can now leave its transaction open"},
	{"acknowledgement", "messaging", func(e *effect.Effect) bool { return acknowledges(e) && e.Name != "WriteHeader" }, 72, "What %s handles is now delivered again"},
	{"invalidation", "caching", invalidates, 76, "After %s, readers can get the old value from the cache"},
	{"renewal", "leases", func(e *effect.Effect) bool { return renews(e) != "" }, 70, "%s no longer moves the expiry"},
	{"limit", "fairness", func(e *effect.Effect) bool { return limits(e) != "" }, 78, "Work that comes through %s is no longer limited"},
	{"wake-up", "concurrency", func(e *effect.Effect) bool { return e.Is(effect.Signal) && e.Target != "" }, 58, "Whoever waits for %s may no longer wake up"},
	{"wait", "lifecycle", ofKind(effect.Wait), 54, "%s can now return while work is still running"},
	{"release", "lifecycle", ofKind(effect.Release), 46, "%s now leaves something open"},
	{"deadline", "", setsDeadline, 56, "%s can now wait without a time limit"},
	{"position", "", func(e *effect.Effect) bool { return setsPosition(e) && e.In.Func.Owner != "" }, 52, "%s no longer records how far it got"},
}

func setsDeadline(e *effect.Effect) bool {
	if e.Is(effect.Wait) && throws(e.In) {
		return len(e.Args()) > 0 && slices.Contains([]string{"get", "await", "result", "join"}, e.Name)
	}
	return e.Name == "WithTimeout" || e.Name == "WithDeadline" || e.Name == "wait_for"
}

func invalidates(e *effect.Effect) bool {
	fills := e.Is(effect.Store) && (e.Way == effect.Insert || e.Way == effect.Replace && !e.Value.Is(syntax.Literal) && !e.Value.Is(syntax.New))
	if refreshes(e) == "" {
		return false
	}
	ofACache := e.Is(effect.Invalidate, effect.CacheWrite) || named(cacheWords, e.Spelling(), e.In.Func.Owner, e.In.Func.File.Path) || e.Reach(1, func(x *effect.Effect) bool {
		return x != e && refreshes(x) != "" && named(cacheWords, x.Spelling())
	}) != nil
	return ofACache && !fills && !isFill(e) && !e.In.Func.Constructor
}

func isFill(e *effect.Effect) bool {
	key, _ := cacheEntry(e)
	return key != nil || e.Is(effect.CacheWrite) && readVerb.MatchString(e.In.Func.Name)
}

var safeguardRemoved = rule{name: "safeguard-removed", compare: func(s *scan) []hazard {
	found := locksRemoved(s)
	for _, guard := range safeguards {
		key := func(e *effect.Effect) string {
			if !guard.is(e) {
				return ""
			}
			if guard.name == "position" || guard.name == "release" && e.Target != "" {
				return guard.name + " " + e.Subject.Last()
			}
			return guard.name
		}
		for _, lost := range s.gone(key) {
			if !s.stillThere(lost) || nowManaged(lost) || slices.ContainsFunc(addedEffects(lost.pair), func(e *effect.Effect) bool { return replaces(e, lost.effect) }) {
				continue
			}
			weight := guard.weight
			if weight < vital && lost.effect.IsCall() && s.restructured(lost) {
				weight = faint(lost.pair)
			}
			found = append(found, hazard{
				weight: weight, surface: guard.surface, places: lost.places(), subjects: []string{lost.effect.Spelling()},
				title:  say(guard.title, lost.pair.Head),
				detail: say("It used to %s. That is gone, and has not moved to another function in this change.", usedTo(lost.effect)),
			})
		}
	}
	return found
}}

// vital is the least weight of a safeguard whose loss is told even where the code around it has changed.
const vital = 60

// restructured reports whether a function has gained calls, any of which may do what it lost, or make that needless.
func (s *scan) restructured(lost loss) bool {
	return slices.ContainsFunc(addedEffects(lost.pair), func(e *effect.Effect) bool { return e.IsCall() && !s.didBefore(e) }) ||
		lost.effect.Is(effect.Release) && lost.effect.Target == "" && !lost.pair.Head.IsParam(lost.effect.Subject.Root()) && lost.pair.Head.First(acquires) == nil
}

// nowManaged reports whether a with statement or the like makes a lost release needless.
func nowManaged(lost loss) bool {
	if !lost.effect.Is(effect.Release) {
		return false
	}
	for n := range lost.pair.Head.Func.Body.All() {
		if n.Is(syntax.With) && slices.Contains([]string{n.Kid(0).String(), n.Kid(1).String()}, lost.effect.Subject.String()) {
			return true
		}
	}
	return false
}

// replaces reports whether a new effect may do what a lost effect did.
func replaces(added, lost *effect.Effect) bool {
	if added.Is(effect.Store) {
		// The field is still written, on a value whose type is not known.
		return lost.Is(effect.Store) && added.Target == "" && added.Name == lost.Name
	}
	if !added.IsCall() {
		// WaitGroup.Go calls Done itself.
		return added.Is(effect.Spawn) && lost.Is(effect.Signal) && added.Target == lost.Target
	}
	if added.Does(lost.Kind) && !lost.Is(effect.Call, effect.Store) && (!setsDeadline(lost) || setsDeadline(added)) {
		return true
	}
	return added.Callee == nil && added.Is(effect.Call) && (named(phrase.List(strings.ToLower(lost.Name)), added.Name) || strings.Contains(added.Node.String(), lost.Subject.String()))
}

// stillThere reports whether what a lost effect acted on still exists. If it went too, nothing is left unprotected.
func (s *scan) stillThere(lost loss) bool {
	e, head := lost.effect, lost.pair.Head
	if e.Target != "" && len(head.Package.Uses(s.Renamed(e.Target))) == 0 {
		return false
	}
	if s.OneSided(e.Subject) || e.Subject.Is(syntax.Field) && len(head.Package.Named(s.Renamed(e.Subject.Text))) == 0 && len(e.In.Package.Named(e.Subject.Text)) > 0 {
		return false
	}
	root := e.Subject.Root()
	return e.Target != "" || e.In.Locals[root] == nil || head.Locals[root] != nil
}

// locksRemoved finds effects that have come out from under a lock which their function no longer takes.
func locksRemoved(s *scan) []hazard {
	var found []hazard
	key := func(e *effect.Effect) string {
		return map[bool]string{true: e.LockName()}[e.Is(effect.Lock, effect.ReadLock) && shared(e)]
	}
	for _, lost := range s.gone(key) {
		lock := s.Renamed(lost.effect.LockName())
		i := slices.IndexFunc(s.matches[lost.pair], func(m change.Match) bool {
			_, held := m.Before.Holding(lost.effect.LockName())
			// Another lock may have taken its place, and Rust lets nothing shared go bare.
			replaced := slices.ContainsFunc(m.After.Held, func(h effect.Hold) bool { return !m.Before.MayHold(h.Lock()) })
			return held && !replaced && m.After.In.Func.File.Language != syntax.Rust && !m.After.MayHold(lock) && !m.After.Is(effect.Unlock) && !m.After.Atomic
		})
		if i < 0 || !s.stillThere(lost) {
			continue
		}
		bare := s.matches[lost.pair][i].After
		found = append(found, hazard{
			weight: 64, surface: "concurrency", places: at(bare, lost.effect), subjects: []string{lost.effect.Subject.String()},
			title:  say("%s no longer takes %s", bare.In, lost.effect.Subject),
			detail: say("It still %s, which it used to do under that lock (was %s).", action(bare), at(lost.effect)[0]),
			trial:  say("run %s against the other users of %s from several threads; all must return, with consistent state", bare.In, lost.effect.Subject),
		})
	}
	return found
}
