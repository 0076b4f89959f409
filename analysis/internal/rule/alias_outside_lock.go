package rule

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var aliasOutsideLock = rule{name: "alias-outside-lock", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, read := range in.Of(effect.Read) {
		if len(surely(read)) == 0 || !racy(read) || !plainMap(read) || strings.Contains(in.TypeOf(read.Subject), "Concurrent") || guardOf(in.Package, read.Target) == nil {
			continue
		}
		hold := surely(read)[0]
		i := slices.IndexFunc(in.Package.Uses(read.Target), func(e *effect.Effect) bool {
			return e.Is(effect.Store) && (e.Way == effect.Insert || e.Way == effect.Delete) && e.In != in && !e.SetsUp()
		})
		// Swapping in a new map leaves the old one to this function alone.
		if i < 0 || in.First(func(e *effect.Effect) bool {
			return e.Is(effect.Store) && e.Target == read.Target && e.Way == effect.Replace
		}) != nil {
			continue
		}
		writer := in.Package.Uses(read.Target)[i]
		if use, how := escape(read, hold); how != "" {
			found = append(found, hazard{
				key: read.Target, weight: 76, places: []place{use, at(writer)[0]}, subjects: []string{read.Subject.String(), lockOf(hold).String()},
				title:  say("%s lets %s out from under %s", in, read.Subject, lockOf(hold)),
				detail: say("It takes the map itself, not a copy, and %s (%s). %s %s under the lock.", how, use, writer.In, action(writer)),
				trial:  say("run %s and %s at once under a race detector", in, writer.In),
			})
		}
	}
	return found
}}

// escape says where and how a value that was read under a lock is used after its release.
func escape(read *effect.Effect, hold effect.Hold) (place, string) {
	in := read.In
	for _, e := range in.Effects[read.Index:] {
		if e.Is(effect.Return) && e.Node.Is(syntax.Return) && e.Node.Kid(0) == read.Node {
			return at(e)[0], "returns it"
		}
		if !e.Is(effect.Bind) || e.Value != read.Node {
			continue
		}
		loop := loopOver(in.Func.Body, e.Subject.Text)
		if inside := in.First(func(x *effect.Effect) bool { return x.Scope != nil && x.Scope.Node == loop }); inside != nil && !inside.MayHold(hold.Lock()) {
			return place{in, loop.Line}, "loops over it after the unlock"
		}
	}
	return place{}, ""
}
