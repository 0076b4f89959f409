package catalog

import (
	"cmp"
	"slices"
	"sync"
)

// Risk says what is at stake in a finding, and how to test it.
type Risk struct {
	Pitfall string
	// Categories are the kinds of claim at stake, likeliest first.
	Categories []string
	// Family names the kind of skeleton.
	Family string
	// Promise is the claim to infer where the project states none.
	Promise string
}

// Surface is a kind of behaviour that a change can touch.
type Surface struct {
	Name, Summary string
	// Strong and Words are the parts of identifiers that point to this surface.
	Strong, Words []string
	// Trial is the stock experiment.
	Trial string
	Risk  `yaml:",inline"`
}

// Rule describes one rule. With no Surface, its findings take the surface of the code.
type Rule struct {
	Name, Surface, Summary string
	Risk                   `yaml:",inline"`
}

// Surfaces lists the surfaces.
var Surfaces = sync.OnceValue(func() []Surface { return load[Surface]("surfaces.yaml") })

// Rules lists the rules as written. Use RiskOf for what is at stake in a finding.
var Rules = sync.OnceValue(func() []Rule { return load[Rule]("rules/*.yaml") })

// SurfaceNamed returns a surface, or the zero value.
func SurfaceNamed(name string) Surface {
	if i := slices.IndexFunc(Surfaces(), func(s Surface) bool { return s.Name == name }); i >= 0 {
		return Surfaces()[i]
	}
	return Surface{}
}

// RuleNamed returns a rule, or the zero value.
func RuleNamed(name string) Rule {
	if i := slices.IndexFunc(Rules(), func(r Rule) bool { return r.Name == name }); i >= 0 {
		return Rules()[i]
	}
	return Rule{}
}

// RiskOf returns what a rule says is at stake, completed from the surface of its finding.
func RiskOf(rule, surface string) Risk {
	risk, usual := RuleNamed(rule).Risk, SurfaceNamed(surface).Risk
	risk.Pitfall = cmp.Or(risk.Pitfall, usual.Pitfall)
	risk.Family = cmp.Or(risk.Family, usual.Family)
	risk.Promise = cmp.Or(risk.Promise, usual.Promise)
	if len(risk.Categories) == 0 {
		risk.Categories = usual.Categories
	}
	return risk
}
