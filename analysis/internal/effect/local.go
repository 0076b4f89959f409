package effect

import (
	"slices"

	"github.com/org/dtplan-action/internal/syntax"
)

// Local is a parameter or a local variable. Two of one name, in different scopes, are two Locals.
type Local struct {
	Name string
	// Param marks the function's own parameters.
	Param bool
	// Declared is the statement that first gives it a value; nil for a parameter.
	Declared *syntax.Node
	Scope    *Scope
	// Values holds what is assigned to it. An entry is nil where that is not known.
	Values []*syntax.Node
	// Mentions counts the Names that stand for it, the one in its declaration included.
	Mentions int

	kind typeRef
	// hides is the variable of the same name in an outer scope, and depth counts the scopes around this one.
	hides *Local
	depth int
}

// Local returns the variable that a Name stands for, or nil.
func (s *Summary) Local(n *syntax.Node) *Local {
	if !n.Is(syntax.Name) {
		return nil
	}
	return s.locals[n]
}

// IsParam reports whether n names a parameter of the function.
func (s *Summary) IsParam(n *syntax.Node) bool {
	local := s.Local(n)
	return local != nil && local.Param
}

// Mentions reports whether some code of the function names a variable.
func (s *Summary) Mentions(code *syntax.Node, local *Local) bool {
	return local != nil && code.Find(func(n *syntax.Node) bool { return s.Local(n) == local }) != nil
}

// binder finds the declaration that each Name stands for.
type binder struct {
	*Summary
	// visible holds the innermost variable of each name, and declared all that are in reach, innermost last.
	visible  map[string]*Local
	declared []*Local
	depth    int
}

func (s *Summary) bindLocals() {
	f := s.Func
	s.locals = map[*syntax.Node]*Local{}
	b := &binder{Summary: s, visible: map[string]*Local{}}
	if f.Self != "" {
		b.visible[f.Self] = &Local{Name: f.Self, kind: typeRef{f.Owner, f.File}}
	}
	for i, v := range slices.Concat(f.Params, f.Results) {
		b.visible[v.Name] = &Local{Name: v.Name, Param: i < len(f.Params), kind: typeRef{v.Type, f.File}}
	}
	b.functionBody(f.Body())
}

// functionBody binds a body in the scope of its parameters.
func (b *binder) functionBody(body *syntax.Node) {
	if body == nil {
		return
	}
	if b.Func.File.Language == syntax.Python {
		b.hoistAll(body)
	}
	b.statements(body)
}

func (b *binder) statements(block *syntax.Node) {
	// In JavaScript a closure can name what its block declares further down.
	if language := b.Func.File.Language; language == syntax.JavaScript || language == syntax.TypeScript {
		for _, statement := range block.Kids {
			if declares(statement) {
				b.declare(statement.Kid(0))
			}
		}
	}
	for _, statement := range block.Kids {
		if groupsDeclarations(statement) {
			b.each(statement.Kids)
		} else {
			b.bind(statement)
		}
	}
}

// groupsDeclarations reports whether a statement is such as Go's var ( ... ): a Block, but no scope.
func groupsDeclarations(n *syntax.Node) bool {
	return n.Is(syntax.Block) && !slices.ContainsFunc(n.Kids, func(kid *syntax.Node) bool { return !declares(kid) })
}

// hoistAll declares all that a Python function binds, since its blocks are no scopes.
func (b *binder) hoistAll(n *syntax.Node) {
	switch {
	case n == nil, n.Is(syntax.Closure):
		return
	case declares(n), n.Is(syntax.Range):
		b.declare(n.Kid(0))
	case n.Is(syntax.With):
		b.declare(n.Kid(1))
	case n.Is(syntax.Assign):
		for _, target := range n.Kid(0).Kids {
			if target.Is(syntax.Name) && b.visible[target.Text] == nil && b.Package.Variable(target.Text) == nil {
				b.declare(target)
			}
		}
	}
	for _, kid := range n.Kids {
		b.hoistAll(kid)
	}
}

func declares(n *syntax.Node) bool { return n.Is(syntax.Assign) && n.Text == ":=" }

func (b *binder) each(nodes []*syntax.Node) {
	for _, n := range nodes {
		b.bind(n)
	}
}

func (b *binder) bind(n *syntax.Node) {
	if n == nil {
		return
	}
	switch n.Kind {
	case syntax.Name:
		if local := b.visible[n.Text]; local != nil {
			b.locals[n] = local
			local.Mentions++
		}
	case syntax.Pair:
		// A Name before the colon is that of a field or an argument.
		if !n.Kid(0).Is(syntax.Name) {
			b.bind(n.Kid(0))
		}
		b.bind(n.Kid(1))
	case syntax.Assign:
		b.bind(n.Kid(1))
		if declares(n) {
			b.declare(n.Kid(0))
		}
		b.bind(n.Kid(0))
	case syntax.Closure:
		b.inScope(func() {
			b.introduce(n.Kid(0))
			b.functionBody(n.Kid(1))
		})
	case syntax.Range:
		b.bind(n.Kid(1))
		b.inBlock(func() {
			b.introduce(n.Kid(0))
			b.bind(n.Kid(2))
		})
	case syntax.With:
		b.bind(n.Kid(0))
		b.inBlock(func() {
			b.introduce(n.Kid(1))
			b.bind(n.Kid(2))
		})
	case syntax.Block:
		b.inBlock(func() { b.statements(n) })
	case syntax.If, syntax.Loop, syntax.Switch, syntax.Case:
		b.inBlock(func() { b.each(n.Kids) })
	default:
		b.each(n.Kids)
	}
}

func (b *binder) inScope(bind func()) {
	size := len(b.declared)
	b.depth++
	bind()
	b.depth--
	for _, local := range slices.Backward(b.declared[size:]) {
		b.visible[local.Name] = local.hides
	}
	b.declared = b.declared[:size]
}

// inBlock is inScope, in the languages where a block is one.
func (b *binder) inBlock(bind func()) {
	if b.Func.File.Language == syntax.Python {
		bind()
	} else {
		b.inScope(bind)
	}
}

func (b *binder) introduce(names *syntax.Node) {
	b.declare(names)
	b.bind(names)
}

// declare adds the Names of a pattern to the present scope. Only Rust makes a second variable of one name in one scope.
func (b *binder) declare(pattern *syntax.Node) {
	switch {
	case pattern.Is(syntax.List):
		for _, part := range pattern.Kids {
			b.declare(part)
		}
	case pattern.Is(syntax.Name) && pattern.Text != "_":
		known := b.visible[pattern.Text]
		if known == nil || known.depth < b.depth || b.Func.File.Language == syntax.Rust {
			local := &Local{Name: pattern.Text, hides: known, depth: b.depth}
			b.visible[local.Name], b.declared = local, append(b.declared, local)
		}
	}
}
