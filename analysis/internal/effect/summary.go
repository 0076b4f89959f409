package effect

import (
	"slices"

	"github.com/org/dtplan-action/internal/syntax"
)

// Summary is a function reduced to its effects, in the order in which they run.
type Summary struct {
	Func    *syntax.Func
	Package *Package
	Effects []*Effect

	calls map[*syntax.Node]*Effect
	// locals maps each Name that stands for a parameter or a local variable to it.
	locals map[*syntax.Node]*Local
}

// Of returns the effects of the given kinds.
func (s *Summary) Of(kinds ...Kind) []*Effect {
	return s.Where(func(e *Effect) bool { return e.Is(kinds...) })
}

// Where returns the effects that match.
func (s *Summary) Where(match func(*Effect) bool) []*Effect {
	var found []*Effect
	for _, e := range s.Effects {
		if match(e) {
			found = append(found, e)
		}
	}
	return found
}

// First returns the first effect that matches, or nil.
func (s *Summary) First(match func(*Effect) bool) *Effect {
	if i := slices.IndexFunc(s.Effects, match); i >= 0 {
		return s.Effects[i]
	}
	return nil
}

// Has reports whether an effect matches.
func (s *Summary) Has(match func(*Effect) bool) bool { return s.First(match) != nil }

// InBase reports whether the function is of the earlier side of a change.
func (s *Summary) InBase() bool { return s.Package.program.tree.IsBase() }

// Call returns the effect of a call in the function, or nil.
func (s *Summary) Call(n *syntax.Node) *Effect { return s.calls[n] }

// Resolve replaces a local that is assigned once by its value.
func (s *Summary) Resolve(n *syntax.Node) *syntax.Node {
	for range 3 {
		local := s.Local(n)
		if local == nil || local.Declared == nil || len(local.Values) != 1 || local.Values[0] == nil {
			break
		}
		n = local.Values[0]
	}
	return n
}

// Sources returns the nodes of an expression, and of the values of the locals in it.
func (s *Summary) Sources(n *syntax.Node) []*syntax.Node {
	var all []*syntax.Node
	seen := map[*Local]bool{}
	for queue := []*syntax.Node{n}; len(queue) > 0; queue = queue[1:] {
		for part := range queue[0].All() {
			all = append(all, part)
			if local := s.Local(part); local != nil && !seen[local] {
				seen[local] = true
				queue = append(queue, local.Values...)
			}
		}
	}
	return all
}
