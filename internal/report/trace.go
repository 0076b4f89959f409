package report

import "slices"

// The verdicts of a traced test.
const (
	VerdictBuildFailed   = "build-failed"
	VerdictBroken        = "broken"
	VerdictFlaky         = "flaky"
	VerdictNotReproduced = "not-reproduced"
	VerdictNotRun        = "not-run"
)

// TraceVerdicts lists the verdicts, gravest first.
var TraceVerdicts = []string{VerdictBuildFailed, VerdictBroken, VerdictFlaky, VerdictNotReproduced, VerdictNotRun}

// The causes of a flake. Where two fit, the earlier one is the cause.
const (
	CausePolluter      = "order-polluter"
	CauseBrittle       = "order-brittle"
	CauseNonIdempotent = "non-idempotent"
	CauseIteration     = "iteration-order"
	CauseSeed          = "random-seed"
	CauseClock         = "clock"
	CauseTimezone      = "timezone"
	CauseAsyncWait     = "async-wait"
	CauseTimeout       = "tight-timeout"
	CauseRace          = "data-race"
	CauseParallel      = "parallel-interference"
	CauseInterleaving  = "interleaving"
	CausePort          = "port"
	CauseLeak          = "leak"
	CauseNetwork       = "network"
	CauseOther         = "other"
)

// How far a trace got.
const (
	// TraceRunning marks the early report: failures are known, causes are being looked for.
	TraceRunning = "running"
	// TraceRead marks a report made from a log alone, with nothing run.
	TraceRead        = "read"
	TraceDone        = "done"
	TraceOutOfBudget = "out-of-budget"
	TraceInterrupted = "interrupted"
)

// What the base commit did under the conditions that fail the head.
const (
	BaseFails   = "fails"
	BasePasses  = "passes"
	BaseAbsent  = "absent"
	BaseUnknown = "unknown"
)

// Trace is what "dtplan trace" found. With no results, nothing failed.
type Trace struct {
	Kind   string `json:"kind"`
	Schema int    `json:"schema"`
	Status string `json:"status"`
	// Command is the test command as one shell line, and ExitStatus its status if the trace ran it.
	Command    string        `json:"command"`
	ExitStatus int           `json:"exit_status"`
	Runs       int           `json:"runs"`
	Seconds    float64       `json:"seconds"`
	Results    []TraceResult `json:"results"`
	Notes      []string      `json:"notes"`
	// RanNothing says that the command succeeded without running any test.
	RanNothing bool `json:"ran_nothing,omitempty"`
}

// NewTrace returns an empty report.
func NewTrace(status string) *Trace {
	return &Trace{Kind: "trace", Schema: Schema, Status: status}
}

// Verdict returns the gravest verdict, or "" if nothing failed.
func (t *Trace) Verdict() string {
	for _, verdict := range TraceVerdicts {
		if slices.ContainsFunc(t.Results, func(r TraceResult) bool { return r.Verdict == verdict }) {
			return verdict
		}
	}
	return ""
}

// Green reports whether tests were run and none of them failed, even once.
func (t *Trace) Green() bool {
	return len(t.Results) == 0 && t.ExitStatus == 0 && !t.RanNothing && t.Status != TraceInterrupted
}

// Closed reports whether every failure has a proven cause and a verified fix.
func (t *Trace) Closed() bool {
	return len(t.Results) > 0 && !slices.ContainsFunc(t.Results, func(r TraceResult) bool {
		return !r.Proven || r.Fix == nil || !r.Fix.Verified
	})
}

// TraceResult is the chain of one failure: symptom, evidence, root and fix.
type TraceResult struct {
	Runner  string `json:"runner"`
	Package string `json:"package"`
	// Test is empty when the package itself failed.
	Test    string `json:"test"`
	Verdict string `json:"verdict"`
	// Cause is empty until there is one.
	Cause  string `json:"cause"`
	Proven bool   `json:"proven"`
	// Provoked says that no failure was recorded: the trace brought this one about.
	Provoked bool `json:"provoked"`
	// Summary completes "TEST is flaky: ...".
	Summary string       `json:"summary"`
	Symptom TraceSymptom `json:"symptom"`
	// Evidence holds the arms of the proof, and P the one-sided Fisher probability of its first two.
	Evidence  []TraceArm `json:"evidence"`
	P         float64    `json:"p,omitempty"`
	Polluters []string   `json:"polluters"`
	Needs     []string   `json:"needs"`
	// State holds names, never values.
	State []string `json:"state"`
	// Root is a line that an experiment singled out. It is null if none did.
	Root *Place `json:"root"`
	// RootSummary completes "FILE:LINE ...".
	RootSummary string         `json:"root_summary"`
	Related     []TraceRelated `json:"related"`
	// Repro is one shell line, run from the repository root. It was seen to fail, unless ReproChecked is false.
	Repro        string     `json:"repro"`
	ReproChecked bool       `json:"repro_checked"`
	Fix          *TraceFix  `json:"fix"`
	Base         *TraceBase `json:"base"`
	// Tried counts every run, by condition. Untried says what could not be tried, and why.
	Tried   []TraceArm `json:"tried"`
	Untried []string   `json:"untried"`
	Notes   []string   `json:"notes"`
	// Also names other failed tests with the same cause. Each has a result of its own, whose SameAs names this test.
	Also    []string `json:"also"`
	SameAs  string   `json:"same_as,omitempty"`
	Runs    int      `json:"runs"`
	Seconds float64  `json:"seconds"`
	// Legs names the matrix jobs that failed so, and History is a sentence such as "failed on 4 other pull requests
	// this week". Whoever publishes the report fills them in.
	Legs    []string `json:"legs"`
	History string   `json:"history,omitempty"`
}

// TraceSymptom is a failure as the log told it.
type TraceSymptom struct {
	// Kind is failure, panic, timeout, race, exit or build.
	Kind    string `json:"kind"`
	Message string `json:"message"`
	Place   *Place `json:"place"`
	Seed    string `json:"seed"`
}

// TraceArm counts the runs under one condition. A run in which the test was not seen to run is not counted.
type TraceArm struct {
	Condition string `json:"condition"`
	Failed    int    `json:"failed"`
	Runs      int    `json:"runs"`
}

// TraceRelated is a line that belongs to the root, such as the test's call of the helper that writes.
type TraceRelated struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Role string `json:"role"`
}

// TraceFix is a patch, or the reason why there is none.
type TraceFix struct {
	Summary  string `json:"summary"`
	Patch    string `json:"patch"`
	Verified bool   `json:"verified"`
	Applied  bool   `json:"applied"`
	// Edits holds the patch as replacements of whole lines, the form of a review suggestion.
	Edits    []TraceEdit `json:"edits"`
	Evidence []TraceArm  `json:"evidence"`
	Blocker  string      `json:"blocker"`
}

// TraceEdit replaces the lines from Line to EndLine, both included, with Text, which ends in a newline unless empty.
// Line is 0 for a new file.
type TraceEdit struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	EndLine int    `json:"end_line"`
	Text    string `json:"text"`
}

// TraceBase answers "was it my change?".
type TraceBase struct {
	Revision string `json:"revision"`
	Outcome  string `json:"outcome"`
	Failed   int    `json:"failed"`
	Runs     int    `json:"runs"`
	// Reason says why the outcome is unknown.
	Reason string `json:"reason,omitempty"`
}
