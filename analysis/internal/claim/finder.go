package claim

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

// Finder goes from a claim to its code, where Linker goes from code to its claims.
type Finder struct {
	funcs           []*syntax.Func
	byName, byOwner map[string][]*syntax.Func
	byFile          map[*syntax.File][]*syntax.Func
	// byTopic is keyed by the stems of a file's name.
	byTopic map[string][]*syntax.Func
}

// NewFinder indexes the functions that claims may be tied to.
func NewFinder(funcs []*syntax.Func) *Finder {
	f := &Finder{
		funcs: funcs, byName: map[string][]*syntax.Func{}, byOwner: map[string][]*syntax.Func{},
		byFile: map[*syntax.File][]*syntax.Func{}, byTopic: map[string][]*syntax.Func{},
	}
	topics := map[*syntax.File]string{}
	for _, function := range funcs {
		if _, known := topics[function.File]; !known {
			topics[function.File] = topicOf(function.File.Path)
		}
		f.byName[function.Name] = append(f.byName[function.Name], function)
		f.byOwner[function.Owner] = append(f.byOwner[function.Owner], function)
		f.byFile[function.File] = append(f.byFile[function.File], function)
		f.byTopic[topics[function.File]] = append(f.byTopic[topics[function.File]], function)
	}
	delete(f.byOwner, "")
	delete(f.byTopic, "")
	return f
}

// topicOf is "rat limit" for rate_limit.py, and "" for a name that any project has, such as client.go.
func topicOf(file string) string {
	words := stemsIn(strings.TrimSuffix(path.Base(file), path.Ext(file)))
	if !slices.ContainsFunc(words, func(word string) bool { return !commonWords[word] }) {
		return ""
	}
	return strings.Join(words, " ")
}

func stemsIn(text string) []string {
	words := phrase.Words(text)
	for i, word := range words {
		words[i] = stem(word)
	}
	return words
}

// Code is the functions that a claim may be about.
type Code []*syntax.Func

// Code returns those of the Finder's functions that a claim is about.
func (f *Finder) Code(c Claim) Code {
	switch {
	case c.Origin == InTest:
		return nil
	case c.Func != nil && !c.Func.HasBody():
		// An interface promises for those who implement it.
		return f.byName[c.Func.Name]
	case c.Func != nil && slices.Contains(f.byName[c.Func.Name], c.Func):
		return Code{c.Func}
	case c.Func != nil:
		return nil
	case c.field != "":
		return keep(f.funcs, func(g *syntax.Func) bool { return Within(c.scope, g.File.Path) && uses(g, c.field) })
	case c.Type != nil:
		return f.ofType(c)
	}
	// A heading such as "`update(name)`" says what its section is about, though a sentence in it may name other calls.
	for _, text := range []string{c.heading, c.Text, c.paragraph} {
		if named := f.named(text, c.scope); len(named) > 0 {
			return named
		}
	}
	return f.onTopic(c)
}

func keep(funcs []*syntax.Func, wanted func(*syntax.Func) bool) []*syntax.Func {
	return slices.DeleteFunc(slices.Clone(funcs), func(f *syntax.Func) bool { return !wanted(f) })
}

func (f *Finder) ofType(c Claim) Code {
	methods := keep(f.byOwner[c.Type.Name], func(m *syntax.Func) bool { return path.Dir(m.File.Path) == c.scope })
	if len(methods) == 1 && methods[0].Constructor {
		// The type only holds settings, and the code beside it acts on them.
		methods = f.byFile[c.Type.File]
	}
	return methods
}

// codeName matches what is in backticks, and names that no English word looks like.
var codeName = regexp.MustCompile("`[^`]*`|" + `[\w.]*([a-z][A-Z]|\w_\w)[\w.]*|[\w.]+\(\)`)

// named returns the functions that a text spells as code, or else the methods of the types that it does.
func (f *Finder) named(text, scope string) []*syntax.Func {
	var funcs, methods []*syntax.Func
	for _, span := range codeName.FindAllString(text, -1) {
		// What follows the bracket is an argument.
		span, _, _ = strings.Cut(span, "(")
		for _, at := range identifier.FindAllStringIndex(span, -1) {
			name := span[at[0]:at[1]]
			funcs = append(funcs, keep(f.byName[name], func(g *syntax.Func) bool { return qualifierFits(span[:at[0]], g) })...)
			if !strings.HasPrefix(span[at[1]:], ".") {
				methods = append(methods, f.byOwner[name]...)
			}
		}
	}
	if len(methods) == 1 && methods[0].Constructor {
		methods = f.byFile[methods[0].File]
	}
	if len(funcs) == 0 {
		funcs = methods
	}
	return keep(funcs, func(g *syntax.Func) bool { return Within(scope, g.File.Path) })
}

// onTopic returns the functions of the files that are named like the claim's heading or its document.
func (f *Finder) onTopic(c Claim) []*syntax.Func {
	const longestTopic = 3
	for _, title := range [][]string{stemsIn(c.heading), strings.Fields(topicOf(c.Source.File))} {
		for size := min(longestTopic, len(title)); size > 0; size-- {
			for start := 0; start+size <= len(title); start++ {
				funcs := keep(f.byTopic[strings.Join(title[start:start+size], " ")], func(g *syntax.Func) bool { return Within(c.scope, g.File.Path) })
				if len(funcs) > 0 {
					return funcs
				}
			}
		}
	}
	return nil
}

// Keeper picks the function that has most to do with guarding a claim against a pitfall, or nil if there is none.
func (code Code) Keeper(c Claim, pitfall string) *syntax.Func {
	if len(code) == 0 {
		return nil
	}
	// The first difference decides. Of a facade and the method behind it, the longer does the work.
	ranks := map[*syntax.Func][]int{}
	for _, f := range code {
		ranks[f] = []int{
			count(!f.Constructor), count(phrasesOf()[pitfall].keepers.In(phrase.Words(f.Name))), count(f.Exported),
			sharedWords(c, f.Name, phrase.Set{}), f.EndLine - f.Line,
		}
	}
	return slices.MaxFunc(code, func(a, b *syntax.Func) int { return cmp.Or(slices.Compare(ranks[a], ranks[b]), b.Line-a.Line) })
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
