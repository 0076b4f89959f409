package report

// How far tests cover a risk or a claim.
const (
	Covered       = "covered"
	PartlyCovered = "partial"
	Uncovered     = "none"
	// Unknown also stands for a test's kind or oracle, where its text does not show that.
	Unknown = "unknown"
)

// The kinds of gap in coverage, from the widest.
const (
	GapNoTest  = "no test"
	GapNoFault = "no fault variant"
	GapNoScale = "no scale variant"
)

// Coverage says what the existing tests do about a hypothesis.
type Coverage struct {
	Status string `json:"status"`
	// Gap is empty unless one is certain.
	Gap string `json:"gap"`
	// Text says in a sentence what is certain, or is empty.
	Text string `json:"text"`
	// Tests holds ids of the plan's tests.
	Tests []string `json:"tests"`
}

// ExistingTest is a test of the project that calls code in the plan.
type ExistingTest struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Source Place  `json:"source"`
	// Kind is integration, property, fuzz or unknown.
	Kind    string   `json:"kind"`
	Reaches []string `json:"reaches"`
	// Oracle says how the test judges the result.
	Oracle string `json:"oracle"`
	// Concurrent and Faults are true where the test's text shows as much.
	Concurrent bool `json:"concurrent"`
	Faults     bool `json:"faults"`
	// Changed marks a test that the change adds or edits.
	Changed bool `json:"changed"`
}

// TestGroup counts the tests in one folder.
type TestGroup struct {
	Folder     string `json:"folder"`
	Tests      int    `json:"tests"`
	Concurrent int    `json:"concurrent"`
	Faults     int    `json:"faults"`
	// Unchecked counts tests in which no assertion was found.
	Unchecked int `json:"unchecked"`
}

// MatrixCell is the coverage of one claim against one hypothesis.
type MatrixCell struct {
	Claim      string   `json:"claim"`
	Hypothesis string   `json:"hypothesis"`
	Status     string   `json:"status"`
	Gap        string   `json:"gap"`
	Tests      []string `json:"tests"`
}

// CoverageGap is a claim that lacks the test which could prove it false.
type CoverageGap struct {
	Claim string `json:"claim"`
	Kind  string `json:"kind"`
	Text  string `json:"text"`
	// Source is the code that the claim is about.
	Source Place `json:"source"`
}
