package listing

import (
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

// Unit is rows that are read together: a function with its comment, or else a block between blank lines.
type Unit struct {
	// From and To index the rows, To being one past the last.
	From, To int
	// Func is nil for a block.
	Func *syntax.Func
	// Declares holds the names that the unit defines.
	Declares []string
}

var (
	preamble = regexp.MustCompile(`^\s*(//|/\*|\*|#|@|--)`)
	// What a block defines in a language with no parser, as in "def fetch", "CREATE TABLE jobs" or "int fetch(".
	definition = regexp.MustCompile(`(?i)^(?:.*?\b(?:def|defp|fun|fn|func|function|class|struct|module|message|table|name:)\s+(?:self\.|if not exists )?(\w+)|[\w\s*:<>]*?(\w+)\()`)
)

// Units divides all the rows, in order.
func (l *Listing) Units() []Unit {
	if l.units != nil || len(l.Rows) == 0 {
		return l.units
	}
	var parsed *syntax.File
	if syntax.LanguageOf(l.Path) != "" {
		// A file that does not parse is divided like one in an unknown language.
		parsed, _ = l.head.File(l.Path)
	}
	if parsed == nil {
		l.divide(0, len(l.Rows), true)
		l.guessNames()
		return l.units
	}
	next := 0
	for _, f := range slices.SortedStableFunc(slices.Values(parsed.Funcs), func(a, b *syntax.Func) int { return a.Line - b.Line }) {
		from, to := l.RowAt(f.Line), l.RowAt(f.EndLine)+1
		if from < next || to <= from {
			continue
		}
		for from > next && (preamble.MatchString(l.Rows[from-1].Text) || l.Rows[from-1].Mark == Removed && l.Rows[from].Mark == Added) {
			from--
		}
		// Without a closing brace, the lines that a function loses at its end come after its last.
		for to < len(l.Rows) && l.Rows[to].Mark == Removed && indent(l.Rows[to].Text) > indent(l.Rows[l.RowAt(f.Line)].Text) {
			to++
		}
		l.divide(next, from, true)
		l.units, next = append(l.units, Unit{from, to, f, []string{f.Name}}), to
	}
	l.divide(next, len(l.Rows), true)
	declare := func(name string, line int) {
		u := &l.units[l.unitIndex(l.RowAt(line))]
		u.Declares = append(u.Declares, name)
	}
	for _, t := range parsed.Types {
		declare(t.Name, t.Line)
	}
	for _, v := range parsed.Vars {
		declare(v.Name, v.Line)
	}
	return l.units
}

// RowAt returns the index of a line of the head, or of the last row.
func (l *Listing) RowAt(line int) int {
	return max(sort.Search(len(l.Rows), func(i int) bool { return l.Rows[i].Head > line })-1, 0)
}

// UnitAt returns the unit that holds a row.
func (l *Listing) UnitAt(row int) Unit { return l.Units()[l.unitIndex(row)] }

func (l *Listing) unitIndex(row int) int {
	return sort.Search(len(l.units), func(i int) bool { return l.units[i].To > row })
}

// divide cuts where a blank line is followed by one at the margin. What is still long, such as a class, is cut at the
// least indented such lines.
func (l *Listing) divide(from, to int, outermost bool) {
	const long = 80
	var cuts []int
	least := 0
	for i := from + 1; i < to && (outermost || to-from > long); i++ {
		depth := indent(l.Rows[i].Text)
		if depth < 0 || indent(l.Rows[i-1].Text) >= 0 || outermost && depth > 0 {
			continue
		}
		if cuts == nil || depth < least {
			cuts, least = []int{i}, depth
		} else if depth == least {
			cuts = append(cuts, i)
		}
	}
	if cuts == nil && !outermost {
		if from < to {
			l.units = append(l.units, Unit{From: from, To: to})
		}
		return
	}
	for _, cut := range append(cuts, to) {
		l.divide(from, cut, false)
		from = cut
	}
}

// indent is -1 for a blank line.
func indent(text string) int {
	return strings.IndexFunc(text, func(r rune) bool { return r != ' ' && r != '\t' })
}

func (l *Listing) guessNames() {
	const opening = 8
	for i, u := range l.units {
		for _, row := range l.Rows[u.From:min(u.From+opening, u.To)] {
			if m := definition.FindStringSubmatch(row.Text); m != nil && l.Role != Prose {
				l.units[i].Declares = []string{m[1] + m[2]}
				break
			}
		}
	}
}
