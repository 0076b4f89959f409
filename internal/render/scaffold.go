package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

// ScaffoldText shows on a terminal what was written, and the cases that need a look.
func ScaffoldText(doc *report.Scaffold, style Style) string {
	return scaffoldSheet(&sheet{style: style}, doc)
}

// ScaffoldMarkdown is the same as a document, with every case.
func ScaffoldMarkdown(doc *report.Scaffold) string { return scaffoldSheet(&sheet{markdown: true}, doc) }

var caseHeadings = [][2]string{
	{report.CasePanicked, "Crashes"}, {report.CaseHung, "Hangs"}, {report.CaseUnrecorded, "Not recorded"},
}

func scaffoldSheet(s *sheet, doc *report.Scaffold) string {
	s.title("Wrote " + report.Code(doc.Path))
	if doc.Style == "api" {
		c := doc.Cases[0]
		s.field("Request", shortCode(c.Call))
		s.field(map[bool]string{true: "Crash", false: "Response"}[c.Outcome == report.CasePanicked], shortCode(c.Result)+casePlace(c))
	} else {
		scaffoldCases(s, doc)
	}
	s.gap()
	for _, note := range doc.Notes {
		s.paragraph(note)
	}
	if doc.Passes {
		s.paragraph("It passes, but it records what the code does today, right or wrong. Check what is marked REVIEW.")
	} else {
		s.paragraph(doc.Problem)
	}
	if doc.Output != "" {
		s.block(strings.Split(doc.Output, "\n"))
	}
	s.paragraph("Run it with: " + report.Code(doc.Command))
	return s.done()
}

func scaffoldCases(s *sheet, doc *report.Scaffold) {
	byOutcome := map[string][]report.ScaffoldCase{}
	var doubted []report.ScaffoldCase
	for _, c := range doc.Cases {
		if byOutcome[c.Outcome] = append(byOutcome[c.Outcome], c); c.Doubt != "" {
			doubted = append(doubted, c)
		}
	}
	returned, rejected := len(byOutcome[report.CaseReturned]), len(byOutcome[report.CaseRejected])
	s.paragraph(fmt.Sprintf("%d cases for %s: %d with a result, %d with an error, %d skipped.",
		len(doc.Cases), report.Code(doc.Function), returned, rejected, len(doc.Cases)-returned-rejected))
	for _, heading := range caseHeadings {
		caseList(s, heading[1], byOutcome[heading[0]])
	}
	caseList(s, "Doubtful", doubted)
	if s.markdown {
		var rows [][]string
		for _, c := range doc.Cases {
			rows = append(rows, []string{c.Name, shortCode(c.Call), c.Outcome, shortCode(c.Result)})
		}
		s.heading("All cases")
		s.table([]string{"Case", "Call", "Outcome", "Result"}, rows)
	}
}

// caseList shows one case for each place, or else each result, since many inputs often meet one fault.
func caseList(s *sheet, heading string, cases []report.ScaffoldCase) {
	if len(cases) == 0 {
		return
	}
	s.heading(heading)
	fault := func(c report.ScaffoldCase) string { return cmp.Or(c.Place, c.Doubt, c.Result) }
	alike := map[string]int{}
	for _, c := range cases {
		alike[fault(c)]++
	}
	for _, c := range cases {
		n := alike[fault(c)]
		if n == 0 {
			continue
		}
		text := shortCode(c.Call) + ": " + shortCode(c.Result) + casePlace(c)
		if c.Doubt != "" {
			text += "; " + c.Doubt
		}
		if delete(alike, fault(c)); n > 1 {
			text += fmt.Sprintf(" (and %d more like it)", n-1)
		}
		s.item(text)
	}
}

func casePlace(c report.ScaffoldCase) string {
	if c.Place == "" {
		return ""
	}
	return ", at " + report.Code(c.Place)
}

func shortCode(text string) string {
	const longest = 160
	return report.Code(report.Clip(text, longest))
}
