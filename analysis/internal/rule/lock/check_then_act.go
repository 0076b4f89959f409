package lock

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/analysis/internal/rule/code"
	"github.com/org/dtplan-action/analysis/internal/rule/hazard"
	"github.com/org/dtplan-action/internal/syntax"
)

// CheckThenAct finds a write that depends on a read of the same field, with an unlock or an await in between.
func CheckThenAct(in *effect.Summary) []*hazard.Hazard {
	var found []*hazard.Hazard
	for _, write := range in.Of(effect.Store) {
		if write.Target == "" || write.Atomic || write.Fresh || write.Way == effect.Delete {
			continue
		}
		// Two callers that both fill a cache do no harm.
		read := lastRead(write)
		if read == nil || code.Named(cacheWords, write.Name) {
			continue
		}
		gap := gapBetween(read, write)
		if gap == nil || raisesFlag(in.Effects[read.Index:gap.Index], write.Target) {
			continue
		}
		h := hazard.New(write.Target, write.Subject.String()).At("write", write).At("read", read).With("field", write.Name)
		if gap.Is(effect.Await) {
			h.At("await", gap)
		} else {
			h.At("unlock", gap)
		}
		decided := slices.ContainsFunc(write.Checks, func(c effect.Check) bool {
			return !effect.IsErrorTest(c.Cond) && slices.Contains(in.Sources(c.Cond), read.Node)
		})
		if write.Value != nil && slices.Contains(in.Sources(write.Value), read.Node) {
			found = append(found, h.As("update"))
		} else if decided && code.Literal(write.Value) == "true" {
			found = append(found, h)
		} else if decided && gap.Is(effect.Await) {
			found = append(found, h.As("fill"))
		}
	}
	return found
}

var cacheWords = phrase.List("cache*, memo*")

// lastRead returns the nearest earlier read of what a store writes, through the same variable, or nil.
func lastRead(write *effect.Effect) *effect.Effect {
	for _, e := range slices.Backward(write.In.Effects[max(write.Index-code.MostCompared, 0):write.Index]) {
		if !e.Is(effect.Read) || e.Target != write.Target || write.Node.Holds(e.Node) {
			continue
		}
		if e.Precedes(write) && e.Frame() == write.Frame() && e.Subject.Root() == write.Subject.Root() {
			return e
		}
	}
	return nil
}

// raisesFlag reports whether a caller keeps the others out before it lets go.
func raisesFlag(effects []*effect.Effect, target string) bool {
	return slices.ContainsFunc(effects, func(e *effect.Effect) bool { return e.Target == target && code.Literal(e.Value) == "true" })
}

// gapBetween returns the unlock or await at which another caller can get in between two effects, or nil.
func gapBetween(read, write *effect.Effect) *effect.Effect {
	in := read.In
	return code.First(in.Effects[read.Index:write.Index], func(e *effect.Effect) bool {
		if !e.Is(effect.Await, effect.Unlock) || !read.Precedes(e) || !e.Precedes(write) {
			return false
		}
		if e.Is(effect.Await) {
			// Nothing shows that an object has two callers at once, but a module's variable is everybody's.
			shared := write.Subject.Is(syntax.Name)
			return shared && in.Func.Exported && !code.Written(in, syntax.Rust) && len(write.Held) == 0 && read.Loop() == nil
		}
		_, before := read.Holding(e.LockName())
		_, after := write.Holding(e.LockName())
		return before && after
	})
}
