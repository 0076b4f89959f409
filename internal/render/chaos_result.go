package render

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/report"
)

// ChaosReviewText shows a review on a terminal.
func ChaosReviewText(r *report.ChaosReview, style Style) string {
	return chaosReviewSheet(&sheet{style: style}, r)
}

// ChaosReviewMarkdown is a review as a document.
func ChaosReviewMarkdown(r *report.ChaosReview) string {
	return chaosReviewSheet(&sheet{markdown: true}, r)
}

func chaosReviewSheet(s *sheet, r *report.ChaosReview) string {
	var rows [][]string
	met := 0
	for _, check := range r.Checks {
		if check.Status == report.CheckMet {
			met++
		}
		mark := map[string]string{report.CheckMet: "ok", report.CheckNotMet: "FAIL", report.CheckUnknown: "unknown"}[check.Status]
		rows = append(rows, []string{mark, check.Name, check.Detail})
	}
	verdict := map[bool]string{true: "safe to run", false: "NOT safe to run"}[r.Status == report.CheckMet]
	if r.Scope == "folder" {
		verdict = fmt.Sprintf("%d of %d measures met", met, len(r.Checks))
	}
	s.title("Review of " + r.Subject + ": " + verdict)
	s.table([]string{"Result", "Measure", "Detail"}, rows)
	s.gap()
	for _, warning := range r.Warnings {
		s.field("Warning", warning)
	}
	return s.done()
}

// ChaosProgress is the line shown for an event while a run goes on.
func ChaosProgress(started time.Time, e report.ChaosEvent) string {
	label := e.Event
	if e.Event == report.EventSample {
		label = e.Phase
	}
	return fmt.Sprintf("%7.1fs  %-11s  %s\n", e.Time.Sub(started).Seconds(), label, (&sheet{}).sentence(e.Text))
}

// ChaosRunText shows the result of a run on a terminal.
func ChaosRunText(r *report.ChaosRun, style Style) string {
	return chaosRunSheet(&sheet{style: style}, r)
}

// ChaosRunMarkdown is the result of a run as a document.
func ChaosRunMarkdown(r *report.ChaosRun) string { return chaosRunSheet(&sheet{markdown: true}, r) }

func chaosRunSheet(s *sheet, r *report.ChaosRun) string {
	s.title("Result of " + r.Experiment + ": " + r.Outcome)
	s.field("Why", r.Reason)
	labels := map[string]string{report.EventLanded: "Evidence of the fault", report.EventRolledBack: "Rollback",
		report.EventStuck: "ROLLBACK FAILED", report.EventRecovered: "Recovery", report.EventNotRecovered: "Recovery"}
	for _, e := range r.Events {
		if label := labels[e.Event]; label != "" {
			s.field(label, e.Text)
		}
	}
	return s.done()
}

// PostmortemText shows a postmortem on a terminal.
func PostmortemText(p *report.Postmortem, style Style) string {
	return postmortemSheet(&sheet{style: style}, p)
}

// PostmortemMarkdown is a postmortem as a document.
func PostmortemMarkdown(p *report.Postmortem) string {
	return postmortemSheet(&sheet{markdown: true}, p)
}

func postmortemSheet(s *sheet, p *report.Postmortem) string {
	e := &p.Experiment
	s.title("Postmortem: " + e.Name)
	s.field("Date", p.Date)
	s.field("Outcome", p.Outcome)
	s.field("Reached customers", p.ReachedCustomers)
	if e.Radius != nil {
		s.field("Budget used", fmt.Sprintf("%.2f%% (%s)", p.BudgetPercent, map[bool]string{true: "measured", false: "as planned"}[p.BudgetMeasured]))
	}
	s.heading("The experiment")
	s.field("Target", e.Target)
	s.field("Owner", e.Owner)
	s.field("Hypothesis", e.Hypothesis)
	s.field("Attack", e.Attack)
	s.field("Magnitude", e.Magnitude)
	if e.Radius != nil {
		s.field("Traffic share", sharePercent(e.Radius.TrafficShare))
		s.field("Duration", blastMinutes(e.Radius.DurationMin))
	}
	if e.AbortIf != "" {
		s.field("Abort criteria", report.Code(e.AbortIf))
	}
	s.heading("Did the hypothesis hold?")
	s.paragraph(map[string]string{"yes": "Yes. ", "no": "No. ", "unknown": "Not known. "}[p.Held] + p.Reason)
	s.heading("Timeline")
	var rows [][]string
	for _, moment := range p.Timeline {
		rows = append(rows, []string{moment.When, moment.What})
	}
	s.table([]string{"When", "What"}, rows)
	for _, chart := range p.Charts {
		s.heading("Chart of " + report.Code(chart.Metric))
		if chart.Limits != "" {
			s.paragraph(chart.Limits)
		}
		s.block(chartLines(chart))
	}
	s.heading("Follow-ups")
	s.paragraph("This review is blameless: it asks what the system allowed, not who acted. Tick a follow-up when it has shipped.")
	for _, followUp := range p.FollowUps {
		s.task(followUp.Text, followUp.Shipped)
	}
	return s.done()
}

func chartLines(chart report.Chart) []string {
	const barWidth = 40
	top, whenWidth, phaseWidth := math.SmallestNonzeroFloat64, 0, 0
	for _, point := range chart.Points {
		top, whenWidth, phaseWidth = max(top, math.Abs(point.Value)), max(whenWidth, len(point.When)), max(phaseWidth, len(point.Phase))
	}
	var lines []string
	for _, point := range chart.Points {
		bar := strings.Repeat("█", int(math.Round(math.Abs(point.Value)/top*barWidth)))
		lines = append(lines, fmt.Sprintf("%-*s %-*s │%s %s", whenWidth, oneLine(point.When), phaseWidth, oneLine(point.Phase), bar, oneLine(point.Label)))
	}
	return lines
}

// BlameWarnings quotes each line that points at a person, with another way to put it.
func BlameWarnings(blame []report.Blame) string {
	var out strings.Builder
	for _, b := range blame {
		fmt.Fprintf(&out, "warning: %s lays blame (%q):\n  > %s\n  %s\n", b.Where, b.Phrase, oneLine(b.Text), b.Rewording)
	}
	return out.String()
}
