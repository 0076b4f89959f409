package effect

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

var lockLike = regexp.MustCompile(`(?i)(^|[^bc])lock$|mutex|(^|_)(cond|condition|cv|mu)$|\.Condition$`)

func sameLock(hold Hold) func(Hold) bool {
	return func(other Hold) bool {
		return other.Lock() == hold.Lock() && other.Taken.Subject.String() == hold.Taken.Subject.String()
	}
}

// locking applies a lock or unlock call.
func (w *walker) locking(e *Effect) {
	if w.Func.File.Language == syntax.Go && len(e.Args()) > 0 && e.Callee == nil {
		// A mutex takes no arguments, so this locks a file or something remote.
		e.Kind = Call
		return
	}
	w.nameLock(e)
	if e.Kind == Unlock {
		w.release(e)
		return
	}
	w.held = append(slices.Clip(w.held), Hold{Taken: e, Maybe: e.Kind == TryLock, Deferred: w.Func.File.Language == syntax.Rust})
}

// nameLock gives an embedded mutex its type's name, and a condition's lock or a local alias that of the field.
func (w *walker) nameLock(e *Effect) {
	subject := w.Resolve(e.Subject)
	if subject.Is(syntax.Call) && len(subject.Kids) == 1 && w.Func.File.Language == syntax.Java {
		if subject.Last() == "readLock" && e.Kind == Lock {
			e.Kind = ReadLock
		}
		subject = subject.Kid(0).Kid(0)
	}
	if subject.Is(syntax.Field) && subject.Text == "L" {
		subject = subject.Kid(0)
	}
	e.Target = w.Target(subject)
	if owner := w.TypeName(e.Subject); w.Package.types[owner] != nil && len(w.Package.types[owner].Fields) > 0 && !w.Package.types[owner].Interface {
		e.Target = owner
	}
}

func (w *walker) release(unlock *Effect) {
	hold := Hold{Taken: unlock}
	i := slices.IndexFunc(w.held, sameLock(hold))
	if i < 0 {
		i = slices.IndexFunc(w.held, func(h Hold) bool { return h.Lock() == hold.Lock() })
	}
	if i >= 0 {
		w.held = slices.Delete(slices.Clone(w.held), i, i+1)
	}
}

// lockingThrough applies a helper whose whole job is to take or release a lock.
func (w *walker) lockingThrough(e *Effect) {
	body := w.helperBody(e.Node)
	if body == nil {
		if e.Name == "drop" && w.Func.File.Language == syntax.Rust {
			guard := w.calls[guardCall(w.Resolve(e.Subject))]
			w.held = slices.DeleteFunc(slices.Clone(w.held), func(h Hold) bool { return h.Taken == guard })
		}
		return
	}
	if e.Callee == nil {
		w.forUnlocks(body, func(unlock *Effect) { w.release(unlock) })
		return
	}
	inner := e.Follow().Of(Lock, ReadLock, Unlock)
	if len(inner) == 1 && inner[0].Target != "" && inner[0].Scope == nil && w.Func.File.Language != syntax.Rust && inner[0].Node.Is(syntax.Call) {
		e.Kind, e.Target = inner[0].Kind, inner[0].Target
		if e.Kind == Unlock {
			w.release(e)
		} else {
			w.held = append(slices.Clip(w.held), Hold{Taken: e})
		}
	}
}

// helperBody returns the body of a local closure, or of a very short function, that call runs.
func (w *walker) helperBody(call *syntax.Node) *syntax.Node {
	const shortHelper = 3
	if e := w.calls[call]; e != nil && e.Callee != nil {
		if len(e.Callee.Body().Kids) <= shortHelper && lockHelper.MatchString(e.Name) {
			return e.Callee.Body()
		}
		return nil
	}
	if local := w.Local(call.Kid(0)); local != nil && len(local.Values) > 0 && local.Values[0].Is(syntax.Closure) {
		return local.Values[0].Kid(1)
	}
	return nil
}

var lockHelper = regexp.MustCompile(`(?i)lock`)

// forUnlocks visits the releases in code that has not been walked, unless that code takes the lock itself first.
func (w *walker) forUnlocks(code *syntax.Node, visit func(*Effect)) {
	taken := map[string]bool{}
	for n := range code.All() {
		if !n.Is(syntax.Call) || !n.Kid(0).Is(syntax.Field) {
			continue
		}
		e := &Effect{Node: n, In: w.Summary, Subject: n.Kid(0).Kid(0)}
		switch w.Package.library.kind(w.typeOf(e.Subject).qualified()+"."+n.Last(), n.Last()) {
		case Lock, ReadLock:
			taken[e.Subject.String()] = true
		case Unlock:
			if !taken[e.Subject.String()] {
				w.nameLock(e)
				visit(e)
			}
		}
	}
}

// arrangeUnlocks marks the locks that a deferred call or a finally block will release.
func (w *walker) arrangeUnlocks(code *syntax.Node) {
	if code == nil || len(w.held) == 0 {
		return
	}
	held := slices.Clone(w.held)
	arrange := func(unlock *Effect) {
		for i := range held {
			held[i].Deferred = held[i].Deferred || held[i].Lock() == unlock.LockName()
		}
	}
	w.forUnlocks(code, arrange)
	if code.Is(syntax.Call) {
		w.forUnlocks(w.helperBody(code), arrange)
		if callee := w.resolve(code.Kid(0), len(code.Kids)-1); callee != nil && lockHelper.MatchString(callee.Name) {
			for _, unlock := range w.Package.Of(callee).Of(Unlock) {
				arrange(unlock)
			}
		}
	}
	w.held = held
}

func (w *walker) with(n *syntax.Node) {
	resource := n.Kid(0)
	w.value(resource)
	w.declare(n.Kid(1), n, resource, w.typeOf(resource))
	if e := w.calls[unwrap(resource)]; e != nil {
		e.Managed = true
	}
	if n.Text != "synchronized" && !w.holdsLock(resource) {
		if strings.HasSuffix(w.TypeName(resource), "Semaphore") {
			w.about(w.emit(Limit, n), resource).Managed = true
		}
		w.statement(n.Kid(2))
		return
	}
	taken := w.about(w.emit(Lock, n), resource)
	w.nameLock(taken)
	w.held = append(slices.Clip(w.held), Hold{Taken: taken, Deferred: true})
	w.statement(n.Kid(2))
	w.held = slices.DeleteFunc(slices.Clone(w.held), func(h Hold) bool { return h.Taken == taken })
	released := w.about(w.emit(Unlock, n), resource)
	released.Target = taken.Target
}

// guardCall returns the call in x.lock().unwrap() and the like.
func guardCall(n *syntax.Node) *syntax.Node {
	for n = unwrap(n); n.Is(syntax.Call) && slices.Contains([]string{"unwrap", "expect", "map_err", "unwrap_or_else"}, n.Last()); {
		n = unwrap(n.Kid(0).Kid(0))
	}
	return n
}

// guardKept returns the call whose result a statement binds to a name.
func guardKept(statement *syntax.Node) *syntax.Node {
	if !statement.Is(syntax.Assign) || statement.Text != ":=" {
		return nil
	}
	return guardCall(statement.Kid(1).Kid(0))
}

// dropGuards ends the locks taken since an effect, but for one, where a lock lasts as long as its guard.
func (w *walker) dropGuards(since int, kept *syntax.Node) {
	if w.Func.File.Language == syntax.Rust && len(w.held) > 0 {
		w.held = slices.DeleteFunc(slices.Clone(w.held), func(h Hold) bool { return h.Taken.Index >= since && h.Taken.Node != kept })
	}
}

// Reentrant reports whether the thread that holds a lock may take it again.
func (e *Effect) Reentrant() bool {
	switch e.In.Func.File.Language {
	case syntax.Go, syntax.Rust, syntax.JavaScript, syntax.TypeScript:
		return false
	case syntax.Python:
		kind := e.In.typeOf(e.Subject).qualified()
		return kind != "threading.Lock" && kind != "asyncio.Lock"
	}
	return true
}
