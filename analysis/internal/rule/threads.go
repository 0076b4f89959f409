package rule

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/effect"
)

// How many calls a thread is followed through.
const threadDepth = 4

// onSelf reports whether a call is to another method of the same value, or of one that the function has just built.
func onSelf(call *effect.Effect) bool {
	if call.Callee == nil || call.Callee.Owner == "" {
		return false
	}
	receiver := call.Node.Kid(0).Kid(0)
	return receiver.String() == call.In.Func.Self && call.Callee.Owner == call.In.Func.Owner || call.In.Func.Owner != call.Callee.Owner && call.In.Locals[receiver.String()] != nil && !call.In.IsParam(receiver.String())
}

// spawnOf returns the effect that starts the thread whose own closure e is in, or nil.
func spawnOf(e *effect.Effect) *effect.Effect {
	frame := e.Scope.Inner(effect.Detached)
	if frame == nil {
		return nil
	}
	return e.In.First(func(x *effect.Effect) bool {
		return x.Is(effect.Spawn) && (x.Node == frame.Node || slices.Contains(x.Args(), frame.Node))
	})
}

// threadsOf returns the places that start a thread on which a method's effect runs.
func threadsOf(e *effect.Effect) []*effect.Effect { return threadsWithin(e, threadDepth) }

type threadsAt struct {
	in    *effect.Summary
	depth int
}

func threadsWithin(e *effect.Effect, depth int) []*effect.Effect {
	if started := spawnOf(e); started != nil {
		return []*effect.Effect{started}
	}
	if depth == 0 || e.Scope.Inner(effect.Kept) != nil {
		return nil
	}
	return effect.Memo(e.In.Package, threadsAt{e.In, depth}, func() []*effect.Effect {
		var found []*effect.Effect
		for _, call := range e.In.Package.Callers(e.In.Func) {
			if call.Is(effect.Call) && onSelf(call) {
				found = append(found, threadsWithin(call, depth-1)...)
			}
		}
		return found[:min(len(found), threadDepth)]
	})
}

// entryOf returns an exported method through which any caller's thread gets to an effect, or nil.
// One that also runs on a thread of the type's own may be exported for that alone.
func entryOf(e *effect.Effect) *effect.Summary { return entryWithin(e, 2) }

func entryWithin(e *effect.Effect, depth int) *effect.Summary {
	switch {
	case e.Later():
		return nil
	case e.In.Func.Exported && e.In.Func.Owner != "" && e.In.Func.Name != "run" && len(threadsOf(e)) == 0:
		return e.In
	case depth == 0:
		return nil
	}
	for _, call := range e.In.Package.Callers(e.In.Func) {
		if call.Is(effect.Call) && call.In.Func.Owner == e.In.Func.Owner && onSelf(call) {
			if entry := entryWithin(call, depth-1); entry != nil {
				return entry
			}
		}
	}
	return nil
}
