package effect

import (
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

func (w *walker) values(nodes []*syntax.Node) {
	for _, n := range nodes {
		w.value(n)
	}
}

// value walks an expression.
func (w *walker) value(n *syntax.Node) {
	if n == nil {
		return
	}
	switch n.Kind {
	case syntax.Name, syntax.Field:
		w.value(n.Kid(0))
		w.access(n)
	case syntax.Call:
		w.call(n)
	case syntax.Closure:
		w.closure(Kept, n)
	case syntax.Pair:
		if !n.Kid(0).Is(syntax.Name) {
			w.value(n.Kid(0))
		}
		w.value(n.Kid(1))
	case syntax.Receive:
		w.value(n.Kid(0))
		w.channel(Receive, n)
	case syntax.Await:
		w.value(n.Kid(0))
		e := w.emit(Await, n)
		e.Subject, e.Name, e.Select = n.Kid(0), n.Last(), w.arm
	case syntax.Propagate:
		w.value(n.Kid(0))
		before := w.state
		w.inside(Scope{Node: n, OnError: true}, before, func() {
			w.emit(Return, n).Outcome = Failure
			w.ended = true
		})
		w.state = before.assuming(Check{n, n, true, true})
	default:
		if n.Kind >= syntax.Block && n.Kind != syntax.Case {
			w.statement(n)
		} else {
			w.values(n.Kids)
		}
	}
}

func (w *walker) access(n *syntax.Node) {
	if target := w.Target(n); target != "" {
		w.about(w.emit(Read, n), n).Name = n.Text
	} else if callee := w.resolve(n, -1); callee != nil {
		e := w.emit(Reference, n)
		e.Callee, e.Name, e.Subject = callee, n.Text, n
	}
}

// about says what an effect acts on.
func (w *walker) about(e *Effect, subject *syntax.Node) *Effect {
	e.Subject, e.Target = subject, w.Target(subject)
	root := subject.Root()
	if local := w.Local(subject.RootName()); local != nil && e.Scope.Inner(Detached, Kept) == nil {
		e.Fresh = root == w.Func.Self && w.Func.Constructor || len(local.Values) > 0 && builds(local.Values[len(local.Values)-1])
	}
	return e
}

func builds(value *syntax.Node) bool {
	name := strings.ToLower(value.Last())
	return value.Is(syntax.New) || value.Is(syntax.Call) &&
		(strings.HasPrefix(name, "new") || strings.HasPrefix(name, "make") || name == "clone" || name == "copy")
}

func (w *walker) channel(kind Kind, n *syntax.Node) *Effect {
	e := w.about(w.emit(kind, n), n.Kid(0))
	e.Name, e.Select = n.Kid(0).Last(), w.arm
	return e
}

func (w *walker) assign(n *syntax.Node) {
	targets, values := n.Kid(0), n.Kid(1)
	if targets == nil || values == nil {
		return
	}
	w.values(values.Kids)
	source := values.Kid(0)
	if e := w.calls[unwrap(source)]; e != nil && len(values.Kids) == 1 {
		e.Results = targets
		e.Dropped = targets.Kid(len(targets.Kids)-1).Last() == "_" && !source.Is(syntax.Propagate)
	}
	for i, target := range targets.Kids {
		value, kind := values.Kid(i), typeRef{}
		switch {
		case n.Kid(2) != nil:
			kind = typeRef{n.Kid(2).Text, w.Func.File}
		case len(values.Kids) == len(targets.Kids):
			kind = w.typeOf(value)
		case unwrap(source).Is(syntax.Call):
			value, kind = source, w.resultType(unwrap(source), i)
		case i == 0:
			kind = w.typeOf(source)
		default:
			value = source
		}
		w.put(n, target, value, kind)
	}
}

func (w *walker) put(assign, target, value *syntax.Node, kind typeRef) {
	declares := assign.Text == ":="
	switch {
	case target.Is(syntax.Name) && target.Text == "_":
	case target.Is(syntax.List):
		for _, part := range target.Kids {
			w.put(assign, part, value, typeRef{})
		}
	case target.Is(syntax.Name) && (declares || w.Target(target) == ""):
		if !declares && assign.Text != "=" {
			value = &syntax.Node{Kind: syntax.Binary, Text: strings.TrimSuffix(assign.Text, "="), Line: assign.Line, Kids: []*syntax.Node{target, value}}
		}
		if assign.Kid(1).Kid(0) == nil {
			w.declare(target, assign, nil, kind).Values = nil
			return
		}
		w.declare(target, assign, value, kind)
		bound := w.emit(Bind, assign)
		bound.Subject, bound.Value = target, value
	case assign.Text != "=":
		w.store(assign, target, value, Adjust)
	case value.Last() == "append" && value.Kid(1).String() == target.String():
		w.store(assign, target, value, Insert)
	default:
		w.store(assign, target, value, Replace)
	}
}

func (w *walker) declare(name, statement, value *syntax.Node, kind typeRef) *Local {
	local := w.Local(name)
	if local == nil {
		return &Local{}
	}
	if local.Declared == nil && !local.Param {
		local.Declared, local.Scope = statement, w.scope
	}
	if statement.Text != "=" || local.kind.text == "" {
		local.kind = kind
	}
	local.Values = append(local.Values, value)
	return local
}

func (w *walker) declareItems(loop *syntax.Node) {
	items, collection := loop.Kid(0), w.typeOf(loop.Kid(1))
	if items == nil {
		return
	}
	for i, item := range items.Kids {
		kind := w.Package.element(collection)
		if w.Func.File.Language == syntax.Go && i == 0 && !strings.Contains(collection.text, "chan ") {
			kind = collection.key()
		}
		source := &syntax.Node{Kind: syntax.Index, Line: loop.Line, Kids: []*syntax.Node{loop.Kid(1), nil}}
		for name := range item.All() {
			w.declare(name, loop, source, kind)
		}
	}
}

// store notes a write to the nearest field in target that the package knows.
func (w *walker) store(n, target, value *syntax.Node, way Way) *Effect {
	subject := target
	for w.Target(subject) == "" && (subject.Is(syntax.Index) || subject.Is(syntax.Field) && w.Target(subject.Kid(0)) != "") {
		if subject.Is(syntax.Index) {
			w.values(subject.Kids[1:])
		}
		if way <= Adjust {
			way = InPlace
			if subject.Is(syntax.Index) {
				way = Insert
			}
		}
		subject = subject.Kid(0)
	}
	if !subject.Is(syntax.Field) && w.Target(subject) == "" {
		return &Effect{}
	}
	if n.Is(syntax.Assign) {
		w.value(subject.Kid(0))
	}
	e := w.about(w.emit(Store, n), subject)
	e.Name, e.Value, e.Way = subject.Text, value, way
	return e
}
