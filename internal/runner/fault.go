package runner

import "github.com/org/dtplan-action/internal/report"

// KindDeadlock is a Fault's kind: time ran out while a thread waited for a lock, and none had anything to do.
const KindDeadlock = "deadlock"

// Fault is a failure that no expectation of a test has a part in.
type Fault struct {
	// Kind is KindRace, KindPanic or KindDeadlock.
	Kind, Message string
	// Stacks holds the repository's lines, innermost first: of a race's two accesses, of the thread that panicked, or
	// of each thread that waits for a lock.
	Stacks [][]report.Place
}

// Span is the lines from First to Last, both included.
type Span struct{ First, Last int }

// Has reports whether the line is among them.
func (s Span) Has(line int) bool { return s.First <= line && line <= s.Last }

// Function is an outermost function of a source file.
type Function struct {
	Span
	// Statements lists those before which a thread can be held, each before the ones inside it.
	Statements []Span
}
