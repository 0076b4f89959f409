package runner

import (
	"time"

	"github.com/org/dtplan-action/internal/report"
)

// The kinds of failure.
const (
	KindFailure = "failure"
	KindPanic   = "panic"
	KindTimeout = "timeout"
	KindRace    = "race"
	// KindExit is a process that ended with no word from the test.
	KindExit  = "exit"
	KindBuild = "build"
)

// Failure is how a test failed. Two are the same failure if the same lines complain or, lacking lines, in the same words.
type Failure struct {
	// Kind is empty if there was no failure.
	Kind    string
	Message string
	// Places are the lines that complained, in order; most runners give one. A log may give only the end of a path.
	Places []report.Place
	// Race holds the two accesses of a data race, the write first.
	Race []report.Place
	// Started is the line that started the goroutine which crashed, if that is not a test's own.
	Started report.Place
	// Owner is the test whose code that goroutine was running, or which started it, if its stack shows one.
	Owner string
}

// CutShort is the failure of a test that is still running where its log ends. A hang or an exit reproduces it.
func CutShort() Failure {
	return Failure{Kind: KindExit, Message: "the log ends while it is running"}
}

// Symptom is a failure found in a log or report.
type Symptom struct {
	// Package names the Suite: tests that share a process, or could.
	Package string
	// Test is spelled as the runner prints it. It is empty if the package failed outside any test.
	Test string
	// Within names the test of which this is a part. It is traced instead if the part cannot run by itself.
	Within string
	Failure
	// Seed is that of the shuffle. Shuffled may be set without one.
	Seed     string
	Shuffled bool
	// Spread says that several processes shared the order, so that each ran only some of the earlier tests.
	Spread bool
	// Before lists the tests that ran earlier in the same process, if Ordered says that the log shows them.
	Before  []string
	Ordered bool
	// Passed says that the same log also shows the test passing.
	Passed bool
	// Time is when it failed, if the log says.
	Time time.Time
	// Took is how long its package's tests ran, if the log says.
	Took time.Duration
}

// Status is what became of a test.
type Status int

// The zero Status is never taken for a pass.
const (
	NotRun Status = iota
	Passed
	Failed
	Skipped
)

// Result is one run of one test.
type Result struct {
	Test   string
	Status Status
	Failure
	// Besides is how else it failed, if Failure is a data race.
	Besides Failure
	// Parallel says that the test would overlap others if let.
	Parallel bool
	// Part names the first of its subtests that failed, if that can be run by itself.
	Part string
}

// Outcome is what one process did.
type Outcome struct {
	// Results holds the tests of Conditions.Tests that were seen to start, under those names, in the order of starting.
	Results []Result
	// Outside is a failure of the process that belongs to no test.
	Outside Failure
	// Elapsed is the time that the process took, without any build.
	Elapsed time.Duration
	Changes []Change
	Writes  []Write
	Sites   []Site
	// Steps lists the statements that the tests ran, in order. Held is above 0 if any of Holds was reached.
	Steps  []Step
	Held   int
	Faults []Fault
	// Probed lists the kinds for which Sites is complete, so that having none rules a cause out.
	Probed []SiteKind
}

// The kinds of state.
const (
	StateVariable = "variable"
	StateEnv      = "env"
	StateDir      = "directory"
	StateFile     = "file"
	// StateTask is a goroutine, thread or timer that was left running. Only CanHalt resets it.
	StateTask = "task"
)

// Change is a piece of state that earlier tests left changed.
type Change struct {
	// Name is shown to users, as in "log.level" or "$HOME". It never holds a value.
	Name string
	Kind string
	// Incidental says that it looks like a library's own doing, such as a lazy start. Only proof makes it a suspect.
	Incidental bool
	// Write is where it was changed, if known.
	Write
}

// Write is a line that changes state.
type Write struct {
	// State is the Change's Name.
	State string
	// Place is empty for a change that was not seen to happen across any one line.
	Place report.Place
	// Call is the line of the test that led there, if that is another.
	Call report.Place
}
