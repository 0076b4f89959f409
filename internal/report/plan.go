package report

import "strings"

// The scopes of a plan.
const (
	ScopeChange  = "change"
	ScopeProject = "project"
)

// Plan is the result of dtplan plan. Plans that the first release saved lack the fields that are not required.
type Plan struct {
	Kind   string `json:"kind"`
	Schema int    `json:"schema"`
	Scope  string `json:"scope"`
	// Quiet means that no comment is due: Risks is empty.
	Quiet bool `json:"quiet"`
	// MinConfidence is the least confidence that is worth a comment.
	MinConfidence Confidence `json:"min_confidence"`
	// Path is where --write saves the document.
	Path string `json:"path"`
	// Base and Head are commit ids. Either is empty where that side is no commit.
	Base string `json:"base"`
	Head string `json:"head"`
	// Files lists the changed files that were planned. A project's plan only counts its files.
	Files     []string `json:"files"`
	FileCount int      `json:"file_count"`
	// FunctionCount counts the functions whose behaviour changed, or all of a project's.
	FunctionCount int `json:"function_count,omitzero"`
	// Reading is nil unless a model had a part in the plan.
	Reading *Reading `json:"reading,omitempty"`
	// Notes says how the input limits the plan.
	Notes         []string       `json:"notes"`
	Surfaces      []Surface      `json:"surfaces"`
	Claims        []Claim        `json:"claims"`
	MissingClaims []MissingClaim `json:"missing_claims"`
	Model         []Aspect       `json:"model"`
	// Systems lists the stores and brokers that the code depends on.
	Systems []System       `json:"systems,omitzero"`
	Tests   []ExistingTest `json:"tests"`
	// Inventory counts a project's tests by folder.
	Inventory  []TestGroup  `json:"inventory"`
	Hypotheses []Hypothesis `json:"hypotheses"`
	Matrix     []MatrixCell `json:"matrix"`
	// Gaps ranks a project's claims that no test covers.
	Gaps        []CoverageGap `json:"gaps"`
	Techniques  []Technique   `json:"techniques"`
	Environment []string      `json:"environment"`
	Scenarios   []Scenario    `json:"scenarios"`
	Adequacy    Adequacy      `json:"adequacy"`
	Ignored     []Ignored     `json:"ignored"`
	Hygiene     []Hygiene     `json:"hygiene"`
	// Skipped lists the files that could not be read, and Unread the planned ones of which some code was not.
	Skipped []Skipped `json:"skipped"`
	Unread  []Skipped `json:"unread,omitzero"`
	// Confirmation is set by Confirmed, for whoever shows the plan. It is no part of the document.
	Confirmation *Confirmation `json:"-"`
}

// Risks returns the hypotheses that are worth a comment, best first.
func (p *Plan) Risks() []Hypothesis {
	least := p.MinConfidence.Rank()
	if least == 0 {
		least = Medium.Rank()
	}
	var risks []Hypothesis
	for _, h := range p.Hypotheses {
		if p.ResultOf(h).Verdict == VerdictReproduced || h.Confidence.Rank() >= least && h.Coverage.Status != Covered && !p.Cleared(h) {
			risks = append(risks, h)
		}
	}
	return risks
}

// Surface is a kind of behaviour that the change touches.
type Surface struct {
	Name string `json:"name"`
	// Functions holds the first few of the changed functions on it, and FunctionCount counts them all.
	Functions     []Evidence `json:"functions,omitzero"`
	FunctionCount int        `json:"function_count,omitzero"`
}

// System is a store or a broker.
type System struct {
	// Name is the product's, such as PostgreSQL.
	Name string `json:"name"`
	// Kind is database, key-value store, broker, coordination service or object store.
	Kind string `json:"kind"`
	// Embedded marks one that runs inside the process.
	Embedded bool `json:"embedded"`
	// Client is the library through which it is used.
	Client string `json:"client"`
	// Imported means that the planned code imports the client. Otherwise only a manifest names it.
	Imported bool  `json:"imported"`
	Source   Place `json:"source"`
}

// Claim is a promise that the project makes.
type Claim struct {
	ID       string `json:"id"`
	Category string `json:"category"`
	Text     string `json:"text"`
	Inferred bool   `json:"inferred"`
	// Origin is "document", "comment", "test" or, for an inferred claim, "code".
	Origin string `json:"origin"`
	Source Place  `json:"source"`
	// Added marks a promise that the change adds.
	Added bool `json:"added,omitzero"`
}

// MissingClaim is something that the code relies on and no document promises.
type MissingClaim struct {
	ID       string `json:"id"`
	Category string `json:"category"`
	Text     string `json:"text"`
	Source   Place  `json:"source"`
}

// Aspect is one side of the system model, such as persistence. With no facts it was not found.
type Aspect struct {
	Name  string      `json:"name"`
	Facts []ModelFact `json:"facts"`
}

// ModelFact is something that the code shows about the system.
type ModelFact struct {
	Text   string `json:"text"`
	Source Place  `json:"source"`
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
	ID string `json:"id"`
	// Key is the same for the same hypothesis from one push to the next, where ID is only its rank.
	Key string `json:"key,omitzero"`
	// Origin says who proposed it.
	Origin string `json:"origin,omitzero"`
	Rule   string `json:"rule"`
	// Form names the case of the rule, if it has several.
	Form       string     `json:"form,omitzero"`
	Surface    string     `json:"surface"`
	Confidence Confidence `json:"confidence"`
	// Probability is a model's own estimate that the defect is real.
	Probability float64 `json:"probability,omitempty"`
	Title       string  `json:"title"`
	// Detail says what the change did. It cites evidence as basename:line.
	Detail string `json:"detail"`
	// DetailPieces is Detail again, with each citation apart.
	DetailPieces []Piece `json:"detail_pieces,omitzero"`
	// Trial says what a test should do and see.
	Trial    string     `json:"trial"`
	Pitfall  string     `json:"pitfall"`
	Claims   []string   `json:"claims"`
	Evidence []Evidence `json:"evidence"`
	Coverage Coverage   `json:"coverage"`
	// Also holds the lesser findings in the same function. Their evidence follows the leading finding's.
	Also []Related `json:"also"`
}

// The origins of a hypothesis. That of a model also stands for its rule.
const (
	OriginRule  = "rule"
	OriginModel = "model"
)

// The hypotheses that come from promises have these for their rule.
const (
	NewPromise    = "new-promise"
	StatedPromise = "stated-promise"
)

// Piece is part of a sentence.
type Piece struct {
	Text string `json:"text"`
	// Place is set where the text cites a line.
	Place *Evidence `json:"place,omitempty"`
}

// Joined returns the sentence that pieces make.
func Joined(pieces []Piece) string {
	var text strings.Builder
	for _, piece := range pieces {
		text.WriteString(piece.Text)
	}
	return text.String()
}

// Related is a finding that was merged into a hypothesis.
type Related struct {
	Rule       string     `json:"rule"`
	Surface    string     `json:"surface"`
	Confidence Confidence `json:"confidence"`
	Title      string     `json:"title"`
	Detail     string     `json:"detail"`
	Trial      string     `json:"trial"`
}

// Evidence is a line that a hypothesis rests on.
type Evidence struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Function string `json:"function"`
	// Base marks a line of the base commit, such as one that the change removes.
	Base bool `json:"base,omitempty"`
}

// Ignored is a finding that a dtplan:ignore comment silences.
type Ignored struct {
	Rule   string `json:"rule"`
	Reason string `json:"reason"`
	Title  string `json:"title"`
	Source Place  `json:"source"`
	// Added marks a comment that the change itself adds.
	Added bool `json:"added"`
}

// Hygiene is something that a change does to the tests which weakens them. It never causes a comment by itself.
type Hygiene struct {
	// Kind is a short name, such as "skipped-test".
	Kind string `json:"kind"`
	// Text is one sentence, without the place.
	Text string `json:"text"`
	File string `json:"file"`
	Line int    `json:"line"`
	// Base marks a line of the base commit.
	Base bool `json:"base,omitempty"`
}

// BinaryFile is the reason for which a file that holds no text is skipped.
const BinaryFile = "binary file"

// Skipped is a file that was not planned.
type Skipped struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}
