// Package effect reduces a function to what it does: a list of effects, each in its control-flow context.
// It reads only the shared syntax tree, so it serves every language.
package effect

import (
	"slices"

	"github.com/org/dtplan-action/internal/syntax"
)

// Kind is what an effect does.
type Kind string

// The kinds that the catalog gives to calls.
const (
	Lock          Kind = "lock"
	ReadLock      Kind = "read-lock"
	TryLock       Kind = "try-lock"
	Unlock        Kind = "unlock"
	Send          Kind = "send"
	Receive       Kind = "receive"
	Wait          Kind = "wait"
	ConditionWait Kind = "condition-wait"
	Signal        Kind = "signal"
	Sleep         Kind = "sleep"
	Spawn         Kind = "spawn"
	Clock         Kind = "clock"
	Timer         Kind = "timer"
	Random        Kind = "random"
	Write         Kind = "write"
	Flush         Kind = "flush"
	Sync          Kind = "sync"
	Rename        Kind = "rename"
	Remove        Kind = "remove"
	Begin         Kind = "begin"
	Commit        Kind = "commit"
	Rollback      Kind = "rollback"
	Query         Kind = "query"
	Ack           Kind = "ack"
	Publish       Kind = "publish"
	Remote        Kind = "remote"
	RemoteWrite   Kind = "remote-write"
	Request       Kind = "request"
	Connect       Kind = "connect"
	Acquire       Kind = "acquire"
	Release       Kind = "release"
	CacheRead     Kind = "cache-read"
	CacheWrite    Kind = "cache-write"
	Invalidate    Kind = "invalidate"
	Renew         Kind = "renew"
	Limit         Kind = "limit"
	Sort          Kind = "sort"
	Mutate        Kind = "mutate"
	AtomicLoad    Kind = "atomic-load"
	AtomicStore   Kind = "atomic-store"
	Encode        Kind = "encode"
	Decode        Kind = "decode"
	Log           Kind = "log"
	Pure          Kind = "pure"
)

// The kinds that come from syntax.
const (
	// Call is a call that the catalog does not know. It has a Callee if the package declares it.
	Call Kind = "call"
	// Callback calls a function that is held in a field or was passed in.
	Callback Kind = "callback"
	// Reference names a function without calling it.
	Reference Kind = "reference"
	// Read and Store act on a field or a package-level variable.
	Read  Kind = "read"
	Store Kind = "store"
	// Bind assigns to a local variable.
	Bind  Kind = "bind"
	Await Kind = "await"
	// Guard tests a condition, which is its Node.
	Guard  Kind = "guard"
	Return Kind = "return"
	Jump   Kind = "jump"
)

// Outcome says how a Return ends its function.
type Outcome uint8

// The outcomes. Passed means that the result of another call is handed on.
const (
	Passed Outcome = iota
	Success
	Failure
)

// Way says how a Store changes its target.
type Way uint8

// The ways.
const (
	Replace Way = iota
	Adjust      // x += n
	Insert      // x[k] = v, append
	Delete
	InPlace // sorted, or a part of it assigned
)

// Effect is one thing that a function does.
type Effect struct {
	Kind  Kind
	In    *Summary
	Index int
	Node  *syntax.Node
	// Name is the last identifier of the call or field.
	Name string
	// Subject is what the effect acts on: the field, lock, channel or receiver.
	Subject *syntax.Node
	// Target names the Subject in the same way throughout the package, as Type.field. It is empty for a local.
	Target string
	Callee *syntax.Func
	// Value is what is stored or sent, if known.
	Value *syntax.Node
	// Results is the List that a call's results are assigned to.
	Results *syntax.Node
	// Statement is the SQL of a Query, where it can be read.
	Statement *Statement
	Scope     *Scope
	Held      []Hold
	// Checks are the conditions known to be true or false here, outermost first.
	Checks  []Check
	Way     Way
	Outcome Outcome
	// Select is the select that a Send or Receive is an arm of.
	Select *syntax.Node
	// Dropped marks a call whose last result nothing reads.
	Dropped bool
	// Managed marks a resource that a with statement or the like will release.
	Managed bool
	Atomic  bool
	// Fresh marks a Subject that this function built, which no other thread can see yet.
	Fresh bool
	// Qualified is a call's name under its full import path, where that is known.
	Qualified string

	receiver typeRef
}

// Hold is a lock that is held.
type Hold struct {
	Taken *Effect
	// Deferred means that its release is already arranged.
	Deferred bool
	// Maybe means that it is held on some paths only.
	Maybe bool
}

// Lock names the lock throughout the package.
func (h Hold) Lock() string { return h.Taken.LockName() }

// Shared reports whether it is a read lock.
func (h Hold) Shared() bool { return h.Taken.Kind == ReadLock }

// Check is a condition on the way to an effect.
type Check struct {
	Cond *syntax.Node
	// If is the statement that tests it.
	If    *syntax.Node
	Holds bool
	// Passed marks a check whose other branch left early.
	Passed bool
}

// Line is where the effect is.
func (e *Effect) Line() int { return e.Node.Line }

// Is reports whether the effect is of one of the kinds.
func (e *Effect) Is(kinds ...Kind) bool { return slices.Contains(kinds, e.Kind) }

// IsCall reports whether the effect is a call that does more than log or compute.
func (e *Effect) IsCall() bool {
	return e.Node.Is(syntax.Call) && !e.Is(Log, Pure, Store, Read, Guard, Return, Spawn)
}

// Args returns a call's arguments.
func (e *Effect) Args() []*syntax.Node {
	if !e.Node.Is(syntax.Call) {
		return nil
	}
	return e.Node.Kids[1:]
}

// LockName names the lock that the effect takes or releases.
func (e *Effect) LockName() string {
	if e.Target != "" {
		return e.Target
	}
	return "local " + e.Subject.String()
}

// Holding returns the hold on a lock, if there may be one.
func (e *Effect) Holding(lock string) (Hold, bool) {
	i := slices.IndexFunc(e.Held, func(h Hold) bool { return h.Lock() == lock })
	if i < 0 {
		return Hold{}, false
	}
	return e.Held[i], true
}

// Spelling is the call's name, or the subject, as the code has it.
func (e *Effect) Spelling() string {
	if e.Node.Is(syntax.Call) && !e.Is(Store, Read) {
		return e.Node.Kid(0).String()
	}
	return e.Subject.String()
}
