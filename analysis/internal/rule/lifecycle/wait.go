// Package lifecycle holds the rules about waits that never end, resources that are never given back, and containers that are walked wrongly.
package lifecycle

import (
	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/rule/code"
	"github.com/org/dtplan-action/analysis/internal/rule/hazard"
)

// EndlessWait finds a wait that nothing can cut short, where the code shows that something should.
func EndlessWait(in *effect.Summary) []*hazard.Hazard {
	var found []*hazard.Hazard
	for _, e := range in.Of(effect.Send, effect.Receive, effect.ConditionWait) {
		h := hazard.New(change.Key(e), e.Subject.String()).At("wait", e).With("channel", e.Subject.String())
		if e.Is(effect.ConditionWait) {
			if loop := e.Loop(); loop != nil && loop.Node.Kid(1) != nil && len(e.Args()) == 0 && !canLeave(loop, in) {
				h.Key += change.Spell(in, loop.Node.Kid(1))
				found = append(found, h.As("condition").On("loop", in, loop.Node.Kid(1)))
			}
			continue
		}
		// Waiting for a stop signal, or in a deferred call, is how a shutdown is meant to end.
		stopping := e.Is(effect.Receive) && (e.IsDeferred() || code.Named(code.StopWords, e.Subject.String()))
		if e.Select != nil || stopping || !code.Blocks(e) {
			continue
		}
		if other := carefulSibling(e); other != nil {
			found = append(found, h.At("other", other))
		}
	}
	return found
}

// carefulSibling returns a like operation on the same channel that can give up, if most of them can.
func carefulSibling(e *effect.Effect) *effect.Effect {
	if e.Target == "" {
		return nil
	}
	var careful []*effect.Effect
	careless := 0
	for _, other := range code.Some(e.In.Package.Uses(e.Target)) {
		switch {
		case other.Kind != e.Kind || other.In == e.In:
		case other.Select == nil:
			careless++
		case code.CanGiveUp(other) && !code.HasDefault(other):
			careful = append(careful, other)
		}
	}
	if len(careful) <= careless {
		return nil
	}
	return careful[0]
}

// canLeave reports whether a loop looks at shutdown or time, or has a return or a break.
func canLeave(loop *effect.Scope, in *effect.Summary) bool {
	return in.Has(func(e *effect.Effect) bool {
		switch {
		case !e.Scope.Within(loop):
			return false
		case e.Is(effect.Guard):
			names := code.Identifiers(in, e.Node)
			return code.Named(code.StopWords, names...) || code.Named(code.TimerWords, names...)
		}
		return e.Is(effect.Return) || e.Is(effect.Jump) && e.Name != "continue"
	})
}
