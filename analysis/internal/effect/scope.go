package effect

import (
	"slices"

	"github.com/org/dtplan-action/internal/syntax"
)

// ScopeKind says why a block is a scope of its own.
type ScopeKind uint8

// The kinds of scope. Those from Deferred on are function bodies.
const (
	// Branch is one arm of an if, switch, select or try.
	Branch ScopeKind = iota
	Loop
	// Deferred runs when the function ends.
	Deferred
	// Detached runs later, or on another thread.
	Detached
	// Handed is a closure passed to a call, which may or may not run it at once.
	Handed
	// Kept is a closure that is stored or returned.
	Kept
)

// Scope is a block that does not always run, or not at once. The function's own body is nil.
type Scope struct {
	Parent *Scope
	Kind   ScopeKind
	// Node is the statement or closure, and Body the block within it.
	Node, Body *syntax.Node
	// Exits marks a branch that never falls through.
	Exits bool
	// OnError marks a branch that is taken after a failure.
	OnError bool
}

// Inner returns the nearest scope of one of the kinds, or nil.
func (s *Scope) Inner(kinds ...ScopeKind) *Scope {
	for ; s != nil; s = s.Parent {
		if slices.Contains(kinds, s.Kind) {
			return s
		}
	}
	return nil
}

// Within reports whether s is outer or lies inside it.
func (s *Scope) Within(outer *Scope) bool {
	for ; s != outer; s = s.Parent {
		if s == nil {
			return false
		}
	}
	return true
}

// Frame returns the closure that the effect is in, or nil in the function itself.
func (e *Effect) Frame() *Scope { return e.Scope.Inner(Deferred, Detached, Handed, Kept) }

// Loop returns the nearest loop around the effect within its own frame, or nil.
func (e *Effect) Loop() *Scope {
	if s := e.Scope.Inner(Loop, Deferred, Detached, Handed, Kept); s != nil && s.Kind == Loop {
		return s
	}
	return nil
}

// Later reports whether the effect may run after its function has returned.
func (e *Effect) Later() bool { return e.Scope.Inner(Detached, Kept) != nil }

// IsDeferred reports whether the effect waits for the end of its function.
func (e *Effect) IsDeferred() bool { return e.Scope.Inner(Deferred) != nil }

// OnError reports whether the effect runs only after a failure.
func (e *Effect) OnError() bool {
	for s := e.Scope; s != nil; s = s.Parent {
		if s.OnError {
			return true
		}
	}
	return false
}

// Precedes reports whether some path runs e and then later, without going round a loop.
func (e *Effect) Precedes(later *Effect) bool {
	if e.Index >= later.Index {
		return false
	}
	for s := e.Scope; !later.Scope.Within(s); s = s.Parent {
		if s.Exits || s.Kind >= Deferred && s.Kind != Handed {
			return false
		}
		for other := later.Scope; other != nil; other = other.Parent {
			if other.Node == s.Node && !s.Node.Is(syntax.Try) {
				return false
			}
		}
	}
	return true
}

// Dominates reports whether every path to later runs e first.
func (e *Effect) Dominates(later *Effect) bool {
	return e.Index < later.Index && later.Scope.Within(e.Scope)
}
