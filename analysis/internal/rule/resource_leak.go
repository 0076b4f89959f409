package rule

import (
	"regexp"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var releaseWords = phrase.List("close*, release*, end*, finish*, stop, rollback, abort, cancel, discard, put, free, unref, cleanup, destroy, shutdown, commit, unsubscribe, drain")

var resourceLeak = rule{name: "resource-leak", inspect: func(in *effect.Summary) []hazard {
	if in.Func.File.Language == syntax.Rust {
		return nil
	}
	var found []hazard
	for _, taken := range in.Where(acquires) {
		name := taken.Results.Kid(0)
		if taken.Managed || !name.Is(syntax.Name) || name.Text == "_" || effect.IsError(name) || name.Text == "ok" {
			continue
		}
		if neverReleased(taken, name.Text) {
			found = append(found, hazard{
				// Since Go 1.23 a ticker that nobody stops is collected.
				key: taken.Name, weight: map[bool]int{true: 30, false: 66}[taken.Name == "NewTicker"], places: at(taken), subjects: []string{taken.Spelling()},
				title:  say("%s never releases %s", in, name),
				detail: say("It gets %s from %s, and neither ends it nor keeps it.", name, taken),
				trial:  say("run %s a hundred times; nothing that %s gave may stay open", in, code(taken.Name)),
			})
			continue
		}
		for _, exit := range in.Of(effect.Return) {
			if !taken.Precedes(exit) || exit.Frame() != taken.Frame() || !leavesEmptyHanded(taken, exit) || ownFailure(taken, exit) ||
				in.First(func(e *effect.Effect) bool {
					return disposes(e, name.Text) && (e.Precedes(exit) || e.Frame() != exit.Frame() && (e.Index < exit.Index || inFinally(e)))
				}) != nil {
				continue
			}
			h := hazard{
				key: taken.Name + " " + lastQuestion(exit), weight: 74, places: at(exit, taken), subjects: []string{taken.Spelling()},
				title:  say("%s now leaks %s when it fails", in, name),
				detail: say("It gets %s from %s, and the return at %s neither releases it nor keeps it.", name, taken, at(exit)[0]),
				trial:  say("make %s fail there a hundred times; nothing that %s gave may stay open", in, code(taken.Name)),
			}
			if exit.Outcome != effect.Failure {
				h.title = say("%s now leaks %s when it returns early", in, name)
				h.trial = say("make %s return there a hundred times; nothing that %s gave may stay open", in, code(taken.Name))
			} else if other := in.First(func(e *effect.Effect) bool { return e.OnError() && e.IsCall() && disposes(e, name.Text) }); other != nil {
				h.weight, h.places = 88, at(exit, taken, other)
				h.detail += say(" Another failure path does release it %s.", cite(other))
			}
			found = append(found, h)
		}
	}
	return found
}}

var transactionMaker = regexp.MustCompile(`^(New|Begin|Start)\w*(Transaction|Txn?)$`)

func acquires(e *effect.Effect) bool {
	return e.Is(effect.Acquire, effect.Connect, effect.Begin) || e.Is(effect.Call) && e.Callee == nil && e.In.Func.File.Language == syntax.Go && transactionMaker.MatchString(e.Name)
}

// neverReleased reports whether a function that can run many times only ever uses a resource in place.
func neverReleased(taken *effect.Effect, name string) bool {
	in := taken.In
	// Python and Java close a file when they collect it.
	if in.Func.File.Language != syntax.Go || in.Func.Name == "main" || in.Func.Name == "init" || namesRelease(in, name) {
		return false
	}
	if taken.Is(effect.Acquire, effect.Connect) {
		return named(opensWords, taken.Name) && !handedOn(in, name)
	}
	// A transaction is lent to many calls, and ended by whoever began it.
	return in.First(func(e *effect.Effect) bool {
		return disposes(e, name) || usesName(e.Node, name) && (e.IsDeferred() || e.Node.Is(syntax.Return) || e.Does(effect.Commit, effect.Rollback))
	}) == nil
}

var opensWords = phrase.List("open*, create*, dial*, listen*, new ticker")

// namesRelease reports whether a function names a method that releases a local, to call it or to pass it on.
func namesRelease(in *effect.Summary, name string) bool {
	for n := range in.Func.Body.All() {
		if n.Is(syntax.Field) && n.Kid(0).String() == name && named(releaseWords, n.Text) {
			return true
		}
	}
	return false
}

// leavesEmptyHanded reports whether a return fails, or skips a release that follows, without handing the resource on.
func leavesEmptyHanded(taken, exit *effect.Effect) bool {
	name := taken.Results.Kid(0).Text
	if exit.Outcome == effect.Failure {
		return exit.Node.Kid(0).Last() != name
	}
	return exit.Node.Is(syntax.Return) && !usesName(exit.Node, name) && exit.In.First(func(e *effect.Effect) bool {
		return e.Index > exit.Index && e.Scope == taken.Scope && e.Is(effect.Release, effect.Commit) && e.Subject.String() == name
	}) != nil
}

func inFinally(e *effect.Effect) bool { return e.Frame() != nil && e.Frame().Node.Is(syntax.Try) }

// ownFailure reports whether a return is the one for the failure of the call that takes the resource.
func ownFailure(taken, exit *effect.Effect) bool {
	if handler := exit.Scope; handler != nil && handler.Node.Is(syntax.Try) && within(handler.Node.Kid(0), taken.Node) {
		return true
	}
	return exit.In.First(func(e *effect.Effect) bool {
		return taken.Precedes(e) && e.Dominates(exit) && e.IsCall() && !e.OnError() && !effect.IsErrorTest(e.Node) && !within(exit.Node, e.Node)
	}) == nil && (exit.OnError() || slices.ContainsFunc(exit.Checks, func(c effect.Check) bool { return !c.Passed && usesName(c.Cond, taken.Results.Kid(0).Text) }))
}

// disposes reports whether an effect releases a local, or gives it to something that outlives the call.
func disposes(e *effect.Effect, name string) bool {
	switch {
	case e.Is(effect.Store, effect.Send):
		return usesName(e.Value, name)
	case e.Is(effect.Bind):
		return e.Subject.Text != name && usesName(e.Value, name) && (!e.Value.Is(syntax.Call) || e.Value.Last() == "append" || named(phrase.List("new, wrap*"), e.Value.Last()))
	case e.Node.Is(syntax.Call) && e.Is(effect.Call) && e.Node.Kid(0).Is(syntax.Name) && e.In.Resolve(e.Node.Kid(0)).Is(syntax.Closure):
		return usesName(e.In.Resolve(e.Node.Kid(0)), name)
	}
	return e.Node.Is(syntax.Call) && usesName(e.Node, name) && (named(releaseWords, e.Name) || e.Later())
}
