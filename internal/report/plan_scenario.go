package report

// Technique is a way of testing that the plan calls for.
type Technique struct {
	Name       string   `json:"name"`
	Title      string   `json:"title"`
	Why        string   `json:"why"`
	Hypotheses []string `json:"hypotheses"`
	Scenarios  []string `json:"scenarios"`
}

// Scenario is a test that tries to prove hypotheses true.
type Scenario struct {
	ID string `json:"id"`
	// Name is taken from the claim.
	Name       string   `json:"name"`
	Hypotheses []string `json:"hypotheses"`
	Claims     []string `json:"claims"`
	// Family names the kind of skeleton, such as crash-recovery.
	Family string `json:"family"`
	// Summary says what the test does and must see.
	Summary       string `json:"summary"`
	Workload      string `json:"workload"`
	Faults        string `json:"faults"`
	Oracle        string `json:"oracle"`
	Observability string `json:"observability"`
	// Attack is the kind of chaos experiment that brings about the fault, or empty if none does.
	Attack string `json:"attack,omitzero"`
	Tiers  []Tier `json:"tiers"`
	// Model is section 7.M, for claims that a recorded history can refute.
	Model *ScenarioModel `json:"model,omitempty"`
	// Boundary is section 7.M.S, for boundary and fairness claims.
	Boundary *ScenarioBoundary `json:"boundary,omitempty"`
	// TargetFile and Skeleton are empty where no test file can be written, and NoSkeleton then says why.
	TargetFile string `json:"target_file"`
	Skeleton   string `json:"skeleton"`
	NoSkeleton string `json:"no_skeleton,omitempty"`
	// Test names the test in the file that fails if a hypothesis is true, and Control one that passes either way.
	Test    string `json:"test,omitempty"`
	Control string `json:"control,omitempty"`
	// Patch is a model's proposal for making Test pass. Only dtplan confirm shows whether it does.
	Patch *ProposedPatch `json:"patch,omitempty"`
	// Run is the shell line that runs the skeleton, and Holes says what its author must first supply.
	Run   string   `json:"run"`
	Holes []string `json:"holes"`
}

// NothingTested is in the message with which a stock skeleton fails when its own set-up has not worked.
const NothingTested = "so nothing was tested"

// Tier is a scenario's budget for smoke, hardening or release runs.
type Tier struct {
	Name       string `json:"name"`
	Operations int    `json:"operations"`
	Seconds    int    `json:"seconds"`
	Faults     int    `json:"faults"`
	Seeds      int    `json:"seeds"`
}

// ScenarioModel says how a scenario's history is recorded and judged.
type ScenarioModel struct {
	Model string `json:"model"`
	// History names the fields of each recorded operation.
	History []string `json:"history"`
	Checker string   `json:"checker"`
	Fault   string   `json:"fault"`
	// Landed is the evidence that the fault took effect.
	Landed    string `json:"landed"`
	Ambiguous string `json:"ambiguous"`
	Shrink    string `json:"shrink"`
}

// ScenarioBoundary says how a scenario probes a boundary between tenants or clients.
type ScenarioBoundary struct {
	Keys []string `json:"keys"`
	// Surfaces names the ways across the boundary, such as api or cache.
	Surfaces        []string `json:"surfaces"`
	PositiveControl string   `json:"positive_control"`
	NegativeControl string   `json:"negative_control"`
	LookAlikes      []string `json:"look_alikes"`
	Oracle          string   `json:"oracle"`
	// Arms is empty unless the scenario is split.
	Arms []ScenarioArm `json:"arms"`
}

// ScenarioArm is the part of a scenario that probes one surface, as in S2/export.
type ScenarioArm struct {
	ID     string `json:"id"`
	Probe  string `json:"probe"`
	Oracle string `json:"oracle"`
}

// Adequacy argues that the scenarios suffice, and says where they do not.
type Adequacy struct {
	Argument   []string `json:"argument"`
	Uncertain  []string `json:"uncertain"`
	NotCovered []string `json:"not_covered"`
}
