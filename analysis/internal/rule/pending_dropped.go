package rule

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var pendingWords = phrase.List("pending, inflight, in flight, waiter*, waiting, outstanding, callbacks, futures, requests, unacked, promises, calls")

func completes(e *effect.Effect) bool {
	return e.Is(effect.Send, effect.Signal, effect.Callback) || e.Is(effect.Call) && named(answerWords, e.Name)
}

var answerWords = phrase.List("resolve*, reject*, complete*, fail*, respond*, reply, finish*, cancel*, nack, abort*, error, done, success, notify")

var pendingDropped = rule{name: "pending-dropped", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, e := range in.Of(effect.Store) {
		if e.Target == "" || e.SetsUp() || !empties(e) || !awaited(e) {
			continue
		}
		if in.Any(2, func(x *effect.Effect) bool {
			return x.Is(effect.Read) && x.Target == e.Target && !within(e.Node, x.Node) && !isTested(x) && mayAnswer(x)
		}) ||
			slices.ContainsFunc(e.Checks, func(c effect.Check) bool { return presence(c.Cond) && strings.Contains(c.Cond.String(), e.Name) }) {
			continue
		}
		for _, other := range in.Package.Uses(e.Target) {
			answer := other.In.First(completes)
			if other.In == in || !other.Is(effect.Store) || other.Way != effect.Delete && !empties(other) || answer == nil || other.SetsUp() {
				continue
			}
			found = append(found, hazard{
				key: e.Target, weight: 82, places: at(e, answer), subjects: []string{e.Subject.String()},
				title:  say("Callers waiting in %s now never get an answer", code(e.Name)),
				detail: say("%s empties %s and completes none of its entries. When %s removes one, it also %s.", in, e, other.In, action(answer)),
				trial:  say("run %s with requests outstanding; each must end with a result or an error", in),
			})
			break
		}
	}
	return found
}}

// mayAnswer reports whether a read of the collection can lead to an answer: all can, but for a loop that tells no one.
func mayAnswer(read *effect.Effect) bool {
	for loop := range read.In.Func.Body.All() {
		if loop.Is(syntax.Range) && loop.Kid(1) == read.Node {
			return read.In.First(func(e *effect.Effect) bool {
				return (e.IsCall() || e.Is(effect.Send, effect.Bind, effect.Spawn)) && within(loop, e.Node)
			}) != nil
		}
	}
	return true
}

func empties(e *effect.Effect) bool {
	if e.Way == effect.Delete {
		return e.Node.Last() == "clear"
	}
	return e.Way == effect.Replace && (literal(e.Value) == "nil" || e.Value.Is(syntax.New) && len(e.Value.Kids) == 0)
}

// awaited reports whether a collection holds things that someone waits on.
func awaited(e *effect.Effect) bool {
	kind := e.In.TypeOf(e.Subject)
	if e.In.Func.File.Language == syntax.Go && !strings.Contains(kind, "[") || e.In.Func.File.Language != syntax.Go && literal(e.Value) == "nil" {
		return false
	}
	item := e.In.Package.Type(e.In.ElementName(e.Subject))
	return named(pendingWords, e.Name) || strings.Contains(kind, "]chan") ||
		item != nil && named(futureWords, item.Name) && slices.ContainsFunc(item.Fields, func(v syntax.Var) bool { return strings.Contains(v.Type, "chan") })
}

var futureWords = phrase.List("future, promise, request, call, waiter, pending")

// isTested reports whether a read is part of a condition.
func isTested(read *effect.Effect) bool {
	return read.In.First(func(e *effect.Effect) bool { return e.Is(effect.Guard) && within(e.Node, read.Node) }) != nil
}
