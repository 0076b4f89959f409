package effect

import (
	"regexp"
	"slices"

	"github.com/org/dtplan-action/internal/syntax"
)

var (
	lockedName = regexp.MustCompile(`(?i)locked|unsafe|no_?lock|with_?(out_?)?lock|under_?lock|lockless`)
	lockedDoc  = regexp.MustCompile(`(?i)\b(r?lock(s|ed)?|mutex|mu|held|holding|guardedby|thread.?safe|concurrent(ly)?)\b`)
	setUpName  = regexp.MustCompile(`^_*(?i:new|open|init|setup|set_up|make|create|build|configure|with|main|post_init|default)([A-Z_0-9]|ialize|$)`)
)

const furthestCaller = 4

// MayHold reports whether a lock may be held at e, by its function or by one that calls it.
func (e *Effect) MayHold(lock string) bool { return e.mayHold(lock, furthestCaller) }

func (e *Effect) mayHold(lock string, depth int) bool {
	if _, held := e.Holding(lock); held {
		return true
	}
	if e.Scope.Inner(Detached) != nil {
		return false
	}
	if frame := e.Scope.Inner(Handed, Kept); frame != nil {
		// Whoever runs the closure may lock first.
		return !slices.ContainsFunc(e.In.Effects, func(x *Effect) bool { return x.Is(Lock, ReadLock) && x.LockName() == lock })
	}
	return e.In.enteredWith(lock, depth)
}

type entry struct {
	in    *Summary
	lock  string
	depth int
}

func (s *Summary) enteredWith(lock string, depth int) bool {
	return Memo(s.Package, entry{s, lock, depth}, func() bool {
		if first := s.First(func(e *Effect) bool { return e.Is(Lock, ReadLock, Unlock) && e.LockName() == lock }); first != nil {
			return first.Kind == Unlock || first.Scope != nil && first.Frame() == nil && s.SaysLocked()
		}
		if s.SaysLocked() {
			return true
		}
		return depth > 0 && slices.ContainsFunc(s.Package.Callers(s.Func), func(call *Effect) bool {
			return call.In != s && call.mayHold(lock, depth-1)
		})
	})
}

// SaysLocked reports whether a function's name, attributes or comment speak of who locks.
func (s *Summary) SaysLocked() bool {
	return lockedName.MatchString(s.Func.Name) || lockedDoc.MatchString(s.Func.Doc) ||
		slices.ContainsFunc(s.Func.Attributes, func(a string) bool { return lockHelper.MatchString(a) || lockedDoc.MatchString(a) })
}

// SetsUp reports whether e runs only while its subject is being built, before other threads can see it.
func (e *Effect) SetsUp() bool {
	return e.Fresh || e.Scope.Inner(Detached) == nil && e.In.setsUp(2)
}

func (s *Summary) setsUp(depth int) bool {
	f := s.Func
	if f.Constructor || setUpName.MatchString(f.Name) && (f.Owner == "" || initName.MatchString(f.Name)) {
		return true
	}
	if depth == 0 || f.Exported && f.File.Language == syntax.Go {
		return false
	}
	return Memo(s.Package, setUpBy{f, depth}, func() (called bool) {
		for call := range s.Package.eachCaller(f) {
			if call.Later() || call.Kind == Reference || !call.Fresh && !call.In.setsUp(depth-1) {
				return false
			}
			called = true
		}
		return called
	})
}

type setUpBy struct {
	*syntax.Func
	depth int
}

var initName = regexp.MustCompile(`^_*(?i:init|setup|set_up|post_init|with)`)
