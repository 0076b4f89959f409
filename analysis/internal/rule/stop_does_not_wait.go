package rule

import (
	"cmp"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var stopDoesNotWait = rule{name: "stop-does-not-wait", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, spawn := range in.Where(func(e *effect.Effect) bool { return e.Node.Is(syntax.Spawn) }) {
		for _, e := range in.Where(func(e *effect.Effect) bool { return e.Index > spawn.Index && spawnOf(e) == spawn }) {
			typeName := in.Func.Owner
			if e.Callee != nil && onSelf(e) {
				typeName = cmp.Or(e.Callee.Owner, typeName)
			}
			stop := stopperOf(in, typeName)
			if stop == nil || stop.Any(2, ofKind(effect.Wait, effect.Receive)) || in.First(func(x *effect.Effect) bool {
				return x.Index > spawn.Index && !x.Later() && x.Does(effect.Wait, effect.Receive)
			}) != nil {
				continue
			}
			var closed *effect.Effect
			chain := e.Reach(2, func(use *effect.Effect) bool {
				if !use.IsCall() || use.Target == "" || use.Is(effect.Release, effect.Signal) || len(use.Held) > 0 || acceptCall(use) {
					return false
				}
				closed = stop.First(func(x *effect.Effect) bool {
					return x.Target == use.Target && (x.Is(effect.Release) && x.Name != "Stop" || x.Is(effect.Store) && literal(x.Value) == "nil")
				})
				return closed != nil
			})
			if chain != nil {
				use := chain[len(chain)-1]
				found = append(found, hazard{
					key: use.Target, weight: 58, places: at(spawn, closed, use), subjects: []string{use.Subject.String()},
					title:  say("The goroutine of %s can still use %s after %s has given it up", in, use.Subject, stop),
					detail: say("That goroutine %s %s. %s %s without waiting for it.", cite(spawn), through(chain), stop, action(closed)),
					trial:  say("call %s while the goroutine is at work; nothing may use %s afterwards", stop, use.Subject),
				})
				break
			}
		}
	}
	return found
}}

var blockingReads = phrase.List("accept*, read*, recv*, receive*, serve*, listen*, next, scan, wait, run, start, addr, local, remote")

// acceptCall reports whether a call is of the kind that is ended by closing what it waits on.
func acceptCall(e *effect.Effect) bool { return named(blockingReads, e.Name) }
