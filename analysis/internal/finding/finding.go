// Package finding is what a rule hands to the rest of the plan.
package finding

import (
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// Finding is one thing that a change did which can break a promise. In its sentences, backticks mark code.
type Finding struct {
	// Rule names an entry of the catalog.
	Rule       string
	Surface    string
	Confidence report.Confidence
	// Weight ranks findings of one confidence, from 0 to 100: how sharp the rule is, and how much shared state is near.
	Weight int
	// Title is the consequence, in one sentence with no full stop.
	Title string
	// Detail says what the change did. It cites evidence as basename:line.
	Detail string
	// Trial says in one sentence what a test should do and see.
	Trial string
	// Evidence starts with the place to look at first, which is in the head.
	Evidence []report.Evidence
	// Func is the head's function that holds the first evidence, or nil outside any.
	Func *syntax.Func
	// Peer is the other half of the pair, such as the function that needs the same lock, or nil.
	Peer *syntax.Func
	// Subjects names the locks, fields and calls at the heart of the finding, as the code spells them.
	Subjects []string
	// General marks one that names a change, but no way in which it goes wrong.
	General bool
}
