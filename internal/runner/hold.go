package runner

import (
	"time"

	"github.com/org/dtplan-action/internal/report"
)

// A thread is whatever runs beside others: a goroutine, a thread, a task or a chain of promises. It is named after
// the outermost function of the repository on its stack, as in "queue.Worker.run", so that the name is the same in
// every run. Threads that start in one function share a name. No name holds a comma.
const (
	// TestThread is the test's own.
	TestThread = ""
	// AnyThread, in a Hold, stands for them all.
	AnyThread = "*"
)

const (
	// MostSteps is how many arrivals at one line Outcome.Steps lists.
	MostSteps = 64
	// MostHolds is how often a Hold for every arrival pauses.
	MostHolds = 256
)

// Step is a thread's arrival at a statement, before which it could be held.
type Step struct {
	Place  report.Place
	Thread string
	// At is the real time since any fixed moment, taken before any pause at this step.
	At time.Duration
	// Syncs says that the statement looks as if it dealt with another thread: it locks, sends, awaits or signals.
	Syncs bool
	// Foreign says that Place is in a dependency. Its File is then no path of the repository, but a Hold can name it.
	Foreign bool
}

// Hold pauses a thread just before a statement, and lets the others run. It takes real time, and moves no fake clock.
type Hold struct {
	Place  report.Place
	Thread string
	// Arrival picks one of the Steps that have this Place and Thread, counting from 1. With 0 it is each of them.
	Arrival int
	// For is 0 in a control, which must differ in nothing else.
	For time.Duration
	// Waits says that the pause stands for a wait which the test lacks. Only then may it make a coroutine yield where
	// its code does not.
	Waits bool
}
