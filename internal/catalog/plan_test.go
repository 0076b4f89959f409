package catalog

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEveryRiskCanBePlanned(t *testing.T) {
	for _, rule := range Rules() {
		for _, form := range append(slices.Collect(maps.Keys(rule.Forms)), "") {
			risk, name := rule.In(form), rule.Name+" "+form
			assert.NotEmpty(t, PitfallNamed(risk.Pitfall).Promises, "%s: pitfall %s", name, risk.Pitfall)
			assert.NotEmpty(t, FamilyNamed(risk.Family).Name, "%s: family %s", name, risk.Family)
			assert.NotEmpty(t, risk.Promise, name)
			assert.NotEmpty(t, risk.Categories, name)
			for _, category := range risk.Categories {
				assert.NotEmpty(t, CategoryNamed(category).Name, "%s: category %s", name, category)
			}
		}
	}
}

func TestFamiliesAndCategoriesNameWhatExists(t *testing.T) {
	triggers := []string{ByConcurrency, ByFault, ByInput}
	for _, family := range Families() {
		assert.Contains(t, triggers, family.Trigger, family.Name)
		assert.GreaterOrEqual(t, len(family.Techniques), 2, family.Name)
		for _, name := range family.Techniques {
			assert.NotEmpty(t, TechniqueNamed(name).Why, "%s: %s", family.Name, name)
		}
		for _, name := range family.Oracles {
			assert.True(t, slices.ContainsFunc(Oracles(), func(o Oracle) bool { return o.Name == name }), "%s: %s", family.Name, name)
		}
	}
	assert.Len(t, Categories(), 11)
	for _, category := range Categories() {
		assert.NotEmpty(t, category.Pitfalls, category.Name)
		for _, name := range category.Pitfalls {
			assert.NotEmpty(t, PitfallNamed(name).Name, "%s: %s", category.Name, name)
		}
		assert.Positive(t, category.Gravity, category.Name)
	}
}

func TestEveryPitfallHasAWholeExperiment(t *testing.T) {
	for _, p := range Pitfalls() {
		e := ExperimentFor(p.Family, p.Name)
		assert.NotContains(t, []string{p.When, SurfaceNamed(p.Surface).Name, FamilyNamed(p.Family).Name, e.Workload, e.Faults, e.Landed, e.Oracle, e.Observe}, "", p.Name)
		assert.Contains(t, []string{ByConcurrency, ByFault, ByInput}, e.Trigger, p.Name)
		for _, name := range p.Brings {
			assert.NotEmpty(t, PitfallNamed(name).Name, "%s: %s", p.Name, name)
		}
	}
}
