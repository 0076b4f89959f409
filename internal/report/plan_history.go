package report

// PlanHistory is the result of dtplan plan --last.
type PlanHistory struct {
	Kind   string `json:"kind"`
	Schema int    `json:"schema"`
	// Comments counts the changes that would have had a comment.
	Comments int `json:"comments"`
	// Changes has the newest first.
	Changes []PastChange `json:"changes"`
}

// PastChange is a merged change with the plan that it would have been given.
type PastChange struct {
	Commit  string `json:"commit"`
	Subject string `json:"subject"`
	Plan    *Plan  `json:"plan"`
}
