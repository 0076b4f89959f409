package rule

import (
	"cmp"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var checkThenAct = rule{name: "check-then-act", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, write := range in.Of(effect.Store) {
		if write.Target == "" || write.Atomic || write.Fresh || write.Way == effect.Delete || write.Way == effect.Adjust && write.Value.Is(syntax.Literal) && len(write.Checks) == 0 {
			continue
		}
		var read *effect.Effect
		for _, e := range slices.Backward(in.Effects[max(write.Index-mostSteps, 0):write.Index]) {
			if e.Is(effect.Read) && e.Target == write.Target && e.Precedes(write) && e.Frame() == write.Frame() && !within(write.Node, e.Node) {
				read = e
				break
			}
		}
		// A write through another variable is to a value that was looked up afresh.
		if read == nil || read.Subject.Root() != write.Subject.Root() {
			continue
		}
		gap := gapBetween(read, write)
		computed := write.Value != nil && slices.Contains(in.Sources(write.Value), read.Node)
		decided := slices.ContainsFunc(write.Checks, func(c effect.Check) bool {
			return !effect.IsErrorTest(c.Cond) && slices.Contains(in.Sources(c.Cond), read.Node)
		})
		// A caller that raises the flag before it lets go has kept the others out.
		if gap == nil || !computed && !decided || slices.ContainsFunc(in.Effects[read.Index:gap.Index], func(e *effect.Effect) bool { return e.Target == write.Target && literal(e.Value) == "true" }) {
			continue
		}
		h := hazard{
			key: write.Target, weight: 58, places: at(write, read, gap), subjects: []string{write.Subject.String()},
			title: say("Two callers of %s can both pass the check on %s", in, code(write.Name)),
			trial: say("call %s from eight callers at once with one key; the result must be that of one call after another", in),
		}
		if computed {
			h.weight, h.title = 82, say("%s can now lose a concurrent update of %s", in, code(write.Name))
		} else if named(cacheWords, write.Name) {
			h.weight = 35
		}
		pause := say("releases %s %s", lockOf(effect.Hold{Taken: gap}), cite(gap))
		if gap.Is(effect.Await) {
			pause, h.weight = say("awaits %s %s", code(awaitedName(gap)), cite(gap)), h.weight-12
		}
		h.detail = say("%s %s, %s, and then %s without looking again.", in, action(read), pause, action(write))
		found = append(found, h)
	}
	return found
}}

// awaitedName names the call that is waited for, past any handlers chained to it.
func awaitedName(await *effect.Effect) string {
	n := await.Node.Kid(0)
	for n.Is(syntax.Call) && slices.Contains([]string{"then", "catch", "finally"}, n.Last()) {
		n = n.Kid(0).Kid(0)
	}
	return cmp.Or(n.Last(), await.Name)
}

// gapBetween returns the unlock or await at which another caller can get in between two effects, or nil.
func gapBetween(read, write *effect.Effect) *effect.Effect {
	between := read.In.Effects[read.Index:write.Index]
	i := slices.IndexFunc(between, func(e *effect.Effect) bool {
		if !e.Is(effect.Await, effect.Unlock) || !read.Precedes(e) || !e.Precedes(write) {
			return false
		}
		if e.Is(effect.Await) {
			return read.In.Func.File.Language != syntax.Rust && len(write.Held) == 0 && read.In.Func.Exported && read.Loop() == nil
		}
		_, before := read.Holding(e.LockName())
		_, after := write.Holding(e.LockName())
		return before && after
	})
	if i < 0 {
		return nil
	}
	return between[i]
}

func within(outer, inner *syntax.Node) bool {
	for n := range outer.All() {
		if n == inner {
			return true
		}
	}
	return false
}
