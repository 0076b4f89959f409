package catalog

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/report"
)

func TestEveryRuleHasAWholeRisk(t *testing.T) {
	require.Len(t, Surfaces(), 15)
	names := map[string]bool{}
	for _, rule := range Rules() {
		require.False(t, names[rule.Name], "%s stands twice", rule.Name)
		names[rule.Name] = true
		require.NotEmpty(t, rule.Summary, rule.Name)
		for form := range rule.Forms {
			entry := rule.In(form)
			require.NotContains(t, []string{entry.Title, entry.Trial, SurfaceNamed(entry.Surface).Name}, "", "%s %s", rule.Name, form)
		}
		require.Contains(t, []report.Confidence{report.Low, report.Medium, report.High}, rule.Level, rule.Name)
		require.NotEmpty(t, SurfaceNamed(rule.Surface).Name, rule.Name)
	}
}

func TestLibrariesUseKnownKinds(t *testing.T) {
	for _, library := range Libraries() {
		require.NotEmpty(t, library.Languages)
		for kind := range library.Effects {
			require.Contains(t, EffectKinds(), kind)
		}
	}
}

func TestEverySpellingOfASafeguardHasAForm(t *testing.T) {
	for _, safeguard := range Safeguards() {
		require.Contains(t, RuleNamed("store-safeguard-removed").Forms, safeguard.Form)
	}
}
