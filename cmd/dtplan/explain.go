package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/suggest"
)

// subjects are the names that stand for all entries of some kinds.
var subjects = map[string][]string{"chaos": {"attack", "tool", "principle", "stage"}, "maturity": {"stage"}}

func explainCommand(c *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain [NAME]",
		Short: "List the catalog, or explain one rule, pitfall, technique, oracle, cause, attack, tool, principle or stage",
		Example: `  dtplan explain                   every name
  dtplan explain rules             every rule, with its summary
  dtplan explain send-under-lock
  dtplan explain chaos             the attacks, tools, principles and stages of maturity`,
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return catalogNames(), cobra.ShellCompDirectiveNoFileComp
		},
	}
	format := formatFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		entries, text := catalog.Entries(), render.CatalogNames
		if len(args) > 0 {
			name := strings.NewReplacer(" ", "-", "_", "-").Replace(strings.ToLower(strings.TrimSpace(args[0])))
			entries = slices.DeleteFunc(entries, func(e report.CatalogEntry) bool {
				return e.Name != name && render.CatalogKinds(e.Kind) != name && !slices.Contains(subjects[name], e.Kind)
			})
			switch {
			case len(entries) == 0:
				return badInput(notInCatalog(name))
			case entries[0].Name == name, subjects[name] != nil:
				text = render.CatalogText
			default:
				text = render.CatalogSummaries
			}
		}
		return format.print(c.stdout, views{
			report:   &report.Explanation{Kind: "explain", Schema: report.Schema, Entries: entries},
			text:     func() string { return text(entries, c.style()) },
			markdown: func() string { return render.CatalogMarkdown(entries) },
		})
	}
	return cmd
}

func catalogNames() []string {
	names := slices.Collect(maps.Keys(subjects))
	for _, entry := range catalog.Entries() {
		names = append(names, entry.Name, render.CatalogKinds(entry.Kind))
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func notInCatalog(name string) error {
	if near := suggest.Closest(name, catalogNames()); near != "" {
		return fmt.Errorf("the catalog has no %q; did you mean %q?", name, near)
	}
	return fmt.Errorf(`the catalog has no %q; "dtplan explain" lists its names`, name)
}
