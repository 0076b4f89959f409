package scenario

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/coverage"
	"github.com/org/dtplan-action/analysis/internal/skeleton"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// Candidate is a hypothesis that has no place in a plan yet. Each source of hypotheses makes a list of them.
type Candidate struct {
	// Hypothesis has at least one Evidence. Build sets its ID, Claims and Coverage.
	report.Hypothesis
	// Func holds the first evidence, and Peer is the other half of a pair. Either may be nil.
	Func, Peer *syntax.Func
	// Subjects names the locks, fields and calls at the heart of it, as the code spells them.
	Subjects []string
	// AtStake holds at least one claim, the surest first. They need no ids.
	AtStake []report.Claim
	// Verdict says what the existing tests do about it. The zero value says nothing.
	Verdict coverage.Verdict

	// Experiment is its scenario, with every name filled in.
	Experiment catalog.Experiment
	// Family and Variant pick the stock skeleton, and the family the techniques. With no family the skeleton is an outline.
	Family, Variant string
	// Test, if set, stands in for the stock skeleton. It is given the plan's path and the scenario's id, for its header.
	Test func(plan, scenario string) skeleton.Skeleton
	// Patch, if set, is said to make Test pass.
	Patch *report.ProposedPatch
	// Boundary, if set, stands in for the stock section 7.M.S.
	Boundary *report.ScenarioBoundary
	// Wanted gets it a scenario even if it is not worth a comment.
	Wanted bool
}

func keyOf(parts ...string) string {
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

// setExperiment takes the catalog's experiment for the candidate's family and pitfall, and a skeleton that fits it.
func (c *Candidate) setExperiment(systems []report.System) {
	names := map[string]string{"{function}": "the code that " + report.Code(c.Evidence[0].File) + " is about"}
	if c.Func != nil {
		names["{function}"] = report.Code(c.Func.FullName())
	}
	if c.Peer != nil && c.Peer != c.Func {
		names["{peer}"] = report.Code(c.Peer.FullName())
	}
	// Of several, nothing shows which one this code uses.
	if len(systems) == 1 {
		names["{store}"] = systems[0].Name
	}
	e := catalog.ExperimentFor(c.Family, c.Pitfall)
	for _, text := range []*string{&e.Workload, &e.Faults, &e.Landed, &e.Oracle} {
		*text = spell(*text, names)
	}
	c.Experiment = e
	if pitfall := catalog.PitfallNamed(c.Pitfall); c.Variant == "" && pitfall.Family == c.Family {
		c.Variant = pitfall.Variant
	}
	// The stock test of a crash cuts off the process's own storage, which a client of a database does not have.
	if c.Family == "crash-recovery" && c.Variant == "" && slices.ContainsFunc(systems, func(s report.System) bool { return !s.Embedded }) {
		c.Variant = catalog.Outline
	}
}

var blank = regexp.MustCompile(`\[([^\[\]{}]*)(\{\w+\})([^\[\]{}]*)\]|\{\w+\}`)

// spell fills in a sentence of the catalog. A part in brackets is left out if its name is not known.
func spell(text string, names map[string]string) string {
	return blank.ReplaceAllStringFunc(text, func(match string) string {
		parts := blank.FindStringSubmatch(match)
		name := names[cmp.Or(parts[2], match)]
		if name == "" {
			return ""
		}
		return parts[1] + name + parts[3]
	})
}
