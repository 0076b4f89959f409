package effect

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

// transactionSQL gives the kinds of the statements that a driver sends like any query.
var transactionSQL = map[string]Kind{"begin": Begin, "start": Begin, "commit": Commit, "rollback": Rollback}

// refine corrects a call's kind where its arguments or its receiver decide what it does, and its name does not.
func (w *walker) refine(e *Effect) {
	first := e.Node.Kid(1)
	if e.Kind == Query && strings.HasSuffix(e.Name, "Context") {
		first = e.Node.Kid(2)
	}
	switch {
	case e.Is(Send, Receive) && option(e, "block").String() == "false":
		e.Kind = Call
	case e.Kind == Signal && e.Name == "Broadcast" && first != nil:
		// A condition's Broadcast takes no arguments.
		e.Kind = Call
	case e.Kind == Lock && w.Func.File.Language == syntax.Python && (first.String() == "false" || option(e, "blocking").String() == "false" || option(e, "timeout") != nil):
		e.Kind = TryLock
	case e.Kind == Request && unsafeMethod.MatchString(strings.Trim(option(e, "method").String(), `"`)):
		e.Kind = RemoteWrite
	case e.Kind == Query && first.Is(syntax.String):
		const longest = 60 // Anything longer holds more statements.
		verb, _, _ := strings.Cut(strings.ToLower(strings.Trim(first.Text, " \n;")), " ")
		if kind := transactionSQL[verb]; kind != "" && len(first.Text) < longest {
			e.Kind = kind
		}
	case e.Name == "setAutoCommit" && first.String() == "false":
		e.Kind = Begin
	case e.Kind == Mutate && w.Func.File.Language == syntax.Rust:
		// What a guard changes is the field that it guards.
		if taken := w.calls[guardCall(w.Resolve(e.Subject))]; taken != nil && taken.Kind == Lock {
			w.about(e, taken.Subject)
		}
	case e.Kind == Call && e.Node.Kid(0).Is(syntax.Name):
		// In JavaScript, taking a lock yields the function that releases it.
		if taken := w.calls[unwrap(w.Resolve(e.Node.Kid(0)))]; taken != nil && taken.Kind == Lock {
			w.about(e, taken.Subject).Kind = Unlock
		}
	}
}

// option returns a named argument, or a member of an argument that is an object literal.
func option(e *Effect, name string) *syntax.Node {
	for _, argument := range e.Args() {
		pairs := []*syntax.Node{argument}
		if argument.Is(syntax.New) {
			pairs = argument.Kids
		}
		for _, pair := range pairs {
			if pair.Is(syntax.Pair) && pair.Kid(0) != nil && pair.Kid(0).Text == name {
				return pair.Kid(1)
			}
		}
	}
	return nil
}

var lockSource = regexp.MustCompile(`^_*(lock_for\w*|(\w+_)?locks?)$`)

// holdsLock reports whether a with statement's resource is a lock, one of a table of them, or a call that yields one.
func (w *walker) holdsLock(resource *syntax.Node) bool {
	if resource.Is(syntax.Call) || resource.Is(syntax.Index) {
		return w.Func.File.Language == syntax.Python && lockSource.MatchString(resource.Last())
	}
	return lockLike.MatchString(resource.Last()) || lockLike.MatchString(w.TypeOf(resource))
}

// exclusively walks the closure of async-mutex's runExclusive, and reports whether the call is one.
func (w *walker) exclusively(e *Effect) bool {
	body := e.Node.Kid(1)
	if e.Name != "runExclusive" || e.Callee != nil || !body.Is(syntax.Closure) {
		return false
	}
	e.Kind = Lock
	w.nameLock(e)
	w.frame(Handed, body, body.Kid(1), func() {
		w.held = append(slices.Clip(w.held), Hold{Taken: e, Deferred: true})
		w.closureBody(body)
	})
	w.about(w.emit(Unlock, e.Node), e.Subject).Target = e.Target
	return true
}
