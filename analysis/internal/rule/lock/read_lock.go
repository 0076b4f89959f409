package lock

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/rule/code"
	"github.com/org/dtplan-action/analysis/internal/rule/hazard"
	"github.com/org/dtplan-action/internal/syntax"
)

// WriteUnderReadLock finds a field that is changed, or sorted in place, under a lock that readers share.
func WriteUnderReadLock(in *effect.Summary) []*hazard.Hazard {
	if code.Written(in, syntax.Rust) {
		return nil
	}
	var found []*hazard.Hazard
	for _, e := range in.Effects {
		if len(e.Held) == 0 || slices.ContainsFunc(e.Held, func(h effect.Hold) bool { return h.Maybe || !h.Shared() }) {
			continue
		}
		hold := e.Held[len(e.Held)-1]
		chain := e.Reach(1, func(x *effect.Effect) bool {
			bare := x == e || len(x.Held) == 0 && x.Frame() == nil && x.Subject.Root() == x.In.Func.Self
			return bare && writesPlainField(x) && code.Owner(x.Target) == code.Owner(hold.Lock())
		})
		if chain == nil || e.Subject.Root() != hold.Taken.Subject.Root() || !stillHeld(chain, hold.Lock()) {
			continue
		}
		write := code.Last(chain)
		h := under(hold, write.Target, write.Subject.String()).At("write", chain...).At("taken", hold.Taken).With("field", write.Name)
		if write.Way == effect.InPlace && write.Node.Is(syntax.Call) {
			h.At("sort", write)
		}
		found = append(found, h)
	}
	return found
}

func writesPlainField(e *effect.Effect) bool {
	return e.Is(effect.Store) && !e.Atomic && !e.Fresh && !guardsItself(e.In.Package.Field(e.Target))
}
