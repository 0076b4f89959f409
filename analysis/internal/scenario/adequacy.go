package scenario

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
)

const mostTechniques = 4

// addTechniques takes every scenario's first choice before any one's second.
func (b *builder) addTechniques() {
	p := b.plan
	for choice := range mostTechniques {
		for _, s := range p.Scenarios {
			names := catalog.FamilyNamed(s.Family).Techniques
			if choice >= len(names) {
				continue
			}
			at := slices.IndexFunc(p.Techniques, func(t report.Technique) bool { return t.Name == names[choice] })
			if at < 0 && len(p.Techniques) < mostTechniques {
				t := catalog.TechniqueNamed(names[choice])
				at, p.Techniques = len(p.Techniques), append(p.Techniques, report.Technique{Name: t.Name, Title: t.Title, Why: t.Why})
			}
			if at >= 0 {
				p.Techniques[at].Hypotheses = append(p.Techniques[at].Hypotheses, s.Hypotheses...)
				p.Techniques[at].Scenarios = append(p.Techniques[at].Scenarios, s.ID)
			}
		}
	}
	for _, s := range p.Scenarios {
		for _, need := range catalog.FamilyNamed(s.Family).Needs {
			if !slices.Contains(p.Environment, need) {
				p.Environment = append(p.Environment, need)
			}
		}
	}
}

func (b *builder) addAdequacy(omitted int) {
	a, tried := &b.plan.Adequacy, map[string]bool{}
	for _, s := range b.plan.Scenarios {
		for _, id := range s.Hypotheses {
			tried[id] = true
		}
		a.Argument = append(a.Argument, fmt.Sprintf("%s arranges what could break %s: %s", s.ID, join(s.Claims), lower(catalog.FamilyNamed(s.Family).Summary)))
	}
	if len(b.plan.Scenarios) > 0 {
		a.Argument = append(a.Argument, "Each tier runs more operations, faults and seeds than the last, and a run counts only if its fault was seen to land.")
	}
	var unsure, untried, inferred []string
	for _, h := range b.plan.Hypotheses {
		switch {
		case h.Coverage.Status == report.Covered:
			a.Argument = append(a.Argument, h.ID+" needs no scenario: "+h.Coverage.Text)
		case !tried[h.ID]:
			untried = append(untried, h.ID)
		case h.Confidence != report.High:
			unsure = append(unsure, h.ID)
		}
	}
	for _, c := range b.plan.Claims {
		if c.Inferred {
			inferred = append(inferred, c.ID)
		}
	}
	note := func(list *[]string, ids []string, format string) {
		if len(ids) > 0 {
			*list = append(*list, fmt.Sprintf(format, join(ids)))
		}
	}
	note(&a.Uncertain, unsure, "In %s the code shows a difference in behaviour, but not that it does harm.")
	note(&a.Uncertain, inferred, "No document was found that states %s; check that it is meant to hold.")
	note(&a.NotCovered, untried, "No scenario is written for %s.")
	if len(b.plan.Hypotheses) > 0 {
		a.Uncertain = append(a.Uncertain, "Nothing was run. Tests are matched by the names that they call, so one that comes in over the network, or from a distant folder, can be missed.")
	}
	if omitted > 0 {
		a.NotCovered = append(a.NotCovered, fmt.Sprintf("Lesser findings that this plan has no room for: %d.", omitted))
	}
	if len(b.plan.Skipped) > 0 {
		a.NotCovered = append(a.NotCovered, "The skipped files of section 1.")
	}
}

func join(ids []string) string {
	if len(ids) < 2 {
		return strings.Join(ids, "")
	}
	return strings.Join(ids[:len(ids)-1], ", ") + " and " + ids[len(ids)-1]
}

func lower(sentence string) string {
	return strings.ToLower(sentence[:1]) + sentence[1:]
}
