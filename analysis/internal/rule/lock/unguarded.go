package lock

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/rule/code"
	"github.com/org/dtplan-action/analysis/internal/rule/hazard"
	"github.com/org/dtplan-action/internal/syntax"
)

// UnguardedField finds a use of a field without the lock that every other function holds for it.
func UnguardedField(in *effect.Summary) []*hazard.Hazard {
	var found []*hazard.Hazard
	// Writes come first, since one use of a field speaks for the rest.
	for _, e := range slices.Concat(in.Of(effect.Store), in.Of(effect.Read)) {
		// Under some other lock, the field may have two.
		if e.Target == "" || len(e.Held) > 0 || !canRace(e) || ownCopy(e) || e.SetsUp() || whileStarting(e) {
			continue
		}
		g := guardOf(in.Package, e.Target)
		if g == nil || e.MayHold(g.lock) || followsWait(e) {
			continue
		}
		others := slices.DeleteFunc(slices.Clone(g.uses), func(use *effect.Effect) bool { return use.In == in && use.Frame() == e.Frame() })
		if !g.binds(e, others) {
			continue
		}
		hold, _ := holdAround(others[0], g.lock)
		h := under(hold, e.Target, e.Subject.String()).At("use", e).At("peer", others[0]).With("field", e.Name)
		if len(others) > 1 {
			h.With("count", strconv.Itoa(len(others)))
		}
		if e.Scope.Inner(effect.Detached) != nil {
			h.At("closure", e)
		}
		found = append(found, h)
	}
	return found
}

// binds reports whether the other uses of a field show that this one needs their lock.
func (g *guard) binds(e *effect.Effect, others []*effect.Effect) bool {
	// Each function that does without the lock suggests an order that the code does not show.
	const usesPerException = 4
	writes := slices.DeleteFunc(slices.Clone(others), func(use *effect.Effect) bool {
		return !use.Is(effect.Store) || startName.MatchString(use.In.Func.Name)
	})
	switch {
	case len(others) == 0, (len(g.bare)-1)*usesPerException > len(others):
		return false
	case code.Owner(g.lock) != code.Owner(e.Target) && (len(others) == 1 || e.In.Func.Owner == code.Owner(e.Target)):
		// One function proves little where the lock is another type's, and the type's own methods cannot reach that lock.
		return false
	case e.Is(effect.Read):
		return len(writes) > 0 && (e.Frame() != nil || !soleWriter(e.In, writes))
	}
	return true
}

// soleWriter reports whether a private function makes every write to a field, through helpers of its own.
func soleWriter(in *effect.Summary, writes []*effect.Effect) bool {
	return !in.Func.Exported && !slices.ContainsFunc(writes, func(write *effect.Effect) bool {
		callers := in.Package.Callers(write.In.Func)
		elsewhere := slices.ContainsFunc(callers, func(call *effect.Effect) bool { return call.In != in || call.Later() })
		return write.In.Func.Exported || len(callers) == 0 || elsewhere
	})
}

// canRace reports whether the language lets this use go wrong without a lock.
func canRace(e *effect.Effect) bool {
	if code.Written(e.In, syntax.Python) {
		// One read, or one plain assignment, is atomic.
		return e.Is(effect.Store) && e.Way != effect.Replace
	}
	return code.Written(e.In, syntax.Go, syntax.Java)
}

// ownCopy reports whether a field is reached through a local that holds a value of its own: a copy, or one handed over.
func ownCopy(e *effect.Effect) bool {
	holder := e.Subject.Kid(0)
	if e.In.Local(holder) == nil || holder.Text == e.In.Func.Self {
		return false
	}
	value := e.In.Resolve(holder)
	return value.Is(syntax.Call) || value.Is(syntax.Receive) || code.Written(e.In, syntax.Go) && !strings.HasPrefix(e.In.TypeOf(holder), "*")
}

// followsWait reports whether a read comes after a wait, which may order it after the write.
func followsWait(e *effect.Effect) bool {
	return e.Is(effect.Read) && e.In.Has(func(x *effect.Effect) bool {
		return x.Is(effect.Receive, effect.Wait) && x.Select == nil && x.Index < e.Index
	})
}

var startName = regexp.MustCompile(`^_*(?i:start(ing|up)?|open|init|run|serve|provision)$|^(open|init)[A-Z]`)

// whileStarting reports whether an effect is only reached from a start method, before that starts any thread.
func whileStarting(e *effect.Effect) bool {
	if e.Frame() != nil || e.Loop() != nil || e.In.Has(func(x *effect.Effect) bool { return x.Index < e.Index && x.Is(effect.Spawn) }) {
		return false
	}
	callers := e.In.Package.Callers(e.In.Func)
	elsewhere := slices.ContainsFunc(callers, func(call *effect.Effect) bool { return call.Later() || !startName.MatchString(call.In.Func.Name) })
	return startName.MatchString(e.In.Func.Name) || !e.In.Func.Exported && len(callers) > 0 && !elsewhere
}
