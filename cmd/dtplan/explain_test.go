package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/chaos"
	"github.com/org/dtplan-action/internal/chaos/export"
	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
)

const ruleReferenceIntro = "# Rules\n\n" +
	"<!-- Generated from catalog/ by: go test ./cmd/dtplan -run TestRuleReference -update -->\n\n" +
	"A rule fires on what a change did, and serves every language. A finding of level low causes no comment. Some rules have several forms, which can differ from the table in level and surface. " +
	"`dtplan explain NAME` prints any entry below. To turn a rule off, or to silence one finding, see [settings](settings.md).\n\n"

func TestRuleReference(t *testing.T) {
	const page = "../../docs/rules.md"
	entries := slices.DeleteFunc(catalog.Entries(), func(e report.CatalogEntry) bool {
		return !slices.Contains([]string{"rule", "pitfall", "surface", "scenario"}, e.Kind)
	})
	want := ruleReferenceIntro + render.CatalogMarkdown(entries, "To silence one", "Rules")
	if *update {
		require.NoError(t, os.WriteFile(page, []byte(want), 0o666))
	}
	got, err := os.ReadFile(page)
	require.NoError(t, err)
	require.Equal(t, want, string(got), "the catalog has changed; run: go test ./cmd/dtplan -run TestRuleReference -update")
}

func TestExplainCoversEveryAttackAndExport(t *testing.T) {
	names := map[string][]string{}
	for _, topic := range catalog.Topics() {
		if names[topic.Kind] = append(names[topic.Kind], topic.Name); topic.Kind != "attack" {
			continue
		}
		for magnitude := range strings.SplitSeq(topic.Details[1], ", ") {
			_, err := chaos.ParseFault(topic.Name, magnitude)
			require.NoError(t, err)
		}
	}
	require.Equal(t, chaos.AttackNames(), names["attack"])
	require.Subset(t, names["tool"], export.Names())
}
