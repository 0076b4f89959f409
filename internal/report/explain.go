package report

// Explanation is the result of dtplan explain.
type Explanation struct {
	Kind    string         `json:"kind"`
	Schema  int            `json:"schema"`
	Entries []CatalogEntry `json:"entries"`
}

// CatalogEntry is one rule, pitfall, technique, oracle, cause, surface, category, family or topic of chaos experiments.
type CatalogEntry struct {
	Kind    string          `json:"kind"`
	Name    string          `json:"name"`
	Summary string          `json:"summary"`
	Details []CatalogDetail `json:"details"`
}

// CatalogDetail is a labelled fact about an entry.
type CatalogDetail struct {
	Label string `json:"label"`
	Text  string `json:"text"`
}
