package main

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
)

const ruleReferenceIntro = "# Rules\n\n" +
	"<!-- Generated from catalog/ by: go test ./cmd/dtplan -run TestRuleReference -update -->\n\n" +
	"A rule fires on what a change did, and serves every language. One whose surface is \"any\" takes the surface, promise and scenario of the code that it fires in. " +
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
