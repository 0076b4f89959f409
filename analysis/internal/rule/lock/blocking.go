package lock

import (
	"slices"
	"strings"
	"unicode"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/analysis/internal/rule/code"
	"github.com/org/dtplan-action/analysis/internal/rule/hazard"
	"github.com/org/dtplan-action/internal/syntax"
)

// SendUnderLock finds a channel operation or a wait that can block while a lock is held.
func SendUnderLock(in *effect.Summary) []*hazard.Hazard {
	var found []*hazard.Hazard
	var told *syntax.Node
	for _, e := range in.Effects {
		// One arm speaks for its select.
		if e.Select != nil && e.Select == told {
			continue
		}
		for _, hold := range surely(e) {
			chain := e.Reach(2, code.Blocks)
			if chain == nil || hold.Taken.Fresh || !stillHeld(chain, hold.Lock()) {
				continue
			}
			wait := code.Last(chain)
			if wait.Is(effect.Send) && (wait.Fresh || isReply(wait)) {
				continue
			}
			h := under(hold, change.Key(wait), wait.Subject.String()).At("wait", chain...).At("rival", rival(hold))
			h.Before, told = unlockedBefore(e, hold.Lock()), e.Select
			switch {
			case wait.Is(effect.Wait), awaitsEnd(wait):
				h.As("wait")
			case wait.Is(effect.Receive):
				h.As("receive")
			case wait.Select != nil || len(chain) > 2 || hold.Taken.Target == "":
				h.As("indirect")
			}
			found = append(found, h.With("holder", in.Func.FullName()).With("channel", wait.Subject.String()))
		}
	}
	return found
}

var endWords = phrase.List("done, stopped, finished, exited")

// awaitsEnd reports whether a receive waits for other work to end.
func awaitsEnd(wait *effect.Effect) bool {
	return wait.Is(effect.Receive) && code.Named(endWords, wait.Subject.Last()) && (wait.Select == nil || code.OnlyStops(wait))
}

// isReply reports whether a send is on a channel that came with a request. That is mostly one for a single reply, with room for it.
func isReply(send *effect.Effect) bool {
	return send.In.Target(send.In.Resolve(send.Subject)) == "" && send.Loop() == nil && code.Capacity(send) == ""
}

// CallUnderLock finds a remote call, a sleep or somebody else's callback that runs while a lock is held.
func CallUnderLock(in *effect.Summary) []*hazard.Hazard {
	var found []*hazard.Hazard
	for _, e := range in.Effects {
		for _, hold := range surely(e) {
			chain := e.Reach(1, func(x *effect.Effect) bool { return isSlow(x) || !hold.Taken.Reentrant() && isForeign(x) })
			if chain == nil || hold.Taken.Fresh || !stillHeld(chain, hold.Lock()) {
				continue
			}
			call, other := code.Last(chain), rival(hold)
			if other == nil {
				continue
			}
			h := under(hold, call.Name, call.Spelling()).At("call", chain...).At("rival", other).With("holder", in.Func.FullName())
			h.Before = unlockedBefore(e, hold.Lock())
			if call.Is(effect.Callback) {
				h.As("callback")
			}
			found = append(found, h)
		}
	}
	return found
}

func isSlow(e *effect.Effect) bool {
	if !e.Is(effect.Remote, effect.RemoteWrite, effect.Publish) {
		return e.Is(effect.Sleep, effect.Connect)
	}
	// A lock around a socket's own reads and writes is there to keep them whole.
	return !slices.Contains([]string{"write", "read", "send", "sendall", "recv"}, strings.ToLower(e.Name))
}

// computes matches the names of function-valued fields that work something out and return.
var computes = phrase.List("now, clock, time, hash*, less, cmp, compare*, equal*, cancel*, log*, key, size, cost, rand*, new, " +
	"alloc*, format*, split, name, weigh*, score*, filter, match*, is, should, stop, id, unlock, release, test*, hook*")

// isForeign reports whether a call runs a function that other code can put in a field.
func isForeign(call *effect.Effect) bool {
	if !call.Is(effect.Callback) || call.Target == "" || code.Named(computes, call.Name) {
		return false
	}
	if code.Written(call.In, syntax.Go) && unicode.IsUpper(rune(call.Name[0])) {
		return true
	}
	// A private field that the package fills with a function of its own is just another way to call that.
	bound := code.FirstValue(call.In.Package, call.Name)
	return !bound.Is(syntax.Closure) && !bound.Is(syntax.Call) && !call.In.Package.Declares(bound.Last())
}
