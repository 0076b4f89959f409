package catalog

import (
	"cmp"
	"slices"
	"sync"

	"github.com/org/dtplan-action/internal/report"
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

// Rule describes one rule, and words its findings. In the wording:
//
//	{func}    is the function that the finding is in
//	{x}       is the fact x, or the code at the site whose role is x, set as code
//	{x.text}  is the fact x as plain text
//	{x.at}    is the site's file and line, and {x.func} its function
//	{x.does}  says what happens at the site, as in "sends on `ch` (hub.go:12)"
type Rule struct {
	Name, Surface, Summary string
	// Level follows from how often the rule is right and worth reading. A low finding causes no comment.
	Level report.Confidence
	Risk  `yaml:",inline"`
	// Variant picks among the skeletons of the family.
	Variant string
	// Title is the consequence, and Trial what a test should do and see. Neither has a full stop.
	Title, Trial string
	// Detail holds sentences. One that names a fact or a site which the finding lacks is left out.
	Detail []string
	// Forms holds the cases of the rule that differ in one of the above. What a form leaves out is the rule's.
	Forms map[string]Rule
}

// In returns the rule as it is in one of its forms, or in none. What that leaves out comes from its surface.
func (r Rule) In(form string) Rule {
	own := r.Forms[form]
	if own.Surface != "" {
		// What is at stake on the rule's surface is not at stake on another.
		r.Surface, r.Risk, r.Variant = own.Surface, Risk{}, ""
	}
	surface := SurfaceNamed(r.Surface)
	r.Level = cmp.Or(own.Level, r.Level)
	r.Variant = cmp.Or(own.Variant, r.Variant)
	r.Title = cmp.Or(own.Title, r.Title)
	r.Trial = cmp.Or(own.Trial, r.Trial, surface.Trial)
	r.Detail = firstList(own.Detail, r.Detail)
	r.Pitfall = cmp.Or(own.Pitfall, r.Pitfall, surface.Pitfall)
	r.Family = cmp.Or(own.Family, r.Family, surface.Family)
	r.Promise = cmp.Or(own.Promise, r.Promise, surface.Promise)
	r.Categories = firstList(own.Categories, r.Categories, surface.Categories)
	r.Forms = nil
	return r
}

func firstList(lists ...[]string) []string {
	for _, list := range lists {
		if len(list) > 0 {
			return list
		}
	}
	return nil
}

// Surfaces lists the surfaces.
var Surfaces = sync.OnceValue(func() []Surface { return load[Surface]("surfaces.yaml") })

// Rules lists the rules as written. Of two findings of one level, that of the earlier rule leads.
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
