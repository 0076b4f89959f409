package rule

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var madeConcurrent = rule{name: "made-concurrent", compare: func(s *scan) []hazard {
	var found []hazard
	for _, p := range s.Pairs {
		for _, m := range s.matches[p] {
			e := m.After
			background := e.Scope.Inner(effect.Detached) != nil && m.Before.Frame() == nil
			forgotten := isAwaited(m.Before) && !isAwaited(e) && e.Dropped && (e.Callee == nil || e.Callee.Async)
			if isAwaited(m.Before) && m.Before.Loop() != nil && m.Before.Frame() == nil && gathered(e) && !gathered(m.Before) {
				background = true
			}
			if !background && !forgotten || !e.IsCall() && !e.Is(effect.Send) || !significant(e) || e.Is(effect.Signal) {
				continue
			}
			joined := gathered(e) || p.Head.First(func(x *effect.Effect) bool {
				return x.Index > e.Index && x.Frame() == nil && x.Is(effect.Wait, effect.Receive)
			}) != nil
			if joined && e.Loop() != nil && e.Scope.Inner(effect.Detached) != nil && e.Frame().Parent.Inner(effect.Loop) == nil && !gathered(e) {
				// One thread makes all the calls, in their old order.
				continue
			}
			h := hazard{
				weight: 56 + stake(p)/2, places: at(e, m.Before), subjects: []string{e.Spelling()},
				title:  say("Calls of %s can now finish out of order", code(e.Name)),
				detail: say("%s used to wait for %s. It now runs in the background %s", p.Head, code(e.Spelling()), cite(e)),
				trial:  say("delay the first %s and let the second through; their effects must still be seen in order", code(e.Name)),
			}
			if named(orderWords, p.Head.Func.Doc, p.Head.Func.Name) || e.Loop() == nil && e.Frame() != nil && e.Frame().Parent.Inner(effect.Loop) != nil && e.Does(effect.Send, effect.Publish, effect.Write) {
				h.weight = 80
			}
			if joined {
				h.weight, h.detail = h.weight-15, h.detail+", beside the others."
			} else {
				h.detail += ", so a later call can overtake it, and its failure does not reach the caller."
			}
			found = append(found, h)
			break
		}
	}
	return found
}}

var orderWords = phrase.List("in order, ordered, fifo, sequen*")

// gathered reports whether a call is one of several that are started together and then awaited.
func gathered(call *effect.Effect) bool {
	return (call.Frame() != nil || !isAwaited(call)) && call.In.First(func(e *effect.Effect) bool {
		together := e.Name == "gather" || (e.Name == "all" || e.Name == "allSettled") && e.Node.Root() == "Promise" || strings.HasSuffix(e.Name, "join_all")
		return together && e != call && e.Node.Is(syntax.Call) && slices.Contains(call.In.Sources(e.Node), call.Node)
	}) != nil
}

func isAwaited(call *effect.Effect) bool {
	next := call.In.Effects[call.Index+1:]
	return slices.ContainsFunc(next[:min(len(next), 3)], func(e *effect.Effect) bool { return e.Is(effect.Await) && within(e.Node, call.Node) })
}
