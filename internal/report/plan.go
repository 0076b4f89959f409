package report

// Plan is the result of dtplan plan.
type Plan struct {
	Kind   string `json:"kind"`
	Schema int    `json:"schema"`
	// Scope is "change" or "project".
	Scope string `json:"scope"`
	// Quiet means that no comment is due.
	Quiet bool `json:"quiet"`
	// Path is where --write saves the document.
	Path       string       `json:"path"`
	Base       string       `json:"base"`
	Head       string       `json:"head"`
	Surfaces   []Surface    `json:"surfaces"`
	Claims     []Claim      `json:"claims"`
	Hypotheses []Hypothesis `json:"hypotheses"`
	Scenarios  []Scenario   `json:"scenarios"`
	Skipped    []Skipped    `json:"skipped"`
}

// Surface is a kind of behaviour that the change touches.
type Surface struct {
	Name string `json:"name"`
}

// Claim is a promise that the project makes.
type Claim struct {
	ID       string `json:"id"`
	Category string `json:"category"`
	Text     string `json:"text"`
	Inferred bool   `json:"inferred"`
	Source   Place  `json:"source"`
}

// Confidence says how far a hypothesis can be trusted.
type Confidence string

// The confidences.
const (
	Low    Confidence = "low"
	Medium Confidence = "medium"
	High   Confidence = "high"
)

// Rank orders confidences, from 1 for low to 3 for high.
func (c Confidence) Rank() int {
	return map[Confidence]int{Low: 1, Medium: 2, High: 3}[c]
}

// Hypothesis is one way in which a claim could fail.
type Hypothesis struct {
	ID         string     `json:"id"`
	Rule       string     `json:"rule"`
	Surface    string     `json:"surface"`
	Confidence Confidence `json:"confidence"`
	Title      string     `json:"title"`
	// Detail says what the change did. It cites evidence as basename:line.
	Detail   string     `json:"detail"`
	Claims   []string   `json:"claims"`
	Evidence []Evidence `json:"evidence"`
}

// Evidence is a line that a hypothesis rests on.
type Evidence struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Function string `json:"function"`
	// Base marks a line of the base commit, such as one that the change removes.
	Base bool `json:"base,omitempty"`
}

// Scenario is a test that tries to prove hypotheses true.
type Scenario struct {
	ID         string   `json:"id"`
	Hypotheses []string `json:"hypotheses"`
	TargetFile string   `json:"target_file"`
	Skeleton   string   `json:"skeleton"`
}

// Skipped is a file that was not planned.
type Skipped struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}
