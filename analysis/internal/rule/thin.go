package rule

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/internal/report"
)

const mostOfARule = 2

// Thin lowers the medium findings of a change that would make its comment say one thing again, or fill it up with what
// only names a change. One of those is worth a comment, and only where no rule has more to say. The findings must be ranked.
func Thin(findings []finding.Finding) {
	explained := slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Confidence != report.Low && !f.General })
	said, fired := map[string]bool{}, map[string]int{}
	for i := range findings {
		f := &findings[i]
		// Twins, such as a blocking client and an asynchronous one, have the same title in two files.
		if f.Confidence == report.Medium && (f.General && explained || said[f.Title] || fired[f.Rule] >= mostOfARule) {
			f.Weight, f.Confidence = min(f.Weight-medium+leastStake, medium-1), report.Low
		}
		fired[f.Rule]++
		explained, said[f.Title] = explained || f.Confidence != report.Low, true
	}
}
