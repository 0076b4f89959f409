package analysis

import (
	"fmt"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/analysis/internal/rollout"
	"github.com/org/dtplan-action/analysis/internal/rule"
	"github.com/org/dtplan-action/analysis/internal/silence"
	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/report"
)

// check runs every rule over the files.
func (p *planner) check(paths []string) (rule.Result, error) {
	input := rule.Input{Base: p.base, Head: p.head, Paths: paths, Effects: p.settings.Effects}
	if p.Project {
		input.Progress = func(done, total int) { p.progress("Applying rules to folders", done, total) }
		return rule.Survey(p.ctx, input)
	}
	result, err := rule.Check(p.ctx, input)
	deployed, unread := rollout.Check(p.base, p.head, paths)
	result.Findings, result.Skipped = append(result.Findings, deployed...), slices.Concat(result.Skipped, unread)
	return result, err
}

// sift drops the findings that the repository has asked not to hear, and ranks the rest.
func (p *planner) sift(findings []finding.Finding) []finding.Finding {
	for _, name := range p.settings.Disable {
		if hint, known := silence.KnownRule(name); !known {
			p.plan.Notes = append(p.plan.Notes, fmt.Sprintf("%s disables %s, but there is no such rule. %s", report.Code(config.Path), report.Code(name), hint))
		}
	}
	findings = slices.DeleteFunc(findings, func(f finding.Finding) bool {
		return slices.Contains(p.settings.Disable, f.Rule) || p.settings.Ignores(f.Sites[0].File)
	})
	finding.Sort(findings)
	left := silence.Apply(findings, p.base, p.head, p.plan.Files)
	p.plan.Ignored, p.plan.Notes = left.Ignored, append(p.plan.Notes, left.Notes...)
	finding.LowerRepeats(left.Findings)
	finding.Sort(left.Findings)
	return left.Findings
}
