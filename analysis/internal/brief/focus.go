package brief

import (
	"cmp"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/listing"
	"github.com/org/dtplan-action/internal/report"
)

// However large a change is, this much is kept for the code and the tests around it.
const contextRoom = 30_000

// takeChange shows the diff, and then each changed function whole.
func (s *selection) takeChange() {
	for _, l := range s.Files.Changed {
		for _, u := range l.Units() {
			if l.Role != listing.Prose && l.Role != listing.Test && l.Changed(u.From, u.To) {
				s.focus = append(s.focus, part{s.sheet(l), u})
			}
		}
	}
	s.takeSourceDiffs()
	s.takeDiffs(20_000, func(l *listing.Listing) bool { return l.Role == listing.Prose && !l.Deleted })
	s.takeDiffs(15_000, func(l *listing.Listing) bool { return l.Role == listing.Data && !l.Deleted })
	s.takeDiffs(15_000, func(l *listing.Listing) bool { return l.Role == listing.Source && l.Deleted })
	s.takeAsked()
	s.allow(Limit, contextRoom)
	// Half of a thousand-line function says no more than its diff does.
	const longestUnit, around = 25_000, 30
	for _, p := range s.focus {
		if p.Role != listing.Source || p.Deleted || p.size(p.From, p.To) <= longestUnit && s.take(p.sheet, p.From, p.To) {
			continue
		}
		for i := p.From; i < p.To; i++ {
			if p.Rows[i].Mark != listing.Kept && p.shown[i] {
				s.take(p.sheet, max(i-around, p.From), min(i+around, p.To))
			}
		}
		if p.Func != nil && p.size(p.From, p.To) > 0 {
			s.misfits = append(s.misfits, p.Path+": the rest of "+p.Func.FullName())
		}
	}
}

func (s *selection) takeSourceDiffs() {
	s.takeDiffs(Limit, func(l *listing.Listing) bool { return l.Role == listing.Source && !l.Deleted })
}

// takeDiffs starts with the smallest, so that one large file cannot crowd out ten others.
func (s *selection) takeDiffs(most int, wanted func(*listing.Listing) bool) {
	const around = 3
	var sheets []*sheet
	sizes := map[*sheet]int{}
	for _, l := range s.Files.Changed {
		if sh := s.sheet(l); wanted(l) {
			sheets, sizes[sh] = append(sheets, sh), sh.hiddenChanges()
		}
	}
	slices.SortStableFunc(sheets, func(a, b *sheet) int { return sizes[a] - sizes[b] })
	s.allow(most, min(contextRoom, s.room/3))
	for _, sh := range sheets {
		if sizes[sh] == 0 {
			// Only its name changes.
			s.take(sh, 0, 0)
		}
		for i, row := range sh.Rows {
			if row.Mark != listing.Kept && !s.take(sh, i-around, i+around+1) {
				break
			}
		}
	}
}

func (s *selection) takeAsked() {
	s.allow(80_000, contextRoom/2)
	for _, file := range s.Asked[:min(len(s.Asked), MostFiles)] {
		if l := s.Files.File(file); l == nil {
			s.misfits = append(s.misfits, "a file that was asked for is absent, or is not to be shown")
		} else if !s.take(s.sheet(l), 0, len(l.Rows)) {
			s.misfits = append(s.misfits, file+": it was asked for, and is too long")
		}
	}
}

// takeGaps shows a project's least tested promises, each with its code, and the code of the rules' findings.
func (s *selection) takeGaps() {
	s.takeAsked()
	var places []report.Place
	for _, c := range widest(s.Plan) {
		places = append(places, c.Source)
		if at := slices.IndexFunc(s.Plan.Hypotheses, func(h report.Hypothesis) bool { return slices.Contains(h.Claims, c.ID) }); at >= 0 {
			places = append(places, placeOf(s.Plan.Hypotheses[at]))
		}
	}
	for _, h := range s.Plan.Risks() {
		places = append(places, placeOf(h))
	}
	s.allow(60_000, contextRoom)
	for _, place := range places {
		if l := s.Files.File(place.File); l != nil && len(l.Rows) > 0 {
			s.takeFocus(part{s.sheet(l), l.UnitAt(l.RowAt(place.Line))})
		}
	}
	if slices.ContainsFunc(s.focus, func(p part) bool { return p.Role == listing.Source }) {
		return
	}
	// No promise could be tied to code, as in a language with no parser. The code nearest the root stands in.
	paths := slices.SortedStableFunc(slices.Values(s.Paths), func(a, b string) int { return cmp.Compare(distance(".", a), distance(".", b)) })
	paths = slices.DeleteFunc(paths, func(file string) bool { return listing.RoleOf(file) != listing.Source })
	for _, file := range paths[:min(len(paths), mostParsed)] {
		if l := s.Files.File(file); l != nil {
			for _, u := range l.Units() {
				s.takeFocus(part{s.sheet(l), u})
			}
		}
	}
}

func placeOf(h report.Hypothesis) report.Place {
	return report.Place{File: h.Evidence[0].File, Line: h.Evidence[0].Line}
}

func (s *selection) takeFocus(p part) {
	if s.take(p.sheet, p.From, p.To) && p.Role != listing.Prose {
		s.focus = append(s.focus, p)
	}
}
