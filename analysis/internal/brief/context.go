package brief

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/listing"
	"github.com/org/dtplan-action/internal/syntax"
)

// How many of the nearest files are searched, and how many of those with most names are parsed. Together they stay
// within the requests that one plan may make to GitHub.
const (
	mostSources, mostTests, mostDocuments = 250, 100, 60
	mostParsed                            = 50
)

// search finds what surrounds the focus.
type search struct {
	*selection
	names names
	// folders holds those of the focus, and imported the words of its files' imports.
	folders  []string
	imported map[string]bool
}

// takeContext shows, in order of worth: what the documents say, the code that is tied to the focus, and how to test it.
func (s *selection) takeContext() {
	f := &search{selection: s, names: namesOf(s.focus), imported: map[string]bool{}}
	// A small change gets a small brief.
	taken := 10_000 + materialRoom - s.room
	var files []*sheet
	for _, p := range s.focus {
		if p.Role == listing.Source && !p.Deleted && !slices.Contains(files, p.sheet) {
			files = append(files, p.sheet)
		}
	}
	s.allow(6000, contextRoom/2)
	for _, sh := range files[:min(len(files), mostParsed)] {
		f.folders = append(f.folders, path.Dir(sh.Path))
		for _, row := range sh.Rows[:s.takeImports(sh)] {
			for word := range words(row.Text) {
				f.imported[word] = true
			}
		}
	}
	f.folders = slices.Compact(slices.Sorted(slices.Values(f.folders)))
	f.takeDocuments()
	s.allow(min(2*taken, 70_000), contextRoom/2)
	f.takeTies(f.names.rank(f.nearest(listing.Source, mostSources), f.nearness))
	s.takeDiffs(25_000, func(l *listing.Listing) bool { return l.Role == listing.Test && !l.Deleted })
	f.takeTests()
	s.allow(25_000, 0)
	for _, sh := range files {
		const short = 8000
		if sh.size(0, len(sh.Rows)) <= short {
			s.take(sh, 0, len(sh.Rows))
		}
	}
}

// takeImports shows what comes before a file's first definition, without its licence, and returns where that ends.
func (s *selection) takeImports(sh *sheet) int {
	const longest = 70
	from := slices.IndexFunc(sh.Rows, func(row listing.Row) bool {
		return strings.HasPrefix(row.Text, "//go:build") || len(strings.TrimSpace(row.Text)) > 2 && !commentLine.MatchString(row.Text)
	})
	to := min(len(sh.Rows), from+longest)
	if first := slices.IndexFunc(sh.Units(), func(u listing.Unit) bool { return u.Func != nil }); first >= 0 {
		to = min(to, sh.Units()[first].From)
	}
	if from >= 0 && from < to {
		s.take(sh, from, to)
	}
	return to
}

// steps counts an imported package as next door.
func (f *search) steps(file string) int {
	least := len(file)
	if f.imported[path.Base(path.Dir(file))] || f.imported[strings.TrimSuffix(path.Base(file), path.Ext(file))] {
		least = 1
	}
	for _, dir := range f.folders {
		least = min(least, distance(dir, file))
	}
	return least
}

func (f *search) nearness(file string) float64 { return 3 / float64(3+f.steps(file)) }

// nearest returns the files of one role that have most in common with the focus, the changed ones among them.
func (f *search) nearest(role listing.Role, most int) []*sheet {
	steps := map[string]int{}
	for _, file := range f.Paths {
		if listing.RoleOf(file) == role && (role == listing.Prose || f.sameLanguage(file)) {
			steps[file] = f.steps(file)
		}
	}
	paths := slices.SortedFunc(maps.Keys(steps), func(a, b string) int { return cmp.Or(steps[a]-steps[b], strings.Compare(a, b)) })
	var sheets []*sheet
	held, holders := map[*sheet][]string{}, map[string]float64{}
	for _, file := range paths[:min(len(paths), most)] {
		if l := f.Files.File(file); l != nil {
			sh := f.sheet(l)
			sheets, held[sh] = append(sheets, sh), f.names.mentions(l.Rows)
			for _, name := range held[sh] {
				holders[name]++
			}
		}
	}
	scores := map[*sheet]float64{}
	for _, sh := range sheets {
		for _, name := range held[sh] {
			scores[sh] += f.names[name] / holders[name]
		}
		scores[sh] *= f.nearness(sh.Path)
	}
	slices.SortStableFunc(sheets, func(a, b *sheet) int { return cmp.Compare(scores[b], scores[a]) })
	return sheets[:min(len(sheets), mostParsed)]
}

// sameLanguage holds for any file in a language with no parser, since SQL and Lua serve code in all the others.
func (f *search) sameLanguage(file string) bool {
	language := syntax.LanguageOf(file)
	return language == "" || slices.ContainsFunc(f.focus, func(p part) bool {
		return p.Role == listing.Source && (p.language == language || p.language == "")
	})
}

func (f *search) takeTies(ties []tie) {
	// Below this, a unit shares only names that most of the code has.
	const slight, longestUnit, around = 0.06, 7000, 10
	var missed int
	for _, t := range ties {
		switch {
		case t.score < slight:
		case t.size(t.From, t.To) <= longestUnit:
			if !f.take(t.sheet, t.From, t.To) && t.Func != nil && missed < mostMissed {
				missed, f.misfits = missed+1, append(f.misfits, t.Path+": "+t.Func.FullName()+", which is related")
			}
		default:
			times := 0
			for i := t.From; i < t.To && times < 3; i++ {
				if !t.shown[i] && strings.Contains(t.Rows[i].Text, t.best) {
					f.take(t.sheet, max(i-around, t.From), min(i+2*around, t.To))
					times++
				}
			}
		}
	}
}

const mostMissed = 10

// takeDocuments shows how the README begins, and the paragraphs that name the code.
func (f *search) takeDocuments() {
	f.allow(1500, contextRoom/2)
	if readme := f.Files.File("README.md"); readme != nil {
		for _, u := range readme.Units() {
			// Badges and markup open with a bracket.
			if !strings.ContainsAny(readme.Rows[u.From].Text[:min(1, len(readme.Rows[u.From].Text))], "[<!") && !f.take(f.sheet(readme), u.From, u.To) {
				break
			}
		}
	}
	// A name that is an ordinary word is all over any document.
	telling := names{}
	for name, weight := range f.names {
		if weight >= 1 && len(name) > 1 && (strings.Contains(name[1:], "_") || strings.ToLower(name[1:]) != name[1:] && strings.ToUpper(name) != name) {
			telling[name] = weight
		}
	}
	documents := slices.DeleteFunc(f.nearest(listing.Prose, mostDocuments), func(sh *sheet) bool {
		return strings.HasPrefix(strings.ToLower(path.Base(sh.Path)), "change")
	})
	f.allow(5000, contextRoom/2)
	f.takeTies(telling.rank(documents, f.nearness))
}

// takeTests shows the two tests that come closest to the focus, and the helpers that they and the change's tests call.
func (f *search) takeTests() {
	const examples, depth = 2, 2
	sheets := f.nearest(listing.Test, mostTests)
	for _, sh := range sheets[:min(len(sheets), 15)] {
		f.nearbyTests = append(f.nearbyTests, sh.Path)
	}
	f.allow(7000, 0)
	ties, shown := f.names.rank(sheets, f.nearness), 0
	if len(sheets) > 0 {
		for _, u := range sheets[0].Units() {
			ties = append(ties, tie{part: part{sheets[0], u}})
		}
	}
	for _, t := range ties {
		isCase := t.Func != nil && t.Func.IsCase() || t.language == "" && t.score > 0
		if shown < examples && isCase && f.take(t.sheet, t.From, t.To) {
			shown++
		}
	}
	f.allow(14_000, 0)
	for range depth {
		used := names{}
		for _, sh := range sheets {
			if slices.Contains(sh.shown, true) && f.steps(sh.Path) <= 1 || sh.started && len(used) == 0 {
				f.takeImports(sh)
			}
			for i, row := range sh.Rows {
				for word := range words(row.Text) {
					if sh.shown[i] {
						used[word] = 1
					}
				}
			}
		}
		for _, t := range used.rank(sheets, f.nearness) {
			if slices.Contains(t.Declares, t.best) && (t.Func == nil || !t.Func.IsCase()) && t.size(t.From, t.To) < 3000 && t.score > 0.3 {
				f.take(t.sheet, t.From, t.To)
			}
		}
	}
}
