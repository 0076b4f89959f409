package syntax

import (
	"iter"
	"slices"
)

// Node is a statement or an expression. Each Kind says what Text and Kids hold; a kid marked "?" may be nil.
// Any expression may stand as a statement. Parentheses, casts, references and dereferences are dropped.
type Node struct {
	Kind Kind
	Text string
	Line int
	Kids []*Node
}

// Kind is the shape of a Node.
type Kind uint8

// Expressions.
const (
	// Other is syntax with no shape of its own. Text: its name. Kids: what it holds.
	Other Kind = iota
	// Name is an identifier. Text: the name.
	Name
	// Literal is a number, or "true", "false" or "nil" (also for None, null and undefined). Text: the value.
	Literal
	// String is a string. Text: its content, with {} for each interpolation. Kids: the interpolated values.
	String
	// Field is x.f or x::f. Text: f. Kids: x.
	Field
	// Index is x[i] or, with Text ":", a slice. Kids: x, then the indexes?.
	Index
	// Call is a call. Kids: the callee, then the arguments; a named argument is a Pair.
	Call
	// Unary is an operator on one value. Text: "!" (also for not), "-" and so on. Kids: the value.
	Unary
	// Binary is an operator on two values. Text: Go's spelling ("&&", "=="; also for "is" and "==="), or "in", "instanceof", "??".
	Binary
	// New builds a value. Text: its type, or "list", "map", "set" or "object" for a bare literal. Kids: arguments, elements or Pairs.
	New
	// Pair is key: value. Kids: both.
	Pair
	// List is several values side by side, such as a tuple. Kids: the values.
	List
	// Closure is an anonymous or nested function. Text: "async" or empty. Kids: a List of parameter Names, a Block.
	Closure
	// Await waits for a future. Kids: the future.
	Await
	// Receive takes from a channel. Kids: the channel.
	Receive
	// Propagate is Rust's "?": it returns early on an error. Kids: the value.
	Propagate

	// Block is a sequence. Kids: the statements.
	Block
	// Assign stores. Text: ":=" for a declaration, "=", or "+=" and the like (also for ++). Kids: a List of targets, a List of values.
	// A declaration without a value has an empty List of values, and may have its type as a third kid, a Name.
	Assign
	// If branches, as a statement or an expression. Kids: set-up?, condition, a Block, a Block or If?.
	If
	// Loop repeats while a condition holds. Kids: set-up?, condition?, step?, a Block.
	Loop
	// Range repeats over a collection. Text: "in" for JavaScript's for-in. Kids: a List of variables, the collection, a Block.
	Range
	// Switch picks one Case. Text: "type" for a type switch. Kids: set-up?, subject?, then the Cases.
	Switch
	// Select waits for the first of its Cases that is ready. Kids: the Cases.
	Select
	// Case is an arm. Kids: a List of values, patterns, error types or awaited operations (empty for the default), a Block.
	// Text: the name that a caught error is bound to.
	Case
	// Return leaves the function. Kids: the values.
	Return
	// Throw raises an error, or panics. Kids: the error, if any.
	Throw
	// Jump is Text "break", "continue" or "goto". Kids: the label, if any.
	Jump
	// Spawn starts a goroutine. Kids: the Call.
	Spawn
	// Defer runs at the function's end. Kids: the Call.
	Defer
	// Send puts into a channel. Kids: the channel, the value.
	Send
	// With holds a resource during a Block. Text: "with", or "synchronized". Kids: the resource, the Name bound to it?, a Block.
	With
	// Try handles errors. Kids: a Block, the finally Block?, then a Case for each handler.
	Try
)

// Kid returns the i-th kid, or nil. A nil Node has none.
func (n *Node) Kid(i int) *Node {
	if n == nil || i < 0 || i >= len(n.Kids) {
		return nil
	}
	return n.Kids[i]
}

// Is reports whether n is there and of that kind.
func (n *Node) Is(kind Kind) bool {
	return n != nil && n.Kind == kind
}

// Equal reports whether two trees are the same but for their lines.
func (n *Node) Equal(other *Node) bool {
	if n == nil || other == nil {
		return n == other
	}
	return n.Kind == other.Kind && n.Text == other.Text && slices.EqualFunc(n.Kids, other.Kids, (*Node).Equal)
}

// Find returns the first node that matches, of n and those below it, or nil.
func (n *Node) Find(match func(*Node) bool) *Node {
	for part := range n.All() {
		if match(part) {
			return part
		}
	}
	return nil
}

// Holds reports whether inner is n or lies below it.
func (n *Node) Holds(inner *Node) bool {
	return n.Find(func(part *Node) bool { return part == inner }) != nil
}

// All yields n and every node below it, parents first.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.each(yield) }
}

func (n *Node) each(yield func(*Node) bool) bool {
	if n == nil {
		return true
	}
	if !yield(n) {
		return false
	}
	for _, kid := range n.Kids {
		if !kid.each(yield) {
			return false
		}
	}
	return true
}
