package change

import (
	"maps"
	"regexp"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var identifier = regexp.MustCompile(`#?[\pL_][\pL\d_]*`)

// inferRenames finds declared names that gave way to new ones in statements that are otherwise the same.
func (c *Change) inferRenames(pairs []*Pair) {
	before, after := declared(c.BaseFiles), declared(c.HeadFiles)
	votes := map[string]map[string]int{}
	vote := func(old, name string) {
		if before[old] > after[old] && after[name] > before[name] {
			if votes[old] == nil {
				votes[old] = map[string]int{}
			}
			votes[old][name]++
		}
	}
	for _, p := range pairs {
		if p.Both() {
			vote(p.Base.Func.Name, p.Head.Func.Name)
			vote(p.Base.Func.Owner, p.Head.Func.Owner)
			c.align(p, vote)
		}
	}
	c.renames, c.declaredBefore, c.declaredAfter = map[string]string{}, before, after
	for old, names := range votes {
		best := slices.MaxFunc(slices.Sorted(maps.Keys(names)), func(a, b string) int { return names[a] - names[b] })
		// Both names become the new one on both sides, so a namesake that kept the old name still equals itself.
		c.renames[old] = best
	}
}

// align pairs off the statements that only one side has, by their shape without identifiers.
func (c *Change) align(p *Pair, vote func(old, name string)) {
	only := func(s, other *effect.Summary) []string {
		known := map[string]bool{}
		for _, item := range c.statements(other) {
			known[item.Key] = true
		}
		var texts []string
		for _, item := range c.statements(s) {
			if !known[item.Key] {
				texts = append(texts, item.Key)
			}
		}
		return texts
	}
	shapes := map[string][]string{}
	for _, text := range only(p.Base, p.Head) {
		shape := identifier.ReplaceAllString(text, "_")
		shapes[shape] = append(shapes[shape], text)
	}
	for _, text := range only(p.Head, p.Base) {
		shape := identifier.ReplaceAllString(text, "_")
		if len(shapes[shape]) == 0 {
			continue
		}
		old := identifier.FindAllString(shapes[shape][0], -1)
		shapes[shape] = shapes[shape][1:]
		for i, name := range identifier.FindAllString(text, len(old)) {
			vote(old[i], name)
		}
	}
}

func declared(files []*syntax.File) map[string]int {
	names := map[string]int{}
	for _, file := range files {
		for _, f := range file.Funcs {
			names[f.Name]++
		}
		for _, v := range file.Vars {
			names[v.Name]++
		}
		for _, t := range file.Types {
			names[t.Name]++
			for _, field := range t.Fields {
				names[field.Name]++
			}
		}
	}
	return names
}

// Renamed spells text with the head's names.
func (c *Change) Renamed(text string) string {
	if len(c.renames) == 0 {
		return text
	}
	return identifier.ReplaceAllStringFunc(text, func(name string) string {
		if renamed, ok := c.renames[name]; ok {
			return renamed
		}
		return name
	})
}

// OneSided reports whether an expression names a member that came or went with the change, other than by a rename.
func (c *Change) OneSided(n *syntax.Node) bool {
	for part := range n.All() {
		before, after := c.declaredBefore[part.Text], c.declaredAfter[part.Text]
		if _, renamed := c.renames[part.Text]; part.Is(syntax.Field) && !renamed && (before == 0) != (after == 0) {
			return true
		}
	}
	return false
}
