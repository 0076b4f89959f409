package rule

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var stopMethod = regexp.MustCompile(`^(?i:close|stop|shutdown|aclose|dispose|destroy|disconnect|terminate)$`)

var neverStopped = rule{name: "never-stopped", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, e := range in.Effects {
		var h hazard
		var stop *effect.Summary
		if endless := endlessLoop(e); endless != nil {
			stop = stopperOf(in, cmp.Or(in.Func.Owner, endless.In.Func.Owner))
			h = hazard{key: "loop " + endless.In.Func.Name, weight: 80, places: at(e), subjects: []string{e.Spelling()},
				detail: say("%s starts a loop in the background %s that has no way out.", in, cite(e))}
		} else if starts(e) {
			stop = stopperOf(in, owner(e.Target))
			if stop == nil || stopsSomewhere(e) || stop.Any(3, func(x *effect.Effect) bool { return x.Target == e.Target }) {
				continue
			}
			h = hazard{key: e.Target, weight: 76, places: at(e), subjects: []string{e.Subject.String()},
				detail: say("%s starts %s %s, and nothing in the package stops it.", in, e.Subject, cite(e))}
		}
		if stop != nil {
			h.places = append(h.places, place{stop, stop.Func.Line})
			h.title = say("What %s starts keeps running after %s", in, stop)
			h.detail += say(" %s (%s) leaves it running.", stop, h.places[1])
			h.trial = say("call %s and then %s; nothing may be left running", in, stop)
			found = append(found, h)
		}
	}
	return found
}}

type stoppersOf string

func stopperOf(in *effect.Summary, typeName string) *effect.Summary {
	stoppers := effect.Memo(in.Package, stoppersOf(typeName), func() []*effect.Summary {
		return slices.DeleteFunc(slices.Clone(in.Package.Methods(typeName)), func(m *effect.Summary) bool { return !stopMethod.MatchString(m.Func.Name) })
	})
	for _, method := range stoppers {
		if method != in {
			return method
		}
	}
	return nil
}

// endlessLoop returns an effect in the loop without end that a Spawn starts, or nil.
func endlessLoop(spawn *effect.Effect) *effect.Effect {
	if !spawn.Is(effect.Spawn) || !spawn.Node.Is(syntax.Spawn) {
		return nil
	}
	for _, e := range spawn.In.Effects[spawn.Index:] {
		if frame := e.Frame(); frame == nil || frame.Node != spawn.Node {
			continue
		}
		chain := e.Reach(1, func(x *effect.Effect) bool {
			loop := x.Loop()
			ticks := loop != nil && loop.Node.Is(syntax.Range) && (loop.Node.Kid(1).Last() == "C" || loop.Node.Kid(1).Last() == "Tick")
			return loop != nil && loop.Parent.Inner(effect.Loop) == nil && (effect.Endless(loop.Node) || ticks) && !leaves(loop, x.In)
		})
		if chain != nil {
			return chain[len(chain)-1]
		}
	}
	return nil
}

var repeater = regexp.MustCompile(`^(NewTicker|setInterval|scheduleAtFixedRate|scheduleWithFixedDelay|create_task|ensure_future|new(Fixed|Cached|Scheduled|Single)Thread\w*)$`)

func starts(e *effect.Effect) bool {
	return e.Target != "" && (e.Is(effect.Store) && repeater.MatchString(e.Value.Last()) || e.Is(effect.Call) && strings.EqualFold(e.Name, "start") && canStop(e))
}

// canStop reports whether what e starts is of a type with a way to stop it.
func canStop(e *effect.Effect) bool { return e.Callee != nil && stopperOf(e.In, e.Callee.Owner) != nil }

func stopsSomewhere(start *effect.Effect) bool {
	return slices.ContainsFunc(start.In.Package.Uses(start.Target), func(e *effect.Effect) bool {
		return e.IsCall() && (named(releaseWords, e.Name) || strings.HasPrefix(e.Name, "clear"))
	})
}
