package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

// Entries returns all that dtplan explain knows, kind by kind.
func Entries() []report.CatalogEntry {
	var all []report.CatalogEntry
	add := func(kind, name, summary string, labelled ...string) {
		entry := report.CatalogEntry{Kind: kind, Name: name, Summary: summary}
		for pair := range slices.Chunk(labelled, 2) {
			if pair[1] != "" {
				entry.Details = append(entry.Details, report.CatalogDetail{Label: pair[0], Text: pair[1]})
			}
		}
		all = append(all, entry)
	}
	for _, r := range slices.SortedFunc(slices.Values(Rules()), func(a, b Rule) int { return cmp.Compare(a.Name, b.Name) }) {
		risk := r.In("")
		add("rule", r.Name, r.Summary, "Level", string(r.Level), "Surface", r.Surface, "At stake", risk.Promise,
			"Pitfall", risk.Pitfall, "Scenario", risk.Family, "To silence one", report.Code("dtplan:ignore "+r.Name+" REASON"))
	}
	for _, p := range Pitfalls() {
		add("pitfall", p.Name, p.Summary, "To provoke it", p.Provoke, "Rules", rulesWhere(func(r Rule) bool { return r.In("").Pitfall == p.Name }))
	}
	for _, t := range Techniques() {
		add("technique", t.Name, t.Summary, "Why", t.Why, "Tools", t.Tools)
	}
	for _, o := range Oracles() {
		checker := ""
		if o.Checker != "" {
			checker = report.Code("dtplan check FILE --checker " + o.Checker)
		}
		add("oracle", o.Name, o.Summary, "Checker", checker)
	}
	for _, c := range Causes() {
		add("cause", c.Name, c.Summary, "Remedy", c.Remedy)
	}
	for _, s := range Surfaces() {
		add("surface", s.Name, sentence(s.Summary), "At stake", s.Promise, "Stock test", sentence(s.Trial), "Rules", rulesWhere(func(r Rule) bool { return r.Surface == s.Name }))
	}
	for _, c := range Categories() {
		add("category", c.Name, c.Summary)
	}
	for _, f := range Families() {
		add("scenario", f.Name, f.Summary, "Faults", f.Faults, "Oracle", f.Oracle, "Techniques", strings.Join(f.Techniques, ", "))
	}
	for _, t := range Topics() {
		add(t.Kind, t.Name, t.Summary, t.Details...)
	}
	return all
}

func rulesWhere(match func(Rule) bool) string {
	var names []string
	for _, r := range Rules() {
		if match(r) {
			names = append(names, r.Name)
		}
	}
	return strings.Join(names, ", ")
}

func sentence(text string) string {
	return strings.ToUpper(text[:1]) + text[1:] + "."
}
