package render

import (
	"fmt"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/report"
)

// CheckText shows the verdict on a history on a terminal.
func CheckText(c *report.Check, style Style) string { return checkSheet(&sheet{style: style}, c) }

// CheckMarkdown is the verdict on a history as a document.
func CheckMarkdown(c *report.Check) string { return checkSheet(&sheet{markdown: true}, c) }

func checkTitle(c *report.Check) string {
	promise := c.Checker
	if c.Model != "" {
		promise += ", " + c.Model
	}
	return fmt.Sprintf("%s (%s)", strings.ToUpper(c.Verdict), promise)
}

func checkSheet(s *sheet, c *report.Check) string {
	s.title(checkTitle(c))
	s.paragraph(c.Reason)
	if len(c.Violation) > 0 {
		var rows [][]string
		for _, o := range c.Violation {
			rows = append(rows, []string{map[bool]string{true: "✗"}[o.Culprit], fmt.Sprintf("line %d", o.Line), historyInterval(c, o), historySentence(o)})
		}
		s.gap()
		s.table([]string{"", "Where", "When", "What"}, rows)
	}
	s.gap()
	s.field("Operations", fmt.Sprintf("%s, of which %d failed and %d timed out", groupedDigits(int64(c.Operations)), c.Failed, c.TimedOut))
	for _, f := range c.Faults[:min(len(c.Faults), 10)] {
		s.field("Fault "+report.Code(f.Name), map[bool]string{true: "landed: " + f.Evidence, false: "never shown to land"}[f.Landed])
	}
	for _, note := range c.Notes {
		s.field("Note", note)
	}
	return s.done()
}

// historyInterval counts from the first operation shown.
func historyInterval(c *report.Check, o report.HistoryOp) string {
	since := func(t int64) string {
		if t -= c.Violation[0].Invoke; c.Untimed || t == 0 {
			return fmt.Sprint(t)
		}
		return time.Duration(t).String()
	}
	if o.Complete == nil {
		return "from " + since(o.Invoke)
	}
	return since(o.Invoke) + " to " + since(*o.Complete)
}

func historySentence(o report.HistoryOp) string {
	text := report.Code(o.Call)
	if o.Process != "" {
		text = "process " + o.Process + ": " + text
	}
	switch o.Outcome {
	case report.OpTimedOut:
		text += " timed out, so may have happened"
	case report.OpFailed:
		text += " failed"
	}
	if o.ID == fmt.Sprint(o.Line) {
		o.ID = ""
	}
	var details []string
	for _, d := range [][2]string{{"id", o.ID}, {"key", o.Key}, {"tenant", o.Tenant}, {"node", o.Node}, {"epoch", o.Epoch}, {"error", o.Error}} {
		if d[1] != "" {
			details = append(details, fmt.Sprintf("%s %.80s", d[0], d[1]))
		}
	}
	if len(details) > 0 {
		text += " (" + strings.Join(details, ", ") + ")"
	}
	return text
}
