package answer

import (
	"path"
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/org/dtplan-action/analysis/internal/listing"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// spot is where a quotation was found.
type spot struct {
	*listing.Listing
	row int
	// closeness is how much the change has to do with it.
	closeness closeness
}

type closeness int

const (
	elsewhere closeness = iota
	inChangedUnit
	onChangedLine
)

var (
	// A sentence may run over several lines of a comment.
	commentMarks = regexp.MustCompile(`(?m)^\s*(//[/!]?|/?\*+|#+|--|>)`)
	markup       = strings.NewReplacer("*", "", "`", "", "_", "")
	diffMarks    = regexp.MustCompile(`(?m)^[+-]`)
)

func squeezeProse(text string) string {
	return report.Squeeze(markup.Replace(commentMarks.ReplaceAllString(text, "")))
}

// find looks a quotation up, in the head and then among the removed lines. Of several places it takes the one that is
// closest to the change, and of those the closest to near.
func (c *checker) find(q report.Quotation, squeeze func(string) string, near *spot) *spot {
	l := c.files.File(path.Clean(q.File))
	if l == nil {
		return nil
	}
	for _, quote := range []string{q.Quote, diffMarks.ReplaceAllString(q.Quote, "")} {
		// A brace or a lone name is everywhere, and shows nothing.
		const shortest = 5
		if quote = squeeze(quote); len(quote) < shortest || !strings.ContainsFunc(quote, unicode.IsLetter) {
			continue
		}
		var best *spot
		for _, found := range append(occurrences(l, quote, squeeze, listing.Removed), occurrences(l, quote, squeeze, listing.Added)...) {
			if best == nil || found.closeness > best.closeness || found.closeness == best.closeness && found.gap(near) < best.gap(near) {
				best = &found
			}
		}
		if best != nil {
			return best
		}
	}
	return nil
}

func (s spot) gap(near *spot) int {
	if near == nil || near.Listing != s.Listing {
		return 0
	}
	return max(s.row-near.row, near.row-s.row)
}

// occurrences searches one side of a file: the rows without a mark.
func occurrences(l *listing.Listing, quote string, squeeze func(string) string, without byte) (found []spot) {
	var text strings.Builder
	ends := make([]int, len(l.Rows))
	for i, row := range l.Rows {
		if row.Mark != without {
			text.WriteString(squeeze(row.Text))
		}
		ends[i] = text.Len()
	}
	rowOf := func(offset int) int { return sort.SearchInts(ends, offset+1) }
	const most = 100
	for start := 0; len(found) < most; {
		at := strings.Index(text.String()[start:], quote)
		if at < 0 {
			break
		}
		first, last := rowOf(start+at), rowOf(start+at+len(quote)-1)
		s, u := spot{Listing: l, row: first}, l.UnitAt(first)
		if changed := slices.IndexFunc(l.Rows[first:last+1], func(r listing.Row) bool { return r.Mark != listing.Kept && r.Mark != without }); changed >= 0 {
			s.row, s.closeness = first+changed, onChangedLine
		} else if l.Changed(u.From, u.To) {
			s.closeness = inChangedUnit
		}
		found, start = append(found, s), start+at+len(quote)
	}
	return found
}

func (s spot) removed() bool { return s.Rows[s.row].Mark == listing.Removed }

// function is the head's function at the spot, or nil.
func (s spot) function() *syntax.Func { return s.UnitAt(s.row).Func }

// inHead is the spot's line, or for a removed one, the line that takes its place.
func (s spot) inHead() report.Evidence {
	last := s.Rows[len(s.Rows)-1]
	if last.Mark == listing.Removed {
		last.Head--
	}
	e := report.Evidence{File: s.Path, Line: max(min(s.Rows[s.row].Head, last.Head), 1)}
	if f := s.function(); f != nil {
		e.Function, e.Line = f.FullName(), min(e.Line, f.EndLine)
	}
	return e
}

func (s spot) evidence() report.Evidence {
	e := s.inHead()
	if s.removed() {
		e.File, e.Line, e.Base = s.Old, s.Rows[s.row].Base, true
	}
	return e
}

func (s spot) place() report.Place { return report.Place{File: s.Path, Line: s.inHead().Line} }
