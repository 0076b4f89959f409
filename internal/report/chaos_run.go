package report

import "time"

// ChaosRun is the result of dtplan chaos run. Its result log is this document without events, then one event a line.
type ChaosRun struct {
	Kind       string    `json:"kind"`
	Schema     int       `json:"schema"`
	Experiment string    `json:"experiment"`
	Started    time.Time `json:"started"`
	// Units gives the base unit of each metric that has one: seconds, ratio, bytes or bytes/second.
	Units   map[string]string `json:"units"`
	Outcome string            `json:"outcome,omitempty"`
	Reason  string            `json:"reason,omitempty"`
	Events  []ChaosEvent      `json:"events,omitempty"`
}

// The outcomes of a run.
const (
	OutcomeHeld         = "held"
	OutcomeRefuted      = "refuted"
	OutcomeAborted      = "aborted"
	OutcomeNotStarted   = "not-started"
	OutcomeInconclusive = "inconclusive"
)

// The kinds of event.
const (
	EventNote         = "note"
	EventSample       = "sample"
	EventInjected     = "injected"
	EventLanded       = "landed"
	EventAborted      = "aborted"
	EventRolledBack   = "rolled-back"
	EventStuck        = "rollback-failed"
	EventRecovered    = "recovered"
	EventNotRecovered = "not-recovered"
	EventEnd          = "end"
)

// The phases of a run.
const (
	PhaseBefore = "before"
	PhaseFault  = "fault"
	PhaseAfter  = "after"
)

// ChaosEvent is something that happened in a run.
type ChaosEvent struct {
	Time  time.Time `json:"time"`
	Event string    `json:"event"`
	Text  string    `json:"text"`
	// Phase and Values belong to a sample, and Outcome to the end.
	Phase   string             `json:"phase,omitempty"`
	Values  map[string]float64 `json:"values,omitempty"`
	Outcome string             `json:"outcome,omitempty"`
}

// Postmortem is the result of dtplan chaos postmortem.
type Postmortem struct {
	Kind       string     `json:"kind"`
	Schema     int        `json:"schema"`
	Experiment Experiment `json:"experiment"`
	// Date is an RFC 3339 time or date, or empty if the log has none.
	Date    string `json:"date"`
	Outcome string `json:"outcome"`
	// Held is "yes", "no" or "unknown", and so is ReachedCustomers.
	Held             string  `json:"hypothesis_held"`
	Reason           string  `json:"reason"`
	ReachedCustomers string  `json:"reached_customers"`
	BudgetPercent    float64 `json:"budget_percent"`
	// BudgetMeasured is false if BudgetPercent is the plan's estimate.
	BudgetMeasured bool       `json:"budget_measured"`
	Timeline       []Moment   `json:"timeline"`
	Charts         []Chart    `json:"charts"`
	FollowUps      []FollowUp `json:"follow_ups"`
	Blame          []Blame    `json:"blame"`
}

// Moment is a line of a timeline.
type Moment struct {
	When string `json:"when"`
	What string `json:"what"`
}

// Chart is one metric over time.
type Chart struct {
	Metric string `json:"metric"`
	// Limits are the plan's conditions on the metric.
	Limits string       `json:"limits"`
	Points []ChartPoint `json:"points"`
}

// ChartPoint is a measurement. Label is its value with the unit.
type ChartPoint struct {
	When  string  `json:"when"`
	Phase string  `json:"phase"`
	Value float64 `json:"value"`
	Label string  `json:"label"`
}

// FollowUp is work that an experiment calls for.
type FollowUp struct {
	Text    string `json:"text"`
	Shipped bool   `json:"shipped"`
}

// Blame is a line that points at a person.
type Blame struct {
	// Where is the line of the log, or the flag.
	Where     string `json:"where"`
	Text      string `json:"text"`
	Phrase    string `json:"phrase"`
	Rewording string `json:"rewording"`
}
