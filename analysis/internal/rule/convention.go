package rule

import (
	"regexp"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

// A convention is something that goes with a deed in every other function of the package that does it.

var (
	writeVerbs  = phrase.List("put, set, save, store, update, upsert, insert, create, add, delete, del, remove, write, replace, patch, pop, clear, purge, evict, invalidate*, reset, forget, expire")
	memberWords = phrase.List("members, peers, nodes, replicas, voters, servers, instances, backends, shards, workers")
)

// deed names what an effect does to shared state, in the same way throughout the package, or returns "".
func deed(e *effect.Effect) string {
	switch {
	case e.Is(effect.Store) && e.Target != "":
		return "write " + e.Target
	case e.Statement.Writes():
		return "write " + e.Statement.Table
	case e.Is(effect.Call) && e.Callee != nil:
		return "call " + e.Callee.FullName()
	case e.Target == "" || e.Is(effect.Lock, effect.ReadLock, effect.Unlock, effect.Mutate, effect.AtomicLoad, effect.AtomicStore):
		return ""
	case e.IsCall() && named(writeVerbs, e.Name) && !e.Is(effect.Release):
		return "write " + e.Target
	case e.IsCall(), e.Is(effect.Send):
		return "call " + e.Target + "." + e.Name
	}
	return ""
}

type deedIndex struct{}

// A deed that more functions do is too common to have a convention, and too costly to compare.
const commonDeed = 25

// siblings returns the first place of e's deed in each other function.
func siblings(e *effect.Effect) []*effect.Effect {
	pkg := e.In.Package
	all := effect.Memo(pkg, deedIndex{}, func() map[string][]*effect.Effect {
		index := map[string][]*effect.Effect{}
		for _, in := range pkg.Funcs() {
			for _, first := range deeds(in) {
				index[deed(first)] = append(index[deed(first)], first)
			}
		}
		return index
	})[deed(e)]
	if len(all) > commonDeed {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(all), func(other *effect.Effect) bool { return other.In == e.In })
}

type deedsOf struct{ *effect.Summary }

// deeds returns the first effect of each deed that a function does once its subject is built.
func deeds(in *effect.Summary) []*effect.Effect {
	return effect.Memo(in.Package, deedsOf{in}, func() []*effect.Effect {
		seen := map[string]bool{"": true}
		return in.Where(func(e *effect.Effect) bool {
			key := deed(e)
			if seen[key] || e.SetsUp() {
				return false
			}
			seen[key] = true
			return true
		})
	})
}

// breach is a deed without what goes with it elsewhere.
type breach struct {
	deed *effect.Effect
	// sibling does the same deed in another function, and kept is what goes with it there.
	sibling, kept *effect.Effect
	// support counts the functions that keep the convention.
	support int
}

func (b breach) places() []place { return at(b.deed, b.kept) }

func (b breach) subjects() []string { return []string{b.deed.Spelling(), b.kept.Spelling()} }

// says describes a missing companion.
func (b breach) says() string {
	return say("%s %s. Where %s does so, it also %s%s. Here nothing does.", b.deed.In, action(b.deed), b.sibling.In, action(b.kept), asDo(b.support-1, "do the same"))
}

// breaches finds the deeds of a function that lack a companion which at least so many siblings, and all of them, have.
// trait names a companion, or returns "".
func breaches(in *effect.Summary, least int, isDeed func(*effect.Effect) bool, trait func(*effect.Effect) string) []breach {
	var found []breach
	for _, e := range deeds(in) {
		// Tearing down follows no convention of a value in use, and sets none.
		if !isDeed(e) || tearsDown(e) {
			continue
		}
		// Helpers of this function are part of it, and say nothing of what others do.
		others := slices.DeleteFunc(siblings(e), func(other *effect.Effect) bool {
			return !isDeed(other) || tearsDown(other) || opposite(e, other) || inSiblingTypes(other, in) || calls(in, other.In) || calls(other.In, in)
		})
		if len(others) < least {
			continue
		}
		for _, kept := range others[0].In.Effects {
			name := trait(kept)
			if name == "" || kept == others[0] || deed(kept) == deed(e) || kept.OnError() != others[0].OnError() || kept.Frame() != others[0].Frame() && !kept.IsDeferred() ||
				!kept.Precedes(others[0]) && !others[0].Precedes(kept) && !kept.IsDeferred() {
				continue
			}
			has := func(x *effect.Effect) bool { return trait(x) == name }
			if !slices.ContainsFunc(others, func(other *effect.Effect) bool { return !other.In.Any(1, has) }) && !doneAround(in, 2, has) {
				found = append(found, breach{e, others[0], kept, len(others)})
				break
			}
		}
	}
	return found
}

func tearsDown(e *effect.Effect) bool {
	words := phrase.Words(e.In.Func.Name)
	return literal(e.Value) == "nil" && len(words) > 0 && stopMethod.MatchString(words[0])
}

// opposite reports whether one store raises a flag and the other lowers it.
func opposite(a, b *effect.Effect) bool {
	values := literal(a.Value) + literal(b.Value)
	return values == "truefalse" || values == "falsetrue"
}

func calls(caller, callee *effect.Summary) bool {
	return caller.First(func(e *effect.Effect) bool { return e.Callee == callee.Func }) != nil
}

// doneAround reports whether a function, what it calls, or what calls it has a matching effect.
func doneAround(in *effect.Summary, depth int, match func(*effect.Effect) bool) bool {
	// What an inherited method does is mostly out of sight.
	if in.Any(2, match) || in.First(func(e *effect.Effect) bool {
		return e.IsCall() && e.Callee == nil && e.Node.Root() == "super" && !in.Func.Constructor
	}) != nil {
		return true
	}
	callers := in.Package.Callers(in.Func)
	return depth > 0 && len(callers) <= commonDeed && slices.ContainsFunc(callers, func(call *effect.Effect) bool { return doneAround(call.In, depth-1, match) })
}

var checkName = regexp.MustCompile(`^_*(?i:check|ensure|verify|require|validate|authori[sz]e|must)`)

// tested returns the reads and calls that decide whether e runs.
func tested(e *effect.Effect) []*effect.Effect {
	nodes := map[*syntax.Node]bool{}
	for _, check := range e.Checks {
		for _, root := range append(change.Atoms(check.Cond), check.If.Kid(0)) {
			for n := range e.In.Resolve(root).All() {
				nodes[n] = true
			}
		}
	}
	return e.In.Where(func(x *effect.Effect) bool {
		return x.Index < e.Index && x.Name != "" && !x.Is(effect.Log, effect.Pure, effect.Store, effect.Await, effect.Reference) &&
			(nodes[x.Node] || x.IsCall() && checkName.MatchString(x.Name) && x.Dominates(e))
	})
}

// unchecked finds the deeds of a function that lack a check which at least so many siblings, and all of them, make.
func unchecked(in *effect.Summary, least int, about func(*effect.Effect) bool) []breach {
	var found []breach
	for _, e := range deeds(in) {
		others := siblings(e)
		if len(others) < least || !significant(e) {
			continue
		}
		for _, kept := range tested(others[0]) {
			same := func(x *effect.Effect) bool { return x.Name == kept.Name }
			if !about(kept) || kept.Target == e.Target && e.Is(effect.Store) && kept.Is(effect.Read) ||
				slices.ContainsFunc(others, func(other *effect.Effect) bool { return !slices.ContainsFunc(tested(other), same) }) {
				continue
			}
			// The function that brings a state about has no need to ask for it.
			if kept.Reach(1, func(x *effect.Effect) bool {
				return x.Is(effect.Read) && in.First(func(w *effect.Effect) bool { return w.Is(effect.Store) && w.Target == x.Target }) != nil
			}) != nil && kept.Callee != nil {
				continue
			}
			// Another check on the same matter may do as well.
			if !doneAround(in, 2, same) && !slices.ContainsFunc(tested(e), func(x *effect.Effect) bool { return least < 3 && about(x) }) {
				found = append(found, breach{e, others[0], kept, len(others)})
				break
			}
		}
	}
	return found
}

// saysUnchecked describes a missing check.
func (b breach) saysUnchecked() string {
	return say("%s %s without looking at %s. %s looks first %s%s.", b.deed.In, action(b.deed), code(b.kept.Spelling()), b.sibling.In, cite(b.kept), asDo(b.support-1, "do the same"))
}
