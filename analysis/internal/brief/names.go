package brief

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/listing"
)

// names weighs the names through which other code is tied to the focus. Callers, callees and the other users of a
// field, a table or a key all share a rare name with it, in any language, so one search finds them all.
type names map[string]float64

var commentLine = regexp.MustCompile(`^\s*(//|/\*|\* |# |-- )`)

// words yields each identifier of a line, and whether it looks like more than a local variable.
func words(text string) iter.Seq2[string, bool] {
	inWord := func(c byte) bool { return c == '_' || c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' }
	return func(yield func(string, bool) bool) {
		const shortest = 3
		for end := 0; end < len(text); end++ {
			start, marked := end, false
			for ; end < len(text) && inWord(text[end]); end++ {
				marked = marked || text[end] >= 'A' && text[end] <= '_'
			}
			if end-start < shortest {
				continue
			}
			marked = marked || start > 0 && strings.IndexByte(".>:@#", text[start-1]) >= 0 || end < len(text) && text[end] == '('
			if !yield(text[start:end], marked) {
				return
			}
		}
	}
}

func (n names) raise(name string, weight float64) { n[name] = max(n[name], weight) }

// namesOf puts a changed function's own name first, since its callers are the likeliest to be surprised; then the
// names on its changed lines; then those on its other lines.
func namesOf(focus []part) names {
	const own, changed, other = 2.0, 1.0, 0.3
	n := names{}
	for _, p := range focus {
		// The other fields of a struct, or the other imports, are no part of a change to one.
		onlyChanged := p.Func == nil && p.Changed(p.From, p.To)
		for _, row := range p.Rows[p.From:p.To] {
			weight := changed
			if row.Mark == listing.Kept {
				weight = other
			}
			if row.Mark == listing.Kept && onlyChanged || commentLine.MatchString(row.Text) {
				continue
			}
			for word, shared := range words(row.Text) {
				if shared || p.Func == nil {
					n.raise(word, weight)
				}
			}
		}
		if p.Func != nil {
			n.raise(p.Func.Name, own)
			n.raise(p.Func.Owner, changed)
		}
	}
	return n
}

// mentions lists, in order, the names that some rows hold.
func (n names) mentions(rows []listing.Row) []string {
	found := map[string]bool{}
	for _, row := range rows {
		for word := range words(row.Text) {
			if n[word] > 0 {
				found[word] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// tie is a part with what ties it to the focus.
type tie struct {
	part
	score float64
	// best is the name that counts for most.
	best string
}

// rank orders the units of some files. A name counts for less the more units hold it, and its definition for more than
// a use. A long unit must share more to be worth its size.
func (n names) rank(sheets []*sheet, nearness func(file string) float64) []tie {
	var ties []tie
	var held [][]string
	uses, definitions := map[string]float64{}, map[string]float64{}
	for _, sh := range sheets {
		for _, u := range sh.Units() {
			mentioned := n.mentions(sh.Rows[u.From:u.To])
			for _, name := range mentioned {
				uses[name]++
			}
			for _, name := range u.Declares {
				definitions[name]++
			}
			ties, held = append(ties, tie{part: part{sh, u}}), append(held, mentioned)
		}
	}
	const definition, usualSize = 1.5, 2000
	for i := range ties {
		t, most := &ties[i], 0.0
		for _, name := range held[i] {
			worth := n[name] / uses[name]
			if slices.Contains(t.Declares, name) {
				worth = definition * n[name] / definitions[name]
			}
			// The conversion stops a fused multiplication, whose result would differ between processors.
			if t.score += float64(worth); worth > most {
				most, t.best = worth, name
			}
		}
		t.score *= nearness(t.Path) / math.Sqrt(1+float64(t.size(t.From, t.To))/usualSize)
	}
	ties = slices.DeleteFunc(ties, func(t tie) bool { return t.score == 0 })
	slices.SortStableFunc(ties, func(a, b tie) int { return cmp.Compare(b.score, a.score) })
	return ties
}

// distance counts the steps from a folder to that of a file.
func distance(dir, file string) int {
	steps := func(dir string) []string {
		return slices.DeleteFunc(strings.Split(dir, "/"), func(name string) bool {
			// Tests often lie in a tree that mirrors the sources.
			return name == "." || name == "main" || name == "test" || name == "tests" || name == "src"
		})
	}
	a, b := steps(dir), steps(path.Dir(file))
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	return len(a) + len(b)
}
