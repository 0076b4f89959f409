package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

// CatalogKinds is the plural by which entries of one kind are listed and asked for.
func CatalogKinds(kind string) string {
	if stem, found := strings.CutSuffix(kind, "y"); found {
		return stem + "ies"
	}
	return kind + "s"
}

func byKind(entries []report.CatalogEntry) [][]report.CatalogEntry {
	var groups [][]report.CatalogEntry
	for i, entry := range entries {
		if i == 0 || entry.Kind != entries[i-1].Kind {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], entry)
	}
	return groups
}

// CatalogNames lists entries by name alone.
func CatalogNames(entries []report.CatalogEntry, style Style) string {
	var out strings.Builder
	for _, group := range byKind(entries) {
		names := mapAll(group, func(e report.CatalogEntry) string { return e.Name })
		out.WriteString(style.bold(CatalogKinds(group[0].Kind)) + "\n" + planWrap(strings.Join(names, ", "), "  ", "  ") + "\n")
	}
	return out.String() + style.dim(`"dtplan explain NAME" explains one; "dtplan explain rules" sums up a kind.`) + "\n"
}

// CatalogSummaries lists entries with their summaries.
func CatalogSummaries(entries []report.CatalogEntry, style Style) string {
	var out strings.Builder
	for _, entry := range entries {
		out.WriteString(style.bold(entry.Name) + "\n" + planWrap(entry.Summary, "    ", "    "))
	}
	return out.String()
}

// CatalogText explains entries in full.
func CatalogText(entries []report.CatalogEntry, style Style) string {
	return strings.Join(mapAll(entries, func(entry report.CatalogEntry) string {
		text := fmt.Sprintf("%s %s\n%s", style.bold(entry.Name), style.dim("("+entry.Kind+")"), planWrap(entry.Summary, "  ", "  "))
		for _, detail := range entry.Details {
			text += planWrap(detail.Label+": "+detail.Text, "  ", "    ")
		}
		return text
	}), "\n")
}

// CatalogMarkdown gives a table for each kind, without the details that are left out by label.
func CatalogMarkdown(entries []report.CatalogEntry, without ...string) string {
	var out strings.Builder
	for _, group := range byKind(entries) {
		var labels []string
		for _, entry := range group {
			for _, detail := range entry.Details {
				if !slices.Contains(labels, detail.Label) && !slices.Contains(without, detail.Label) {
					labels = append(labels, detail.Label)
				}
			}
		}
		title := CatalogKinds(group[0].Kind)
		out.WriteString("## " + strings.ToUpper(title[:1]) + title[1:] + "\n\n")
		out.WriteString(planTable(strings.ToLower(strings.Join(append([]string{group[0].Kind, "summary"}, labels...), " | ")), group, func(e report.CatalogEntry) []string {
			row := append([]string{code(e.Name), prose(e.Summary)}, make([]string, len(labels))...)
			for _, detail := range e.Details {
				if at := slices.Index(labels, detail.Label); at >= 0 {
					row[2+at] = prose(detail.Text)
				}
			}
			return row
		}))
	}
	return strings.TrimSpace(out.String()) + "\n"
}
