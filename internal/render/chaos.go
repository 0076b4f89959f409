package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/org/dtplan-action/internal/criteria"
	"github.com/org/dtplan-action/internal/report"
)

// Package chaos reads saved plans and postmortems by their headings and labels, so those are kept for good.

// ExperimentText shows an experiment on a terminal.
func ExperimentText(e *report.Experiment, style Style) string {
	return experimentSheet(&sheet{style: style}, e, false)
}

// ExperimentMarkdown is the experiment as a document.
func ExperimentMarkdown(e *report.Experiment) string {
	return experimentSheet(&sheet{markdown: true}, e, false)
}

// ExperimentComment answers /chaos-experiment. It has no marker.
func ExperimentComment(e *report.Experiment) string {
	comment := experimentSheet(&sheet{markdown: true, level: 2}, e, true)
	// Escaping can swell values that are each within their limit.
	if len(comment) > 60000 {
		return "### Chaos experiment\n\nThe plan is too long for a comment. Shorten its values, or run `dtplan chaos design`.\n"
	}
	return comment
}

// ExperimentRefusal answers a /chaos-experiment that gave no experiment.
func ExperimentRefusal(err error) string {
	reason, example, found := strings.Cut(fmt.Sprintf("%.4000s", err.Error()), "for example: ")
	if first, size := utf8.DecodeRuneInString(reason); unicode.IsLower(first) {
		reason = string(unicode.ToUpper(first)) + reason[size:]
	}
	if !found {
		return "### No experiment was designed\n\n" + escape(reason) + "\n"
	}
	return "### No experiment was designed\n\n" + escape(reason+"for example:") + "\n\n" + fence("text", example)
}

func experimentSheet(s *sheet, e *report.Experiment, comment bool) string {
	marked := func(flag, value string) string {
		if slices.Contains(e.Defaults, flag) {
			return value + " (default)"
		}
		return value
	}
	s.title("Chaos experiment: " + e.Name)
	s.field("Target", marked("target", report.Code(e.Target)))
	s.field("Owner", e.Owner)
	s.field("From", e.Origin)
	for _, warning := range e.Warnings {
		s.field("Warning", warning)
	}
	s.heading("1. Hypothesis")
	s.paragraph(marked("hypothesis", e.Hypothesis))
	s.heading("2. Steady state")
	s.paragraph(marked("steady-state", report.Code(e.SteadyState)))
	s.heading("3. Attack")
	s.field("Attack", marked("attack", e.Attack))
	s.field("Magnitude", marked("magnitude", e.Magnitude))
	s.field("Dependency", e.Dependency)
	s.field("Effect within the radius", e.Effect)
	s.field("Tool", e.Tool.Name+". "+e.Tool.Reason)
	if e.Tool.Command != "" {
		s.field("Next, with this plan saved as PLAN", report.Code(e.Tool.Command))
	}
	s.heading("4. Blast radius")
	blastFields(s, e.Radius, marked)
	s.heading("5. Abort criteria")
	s.paragraph(report.Code(e.AbortIf))
	s.heading("6. Rollback")
	s.paragraph(marked("rollback", e.Rollback))
	s.heading("7. What is to be learnt")
	for _, question := range e.Learn {
		s.item(question)
	}
	experimentPreparation(s, e, comment)
	return s.done()
}

func experimentPreparation(s *sheet, e *report.Experiment, comment bool) {
	if comment {
		s.WriteString("\n<details><summary>Before you run it</summary>\n")
	}
	s.heading("Pre-flight checklist")
	for _, step := range e.Checklist {
		s.task(step, false)
	}
	if len(e.RunSheet) > 0 {
		var rows [][]string
		for _, step := range e.RunSheet {
			rows = append(rows, []string{step.When, step.Who, step.What})
		}
		s.heading("Game-day run sheet")
		s.table([]string{"When", "Who", "What"}, rows)
	}
	if comment {
		s.WriteString("\n</details>\n\nNothing was run. Save this comment's Markdown to a file, and `dtplan chaos run` or `export` will read it.\n")
	}
}

// BlastText shows a blast radius on a terminal.
func BlastText(b *report.Blast, style Style) string { return blastSheet(&sheet{style: style}, b) }

// BlastMarkdown is a blast radius as a document.
func BlastMarkdown(b *report.Blast) string { return blastSheet(&sheet{markdown: true}, b) }

func blastSheet(s *sheet, b *report.Blast) string {
	s.title("Blast radius: " + b.Risk + ", " + b.Recommendation)
	blastFields(s, b, func(_, value string) string { return value })
	return s.done()
}

func blastFields(s *sheet, b *report.Blast, marked func(flag, value string) string) {
	s.field("Traffic share", marked("traffic-share", sharePercent(b.TrafficShare)))
	s.field("Duration", marked("duration-min", blastMinutes(b.DurationMin)))
	if b.UserPop > 0 {
		s.field("Users affected", groupedDigits(b.AffectedUsers)+" of "+groupedDigits(b.UserPop))
	}
	s.field("Baseline availability", marked("baseline-availability", sharePercent(b.BaselineAvailability)))
	s.field("Expected availability", marked("expected-impact-availability", sharePercent(b.ImpactAvailability)))
	s.field("Monthly error budget", marked("monthly-budget-min", criteria.Number(b.MonthlyBudgetMin)+" min"))
	s.field("Budget used", fmt.Sprintf("%.2f%%, or %.2f%% if every request in the radius fails", b.BudgetPercent, b.WorstCasePercent))
	s.field("Risk", b.Risk+", "+b.Recommendation)
	for _, limit := range b.Limits {
		s.field("To be "+limit.Risk, fmt.Sprintf("at most %s of the traffic, or at most %s min", sharePercent(limit.TrafficShare), criteria.Number(limit.DurationMin)))
	}
}

func sharePercent(share float64) string { return criteria.Number(share*100) + "%" }

func blastMinutes(minutes float64) string {
	if minutes < 1 || len(criteria.Number(minutes)) > 8 {
		return strconv.FormatFloat(minutes*60, 'g', 9, 64) + " s"
	}
	return criteria.Number(minutes) + " min"
}

func groupedDigits(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}
