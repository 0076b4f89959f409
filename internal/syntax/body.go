package syntax

import "iter"

// Body is a Block, or nil for a declaration without one.
func (f *Func) Body() *Node {
	if f.later != nil {
		return f.later()
	}
	return f.body
}

// HasBody reports whether there is a Body. Like the methods below, it avoids parsing one.
func (f *Func) HasBody() bool { return f.body != nil || f.later != nil }

// SameBody reports whether two bodies are the same but for their lines.
func (f *Func) SameBody(other *Func) bool {
	return f.source != "" && f.source == other.source || f.Body().Equal(other.Body())
}

// LargerThan reports whether the body has more than so many nodes, and if so how many.
func (f *Func) LargerThan(most int) (nodes int, larger bool) {
	const nodesInByte = 3 // More than any code has.
	if f.later != nil && len(f.source)*nodesInByte <= most {
		return 0, false
	}
	for range f.Body().All() {
		nodes++
	}
	return nodes, nodes > most
}

// Words yields every identifier that the body Mentions, with repeats, and perhaps other words.
func (f *Func) Words() iter.Seq[string] {
	if f.later != nil {
		return goWords(f.source)
	}
	return func(yield func(string) bool) {
		for n := range f.body.All() {
			if (n.Kind == Name || n.Kind == Field) && !yield(n.Text) {
				return
			}
		}
	}
}

// Mentions reports whether the body holds a Name or a Field.
func (f *Func) Mentions(name string) bool {
	return f.Body().Find(func(n *Node) bool { return (n.Kind == Name || n.Kind == Field) && n.Text == name }) != nil
}
