package effect

import (
	"slices"

	"github.com/org/dtplan-action/internal/syntax"
)

// walker follows a function's control flow once, noting effects as it goes.
type walker struct {
	*Summary
	state
	scope *Scope
	// arm is the select whose awaited operation is being walked.
	arm *syntax.Node
	// breaks collects the states in which the nearest loop or switch is left.
	breaks *[]state
}

// state is what is known at one point of one path. Its slices are never changed in place.
type state struct {
	held   []Hold
	checks []Check
	ended  bool
}

func (s *Summary) fill() {
	f := s.Func
	s.calls = map[*syntax.Node]*Effect{}
	s.bindLocals()
	if f.HasBody() {
		(&walker{Summary: s}).body(f.Body())
	}
}

func (w *walker) emit(kind Kind, n *syntax.Node) *Effect {
	e := &Effect{Kind: kind, In: w.Summary, Index: len(w.Effects), Node: n, Scope: w.scope, Held: w.held, Checks: w.checks}
	w.Effects = append(w.Effects, e)
	return e
}

// body walks a function or closure. Falling off its end is a Return whose Node is the Block.
func (w *walker) body(block *syntax.Node) {
	w.statement(block)
	if !w.ended {
		w.emit(Return, block).Outcome = Success
	}
}

func (w *walker) statement(n *syntax.Node) {
	if n == nil {
		return
	}
	switch n.Kind {
	case syntax.Block:
		w.block(n)
	case syntax.Assign:
		w.assign(n)
	case syntax.If:
		w.branch(n)
	case syntax.Loop, syntax.Range:
		w.loop(n)
	case syntax.Switch, syntax.Select:
		w.cases(n)
	case syntax.Try:
		w.try(n)
	case syntax.With:
		w.with(n)
	case syntax.Return, syntax.Throw:
		w.values(n.Kids)
		w.emit(Return, n).Outcome = w.outcome(n)
		w.ended = true
	case syntax.Jump:
		w.emit(Jump, n).Name = n.Text
		if n.Text == "break" && w.breaks != nil {
			*w.breaks = append(*w.breaks, w.state)
		}
		w.ended = n.Text != "fallthrough"
	case syntax.Spawn:
		w.emit(Spawn, n).Subject = n.Kid(0).Kid(0)
		w.later(Detached, n, n.Kid(0))
	case syntax.Defer:
		w.later(Deferred, n, n.Kid(0))
	case syntax.Send:
		w.values(n.Kids)
		w.channel(Send, n).Value = n.Kid(1)
	default:
		w.value(n)
		if e := w.calls[unwrap(n)]; e != nil && !n.Is(syntax.Propagate) {
			e.Dropped = true
		}
	}
}

// unwrap returns the call inside awaits and error propagation.
func unwrap(n *syntax.Node) *syntax.Node {
	for n.Is(syntax.Await) || n.Is(syntax.Propagate) {
		n = n.Kid(0)
	}
	return n
}

func (w *walker) block(n *syntax.Node) {
	first := len(w.Effects)
	for _, statement := range n.Kids {
		// Code after a jump is reached through a label.
		w.ended = false
		start := len(w.Effects)
		w.statement(statement)
		w.dropGuards(start, guardKept(statement))
	}
	w.dropGuards(first, nil)
}

// inside walks one arm from the state before it, and returns the state after it.
func (w *walker) inside(scope Scope, from state, walk func()) state {
	scope.Parent = w.scope
	w.scope, w.state = &scope, from
	walk()
	scope.Exits = w.ended && scope.Kind == Branch
	w.scope = scope.Parent
	return w.state
}

func (s state) assuming(check Check) state {
	s.checks = append(slices.Clip(s.checks), check)
	return s
}

func (w *walker) branch(n *syntax.Node) {
	w.statement(n.Kid(0))
	cond, start := n.Kid(1), len(w.Effects)
	w.guard(cond)
	// Only a pattern keeps a condition's guards alive in the branches.
	if n.Kid(0) == nil && !cond.Is(syntax.Assign) && (cond == nil || cond.Text != "instanceof") {
		w.dropGuards(start, nil)
	}
	before := w.state
	fails, succeeds := errorTest(cond)
	yes := w.inside(Scope{Node: n, Body: n.Kid(2), OnError: fails}, before.assuming(Check{cond, n, true, false}),
		func() { w.statement(n.Kid(2)) })
	no := w.inside(Scope{Node: n, Body: n.Kid(3), OnError: succeeds}, before.assuming(Check{cond, n, false, false}),
		func() { w.statement(n.Kid(3)) })
	w.state = merge(before, yes, no)
	if yes.ended != no.ended {
		w.state = w.assuming(Check{cond, n, no.ended, true})
	}
}

func (w *walker) guard(cond *syntax.Node) {
	if cond != nil {
		w.value(cond)
		w.emit(Guard, cond)
	}
}

func (w *walker) loop(n *syntax.Node) {
	body := n.Kid(len(n.Kids) - 1)
	if n.Kind == syntax.Range {
		w.value(n.Kid(1))
		w.declareItems(n)
	} else {
		w.statement(n.Kid(0))
	}
	before, outer := w.state, w.breaks
	var exits []state
	w.breaks = &exits
	after := w.inside(Scope{Kind: Loop, Node: n, Body: body}, before, func() {
		if n.Kind == syntax.Loop {
			w.guard(n.Kid(1))
		}
		w.statement(body)
		if n.Kind == syntax.Loop {
			w.statement(n.Kid(2))
		}
	})
	w.breaks = outer
	if !Endless(n) {
		exits = append(exits, before, after)
	}
	w.state = merge(before, exits...)
}

// Endless reports whether a loop has no condition of its own.
func Endless(loop *syntax.Node) bool {
	cond := loop.Kid(1)
	return loop.Is(syntax.Loop) && (cond == nil || cond.Is(syntax.Literal) && cond.Text != "false")
}

func (w *walker) cases(n *syntax.Node) {
	arms, subject := n.Kids, (*syntax.Node)(nil)
	if n.Kind == syntax.Switch {
		w.statement(n.Kid(0))
		subject, arms = n.Kid(1), arms[min(2, len(arms)):]
		w.value(subject)
	}
	before, outer := w.state, w.breaks
	var exits []state
	if language := w.Func.File.Language; language != syntax.Rust && language != syntax.Python {
		w.breaks = &exits
	}
	complete := n.Kind == syntax.Select || w.Func.File.Language == syntax.Rust
	for _, arm := range arms {
		complete = complete || arm.Kid(0).Kid(0) == nil
		exits = append(exits, w.inside(Scope{Node: n, Body: arm.Kid(1), OnError: failureArm(arm)}, before, func() {
			w.enterCase(n, subject, arm)
			w.statement(arm.Kid(1))
		}))
	}
	w.breaks = outer
	if !complete {
		exits = append(exits, before)
	}
	w.state = merge(before, exits...)
}

func (w *walker) enterCase(n, subject, arm *syntax.Node) {
	values := arm.Kid(0)
	switch {
	case values.Kid(0) == nil:
	case n.Kind == syntax.Select:
		w.arm = n
		w.statement(values.Kid(0))
		w.arm = nil
	case subject == nil:
		w.guard(values.Kid(0))
		w.state = w.assuming(Check{values.Kid(0), n, true, false})
	case n.Text == "type" && subject.Is(syntax.Assign):
		w.declare(subject.Kid(0).Kid(0), subject, nil, typeRef{values.Kid(0).String(), w.Func.File})
	default:
		cond := &syntax.Node{Kind: syntax.Binary, Text: "==", Line: arm.Line, Kids: []*syntax.Node{subject, values}}
		w.state = w.assuming(Check{cond, n, true, false})
	}
}

func (w *walker) try(n *syntax.Node) {
	before, start := w.state, len(w.Effects)
	w.arrangeUnlocks(n.Kid(1))
	w.statement(n.Kid(0))
	exits := []state{w.state}
	for _, handler := range n.Kids[min(2, len(n.Kids)):] {
		exits = append(exits, w.inside(Scope{Node: n, Body: handler.Kid(1), OnError: true}, before,
			func() { w.statement(handler.Kid(1)) }))
	}
	w.state = merge(before, exits...)
	if final := n.Kid(1); final != nil {
		ended := w.ended
		if ended && len(w.Effects) > start {
			w.held = exits[0].held
		}
		w.inside(Scope{Kind: Deferred, Node: n, Body: final}, w.state, func() { w.statement(final) })
		w.ended = w.ended || ended
	}
}

// merge joins the paths that go on. Only the checks from before the fork still stand.
func merge(before state, paths ...state) state {
	paths = slices.DeleteFunc(slices.Clone(paths), func(s state) bool { return s.ended })
	merged := state{checks: before.checks, ended: len(paths) == 0}
	for _, path := range paths {
		for _, hold := range path.held {
			if slices.ContainsFunc(merged.held, sameLock(hold)) {
				continue
			}
			for _, other := range paths {
				i := slices.IndexFunc(other.held, sameLock(hold))
				hold.Maybe = hold.Maybe || i < 0 || other.held[i].Maybe
			}
			merged.held = append(merged.held, hold)
		}
	}
	return merged
}

// later walks a call that is deferred or spawned.
func (w *walker) later(kind ScopeKind, statement, call *syntax.Node) {
	if kind == Deferred {
		w.arrangeUnlocks(call)
	}
	for _, argument := range call.Kids[min(1, len(call.Kids)):] {
		if argument.Is(syntax.Closure) {
			w.closure(kind, argument)
		} else {
			w.value(argument)
		}
	}
	w.frame(kind, statement, call, func() {
		if callee := call.Kid(0); callee.Is(syntax.Closure) {
			w.closureBody(callee)
		} else {
			w.invoke(call).Dropped = true
		}
	})
}

// frame walks code that is no part of the straight path, with the locks that it can count on.
func (w *walker) frame(kind ScopeKind, n, body *syntax.Node, walk func()) {
	before, breaks, arm := w.state, w.breaks, w.arm
	from := state{checks: before.checks}
	for _, hold := range before.held {
		// Deferred calls run last first, so a lock whose release was deferred earlier is still held.
		if kind == Deferred || kind == Handed {
			hold.Maybe = hold.Maybe || kind == Handed || !hold.Deferred
			hold.Deferred = hold.Deferred && kind == Deferred
			from.held = append(from.held, hold)
		}
	}
	w.breaks, w.arm = nil, nil
	w.inside(Scope{Kind: kind, Node: n, Body: body}, from, walk)
	w.state, w.breaks, w.arm = before, breaks, arm
}

func (w *walker) closure(kind ScopeKind, n *syntax.Node) {
	w.frame(kind, n, n.Kid(1), func() { w.closureBody(n) })
}

func (w *walker) closureBody(n *syntax.Node) {
	if parameters := n.Kid(0); parameters != nil {
		for _, parameter := range parameters.Kids {
			var kind typeRef
			// A parameter that hides a variable is usually that variable, passed in.
			if local := w.Local(parameter); local != nil && local.hides != nil {
				kind = local.hides.kind
			}
			w.declare(parameter, n, nil, kind)
		}
	}
	if body := n.Kid(1); body != nil {
		w.body(body)
	}
}
