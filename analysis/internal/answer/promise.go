package answer

import (
	"cmp"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/claim"
	"github.com/org/dtplan-action/analysis/internal/listing"
	"github.com/org/dtplan-action/internal/report"
)

// promise finds a promise in the head. One that the change removes is no longer made.
func (c *checker) promise(p report.Promise) (made report.Claim, found bool) {
	made = report.Claim{Text: tidy(commentMarks.ReplaceAllString(p.Quote, ""), longestText), Category: among("categories", p.Category), Origin: "comment"}
	s := c.find(report.Quotation{File: p.File, Quote: p.Quote}, squeezeProse, nil)
	if s == nil || s.removed() {
		return made, false
	}
	switch made.Source = s.place(); s.Role {
	case listing.Prose:
		made.Origin = "document"
	case listing.Test:
		made.Origin = "test"
	}
	if whole, line, found := c.sentence(s, made.Text); found {
		made.Text, made.Source.Line = tidy(whole, longestText), line
	}
	return made, true
}

// sentence widens a quotation, since half a sentence may promise more than the whole does.
func (c *checker) sentence(s *spot, quote string) (whole string, line int, found bool) {
	if s.Role == listing.Prose {
		text, _ := c.files.Head.Text(s.Path)
		return claim.WholeInDocument(s.Path, text, quote)
	}
	if f := s.function(); f != nil {
		if whole, line, found = claim.WholeInComment(f.Doc, f.DocLine, quote); found {
			return whole, line, true
		}
	}
	comment, first := s.comment()
	return claim.WholeInComment(comment, first, quote)
}

// comment returns the head's lines of comment around the spot, without their markers.
func (s spot) comment() (text string, first int) {
	within := func(row int) bool {
		return row >= 0 && row < len(s.Rows) && (s.Rows[row].Mark == listing.Removed || commentMarks.MatchString(s.Rows[row].Text))
	}
	row := s.row
	for within(row - 1) {
		row--
	}
	var lines []string
	for ; within(row); row++ {
		if r := s.Rows[row]; r.Mark != listing.Removed {
			first = cmp.Or(first, r.Head)
			lines = append(lines, strings.TrimSpace(commentMarks.ReplaceAllString(strings.TrimSuffix(r.Text, "*/"), "")))
		}
	}
	return strings.Join(lines, "\n"), first
}
