package bot

import "github.com/org/dtplan-action/internal/report"

// Leg is what one job, or one leg of a matrix, found.
type Leg struct {
	// Workflow and Name, as in "CI" and "test (ubuntu, 1.26)", tell it from other legs.
	Workflow string `json:"workflow"`
	Name     string `json:"name"`
	// Queue means that it ran in a merge queue.
	Queue bool `json:"queue,omitempty"`
	// Head is the pull request's head at the time. Commit is what was tested, and what line numbers refer to.
	Head    string `json:"head"`
	Commit  string `json:"commit"`
	Run     int64  `json:"run"`
	Attempt int    `json:"attempt"`
	// Claimed means that the pull request could have forged the report. It must not be remembered.
	Claimed bool `json:"claimed,omitempty"`
	// Trace has no results if the leg passed.
	Trace *report.Trace `json:"trace"`
}
