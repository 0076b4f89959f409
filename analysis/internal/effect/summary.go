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
	// Locals holds parameters and local variables. Two of one name count as one.
	Locals map[string]*Local

	calls map[*syntax.Node]*Effect
}

// Local is a parameter or a local variable.
type Local struct {
	// Declared is the statement that first gives it a value; nil for a parameter.
	Declared *syntax.Node
	Scope    *Scope
	// Values holds what is assigned to it. An entry is nil where that is not known.
	Values []*syntax.Node

	kind typeRef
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

// Call returns the effect of a call in the function, or nil.
func (s *Summary) Call(n *syntax.Node) *Effect { return s.calls[n] }

// IsParam reports whether name is a parameter of the function.
func (s *Summary) IsParam(name string) bool {
	return slices.ContainsFunc(s.Func.Params, func(v syntax.Var) bool { return v.Name == name })
}

// Resolve replaces a local that is assigned once by its value.
func (s *Summary) Resolve(n *syntax.Node) *syntax.Node {
	for range 3 {
		if !n.Is(syntax.Name) {
			break
		}
		local := s.Locals[n.Text]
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
	seen := map[string]bool{}
	for queue := []*syntax.Node{n}; len(queue) > 0; queue = queue[1:] {
		for part := range queue[0].All() {
			all = append(all, part)
			if local := s.Locals[part.Text]; part.Kind == syntax.Name && local != nil && !seen[part.Text] {
				seen[part.Text] = true
				queue = append(queue, local.Values...)
			}
		}
	}
	return all
}
