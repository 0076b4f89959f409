package render

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

var skeletonLanguages = map[string]string{
	".go": "go", ".py": "python", ".rs": "rust", ".java": "java",
	".js": "js", ".mjs": "js", ".cjs": "js", ".jsx": "jsx", ".ts": "ts", ".mts": "ts", ".cts": "ts", ".tsx": "tsx",
}

// labelled is empty for what a scenario does not have.
func labelled(label, markdown string) string {
	if markdown == "" {
		return ""
	}
	return "**" + label + ":** " + markdown
}

func (v planView) scenario(s report.Scenario, level string, withSkeleton bool) string {
	aim := "Tries to refute " + planIDs(s.Claims)
	if len(s.Hypotheses) > 0 {
		aim = fmt.Sprintf("Tries to prove %s, and so to refute %s", planIDs(s.Hypotheses), planIDs(s.Claims))
	}
	// A model's summary is only the three parts that follow.
	if s.Summary != "" && (s.Workload == "" || !strings.HasPrefix(s.Summary, s.Workload)) {
		aim += ": " + prose(planLower(strings.TrimSuffix(s.Summary, ".")))
	}
	text := fmt.Sprintf("%s %s · %s\n\n%s\n\n", level, escape(s.ID), prose(s.Name), planSentence(aim))
	target := code(s.TargetFile)
	if s.Skeleton == "" {
		target = "none, since " + prose(planSentence(s.NoSkeleton))
	}
	text += planList([]string{
		labelled("Family", code(s.Family)), labelled("Workload", prose(s.Workload)), labelled("Faults", prose(s.Faults)), labelled("Oracle", prose(s.Oracle)),
		labelled("Observability", prose(s.Observability)), labelled("Target test file", target),
	})
	text += planTable("tier | operations | seconds | faults | seeds", s.Tiers, func(t report.Tier) []string {
		return append([]string{escape(t.Name)}, mapAll([]int{t.Operations, t.Seconds, t.Faults, t.Seeds}, strconv.Itoa)...)
	})
	text += scenarioModel(s.Model) + scenarioBoundary(s.Boundary)
	if withSkeleton && s.Skeleton != "" {
		text += "**Skeleton**\n\n" + skeletonBlock(s)
	}
	return text
}

func scenarioModel(m *report.ScenarioModel) string {
	if m == nil {
		return ""
	}
	return titledList("§7.M Model, history and checker", []string{
		labelled("Model", prose(m.Model)), labelled("History", prose(strings.Join(m.History, ", "))),
		labelled("Checker", prose(m.Checker)), labelled("Fault", prose(m.Fault)), labelled("Evidence that it landed", prose(m.Landed)),
		labelled("Ambiguous outcomes", prose(m.Ambiguous)), labelled("Shrinking", prose(m.Shrink)),
	})
}

func scenarioBoundary(b *report.ScenarioBoundary) string {
	if b == nil {
		return ""
	}
	text := titledList("§7.M.S Boundary", []string{
		labelled("Boundary keys", prose(strings.Join(b.Keys, ", "))), labelled("Surfaces", planIDs(b.Surfaces)),
		labelled("Positive control", prose(b.PositiveControl)), labelled("Negative control", prose(b.NegativeControl)),
		labelled("Look-alike identifiers", strings.Join(mapAll(b.LookAlikes, code), ", ")), labelled("Oracle", prose(b.Oracle)),
	})
	if len(b.Arms) == 0 {
		return text
	}
	return text + planTable("arm | probe | oracle", b.Arms, func(a report.ScenarioArm) []string {
		return []string{escape(a.ID), prose(a.Probe), prose(a.Oracle)}
	}) + "An arm that has not run caps the scenario's verdict at partial.\n\n"
}

func skeletonBlock(s report.Scenario) string {
	var lead string
	if len(s.Holes) > 0 {
		holes := mapAll(s.Holes, func(hole string) string {
			if name, ask, found := strings.Cut(hole, ": "); found {
				return report.Code(name) + " (" + ask + ")"
			}
			return hole
		})
		lead = "It skips until you fill in " + prose(strings.Join(holes, ", ")) + ". "
	}
	if s.Run != "" {
		lead += "Run it with " + code(s.Run) + "."
	}
	if lead != "" {
		lead = strings.TrimSpace(lead) + "\n\n"
	}
	return lead + fence(skeletonLanguages[path.Ext(s.TargetFile)], s.Skeleton) + "\n"
}
