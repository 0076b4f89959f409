package brief

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/listing"
	"github.com/org/dtplan-action/internal/syntax"
)

const (
	longestLine = 600
	// gapSize is the most that a line of "@@" takes.
	gapSize = 100
)

// sheet is a file with the rows that the brief shows.
type sheet struct {
	*listing.Listing
	language syntax.Language
	shown    []bool
	started  bool
}

// part is a unit of a file.
type part struct {
	*sheet
	listing.Unit
}

// selection is a brief's material in the making. Whatever is taken first is sure of its room.
type selection struct {
	Input
	sheets map[string]*sheet
	// room counts the bytes that are left, and allowance those that the present step may take.
	room, allowance int
	// focus holds the code that the brief is about.
	focus []part
	// misfits describes what should have been shown, and had no room.
	misfits     []string
	nearbyTests []string
}

func (s *selection) sheet(l *listing.Listing) *sheet {
	if s.sheets[l.Path] == nil {
		s.sheets[l.Path] = &sheet{Listing: l, language: syntax.LanguageOf(l.Path), shown: make([]bool, len(l.Rows))}
	}
	return s.sheets[l.Path]
}

// allow starts a step that may take that many bytes, and must leave that many to later ones.
func (s *selection) allow(most, reserved int) { s.allowance = min(most, s.room-reserved) }

// take shows all of these rows, or none.
func (s *selection) take(sh *sheet, from, to int) bool {
	from, to = max(from, 0), min(to, len(sh.Rows))
	cost := sh.size(from, to)
	if cost > 0 && !slices.Contains(sh.shown[max(from-1, 0):min(to+1, len(sh.Rows))], true) {
		cost += gapSize
	}
	if !sh.started {
		cost += len(sh.heading()) + gapSize
	}
	if cost > max(s.allowance, 0) {
		return false
	}
	s.room, s.allowance, sh.started = s.room-cost, s.allowance-cost, true
	for i := from; i < to; i++ {
		sh.shown[i] = true
	}
	return true
}

// size counts the bytes of the rows that are not shown yet.
func (sh *sheet) size(from, to int) (size int) {
	for i := from; i < to; i++ {
		if !sh.shown[i] {
			size += len(shorten(sh.Rows[i].Text, longestLine)) + len("+\n")
		}
	}
	return size
}

func shorten(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most-len("…")], "") + "…"
}

func (sh *sheet) hiddenChanges() (hidden int) {
	for i, row := range sh.Rows {
		if row.Mark != listing.Kept && !sh.shown[i] {
			hidden++
		}
	}
	return hidden
}

func (sh *sheet) heading() string {
	state := ""
	switch {
	case sh.Deleted:
		state = " (deleted)"
	case sh.Old == "":
		state = " (new)"
	case sh.Old != sh.Path:
		state = " (renamed from " + spell(sh.Old) + ")"
	}
	return "\n### " + spell(sh.Path) + state + "\n"
}

// spell keeps a file's name on one line.
func spell(file string) string {
	quoted := strconv.Quote(file)
	return quoted[1 : len(quoted)-1]
}

var sections = []string{"What the change does", "Documents", "Code", "Tests and their helpers"}

func (s *selection) section(sh *sheet) int {
	switch {
	case sh.Role == listing.Test:
		return 3
	case slices.Contains(s.Files.Changed, sh.Listing):
		return 0
	case sh.Role == listing.Prose:
		return 1
	}
	return 2
}

func (s *selection) write(out *strings.Builder) {
	sheets := slices.DeleteFunc(slices.Collect(maps.Values(s.sheets)), func(sh *sheet) bool { return !sh.started })
	slices.SortFunc(sheets, func(a, b *sheet) int { return strings.Compare(a.Path, b.Path) })
	slices.SortStableFunc(sheets, func(a, b *sheet) int { return s.section(a) - s.section(b) })
	for i, sh := range sheets {
		if i == 0 || s.section(sheets[i-1]) != s.section(sh) {
			fmt.Fprintf(out, "\n## %s\n", sections[s.section(sh)])
		}
		sh.write(out)
	}
}

// write gives no line numbers. A model needs none, and a brief then stays the same when distant lines come or go.
func (sh *sheet) write(out *strings.Builder) {
	out.WriteString(sh.heading())
	for i, row := range sh.Rows {
		if !sh.shown[i] {
			continue
		}
		if i > 0 && !sh.shown[i-1] {
			out.WriteString(shorten("@@"+sh.whereabouts(i), gapSize-1) + "\n")
		}
		out.WriteString(string(row.Mark) + shorten(row.Text, longestLine) + "\n")
	}
	if len(sh.Rows) > 0 && !sh.shown[len(sh.Rows)-1] {
		out.WriteString("@@\n")
	}
}

// whereabouts names the function at a row, unless the row's own text will.
func (sh *sheet) whereabouts(row int) string {
	if u := sh.UnitAt(row); u.Func != nil && (u.From < row || u.Func.Owner != "") {
		return " " + spell(u.Func.FullName())
	}
	return ""
}
