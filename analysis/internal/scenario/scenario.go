package scenario

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/analysis/internal/skeleton"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
)

const (
	mostScenarios = 8
	// A quiet plan still offers a start on the findings that the answer to /plan shows.
	quietScenarios = 3
)

// A recorded history can refute claims of these categories.
var modelled = []string{"safety", "durability", "idempotency", "isolation", "ordering", "membership"}

var historyFields = []string{
	"operation id", "process", "invoke time", "completion time", "type", "key", "input", "output", "error", "time-out mark", "node", "fault epoch",
}

func (b *builder) addScenarios() {
	wanted, limit := b.plan.Risks(), mostScenarios
	if len(wanted) == 0 {
		wanted, limit = b.plan.Hypotheses, quietScenarios
	}
	// The risks lead the hypotheses, so an index fits both.
	var firsts []judged
	for i, h := range wanted {
		f := b.leads[i]
		switch shared := slices.IndexFunc(firsts, f.sameTrial); {
		case h.Coverage.Status == report.Covered:
		case shared >= 0:
			share(&b.plan.Scenarios[shared], h)
		case len(firsts) < limit:
			firsts = append(firsts, f)
			b.addScenario(f.Finding, f.risk.Family, h.Claims, []string{h.ID})
		}
	}
}

// share has a scenario try a further hypothesis.
func share(s *report.Scenario, h report.Hypothesis) {
	const mostNamed = 3
	s.Hypotheses, s.Claims = append(s.Hypotheses, h.ID), slices.Clone(s.Claims)
	if len(s.Hypotheses) <= mostNamed {
		s.Summary = strings.Replace(s.Summary, inPlay, " and "+report.Code(h.Evidence[0].Function)+inPlay, 1)
	}
	if !slices.Contains(s.Claims, h.Claims[0]) {
		s.Claims = append(s.Claims, h.Claims[0])
	}
}

// sameTrial reports whether one test serves two findings, as for the two halves of a pair.
func (f judged) sameTrial(other judged) bool {
	if f.risk.Family != other.risk.Family {
		return false
	}
	if f.Func == nil {
		return other.Func == nil && f.Evidence[0].File == other.Evidence[0].File
	}
	if other.Func != nil && f.Trial == other.Trial && path.Dir(f.Func.File.Path) == path.Dir(other.Func.File.Path) {
		return true
	}
	return f.Rule == other.Rule && f.Func == other.Peer && f.Peer == other.Func
}

func (b *builder) addScenario(f finding.Finding, familyName string, claims, hypotheses []string) {
	family, spell := catalog.FamilyNamed(familyName), speller(f)
	lead := b.claim(claims[0])
	s := report.Scenario{
		ID: fmt.Sprintf("S%d", len(b.plan.Scenarios)+1), Name: strings.TrimSuffix(lead.Text, "."), Hypotheses: hypotheses, Claims: claims,
		Family: family.Name, Summary: trialOf(f),
		Workload: spell(family.Workload), Faults: family.Faults, Oracle: family.Oracle, Observability: family.Observe,
	}
	for _, tier := range skeleton.Tiers {
		s.Tiers = append(s.Tiers, report.Tier{Name: tier.Name, Operations: tier.Operations, Seconds: int(tier.Duration.Seconds()), Faults: tier.Faults, Seeds: tier.Seeds})
	}
	request := skeleton.Request{Finding: f, Family: family.Name, Base: b.Base, Head: b.Head, Plan: b.plan.Path, Scenario: s.ID, Claim: lead.Text, Aim: s.Summary}
	for _, earlier := range b.plan.Scenarios {
		request.Taken = append(request.Taken, earlier.TargetFile)
	}
	written, err := skeleton.Generate(request)
	if err != nil {
		s.NoSkeleton = err.Error()
	}
	s.TargetFile, s.Skeleton, s.Run, s.Holes = written.File, written.Source, written.Run, written.Holes
	if b.anyCategory(claims, modelled...) {
		s.Model = modelOf(family, written.Check)
	}
	if b.anyCategory(claims, "boundary", "fairness") {
		s.Boundary = b.boundaryOf(s.ID, f, !b.anyCategory(claims, "boundary"))
	}
	b.plan.Scenarios = append(b.plan.Scenarios, s)
}

const inPlay = " in play, "

var actsOnIt = regexp.MustCompile(`^\w+ (it)\b`)

// trialOf names the function in a stock experiment, which otherwise reads like any checklist.
func trialOf(f finding.Finding) string {
	if f.Func == nil || f.Trial != catalog.SurfaceNamed(f.Surface).Trial {
		return f.Trial
	}
	name := report.Code(f.Func.FullName())
	if at := actsOnIt.FindStringSubmatchIndex(f.Trial); at != nil {
		return f.Trial[:at[2]] + name + f.Trial[at[3]:]
	}
	return "with " + name + inPlay + f.Trial
}

// speller fills in the names in a family's sentence.
func speller(f finding.Finding) func(string) string {
	function := "the code that uses " + report.Code(f.Evidence[0].File)
	if f.Func != nil {
		function = report.Code(f.Func.FullName())
	}
	if f.Peer == nil || f.Peer == f.Func {
		return strings.NewReplacer("{function}", function, " and {peer}", "", " through {peer}", "").Replace
	}
	return strings.NewReplacer("{function}", function, "{peer}", report.Code(f.Peer.FullName())).Replace
}

func (b *builder) claim(id string) report.Claim {
	return b.plan.Claims[slices.IndexFunc(b.plan.Claims, func(c report.Claim) bool { return c.ID == id })]
}

func (b *builder) anyCategory(claims []string, categories ...string) bool {
	return slices.ContainsFunc(claims, func(id string) bool { return slices.Contains(categories, b.claim(id).Category) })
}

func modelOf(family catalog.Family, recorded string) *report.ScenarioModel {
	checker := report.Code("dtplan check HISTORY "+recorded) + ", on the history that the skeleton records"
	if recorded == "" {
		checker = report.Code("dtplan check HISTORY " + family.Checker)
	}
	_, model, _ := strings.Cut(recorded, "--model ")
	return &report.ScenarioModel{
		Model: cmp.Or(model, family.Model), History: historyFields, Checker: checker, Fault: family.Faults, Landed: family.Landed,
		Ambiguous: "A time-out is unknown, not failed: the operation may take effect then, later or never. A run in which no fault landed proves nothing.",
		Shrink:    "Keep the seed. Halve the operations, then the faults, for as long as it still fails; the checker names the few operations that conflict.",
	}
}
