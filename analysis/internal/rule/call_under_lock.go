package rule

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

// harmlessCallback matches function-valued fields that compute and return.
var harmlessCallback = phrase.List("now, clock, time, hash*, less, cmp, compare*, equal*, cancel*, log*, key, size, cost, rand*, new, alloc*, format*, split, name, weigh*, score*, filter, match*, is, should, stop, id, unlock, release, test*")

var callUnderLock = rule{name: "call-under-lock", callers: true, inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, e := range in.Effects {
		for _, hold := range surely(e) {
			chain := e.Reach(1, slowOrForeign)
			other := rival(hold)
			if chain == nil || other == nil || !stillHeld(chain, hold.Lock()) || hold.Taken.Fresh {
				continue
			}
			call := chain[len(chain)-1]
			h := hazard{
				key: hold.Lock() + " " + call.Name, weight: 66 - 8*len(chain), places: at(e, call, other),
				title:    say("A slow %s now holds up everything that needs %s", code(call.Name), lockOf(hold)),
				detail:   say("%s %s while holding %s.%s", in, through(chain), lockOf(hold), needsToo(other)),
				trial:    say("make %s hang while another thread calls %s; that call must return", code(call.Name), other.In),
				subjects: []string{lockOf(hold).String(), call.Spelling()}, before: unlockedBefore(e, hold.Lock()),
			}
			if listeners := toldListeners(call); listeners != nil {
				h.title = say("%s deadlocks if one of %s needs %s", in, listeners, lockOf(hold))
				h.trial = say("add a listener that calls %s when it is told; both must return", other.In)
				if hold.Taken.Reentrant() {
					h.weight = 30
				}
			} else if call.Is(effect.Callback) {
				h.weight += 8
				h.title = say("%s deadlocks if %s needs %s", in, code(call.Spelling()), lockOf(hold))
				h.detail += " What the function in that field does is up to whoever set it."
				h.trial = say("set %s to a function that calls %s; both must return", code(call.Name), other.In)
				if hold.Taken.Reentrant() || setAtHome(call) {
					h.weight = 30
				}
			}
			found = append(found, h)
		}
	}
	return found
}}

// setAtHome reports whether only its own package chooses the function in a field, and no caller can hand one in.
func setAtHome(call *effect.Effect) bool {
	first := firstValue(call.In.Package, call.Target)
	return private(call) && (first.Is(syntax.Call) || first.Is(syntax.Closure)) && !slices.ContainsFunc(call.In.Package.Uses(call.Target), func(e *effect.Effect) bool {
		return e.Is(effect.Store) && e.In.IsParam(e.In.Resolve(e.Value).Root())
	})
}

var listenerWords = phrase.List("listeners, observers, callbacks, hooks")

// toldListeners returns the field whose items a loop calls one by one, if others can add to it, or nil.
func toldListeners(call *effect.Effect) *syntax.Node {
	loop := call.Loop()
	if !call.Is(effect.Call, effect.Callback) || call.Callee != nil || loop == nil || !loop.Node.Is(syntax.Range) || named(harmlessCallback, call.Name) {
		return nil
	}
	items, callee := loop.Node.Kid(1), call.Node.Kid(0)
	if callee.Is(syntax.Field) {
		callee = callee.Kid(0)
	}
	if !items.Is(syntax.Field) || !callee.Is(syntax.Name) || !usesName(loop.Node.Kid(0), callee.Text) || !named(listenerWords, items.Text) || stopMethod.MatchString(call.Name) {
		return nil
	}
	if !slices.ContainsFunc(someUses(call.In.Package, call.In.Target(items)), func(e *effect.Effect) bool { return e.Is(effect.Store) && e.Way == effect.Insert && e.In.Func.Exported }) {
		return nil
	}
	return items
}

func slowOrForeign(e *effect.Effect) bool {
	if toldListeners(e) != nil {
		return true
	}
	if e.Is(effect.Callback) {
		return e.Target != "" && !named(harmlessCallback, e.Name)
	}
	// A lock around a socket's own reads and writes is there to keep them whole.
	onSocket := slices.Contains([]string{"write", "read", "send", "sendall", "recv"}, strings.ToLower(e.Name))
	return e.Is(effect.Sleep) || e.Is(effect.Network...) && !onSocket && !e.Is(effect.Query)
}
