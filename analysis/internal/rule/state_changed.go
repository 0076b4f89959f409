package rule

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var stateChanged = rule{name: "state-changed", general: true, compare: func(s *scan) []hazard {
	var found []hazard
	for _, p := range s.Pairs {
		if p.Head == nil || len(p.Added)+len(p.Removed) == 0 || surfaceOf(p).name == "" {
			continue
		}
		best := otherChange(p)
		for _, e := range addedEffects(p) {
			if !significant(e) || s.onBothSides(p, e) {
				continue
			}
			if h := s.newEffect(p, e); h.weight > best.weight {
				best = h
			}
		}
		found = append(found, best)
	}
	// One finding on a piece of state speaks for the other functions that change it.
	slices.SortStableFunc(found, func(a, b hazard) int { return b.weight - a.weight })
	told := map[string]bool{}
	for i, h := range found {
		if h.key != "" && told[h.key] {
			found[i].weight = min(h.weight, faint(s.PairOf(h.places[0].in))+2)
		}
		told[h.key] = true
	}
	return found
}}

// newEffect is worth a comment only if it can tell of something that the diff does not show.
func (s *scan) newEffect(p *change.Pair, e *effect.Effect) hazard {
	chain := e.Reach(1, func(x *effect.Effect) bool { return ownGravity(x) >= gravity(e) })
	if chain == nil {
		chain = []*effect.Effect{e}
	}
	last, now := chain[len(chain)-1], nowIf(p)
	h := hazard{
		weight: faint(p) + 1 + gravity(e)/3, places: at(e, last), subjects: []string{e.Spelling(), last.Spelling()},
		title: say("%s %s%s", p.Head, now, doing(last)), detail: say("%s %s%s.", under(e), now, through(chain)),
	}
	if s.moved[change.Key(last)] || p.Both() && p.Base.Any(2, func(x *effect.Effect) bool {
		return x.Kind == last.Kind && (s.Renamed(x.Name) == last.Name || x.Is(effect.Network...) && sharesVerb(x.Name, last.Name))
	}) {
		// It did the same before, in another way or place.
		return otherChange(p)
	}
	other, outcome := dependent(last, p.Head)
	if last.Is(effect.Store) && ownCopy(last) || len(chain) > 1 && routineFor(p.Head, last) {
		other, outcome = nil, nil
	}
	switch caller := holdsWhileCalling(p.Head); {
	case outcome != nil:
		h.key, h.places = changed(last), append(h.places, at(other, outcome)...)
		h.weight = graded(p, map[bool]int{true: 2}[s.PairOf(other.In) == nil]-len(chain))
		if shown := s.PairOf(other.In); shown != nil && (!shown.Both() || !p.Both()) || !p.Both() && len(chain) > 1 && sharesVerb(p.Head.Func.Name, e.Name) {
			// Two halves of one new feature are meant for each other, and a wrapper is meant to do what it is named after.
			h.weight = faint(p) + 2
		}
		h.title = say("%s %schanges %s, which decides whether %s %s", p.Head, now, code(changed(last)), other.In, doing(outcome))
		h.detail += say(" %s %s before it %s.", s.noting(other.In), relies(other), action(outcome))
		h.trial = say("run %s before, during and after %s; it must do right by the old %s and by the new", other.In, p.Head, code(changed(last)))
	case caller != nil && (last.Is(effect.Network...) || last.Is(effect.Durable...)) && !e.OnError():
		h.weight, h.places = graded(p, 2), append(h.places, at(caller)...)
		h.title = say("%s now waits for %s while it holds %s", caller.In, code(last.Spelling()), lockOf(surely(caller)[0]))
		h.detail += say(" %s gets there through %s.", s.noting(caller.In), caller)
		h.trial = say("make %s slow while %s runs; others that need the lock must still get their work done", code(last.Name), caller.In)
	case failsUnheard(e):
		h.weight, h.title = graded(p, -2), say("%s %sdepends on %s", p.Head, now, code(last.Spelling()))
		h.detail += " If that fails, it goes on, and its caller is not told."
		h.trial = say("make %s fail, then work again; what %s reports must match what was done", code(last.Name), p.Head)
	case other != nil:
		h.key, h.places = changed(last), append(h.places, at(other)...)
		// Every field that is written is read somewhere, so that alone says nothing.
		if len(chain) == 1 && p.Both() && s.PairOf(other.In) == nil && (questionOn(other) != nil || other.Is(effect.Receive, effect.ConditionWait)) {
			h.weight = graded(p, -1)
		}
		h.title = say("%s %schanges %s, which %s relies on", p.Head, now, code(changed(last)), other.In)
		h.detail += say(" %s %s.", s.noting(other.In), relies(other))
		h.trial = say("run %s before, during and after %s; it must do right by the old %s and by the new", other.In, p.Head, code(changed(last)))
	}
	return h
}

var lockWords = phrase.List("lock, mutex, semaphore")

// routineFor reports whether one more caller of a helper changes nothing that the helper's readers had not met:
// the helper takes a lock, or it counts for many.
func routineFor(caller *effect.Summary, e *effect.Effect) bool {
	const many = 5
	helper := e.In.Func
	return named(lockWords, helper.Owner) && helper.Owner != caller.Func.Owner ||
		(e.Way == effect.Adjust || e.Atomic) && len(e.In.Package.Callers(helper)) >= many
}

// failsUnheard reports whether the failure of a call to the outside is only logged.
func failsUnheard(call *effect.Effect) bool {
	return reachesOut(call) && (leavesProcess(call) || isAwaited(call)) && handler(call) != nil && change.Inert(handler(call))
}

func nowIf(p *change.Pair) string { return map[bool]string{true: "now "}[p.Both()] }

// holdsWhileCalling returns a call, up to two steps away, that runs a function under a lock, or nil.
func holdsWhileCalling(in *effect.Summary) *effect.Effect {
	calls := in.Package.Callers(in.Func)
	for _, call := range calls[:min(len(calls), commonDeed)] {
		if !call.Later() {
			calls = append(slices.Clip(calls), in.Package.Callers(call.In.Func)...)
		}
	}
	for _, call := range calls {
		if call.In != in && !call.Is(effect.Reference) && len(surely(call)) > 0 {
			return call
		}
	}
	return nil
}

func changed(e *effect.Effect) string {
	switch {
	case e.Statement != nil:
		return e.Statement.Table
	case e.Is(effect.Store):
		return e.Name
	}
	return e.Subject.String()
}

// dependent returns a place where a third function depends on what e changes, or nil. Where that function decides
// on it, outcome is what hangs on the decision.
func dependent(e *effect.Effect, changer *effect.Summary) (use, outcome *effect.Effect) {
	uses := someUses(e.In.Package, e.Target)
	if e.Statement != nil {
		uses = e.In.Package.All(effect.Query)
	}
	for _, x := range uses {
		if x.In == e.In || x.In == changer || x.SetsUp() || named(buildWords, x.In.Func.Name) || !reliesOn(x, e) || inSiblingTypes(x, changer) {
			continue
		}
		use = cmp.Or(use, x)
		if q := questionOn(x); q != nil && e.Is(effect.Store) && (comparison(q) && !presence(q) || e.Way == effect.Delete || e.Value.Is(syntax.Literal)) {
			if hangs := governed(x.In, q); gravity(hangs) > max(gravity(outcome), 1) && hangs.Target != e.Target && !readVerb.MatchString(hangs.Name) {
				use, outcome = x, hangs
			}
		}
	}
	return use, outcome
}

// inSiblingTypes reports whether a use is of an inherited field, on a value of another type than the changer's.
func inSiblingTypes(use *effect.Effect, changer *effect.Summary) bool {
	declared := owner(use.Target)
	return use.Subject.Kid(0).String() == use.In.Func.Self && use.In.Func.Owner != declared && changer.Func.Owner != declared && changer.Func.Owner != use.In.Func.Owner
}

func reliesOn(use, e *effect.Effect) bool {
	switch {
	case e.Statement != nil:
		return use.Statement != nil && use.Statement.Table == e.Statement.Table && strings.Contains(use.Statement.Text, " where ")
	case e.Is(effect.Send, effect.Signal):
		return use.Is(effect.Receive, effect.ConditionWait)
	case e.Is(effect.Store):
		return use.Is(effect.Read) && !blindTo(use, e)
	}
	return e.IsCall() && use.IsCall() && readVerb.MatchString(use.Name) && changesSubject(e)
}

// blindTo reports whether a read only asks something that a store into the collection leaves as it was: whether there is
// a collection, or how long a slice is.
func blindTo(read, store *effect.Effect) bool {
	if store.Way == effect.Replace || store.Way == effect.Adjust || store.Value.Is(syntax.Call) && store.Value.Last() == "append" {
		return false
	}
	q := questionOn(read)
	if q == nil {
		return false
	}
	if q == read.Node && read.In.Func.File.Language != syntax.Python || q.Kid(0) == read.Node && literal(q.Kid(1)) == "nil" {
		return true
	}
	sized := slices.ContainsFunc(q.Kids, func(side *syntax.Node) bool { return change.Sized(side) == read.Node })
	return sized && store.Node.Is(syntax.Assign) && store.Node.Kid(0).Kid(0).Is(syntax.Index) && strings.HasPrefix(store.In.TypeOf(store.Subject), "[")
}

// questionOn returns the part of a condition that a read is in, or nil.
func questionOn(read *effect.Effect) question {
	for _, guard := range read.In.Of(effect.Guard) {
		for _, q := range change.Atoms(guard.Node) {
			if within(q, read.Node) {
				return q
			}
		}
	}
	return nil
}

var readVerb = regexp.MustCompile(`^(?i:h?get|load|find|fetch|lookup|read|has|exists|contains)([A-Z_]|$)`)

func changesSubject(call *effect.Effect) bool {
	return call.Subject == call.Node.Kid(0).Kid(0) && named(writeVerbs, call.Name) && !readVerb.MatchString(call.Name)
}

// relies says how a dependent place uses the state.
func relies(e *effect.Effect) string {
	if q := questionOn(e); q != nil {
		return say("asks %s %s", q, cite(e))
	}
	return action(e)
}

// under starts a sentence on an effect with the branch that it is in.
func under(e *effect.Effect) string {
	if len(e.Checks) == 0 || e.Checks[len(e.Checks)-1].Passed || len(e.Checks[len(e.Checks)-1].Cond.String()) > longestValue {
		return "It"
	}
	return "When " + when(e.Checks[len(e.Checks)-1]) + ", it"
}

// otherChange is for a change that can be pointed at, but not named.
func otherChange(p *change.Pair) hazard {
	h := hazard{weight: faint(p), title: say("%s behaves differently", p.Head)}
	if p.Base == nil {
		h.title = say("%s is new", p.Head)
	}
	if len(p.Added) > 0 {
		h.places = []place{{p.Head, p.Added[0].Line}}
		h.detail = say("Its new statements start at %s.", h.places[0])
	} else {
		h.places = []place{nearest(p, p.Removed[0].Line), {p.Base, p.Removed[0].Line}}
		h.detail = say("It has lost the statement that was at %s.", h.places[1])
	}
	return h
}
