package rule

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var entryLeftBehind = rule{name: "entry-left-behind", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, added := range in.Where(registers) {
		undoes := func(e *effect.Effect) bool { return unregisters(added, e) }
		gaveUp := givingUp(in, added)
		// Where nothing ever takes an entry out, it is meant to stay.
		removal := slices.IndexFunc(in.Package.Uses(added.Target), undoes)
		if gaveUp == nil || removal < 0 || in.First(func(e *effect.Effect) bool {
			return (e.Scope.Within(gaveUp) || e.IsDeferred() || e.Scope == gaveUp.Parent && e.Index > added.Index) && e.Reach(2, undoes) != nil
		}) != nil {
			continue
		}
		other, timeout := in.Package.Uses(added.Target)[removal], place{in, gaveUp.Body.Line}
		found = append(found, hazard{
			key: added.Target, weight: 70, places: append(at(added, other), timeout), subjects: []string{added.Subject.String()},
			title:  say("When %s gives up, its entry stays in %s", in, added.Subject),
			detail: say("It %s. %s takes entries out %s, but the path for a time-out or a cancellation (%s) does not.", action(added), other.In, cite(other), timeout),
			trial:  say("let %s time out a hundred times, then answer late; %s must be empty, and no answer may be handled", in, added.Subject),
		})
	}
	return found
}}

var (
	listenWords   = []string{"on", "addListener", "addEventListener"}
	unlistenWords = []string{"off", "removeListener", "removeEventListener", "removeAllListeners"}
	giveUpWords   = phrase.List("after, timer*, timeout*, deadline*, ctx, context")
)

// registers reports whether an effect leaves a way to answer the present call: a closure, channel or future in a table.
func registers(e *effect.Effect) bool {
	if e.Target == "" || e.Later() {
		return false
	}
	if e.IsCall() {
		return slices.Contains(listenWords, e.Name)
	}
	if !e.Is(effect.Store) || e.Way != effect.Insert || keyOf(e) == nil {
		return false
	}
	value := e.Value
	if value == nil {
		value = e.Node.Kid(len(e.Node.Kids) - 1)
	}
	return slices.ContainsFunc(e.In.Sources(value), func(n *syntax.Node) bool {
		return n.Is(syntax.Closure) || n.Is(syntax.New) && named(phrase.List("chan, promise, completable future"), n.Text)
	})
}

func unregisters(added, e *effect.Effect) bool {
	return e.Target == added.Target && (e.Is(effect.Store) && e.Way == effect.Delete || slices.Contains(unlistenWords, e.Name))
}

// givingUp returns the code that runs when a wait for the entry's answer ends without one, or nil.
func givingUp(in *effect.Summary, added *effect.Effect) *effect.Scope {
	for _, e := range in.Effects {
		if e.Is(effect.Receive) && e.Select != nil && added.Precedes(e) && e.Loop() == nil && named(giveUpWords, e.Subject.String()) {
			return e.Scope
		}
		frame := e.Frame()
		if frame == nil || !frame.Node.Is(syntax.Closure) || within(frame.Node, added.Node) {
			continue
		}
		if in.First(func(timer *effect.Effect) bool {
			return strings.HasPrefix(timer.Name, "setTimeout") && slices.Contains(timer.Args(), frame.Node) && timer.Results != nil && added.Frame() == timer.Frame()
		}) != nil && in.First(func(x *effect.Effect) bool {
			return strings.HasPrefix(x.Name, "clearTimeout") && x.Frame() != added.Frame()
		}) != nil {
			return frame
		}
	}
	return nil
}
