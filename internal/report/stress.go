package report

// The kinds of StressFinding.
const (
	StressRace     = "data-race"
	StressPanic    = "panic"
	StressDeadlock = "deadlock"
	StressFlake    = "flake"
)

// StressKinds lists the kinds in the order in which they are counted.
var StressKinds = []string{StressRace, StressPanic, StressDeadlock, StressFlake}

// Stress is what came of running the project's own tests harder than its CI does.
type Stress struct {
	Findings []StressFinding `json:"findings"`
	// Tried counts the tests that were run to see whether they reach the change, and Paused those then run with pauses.
	Tried  int `json:"tried"`
	Paused int `json:"paused"`
	// Added counts the tests that the change adds, and Hunted those that were searched for a flake.
	Added  int `json:"added"`
	Hunted int `json:"hunted"`
	// Untried says what was left out, and why.
	Untried []string `json:"untried"`
}

// StressFinding is a fault that a test shows under pauses at the changed lines, or a flake in a test that the change adds.
type StressFinding struct {
	// Kind is data-race, panic, deadlock or flake.
	Kind string `json:"kind"`
	// Package is the test's folder, from the repository root.
	Package string `json:"package"`
	Test    string `json:"test"`
	// Cause is a flake's proven cause, as in a trace, and Summary completes "TEST is flaky: ...".
	Cause   string `json:"cause"`
	Summary string `json:"summary"`
	// Place is the changed code in the fault's stack, or a flake's root, or else its test.
	Place   Place          `json:"place"`
	Related []TraceRelated `json:"related"`
	// Message is how the test failed.
	Message  string     `json:"message"`
	Evidence []TraceArm `json:"evidence"`
	// Base is what the base does under the same pauses. Its outcome is "passes", or "absent" where it lacks the test.
	Base *TraceBase `json:"base,omitempty"`
	// Repro is one shell line, run from the repository root.
	Repro string `json:"repro"`
	// Fix is a verified patch for a flake.
	Fix *TraceFix `json:"fix,omitempty"`
}

// Findings returns what stress found.
func (c *Confirm) Findings() []StressFinding {
	if c.Stress == nil {
		return nil
	}
	return c.Stress.Findings
}

// Found reports whether a defect was reproduced, or stress found anything.
func (c *Confirm) Found() bool { return len(c.Defects())+len(c.Findings()) > 0 }

// Findings returns what stress has found in the plan's head.
func (p *Plan) Findings() []StressFinding {
	if p.Confirmation == nil {
		return nil
	}
	return p.Confirmation.Findings
}
