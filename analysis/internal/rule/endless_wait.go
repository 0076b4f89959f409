package rule

import (
	"cmp"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var endlessWait = rule{name: "endless-wait", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, e := range in.Effects {
		h := hazard{key: change.Key(e), places: at(e)}
		switch {
		case e.Is(effect.Send, effect.Receive) && blocks(e) && e.Select == nil:
			h = bareWait(e, h)
		case e.Is(effect.ConditionWait) && e.Loop() != nil:
			h = conditionWait(e, h)
		case e.Is(effect.Wait) && len(e.Args()) == 0 && throws(in):
			h = untimedWait(e, h)
		case e.Is(effect.Await) && e.Loop() != nil:
			h = awaitLoop(e, h)
		}
		if h.weight > 0 {
			h.subjects = []string{e.Subject.String()}
			h.trial = cmp.Or(h.trial, say("stop the other side while %s waits there; it must return", in))
			found = append(found, h)
		}
	}
	return found
}}

func bareWait(e *effect.Effect, h hazard) hazard {
	if e.Is(effect.Receive) && (named(stopWords, e.Subject.String()) || e.IsDeferred()) {
		return h
	}
	h.title = say("%s can now block for good on %s", e.In, e.Subject)
	h.detail = say("It %s with no arm for shutdown, cancellation or a time-out.", action(e))
	var careful, careless []*effect.Effect
	for _, other := range someUses(e.In.Package, e.Target) {
		if other.Kind == e.Kind && other.In != e.In && hasWayOut(other) && !hasDefault(other) {
			careful = append(careful, other)
		} else if other.Kind == e.Kind && other.In != e.In && other.Select == nil {
			careless = append(careless, other)
		}
	}
	size, context := capacity(e), contextOf(e.In)
	switch frame := e.Frame(); {
	case len(careful) > len(careless):
		h.weight, h.places = 78, at(e, careful[0])
		h.detail += say(" %s %s has such an arm on the same channel.", careful[0].In, cite(careful[0]))
	case frame != nil && (frame.Kind == effect.Kept || frame.Kind == effect.Handed) && e.Is(effect.Send) && size == "0":
		h.weight = 68
		h.detail += " The channel has no buffer, and the send is in a callback, so whichever goroutine runs that is the one that blocks."
	case context != "" && frame == nil && e.Target != "":
		h.weight = 60
		h.detail += say(" The function takes %s, but cancelling it does not end this wait.", code(context))
	case context != "" && frame == nil && e.Is(effect.Receive) && sentByCallback(e):
		h.weight = 60
		h.detail += say(" Only a callback sends on it. The function takes %s, but cancelling it does not end this wait.", code(context))
	case e.Target != "":
		h.weight = 30
	}
	return h
}

func sentByCallback(receive *effect.Effect) bool {
	sends := receive.In.Where(func(e *effect.Effect) bool {
		return e.Is(effect.Send) && e.Subject.String() == receive.Subject.String()
	})
	return len(sends) > 0 && !slices.ContainsFunc(sends, func(e *effect.Effect) bool {
		return e.Frame() == nil || e.Scope.Inner(effect.Detached, effect.Deferred) != nil
	})
}

// untimedWait finds a wait for another thread that has no time limit.
func untimedWait(e *effect.Effect, h hazard) hazard {
	timed := func(x *effect.Effect) bool {
		return x.Is(effect.Wait) && x.Name == e.Name && len(x.Args()) > 0 && x.Subject.Last() == e.Subject.Last()
	}
	h.title, h.detail = say("%s can now wait for good", e.In), say("It %s with no time limit.", action(e))
	h.weight = 30
	if stopMethod.MatchString(e.In.Func.Name) || e.In.Func.Name == "main" || !stateful(e.In.Package) {
		return h
	}
	// Most waits have no limit, so only one that has it elsewhere is worth a comment.
	if i := slices.IndexFunc(e.In.Package.All(effect.Wait), timed); i >= 0 {
		other := e.In.Package.All(effect.Wait)[i]
		h.weight, h.places = 50, at(e, other)
		h.detail += say(" %s sets one when it waits on %s %s.", other.In, e.Subject, cite(other))
	}
	return h
}

func contextOf(in *effect.Summary) string {
	for _, parameter := range in.Func.Params {
		if parameter.Type == "context.Context" && parameter.Name != "_" {
			return parameter.Name
		}
	}
	return ""
}

func conditionWait(e *effect.Effect, h hazard) hazard {
	loop := e.Loop()
	if leaves(loop, e.In) || len(e.Args()) > 0 || loop.Node.Kid(1) == nil {
		return h
	}
	h.weight, h.key = 56, h.key+change.Spell(e.In, loop.Node.Kid(1))
	h.title = say("%s can now wait for good", e.In)
	h.detail = say("It waits on %s %s for as long as %s. Nothing in the loop looks at shutdown, cancellation or a deadline, so it hangs if whoever must change that is waiting for this caller.",
		e.Subject, cite(e), loop.Node.Kid(1))
	return h
}

// awaitLoop finds a loop that awaits until the result suits it. One that awaits in its condition only drains a stream.
func awaitLoop(e *effect.Effect, h hazard) hazard {
	loop := e.Loop()
	cond := loop.Node.Kid(1)
	if !loop.Node.Is(syntax.Loop) || cond == nil || named(stopWords, cond.String()) || named(timerWords, cond.String(), e.Name) || named(retryWords, cond.String()) ||
		!named(waitWords, e.Name) || within(cond, e.Node) || !slices.Contains(e.In.Sources(cond), e.Node) {
		return h
	}
	h.key, h.weight = "await "+e.Name, 60
	h.title = say("One slow item can now hold up all of %s", e.In)
	h.detail = say("It awaits %s %s again and again for as long as %s, and does nothing else in the meantime.", code(e.Name), cite(e), cond)
	h.trial = say("let one item hang while others are ready; %s must go on to them", e.In)
	return h
}

var waitWords = phrase.List("race, any, wait*, fetch, take, next, recv, receive, get, pop, poll")

// leaves reports whether a loop looks at shutdown or time, or has a return or break.
func leaves(loop *effect.Scope, in *effect.Summary) bool {
	return in.First(func(e *effect.Effect) bool {
		return e.Scope.Within(loop) && (e.Is(effect.Return) || e.Is(effect.Jump) && e.Name != "continue" ||
			e.Is(effect.Guard) && (mentions(stopWords, in, e.Node) || mentions(timerWords, in, e.Node)))
	}) != nil
}
