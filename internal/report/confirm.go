package report

import "slices"

// The verdicts of a hypothesis, besides VerdictNotReproduced and VerdictNotRun.
const (
	VerdictReproduced  = "reproduced"
	VerdictInvalidTest = "invalid-test"
)

// ConfirmVerdicts lists the verdicts in the order in which results are shown.
var ConfirmVerdicts = []string{VerdictReproduced, VerdictNotReproduced, VerdictInvalidTest, VerdictNotRun}

// Confirm is what "dtplan confirm" found by running a plan's tests.
type Confirm struct {
	Kind   string `json:"kind"`
	Schema int    `json:"schema"`
	// Status is done, out-of-budget or interrupted.
	Status string `json:"status"`
	// Base and Head are the plan's commits. Either is empty where that side is no commit.
	Base string `json:"base"`
	Head string `json:"head"`
	// Runs counts the processes in which tests ran.
	Runs    int     `json:"runs"`
	Seconds float64 `json:"seconds"`
	// Results has one entry for each hypothesis of the plan, by verdict and then in the plan's order.
	Results []ConfirmResult `json:"results"`
	// Stress is missing where the change has no Go function and no new Go test, or only the plan's tests were asked for.
	Stress *Stress  `json:"stress,omitempty"`
	Notes  []string `json:"notes"`
}

// NewConfirm returns an empty report.
func NewConfirm() *Confirm { return &Confirm{Kind: "confirm", Schema: Schema, Status: TraceDone} }

// Defects returns the reproduced results, without those that another's patch mends.
func (c *Confirm) Defects() []ConfirmResult {
	return slices.DeleteFunc(slices.Clone(c.Results), func(r ConfirmResult) bool { return r.Verdict != VerdictReproduced || r.SameAs != "" })
}

// ConfirmResult is what became of one hypothesis.
type ConfirmResult struct {
	// Hypothesis is its key in the plan. Origin, Title and Place are the plan's too.
	Hypothesis string `json:"hypothesis"`
	Origin     string `json:"origin"`
	Title      string `json:"title"`
	Place      Place  `json:"place"`
	Verdict    string `json:"verdict"`
	// Reason is a clause that says why, such as "its control fails". It is empty for a plain reproduction.
	Reason string       `json:"reason"`
	Test   *ConfirmTest `json:"test,omitempty"`
	// Failure is how the test failed or, for an invalid one, how its build or its control did.
	Failure *TraceSymptom `json:"failure,omitempty"`
	// Failed counts those of the test's Runs on the head that failed in that way.
	Failed int `json:"failed"`
	Runs   int `json:"runs"`
	// Ran lists the cited lines that the test was seen to run.
	Ran []Place `json:"ran"`
	// Repro is one shell line that runs the test from the repository root, once its file is saved.
	Repro string `json:"repro"`
	// Base is what the base does with a reproduced test. The outcome "absent" means that it does not build there.
	Base *TraceBase `json:"base,omitempty"`
	// Fix is a patch under which the test and its control pass or, with only a blocker, the reason why there is none.
	Fix *TraceFix `json:"fix,omitempty"`
	// Breaks holds the existing tests that pass without the patch and fail with it.
	Breaks *TestSearch `json:"breaks,omitempty"`
	// Mends names the failing tests of a trace that pass with the patch.
	Mends []string `json:"mends,omitempty"`
	// Also holds the keys of other reproduced hypotheses that this one's patch mends. Their SameAs is this one's key.
	Also   []string `json:"also"`
	SameAs string   `json:"same_as,omitempty"`
	// Reach holds existing tests that run the line at Place.
	Reach *TestSearch `json:"reach,omitempty"`
}

// ConfirmTest is a test file as it was run.
type ConfirmTest struct {
	Runner   string `json:"runner"`
	File     string `json:"file"`
	Skeleton string `json:"skeleton"`
	// Name is the test, and Control one that passes either way. A stock skeleton has no control.
	Name    string `json:"name"`
	Control string `json:"control"`
	// Repairs counts the times that a model rewrote the plan's test.
	Repairs int `json:"repairs"`
	// Saved says that the file was written to the checkout.
	Saved bool `json:"saved"`
}

// TestSearch is the result of running a project's existing tests to find some among them.
type TestSearch struct {
	// Found names the first few.
	Found []string `json:"found"`
	// Ran counts the tests that were tried, and Skipped those that skipped themselves.
	Ran     int `json:"ran"`
	Skipped int `json:"skipped"`
	// Complete says that every test which could be among them was tried. Without it, finding none shows nothing.
	Complete bool `json:"complete"`
}
