package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

// PlanHistoryText lists past changes, each with the risks that its comment would have shown.
func PlanHistoryText(history *report.PlanHistory, style Style) string {
	const subjectWidth = 70
	var out strings.Builder
	for _, change := range history.Changes {
		risks := change.Plan.Risks()
		verdict := style.dim("quiet   ")
		if len(risks) > 0 {
			verdict = style.yellow(fmt.Sprintf("%-8s", planCount(len(risks), "risk")))
		}
		subject := []rune(oneLine(change.Subject))
		if len(subject) > subjectWidth {
			subject = append(subject[:subjectWidth-1], '…')
		}
		fmt.Fprintf(&out, "%s  %s  %s\n", oneLine(planCommit(change.Commit)), verdict, string(subject))
		for _, h := range risks[:min(len(risks), findingsInView)] {
			out.WriteString(planWrap(fmt.Sprintf("%s %s (%s)", h.ID, h.Title, firstPlace(h)), "         ", "            "))
		}
	}
	out.WriteString("\n" + style.bold(historyTally(history)) + "\n")
	if i := slices.IndexFunc(history.Changes, func(c report.PastChange) bool { return !c.Plan.Quiet }); i >= 0 {
		hint := "--format markdown prints the findings in full. For one change and its skeletons:\n  dtplan plan --base %s^ --head %[1]s --write"
		out.WriteString(style.dim(fmt.Sprintf(hint, oneLine(planCommit(history.Changes[i].Commit)))) + "\n")
	}
	return out.String()
}

// PlanHistoryMarkdown shows what each past change would have been told, without skeletons.
func PlanHistoryMarkdown(history *report.PlanHistory) string {
	var out strings.Builder
	out.WriteString("# " + historyTally(history) + "\n\n")
	for _, change := range history.Changes {
		fmt.Fprintf(&out, "## %s %s\n\n", code(planCommit(change.Commit)), escape(change.Subject))
		v, risks := planView{Plan: change.Plan}, change.Plan.Risks()
		if len(risks) == 0 {
			out.WriteString("No comment.\n\n")
		}
		for i, h := range risks[:min(len(risks), findingsInView)] {
			out.WriteString(v.finding(h, risks[:i]))
		}
	}
	return strings.TrimSpace(out.String()) + "\n"
}

func historyTally(history *report.PlanHistory) string {
	return fmt.Sprintf("%d of %s would have had a comment", history.Comments, planCount(len(history.Changes), "change"))
}
