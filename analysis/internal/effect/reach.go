package effect

import "slices"

// Reach finds a matching effect in e itself or, up to depth calls away, in what e calls in its package and waits for.
// It returns the chain of effects from e to the match, or nil.
func (e *Effect) Reach(depth int, match func(*Effect) bool) []*Effect {
	if match(e) {
		return []*Effect{e}
	}
	if depth == 0 || e.Kind != Call || e.Callee == nil {
		return nil
	}
	for _, inner := range e.Follow().Effects {
		if inner.Later() {
			continue
		}
		if chain := inner.Reach(depth-1, match); chain != nil {
			return append([]*Effect{e}, chain...)
		}
	}
	return nil
}

// Follow returns the effects of the function that e calls, if its package declares it.
func (e *Effect) Follow() *Summary {
	if e.Callee == nil {
		return nil
	}
	return e.In.Package.Of(e.Callee)
}

// Does reports whether e is of one of the kinds, or calls something in the repository that is within two steps.
func (e *Effect) Does(kinds ...Kind) bool {
	return e.Is(kinds...) || slices.ContainsFunc(e.Wraps(), func(inner *Effect) bool { return inner.Is(kinds...) })
}

// Wraps returns the catalogued effects that a call to the repository's own code has, within two steps.
func (e *Effect) Wraps() []*Effect { return e.wraps(2) }

type wrapped struct {
	of    *Summary
	depth int
}

func (e *Effect) wraps(depth int) []*Effect {
	if e.Kind != Call || depth == 0 {
		return nil
	}
	callee := e.Follow()
	if callee == nil && depth > 1 {
		callee = e.In.Package.program.foreign(e)
	}
	if callee == nil {
		return nil
	}
	return Memo(callee.Package, wrapped{callee, depth}, func() []*Effect {
		var found []*Effect
		for _, inner := range callee.Effects {
			switch {
			case inner.Later(), inner.Is(Read, Store, Bind, Guard, Return, Jump, Reference, Log, Pure):
			case inner.Kind == Call:
				found = append(found, inner.wraps(depth-1)...)
			default:
				found = append(found, inner)
			}
		}
		return found
	})
}

// Any reports whether the function, or what it calls up to depth steps away, has a matching effect.
func (s *Summary) Any(depth int, match func(*Effect) bool) bool {
	return slices.ContainsFunc(s.Effects, func(e *Effect) bool { return e.Reach(depth, match) != nil })
}
