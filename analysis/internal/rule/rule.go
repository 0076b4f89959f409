// Package rule finds what a change did that can break a promise. Rules read effects, so each serves every language.
package rule

import (
	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/analysis/internal/rule/hazard"
)

// Rule is one way to find hazards. It has Inspect, Compare or both.
type Rule struct {
	// Name is the rule's entry in the catalog, which holds its level and its wording.
	Name string
	// Inspect finds the hazards of one version of a function. A change is told only of those that it adds.
	Inspect func(*effect.Summary) []*hazard.Hazard
	// Callers says that a change to a function can add a hazard to one that calls it.
	Callers bool
	// Compare finds hazards that show only in the difference.
	Compare func(*change.Change) []*hazard.Hazard
}

// inspect keeps the first hazard of each key.
func (r Rule) inspect(in *effect.Summary) []change.Item[*hazard.Hazard] {
	var items []change.Item[*hazard.Hazard]
	seen := map[string]bool{}
	for _, h := range r.Inspect(in) {
		if !seen[h.Key] {
			seen[h.Key] = true
			items = append(items, change.Item[*hazard.Hazard]{Key: h.Key, Value: h})
		}
	}
	return items
}

func (r Rule) finding(h *hazard.Hazard) finding.Finding {
	f := finding.Finding{Form: h.Form, Sites: h.Sites, Facts: h.Facts, Subjects: h.Subjects}
	return f.Complete(r.Name, h.Key)
}
