package report

// Experiment is the result of dtplan chaos design.
type Experiment struct {
	Kind   string `json:"kind"`
	Schema int    `json:"schema"`
	// Name is usable as a file name and as the name of a Kubernetes object.
	Name   string `json:"name"`
	Target string `json:"target"`
	// Dependency narrows a network fault to the target's calls to that host.
	Dependency string `json:"dependency"`
	Owner      string `json:"owner"`
	// Origin names the scenario that the experiment was made from.
	Origin      string `json:"origin"`
	Hypothesis  string `json:"hypothesis"`
	SteadyState string `json:"steady_state"`
	Attack      string `json:"attack"`
	Magnitude   string `json:"magnitude"`
	// Effect says in words what the attack does.
	Effect   string `json:"effect"`
	Radius   *Blast `json:"blast_radius"`
	AbortIf  string `json:"abort_if"`
	Rollback string `json:"rollback"`
	// Defaults names the flags whose values were not given.
	Defaults  []string   `json:"defaults"`
	Learn     []string   `json:"learn"`
	Checklist []string   `json:"checklist"`
	RunSheet  []GameStep `json:"run_sheet"`
	Tool      ChaosTool  `json:"tool"`
	Warnings  []string   `json:"warnings"`
}

// GameStep is a line of a game-day run sheet.
type GameStep struct {
	When string `json:"when"`
	Who  string `json:"who"`
	What string `json:"what"`
}

// ChaosTool is the recommended way to run an experiment.
type ChaosTool struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
	// Command is the next one to type, if dtplan has one.
	Command string `json:"command"`
}

// Blast is the result of dtplan chaos blast.
type Blast struct {
	Kind         string  `json:"kind"`
	Schema       int     `json:"schema"`
	TrafficShare float64 `json:"traffic_share"`
	// UserPop is 0 if it is not known.
	UserPop              int64   `json:"user_pop"`
	DurationMin          float64 `json:"duration_min"`
	BaselineAvailability float64 `json:"baseline_availability"`
	ImpactAvailability   float64 `json:"expected_impact_availability"`
	MonthlyBudgetMin     float64 `json:"monthly_budget_min"`
	AffectedUsers        int64   `json:"affected_users"`
	BudgetPercent        float64 `json:"budget_percent"`
	// WorstCasePercent is the budget used if every request in the radius fails.
	WorstCasePercent float64 `json:"worst_case_percent"`
	Risk             string  `json:"risk"`
	Recommendation   string  `json:"recommendation"`
	// Limits has an entry for each lower risk.
	Limits []BlastLimit `json:"limits"`
}

// The risks.
const (
	RiskGreen  = "GREEN"
	RiskYellow = "YELLOW"
	RiskRed    = "RED"
)

// BlastLimit is the largest share, and the longest duration, that reaches a risk with the other unchanged.
type BlastLimit struct {
	Risk         string  `json:"risk"`
	TrafficShare float64 `json:"traffic_share"`
	DurationMin  float64 `json:"duration_min"`
}

// ChaosReview is the result of dtplan chaos review, for one plan or for a folder.
type ChaosReview struct {
	Kind   string `json:"kind"`
	Schema int    `json:"schema"`
	// Scope is "plan" or "folder".
	Scope   string `json:"scope"`
	Subject string `json:"subject"`
	// Status is the worst of the checks'.
	Status   string       `json:"status"`
	Checks   []ChaosCheck `json:"checks"`
	Warnings []string     `json:"warnings"`
}

// The statuses of a check.
const (
	CheckMet     = "met"
	CheckNotMet  = "not-met"
	CheckUnknown = "unknown"
)

// ChaosCheck is one measure of a review.
type ChaosCheck struct {
	Name   string `json:"name"`
	Status string `json:"status"`
	Detail string `json:"detail"`
}
