package lifecycle

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/analysis/internal/rule/code"
	"github.com/org/dtplan-action/analysis/internal/rule/hazard"
	"github.com/org/dtplan-action/internal/syntax"
)

var (
	releaseWords = phrase.List("close*, release*, end*, finish*, stop, rollback, abort, cancel, discard, put, free, unref, cleanup, " +
		"destroy, shutdown, commit, unsubscribe, drain")
	wrapWords = phrase.List("new, wrap*, append")
)

// ResourceLeak finds a failure between taking a connection, a file or a transaction and releasing or keeping it.
func ResourceLeak(in *effect.Summary) []*hazard.Hazard {
	if code.Written(in, syntax.Rust) {
		return nil
	}
	var found []*hazard.Hazard
	for _, taken := range in.Of(effect.Acquire, effect.Connect, effect.Begin) {
		name := taken.Results.Kid(0)
		resource := in.Local(name)
		if resource == nil || taken.Managed || effect.IsError(name) || name.Text == "ok" {
			continue
		}
		for _, exit := range in.Of(effect.Return) {
			if !taken.Precedes(exit) || exit.Frame() != taken.Frame() || !leavesWithout(taken, exit) || ownFailure(taken, exit) {
				continue
			}
			if in.Has(func(e *effect.Effect) bool { return runsBy(e, exit) && disposes(e, resource) }) {
				continue
			}
			h := hazard.New(taken.Name+" "+code.Branch(exit), taken.Spelling()).At("exit", exit).At("taken", taken).With("name", name.Text)
			if other := in.First(func(e *effect.Effect) bool { return e.OnError() && e.IsCall() && disposes(e, resource) }); other != nil {
				h.As("unlike-others").At("other", other)
			}
			found = append(found, h)
		}
	}
	return found
}

// runsBy reports whether an effect has run, or is arranged to, by the time of an exit.
func runsBy(e, exit *effect.Effect) bool {
	if e.Frame() == exit.Frame() {
		return e.Precedes(exit)
	}
	return e.Index < exit.Index || e.Frame() != nil && e.Frame().Node.Is(syntax.Try)
}

// leavesWithout reports whether a return fails, or skips a release that follows, without handing the resource on.
func leavesWithout(taken, exit *effect.Effect) bool {
	in, resource := taken.In, taken.In.Local(taken.Results.Kid(0))
	if exit.Outcome == effect.Failure {
		return in.Local(exit.Node.Kid(0)) != resource
	}
	return exit.Node.Is(syntax.Return) && !in.Mentions(exit.Node, resource) && in.Has(func(e *effect.Effect) bool {
		return e.Index > exit.Index && e.Scope == taken.Scope && e.Is(effect.Release, effect.Commit) && in.Local(e.Subject) == resource
	})
}

// ownFailure reports whether a return is the one for the failure of the call that takes the resource.
func ownFailure(taken, exit *effect.Effect) bool {
	if handler := exit.Scope; handler != nil && handler.Node.Is(syntax.Try) && handler.Node.Kid(0).Holds(taken.Node) {
		return true
	}
	wentOn := exit.In.Has(func(e *effect.Effect) bool {
		step := e.IsCall() && !e.OnError() && !effect.IsErrorTest(e.Node)
		return step && taken.Precedes(e) && e.Dominates(exit) && !exit.Node.Holds(e.Node)
	})
	testsResource := slices.ContainsFunc(exit.Checks, func(c effect.Check) bool {
		return !c.Passed && exit.In.Mentions(c.Cond, exit.In.Local(taken.Results.Kid(0)))
	})
	return !wentOn && (exit.OnError() || testsResource)
}

// disposes reports whether an effect releases a local, or gives it to something that outlives the call.
func disposes(e *effect.Effect, resource *effect.Local) bool {
	in := e.In
	switch {
	case e.Is(effect.Store, effect.Send):
		return in.Mentions(e.Value, resource)
	case e.Is(effect.Bind):
		keeps := !e.Value.Is(syntax.Call) || code.Named(wrapWords, e.Value.Last())
		return keeps && in.Local(e.Subject) != resource && in.Mentions(e.Value, resource)
	case !e.Node.Is(syntax.Call):
		return false
	case e.Is(effect.Call) && in.Resolve(e.Node.Kid(0)).Is(syntax.Closure):
		return in.Mentions(in.Resolve(e.Node.Kid(0)), resource)
	}
	return in.Mentions(e.Node, resource) && (code.Named(releaseWords, e.Name) || e.Later())
}
