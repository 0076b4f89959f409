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
}

// addEnvironment lists what the scenarios need, starting with the real stores: a mock cannot show how those behave.
func (b *builder) addEnvironment(leads []Candidate) {
	if len(leads) == 0 {
		return
	}
	for _, s := range b.Systems {
		need := fmt.Sprintf("A real %s that the test may fill and restart, not a mock of %s", s.Name, report.Code(s.Client))
		if s.Embedded {
			need = fmt.Sprintf("A folder in which %s keeps its real files", s.Name)
		}
		b.plan.Environment = append(b.plan.Environment, need)
	}
	for _, c := range leads {
		for _, need := range c.Experiment.Needs {
			if !slices.Contains(b.plan.Environment, need) {
				b.plan.Environment = append(b.plan.Environment, need)
			}
		}
	}
}

func (b *builder) addAdequacy() {
	a, tried := &b.plan.Adequacy, map[string]bool{}
	for _, s := range b.plan.Scenarios {
		for _, id := range s.Hypotheses {
			tried[id] = true
		}
		if s.Faults != "" {
			a.Argument = append(a.Argument, fmt.Sprintf("%s arranges what could break %s: %s", s.ID, join(s.Claims), lower(s.Faults)))
		}
	}
	if len(b.plan.Scenarios) > 0 {
		a.Argument = append(a.Argument, "Each tier runs more operations, faults and seeds than the last, and a run counts only if its fault was seen to land.")
	}
	var covered, unsure, untried, inferred []string
	for _, h := range b.plan.Hypotheses {
		switch {
		case h.Coverage.Status == report.Covered && !tried[h.ID]:
			covered = append(covered, h.ID)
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
	note(&a.Argument, covered, "A test that is named for the case stands in for a scenario in %s.")
	note(&a.Uncertain, unsure, "Reading the code cannot settle %s; only the scenario can.")
	note(&a.Uncertain, inferred, "No document was found that states %s; check that it is meant to hold.")
	note(&a.NotCovered, untried, "No scenario is written for %s.")
	if len(b.plan.Hypotheses) > 0 {
		a.Uncertain = append(a.Uncertain, "Planning runs nothing. Tests are matched by the names that they call, so one that comes in over the network, or from a distant folder, can be missed.")
	}
	if b.Omitted > 0 {
		a.NotCovered = append(a.NotCovered, fmt.Sprintf("Lesser findings that this plan has no room for: %d.", b.Omitted))
	}
	if len(b.plan.Skipped)+len(b.plan.Unread) > 0 {
		a.NotCovered = append(a.NotCovered, "The files that section 1 lists as not read.")
	}
}

func join(ids []string) string {
	const mostNamed = 12
	if len(ids) > mostNamed {
		return fmt.Sprintf("%s and %d more", strings.Join(ids[:mostNamed], ", "), len(ids)-mostNamed)
	}
	if len(ids) < 2 {
		return strings.Join(ids, "")
	}
	return strings.Join(ids[:len(ids)-1], ", ") + " and " + ids[len(ids)-1]
}

func lower(sentence string) string {
	word, _, _ := strings.Cut(sentence, " ")
	if word == "" || word[0] < 'A' || word[0] > 'Z' || word[1:] != strings.ToLower(word[1:]) {
		return sentence
	}
	return strings.ToLower(sentence[:1]) + sentence[1:]
}
