package rule

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var lockLeak = rule{name: "lock-leak", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, exit := range in.Of(effect.Return) {
		for _, hold := range surely(exit) {
			if hold.Deferred || refused(hold, exit) || hold.Taken.Frame() != exit.Frame() || exit.Node.Is(syntax.Throw) && in.Func.File.Language == syntax.Go {
				continue
			}
			first := in.First(func(e *effect.Effect) bool { return takes(hold.Lock())(e) || releases(hold.Lock())(e) })
			unlock := in.First(func(e *effect.Effect) bool {
				return releases(hold.Lock())(e) && e.Frame() == exit.Frame() && e.Index > hold.Taken.Index
			})
			if first == nil || first.Is(effect.Unlock) && first.Frame() == exit.Frame() || handsOver(exit, hold) {
				continue
			}
			h := hazard{
				key: hold.Lock() + " " + lastQuestion(exit), places: at(exit, hold.Taken, unlock), subjects: []string{lockOf(hold).String()},
				trial: say("drive %s down this path, then call it again; the second call must return", in),
			}
			switch frame := exit.Frame(); {
			case unlock != nil && exit.Scope != frame && endsFree(in, frame, hold.Lock()):
				h.weight, h.title = 96, say("%s now returns with %s still locked", in, lockOf(hold))
				h.detail = say("The return at %s leaves %s %s held, while the other paths release it %s. The next caller blocks for good.",
					at(exit)[0], lockOf(hold), cite(hold.Taken), cite(unlock))
			case unlock == nil && frame != nil && frame.Kind == effect.Detached:
				h.places, h.weight = at(hold.Taken), 70
				h.title = say("A goroutine in %s ends with %s still locked", in, lockOf(hold))
				h.detail = say("It takes the lock %s and never releases it, so another goroutine must, on every path, and without asking for the lock first.", cite(hold.Taken))
				h.trial = say("cancel %s just as that goroutine finishes, many times over; every call must return", in)
			default:
				continue
			}
			found = append(found, h)
		}
	}
	return slices.Concat(found, heldIntoNextRound(in), deferredInLoop(in), deferredLock(in))
}}

// deferredLock finds a lock call that is deferred where the unlock was meant.
func deferredLock(in *effect.Summary) []hazard {
	var found []hazard
	for _, again := range in.Of(effect.Lock, effect.ReadLock) {
		hold, held := again.Holding(again.LockName())
		if !held || again.Frame() == nil || again.Frame().Body != again.Node || hold.Taken.Subject.String() != again.Subject.String() || in.First(releases(hold.Lock())) != nil {
			continue
		}
		found = append(found, hazard{
			key: "twice " + hold.Lock(), weight: 98, places: at(again, hold.Taken), subjects: []string{lockOf(hold).String()},
			title:  say("%s never unlocks %s", in, lockOf(hold)),
			detail: say("It takes the lock %s, and defers %s, which takes it again.", cite(hold.Taken), again),
			trial:  say("call %s, then something that needs %s for writing; both must return", in, lockOf(hold)),
		})
	}
	return found
}

// deferredInLoop finds a lock that each round of a loop takes, and that only the end of the function gives back.
func deferredInLoop(in *effect.Summary) []hazard {
	var found []hazard
	for _, unlock := range in.Of(effect.Unlock) {
		frame := unlock.Frame()
		if frame == nil || !frame.Node.Is(syntax.Defer) || frame.Parent == nil || frame.Parent.Kind != effect.Loop {
			continue
		}
		if taken := in.First(func(e *effect.Effect) bool { return takes(unlock.LockName())(e) && e.Scope == frame.Parent }); taken != nil {
			found = append(found, hazard{
				key: "deferred " + taken.LockName(), weight: 72, places: at(unlock, taken), subjects: []string{taken.Subject.String()},
				title:  say("%s keeps the lock of every round until it returns", in),
				detail: say("Each round takes %s %s, and the unlock %s is deferred to the end of the function, not of the round.", taken.Subject, cite(taken), cite(unlock)),
				trial:  say("run %s over several items while others lock them in another order; all must return", in),
			})
		}
	}
	return found
}

// heldIntoNextRound finds a continue that goes back to a lock which is still held.
func heldIntoNextRound(in *effect.Summary) []hazard {
	var found []hazard
	for _, jump := range in.Of(effect.Jump) {
		for _, hold := range surely(jump) {
			if jump.Name != "continue" || jump.Loop() == nil || hold.Taken.Loop() != jump.Loop() || hold.Deferred || refused(hold, jump) {
				continue
			}
			unlock := in.First(func(e *effect.Effect) bool {
				return releases(hold.Lock())(e) && e.Index > jump.Index && e.Loop() == jump.Loop()
			})
			if unlock == nil || handsOver(jump, hold) {
				continue
			}
			found = append(found, hazard{
				key: hold.Lock() + " " + lastQuestion(jump), weight: 92, places: at(jump, hold.Taken, unlock), subjects: []string{lockOf(hold).String()},
				title:  say("%s now goes round its loop with %s still locked", in, lockOf(hold)),
				detail: say("The continue at %s skips the unlock %s, so the lock taken at %s is never given back.", at(jump)[0], cite(unlock), at(hold.Taken)[0]),
				trial:  say("drive %s down this path; the next item, and every other user of the lock, must still get through", in),
			})
		}
	}
	return found
}

// refused reports whether an exit is in the branch for a lock that could not be had.
func refused(hold effect.Hold, exit *effect.Effect) bool {
	return hold.Taken.Results != nil && within(handler(hold.Taken), exit.Node)
}

// endsFree reports whether the last way out of a function or closure is without the lock.
func endsFree(in *effect.Summary, frame *effect.Scope, lock string) bool {
	exits := in.Where(func(e *effect.Effect) bool { return e.Is(effect.Return) && e.Frame() == frame })
	_, held := exits[len(exits)-1].Holding(lock)
	return !held || len(exits) == 1 && exits[0].Loop() != nil
}

// handsOver reports whether something on the way to a return takes on the duty to unlock.
func handsOver(exit *effect.Effect, hold effect.Hold) bool {
	return strings.Contains(exit.Node.String(), "nlock") || exit.In.First(func(e *effect.Effect) bool {
		unlocks := e.Reach(2, releases(hold.Lock())) != nil || !e.Is(effect.Unlock) && strings.Contains(e.Name, "nlock")
		return unlocks && e.Index > hold.Taken.Index && e.Scope.Within(exit.Frame()) && (e.Frame() != exit.Frame() || e.Is(effect.Call) && e.Precedes(exit))
	}) != nil
}

// lastQuestion tells one branch of a function from another.
func lastQuestion(e *effect.Effect) string {
	if len(e.Checks) == 0 {
		return ""
	}
	check := e.Checks[len(e.Checks)-1]
	return change.Spell(e.In, check.Cond)
}
