package rule

import (
	"regexp"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

// unsynchronizedField needs no convention to go by: it finds the threads of a type from where they are started.
var unsynchronizedField = rule{name: "unsynchronized-field", inspect: func(in *effect.Summary) []hazard {
	if language := in.Func.File.Language; language != syntax.Go && language != syntax.Java || in.Func.Owner == "" {
		return nil
	}
	var found []hazard
	told := map[string]bool{}
	for _, h := range unguarded(in) {
		told[h.key] = true
	}
	for _, e := range slices.Concat(in.Of(effect.Store), in.Of(effect.Read)) {
		if told[e.Target] || !plainShared(e) {
			continue
		}
		if h, ok := racesWithItself(e); ok {
			found, told[e.Target] = append(found, h), true
			continue
		}
		for _, other := range someUses(in.Package, e.Target) {
			if !e.Is(effect.Store) && !other.Is(effect.Store) || inOnePart(e) || inOnePart(other) || !plainShared(other) || len(e.Held) > 0 && len(other.Held) > 0 {
				continue
			}
			if h, ok := raceOf(e, other); ok && !mayShareLock(e, other) {
				found, told[e.Target] = append(found, h), true
				break
			}
		}
	}
	return found
}}

// inOnePart reports whether a store is to a field within a field, which other uses of the whole need not touch.
func inOnePart(e *effect.Effect) bool {
	return e.Is(effect.Store) && e.Way == effect.InPlace && e.Node.Kid(0).Kid(0).Is(syntax.Field)
}

// plainShared reports whether e is an ordinary use of a field of its receiver, once that is set up.
func plainShared(e *effect.Effect) bool {
	if !e.Is(effect.Read, effect.Store) || e.Atomic || e.Target == "" || owner(e.Target) != e.In.Func.Owner || e.Subject.Kid(0).String() != e.In.Func.Self || e.SetsUp() || beforeStart(e) {
		return false
	}
	field := e.In.Package.Field(e.Target)
	if field == nil || guardsItself(e.In.Package, field) {
		return false
	}
	// What a Java interface stands for may be safe for threads.
	return e.In.Func.File.Language == syntax.Go || e.Way == effect.Replace || plainCollection.MatchString(madeAs(field)+field.Type)
}

var plainCollection = regexp.MustCompile(`^((Linked)?Hash(Map|Set)|ArrayList|LinkedList|Tree(Map|Set)|ArrayDeque|int$|long$)`)

// mayShareLock reports whether one lock of the type may cover both uses.
func mayShareLock(a, b *effect.Effect) bool {
	return slices.ContainsFunc(locksOfPackage(a.In.Package), func(lock string) bool { return a.MayHold(lock) && b.MayHold(lock) })
}

type lockNames struct{}

func locksOfPackage(pkg *effect.Package) []string {
	return effect.Memo(pkg, lockNames{}, func() []string {
		var names []string
		for _, e := range slices.Concat(pkg.All(effect.Lock), pkg.All(effect.ReadLock)) {
			names = append(names, e.LockName())
		}
		return slices.Compact(slices.Sorted(slices.Values(names)))
	})
}

// racesWithItself finds a store under no lock that many threads make: those that a loop starts, or, where its type has
// a lock and so is meant to be shared, its callers'.
func racesWithItself(e *effect.Effect) (hazard, bool) {
	// Each thread may have a slot of its own in a list.
	if !e.Is(effect.Store) || e.Way == effect.Insert && !plainMap(e) && e.Value.Last() != "append" || e.Way == effect.InPlace || mayShareLock(e, e) {
		return hazard{}, false
	}
	h := hazard{key: e.Target, subjects: []string{e.Subject.String()}, trial: say("run %s from eight threads at once, under a race detector", e.In)}
	for _, started := range threadsOf(e) {
		if repeats(started) && !reportsBack(started) && started.In.Func.Owner == e.In.Func.Owner {
			h.weight, h.places, h.title = 72, at(e, started), say("The threads that %s starts race on %s", started.In, code(e.Name))
			h.detail = say("It starts one on each round of its loop %s. In each, %s %s with no lock held.", cite(started), e.In, action(e))
			return h, true
		}
	}
	locks := locksOfPackage(e.In.Package)
	i := slices.IndexFunc(locks, func(lock string) bool { return owner(lock) == e.In.Func.Owner })
	if entry := entryOf(e); i >= 0 && entry != nil && e.Way != effect.Replace && plainMap(e) && !configures.MatchString(entry.Func.Name) && !startMethod.MatchString(entry.Func.Name) {
		if taken := firstElsewhere(e.In, e.In.Package.Uses(locks[i])); taken != nil {
			h.weight, h.places, h.title = 54, at(e, taken), say("Two callers of %s can corrupt %s", entry, code(e.Name))
			h.detail = say("%s %s with no lock held, though the type is meant to be shared: %s locks it %s.", e.In, action(e), taken.In, cite(taken))
			return h, true
		}
	}
	return hazard{}, false
}

// repeats reports whether an effect is in a loop that can go on after it.
func repeats(e *effect.Effect) bool {
	return e.Loop() != nil && e.In.First(func(x *effect.Effect) bool {
		return x.Index > e.Index && x.Is(effect.Return, effect.Jump) && x.Name != "continue" && x.Scope.Within(e.Loop()) && e.Scope.Within(x.Scope)
	}) == nil
}

// reportsBack reports whether a goroutine has a channel to the loop that starts it, which may then start only one at a time.
func reportsBack(started *effect.Effect) bool {
	return started.In.First(func(e *effect.Effect) bool {
		return e.Is(effect.Receive) && e.Loop() == started.Loop() && e.Subject.Is(syntax.Name) && usesName(started.Node, e.Subject.Text)
	}) != nil
}

// raceOf describes two uses that run on different threads, with nothing to order them.
func raceOf(e, other *effect.Effect) (hazard, bool) {
	for _, pair := range [][2]*effect.Effect{{e, other}, {other, e}} {
		back, front := pair[0], pair[1]
		for _, started := range threadsOf(back) {
			entry := entryOf(front)
			// A thread that is started under a lock is mostly waited for under it too.
			if entry == nil || len(started.Held) > 0 || orderedWith(started, front, entry) {
				continue
			}
			h := hazard{
				key: e.Target, weight: 64, places: at(e, other, started), subjects: []string{e.Subject.String()},
				title: say("%s can race with %s on %s", e.In, other.In, code(e.Name)),
				detail: say("%s %s on the thread that %s starts %s. %s %s on its caller's, and no lock is common to both.",
					back.In, action(back), started.In, cite(started), front.In, action(front)),
				trial: say("call %s again and again while %s is at work, under a race detector", entry, back.In),
			}
			if back.In == front.In {
				h.title = say("%s can race with its own thread on %s", e.In, code(e.Name))
			}
			if !e.Is(effect.Store) {
				h.weight -= 4
			}
			return h, true
		}
	}
	return hazard{}, false
}

// orderedWith reports whether a use on the caller's thread may come before a thread starts, or after it has ended.
func orderedWith(started, front *effect.Effect, entry *effect.Summary) bool {
	waited := func(in *effect.Summary) bool {
		return in.First(func(x *effect.Effect) bool {
			return (in != front.In || x.Index < front.Index) && x.Frame() == nil && x.Does(effect.Wait, effect.Receive)
		}) != nil
	}
	starts := entry == started.In || entry.Any(2, func(x *effect.Effect) bool { return x == started })
	// A method that only puts its argument into a field is a setter, whatever its name.
	setter := front.Is(effect.Store) && front.Way == effect.Replace && front.In == entry && entry.IsParam(front.Value.String()) && len(entry.Func.Params) == 1 && front.Scope == nil && len(entry.Of(effect.Store)) <= 2
	return starts || setter || startMethod.MatchString(entry.Func.Name) || configures.MatchString(entry.Func.Name) || waited(entry) || waited(front.In)
}

var configures = regexp.MustCompile(`^(?i:set|with|on|use|register|enable|init\w*|provision|configure|validate|unmarshal\w*|parse|listen)([A-Z]|$)`)
