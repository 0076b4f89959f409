// Package finding is what a rule hands to the rest of the plan: data, from which sentences are made last.
package finding

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// Finding is one thing in the code that can break a promise.
type Finding struct {
	// Rule names an entry of the catalog, and Form one of that entry's forms, or is empty.
	Rule, Form string
	// Entry holds the level, the surface, what is at stake, and the wording.
	Entry catalog.Rule
	// Key is the same for the same finding from one push to the next.
	Key string
	// Sites starts with the place to look at first, which is in the head.
	Sites []Site
	// Facts holds the values that the wording quotes.
	Facts map[string]string
	// Func is the head's function that holds the first site, or nil outside any.
	Func *syntax.Func
	// Peer is the other half of the pair, such as the function that needs the same lock, or nil.
	Peer *syntax.Func
	// Subjects names the locks, fields and calls at the heart of the finding, as the code spells them.
	Subjects []string
}

// Site is a line that a finding rests on.
type Site struct {
	// Role is what the wording calls the site. Sites that share one are a chain of calls, outermost first.
	Role string
	report.Evidence
	// Func is nil outside any function.
	Func *syntax.Func
	// Verb and Code say what happens there, as in "sends on" and "h.ch".
	Verb, Code string
}

// Complete gives a finding its rule, its entry and its key, once its sites are known. subject tells it from the rule's
// other findings in the same function, and holds no line.
func (f Finding) Complete(rule, subject string) Finding {
	first := f.Sites[0]
	f.Rule, f.Entry, f.Func = rule, catalog.RuleNamed(rule).In(f.Form), first.Func
	f.Key = strings.Join([]string{rule, first.File, first.Function, subject}, "|")
	for _, site := range f.Sites {
		if site.Func != nil && !site.Base && site.Function != first.Function {
			f.Peer = site.Func
		}
	}
	return f
}

// Evidence returns the place of each site, once.
func (f Finding) Evidence() []report.Evidence {
	var places []report.Evidence
	for _, site := range f.Sites {
		if !slices.Contains(places, site.Evidence) {
			places = append(places, site.Evidence)
		}
	}
	return places
}

// Sort orders findings by level, then as the catalog lists their rules, then by place.
func Sort(findings []Finding) {
	position := map[string]int{}
	for i, rule := range catalog.Rules() {
		position[rule.Name] = i
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(
			b.Entry.Level.Rank()-a.Entry.Level.Rank(),
			position[a.Rule]-position[b.Rule],
			cmp.Compare(a.Sites[0].File, b.Sites[0].File),
			a.Sites[0].Line-b.Sites[0].Line,
		)
	})
}

// Distinct keeps the first finding of each key.
func Distinct(findings []Finding) []Finding {
	seen := map[string]bool{}
	return slices.DeleteFunc(findings, func(f Finding) bool {
		repeated := seen[f.Key]
		seen[f.Key] = true
		return repeated
	})
}

// LowerRepeats keeps a comment from saying one thing twice. Of sorted findings of one rule on the same subjects, as in a
// blocking client and its asynchronous twin, all but the first become low.
func LowerRepeats(findings []Finding) {
	said := map[string]bool{}
	for i, f := range findings {
		topic := strings.Join(append([]string{f.Rule, f.Form}, f.Subjects...), "|")
		if said[topic] {
			findings[i].Entry.Level = report.Low
		}
		said[topic] = true
	}
}
