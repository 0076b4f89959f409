package lock

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/rule/code"
	"github.com/org/dtplan-action/analysis/internal/rule/hazard"
	"github.com/org/dtplan-action/internal/syntax"
)

var lockType = regexp.MustCompile(`(Mutex|Locker|Lock)$`)

// Leak finds a way out of a function, or of a round of a loop, that keeps a lock which the other ways give back.
func Leak(in *effect.Summary) []*hazard.Hazard {
	// A function that returns a lock leaves the unlock to its caller.
	if slices.ContainsFunc(in.Func.Results, func(result syntax.Var) bool { return lockType.MatchString(result.Type) }) {
		return nil
	}
	var found []*hazard.Hazard
	for _, exit := range in.Of(effect.Return, effect.Jump) {
		for _, hold := range surely(exit) {
			if hold.Deferred || hold.Taken.Frame() != exit.Frame() || refused(hold, exit) || handsOver(exit, hold) {
				continue
			}
			unlock := in.First(func(e *effect.Effect) bool {
				return releases(hold.Lock())(e) && e.Frame() == exit.Frame() && e.Index > hold.Taken.Index
			})
			if form, leaks := leakAt(exit, hold, unlock); leaks {
				found = append(found, under(hold, code.Branch(exit)).As(form).At("exit", exit).At("taken", hold.Taken).At("unlock", unlock))
			}
		}
	}
	return found
}

func leakAt(exit *effect.Effect, hold effect.Hold, unlock *effect.Effect) (form string, leaks bool) {
	in, frame := exit.In, exit.Frame()
	if exit.Is(effect.Jump) {
		sameRound := unlock != nil && exit.Loop() != nil && hold.Taken.Loop() == exit.Loop() && unlock.Loop() == exit.Loop()
		return "continue", exit.Name == "continue" && sameRound
	}
	// A function that starts by unlocking is called with the lock, and returns with it.
	first := in.First(func(e *effect.Effect) bool { return takes(hold.Lock())(e) || releases(hold.Lock())(e) })
	if first == nil || first.Is(effect.Unlock) && first.Frame() == frame || exit.Node.Is(syntax.Throw) && code.Written(in, syntax.Go) {
		return "", false
	}
	if unlock == nil {
		return "goroutine", frame != nil && frame.Kind == effect.Detached
	}
	return "", exit.Scope != frame && endsFree(in, frame, hold.Lock())
}

// refused reports whether an exit is in the branch for a lock that could not be had.
func refused(hold effect.Hold, exit *effect.Effect) bool {
	return hold.Taken.Results != nil && exit.OnError() && !exit.In.Has(func(e *effect.Effect) bool {
		return e.Index > hold.Taken.Index && e.Index < exit.Index && e.Results != nil
	})
}

// endsFree reports whether the last way out of a function or closure is without the lock.
func endsFree(in *effect.Summary, frame *effect.Scope, lock string) bool {
	exits := in.Where(func(e *effect.Effect) bool { return e.Is(effect.Return) && e.Frame() == frame })
	_, held := code.Last(exits).Holding(lock)
	return !held || len(exits) == 1 && exits[0].Loop() != nil
}

// handsOver reports whether something on the way to an exit takes on the duty to unlock.
func handsOver(exit *effect.Effect, hold effect.Hold) bool {
	return strings.Contains(exit.Node.String(), "nlock") || exit.In.Has(func(e *effect.Effect) bool {
		onTheWay := e.Frame() != exit.Frame() || e.Is(effect.Call) && e.Precedes(exit)
		if !onTheWay || e.Index <= hold.Taken.Index || !e.Scope.Within(exit.Frame()) {
			return false
		}
		return strings.Contains(e.Name, "nlock") && !e.Is(effect.Unlock) || e.Reach(2, releases(hold.Lock())) != nil
	})
}
