package analysis

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/analysis/internal/rule"
	"github.com/org/dtplan-action/analysis/internal/silence"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/report"
)

// check runs every rule over the files.
func (p *planner) check(paths []string) (rule.Result, error) {
	input := rule.Input{Base: p.base, Head: p.head, Paths: paths, Effects: p.settings.Effects}
	if p.Project {
		input.Progress = func(done, total int) { p.progress("Applying rules to folders", done, total) }
		return rule.Survey(p.ctx, input)
	}
	return rule.Check(p.ctx, input)
}

// sift drops the findings that the repository has asked not to hear, and ranks the rest.
func (p *planner) sift(findings []finding.Finding) []finding.Finding {
	findings = slices.DeleteFunc(findings, func(f finding.Finding) bool {
		return slices.Contains(p.settings.Disable, f.Rule) || p.settings.Ignores(f.Evidence[0].File)
	})
	if p.Project {
		standing(findings)
	} else {
		rule.Thin(findings)
	}
	slices.SortStableFunc(findings, func(a, b finding.Finding) int {
		return cmp.Or(b.Confidence.Rank()-a.Confidence.Rank(), b.Weight-a.Weight,
			cmp.Compare(a.Evidence[0].File, b.Evidence[0].File), a.Evidence[0].Line-b.Evidence[0].Line, cmp.Compare(a.Rule, b.Rule))
	})
	left := silence.Apply(findings, p.base, p.head, p.plan.Files)
	p.plan.Ignored, p.plan.Notes = left.Ignored, append(p.plan.Notes, left.Notes...)
	return left.Findings
}

// standing fits findings, which are worded and weighed for a change, to code that has been there all along.
func standing(findings []finding.Finding) {
	timeless := strings.NewReplacer(" now ", " ", "The new ", "")
	for i := range findings {
		f := &findings[i]
		f.Title, f.Detail = timeless.Replace(f.Title), timeless.Replace(f.Detail)
		if source.KindOf(f.Evidence[0].File) != source.Product {
			f.Confidence = report.Low
		}
	}
}
