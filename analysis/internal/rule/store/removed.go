package store

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/analysis/internal/rule/code"
	"github.com/org/dtplan-action/analysis/internal/rule/hazard"
	"github.com/org/dtplan-action/internal/syntax"
)

var (
	cacheWords   = phrase.List("cache*, lru, memo, memoized")
	evictWords   = phrase.List("invalidat*, evict*, delete, del, remove, pop, clear, purge, forget")
	limiterWords = phrase.List("limiter*, ratelimit*, rate limit*, throttl*, semaphore, sem, quota*, admission")
	admitWords   = phrase.List("allow*, wait*, acquire, take, reserve, admit, consume")
)

// safeguardOf returns the form of the safeguard that an effect is, or "".
func safeguardOf(e *effect.Effect) string {
	switch {
	case e.Is(effect.Sync):
		return "sync"
	case e.Is(effect.Begin):
		return "transaction"
	case e.Is(effect.Renew):
		return "renewal"
	case e.Is(effect.Lock, effect.ReadLock) && e.Target != "":
		return "lock"
	case e.Is(effect.Limit), e.Is(effect.Send) && code.Named(limiterWords, e.Spelling()):
		return "limit"
	case e.Is(effect.Invalidate), e.Is(effect.Store) && e.Way == effect.Delete && code.Named(cacheWords, e.Name):
		return "invalidation"
	case !e.IsCall():
		return ""
	case slices.Contains([]string{"WithTimeout", "WithDeadline", "wait_for"}, e.Name) && e.Callee == nil:
		return "deadline"
	case code.Named(admitWords, e.Name) && code.Named(limiterWords, e.Spelling()):
		return "limit"
	case code.Named(evictWords, e.Name) && code.Named(cacheWords, e.Spelling()):
		return "invalidation"
	}
	return ""
}

// SafeguardRemoved finds a step that bounds, keys or saves something, and that is gone while its subject stays.
func SafeguardRemoved(c *change.Change) []*hazard.Hazard {
	found := narrowedKeys(c)
	for _, lost := range code.Lost(c, safeguardOf) {
		form := safeguardOf(lost.Effect)
		if !lost.SubjectRemains(c) || mayBeReplaced(c, lost) {
			continue
		}
		h := hazard.New(form, lost.Effect.Spelling()).As(form)
		if form != "lock" {
			h.Near(lost.Pair, lost.Effect.Line())
		} else if bare := leftBare(c, lost); bare != nil {
			h.At("bare", bare)
		} else {
			continue
		}
		found = append(found, h.At("lost", lost.Effect))
	}
	return found
}

// mayBeReplaced reports whether a function has gained a call that may do what it lost, or has lost the work as well.
func mayBeReplaced(c *change.Change, lost code.Loss) bool {
	if slices.ContainsFunc(code.GainedCalls(c, lost.Pair), func(e *effect.Effect) bool { return e.Callee == nil || e.Does(lost.Effect.Kind) }) {
		return true
	}
	return 2*len(lost.Head.Effects) < len(lost.Base.Effects)-2*len(lost.Base.Of(effect.Return))
}

// leftBare returns a change of state that has come out from under a lock which its function no longer takes, or nil.
func leftBare(c *change.Change, lost code.Loss) *effect.Effect {
	// Rust lets nothing shared go bare.
	if code.Written(lost.Head, syntax.Rust) {
		return nil
	}
	for _, m := range c.Matches(lost.Pair) {
		_, held := m.Before.Holding(lost.Effect.Target)
		if held && !m.After.Atomic && code.ChangesState(m.After) && !m.After.MayHold(c.Renamed(lost.Effect.Target)) {
			return m.After
		}
	}
	return nil
}
