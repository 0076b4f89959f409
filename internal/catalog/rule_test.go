package catalog

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryRuleHasAWholeRisk(t *testing.T) {
	require.Len(t, Surfaces(), 15)
	names := map[string]bool{}
	for _, rule := range Rules() {
		require.False(t, names[rule.Name], "%s stands twice", rule.Name)
		names[rule.Name] = true
		require.NotEmpty(t, rule.Summary, rule.Name)
		for _, surface := range Surfaces() {
			risk := RiskOf(rule.Name, surface.Name)
			require.NotContains(t, []string{risk.Pitfall, risk.Family, risk.Promise}, "", rule.Name)
			require.NotEmpty(t, risk.Categories, rule.Name)
		}
		require.Equal(t, rule.Surface, SurfaceNamed(rule.Surface).Name)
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
