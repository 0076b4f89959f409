// Package rule finds what a change did that can break a promise. Rules read effects, so each serves every language.
package rule

import (
	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
)

// rule is one way to find hazards. It has inspect, compare or both.
type rule struct {
	// name is the rule's entry in the catalog.
	name string
	// inspect finds the hazards of one version of a function. A change is told only of those that it adds.
	inspect func(*effect.Summary) []hazard
	// callers says that a change to a function can add a hazard to one that calls it.
	callers bool
	// general says that the rule names a change, but no way in which it goes wrong.
	general bool
	// compare finds hazards that show only in the difference.
	compare func(*scan) []hazard
}

// scan is a change, with the facts that several rules need.
type scan struct {
	*change.Change
	drift   tally
	matches map[*change.Pair][]change.Match
	// asked and unasked hold the conditions that the change adds and removes.
	asked, unasked map[question]bool
	// moved holds the keys of the effects that some function has lost.
	moved map[string]bool
}
