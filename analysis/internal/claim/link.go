package claim

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/syntax"
)

// smallScope is the most source files that a document can speak for without saying which it means.
const smallScope = 12

// How surely a claim is about some code.
const (
	unrelated = iota
	// byScope: the document covers so little code that it can hardly mean anything else.
	byScope
	byWords
	byNeighbour
	byName
)

var (
	identifier = regexp.MustCompile(`[\pL_][\pL\d_]*`)
	// A sentence that spells out a call is about that call, wherever it is declared.
	namesACall = regexp.MustCompile(`\w\(\)`)
	// These stand in names and in promises everywhere, so sharing one shows nothing.
	commonWords = stems(`a an the of to in on at by for from with and or not no is are be it its this that all each any new get set put add run do make use handle process
		internal pkg src lib main core common util utils impl base go py js ts rs java index mod test err error ctx context data value key id name type info state config option
		server client service manager system request response result item list map func function method call time start stop close open read write update create delete remove
		check ensure apply send load init next lock mu mutex unlock ch chan self once order safe concurrent block wait node file size count max min one only never always when after before`)
	synonyms = map[string]string{"consum": "subscrib", "subscription": "subscrib", "sub": "subscrib", "listen": "subscrib", "produc": "publish", "msg": "messag",
		"conn": "connect", "connection": "connect", "tx": "transaction", "txn": "transaction", "acknowledg": "ack", "db": "databas"}
)

func stem(word string) string {
	word = phrase.Stem(word)
	return cmp.Or(synonyms[word], word)
}

func stems(text string) map[string]bool {
	set := map[string]bool{}
	for _, word := range phrase.Words(text) {
		set[stem(word)] = true
	}
	return set
}

// Subject is code that claims may be about.
type Subject struct {
	File string
	// Func is nil outside any function. Peer is the other half of the finding, if there is one.
	Func, Peer *syntax.Func
	// Names holds the locks, fields and calls at the heart of the finding.
	Names []string
}

// Linker decides which claims are about which code.
type Linker struct {
	// Sources counts the source files under a folder.
	Sources func(folder string) int
	// Declared reports whether a name is that of a function or type beside a file.
	Declared func(file, name string) bool
}

// AtStake returns the claims that are about the subject and that the risk would break, the surest first.
func (l Linker) AtStake(claims []Claim, subject Subject, risk catalog.Risk) []Claim {
	topic := phrasesOf()[risk.Pitfall].promises
	var found []Claim
	scores := map[string]int{}
	for _, c := range claims {
		hits := len(topic.Find(c.prose))
		// One word of the topic may be chance, unless the claim is also of a kind that this risk breaks.
		if hits == 0 || hits == 1 && !slices.Contains(risk.Categories, c.Category) {
			continue
		}
		if about := l.about(c, subject, topic); about > unrelated && scores[c.Text] == 0 {
			scores[c.Text] = 4*about + min(hits, 3) + map[string]int{InDocument: 2, InComment: 1}[c.Origin]
			found = append(found, c)
		}
	}
	slices.SortStableFunc(found, func(a, b Claim) int { return scores[b.Text] - scores[a.Text] })
	return found
}

func (l Linker) about(c Claim, s Subject, topic phrase.Set) int {
	switch {
	case c.Origin == InTest:
	case c.Func != nil:
		return aboutFunction(c, s)
	case c.Type != nil:
		return l.aboutType(c, s)
	case Within(c.scope, s.File):
		return l.aboutProse(c, s, topic)
	}
	return unrelated
}

func aboutFunction(c Claim, s Subject) int {
	switch {
	case s.Func == nil:
	case c.Func == s.Func:
		return byName
	case c.Func == s.Peer, !s.Func.Exported && c.Func.Owner == s.Func.Owner && uses(c.Func, s.Func.Name):
		return byNeighbour
	}
	return unrelated
}

// uses reports whether a function's body holds a name.
func uses(f *syntax.Func, name string) bool {
	for n := range f.Body().All() {
		if n.Text == name && (n.Kind == syntax.Name || n.Kind == syntax.Field) {
			return true
		}
	}
	return false
}

func (l Linker) aboutType(c Claim, s Subject) int {
	if s.Func == nil || c.Type.Name != s.Func.Owner || path.Dir(c.Type.File.Path) != path.Dir(s.File) {
		return unrelated
	}
	switch named, other := l.mentions(c.Text, s); {
	case named == byName:
		return byName
	case other, c.field != "" && !uses(s.Func, c.field):
		return unrelated
	}
	return byNeighbour
}

func (l Linker) aboutProse(c Claim, s Subject, topic phrase.Set) int {
	named, other := l.mentions(c.Text, s)
	small := l.Sources(c.scope) <= smallScope
	if named == byName || named == byNeighbour && !other {
		return named
	}
	if other || namesACall.MatchString(c.Text) {
		return unrelated
	}
	if named, other = l.mentions(c.heading, s); named > unrelated && !other {
		return byWords
	}
	own := strings.Join(s.Names, " ")
	around := path.Base(path.Dir(s.File)) + " " + path.Base(s.File)
	if s.Func != nil {
		own, around = own+" "+s.Func.Name, around+" "+s.Func.Owner
	}
	switch shared := sharedWords(c, own+" "+around, topic); {
	case shared >= 2 && sharedWords(c, own, topic) > 0, shared >= 1 && small:
		return byWords
	case small && !l.namesAnother(c, s):
		return byScope
	}
	return unrelated
}

// mentions reports how closely text names the subject, and whether it names other functions or types.
func (l Linker) mentions(text string, s Subject) (named int, other bool) {
	for _, at := range identifier.FindAllStringIndex(text, -1) {
		name := text[at[0]:at[1]]
		asCode := strings.Count(text[:at[0]], "`")%2 == 1 || len(phrase.Words(name)) > 1 || strings.HasPrefix(text[at[1]:], "(")
		// A plain word counts as a name only with its capital. In a large project that takes the name of its type too.
		if !asCode && name == strings.ToLower(name) {
			continue
		}
		is := func(f *syntax.Func) bool {
			return f != nil && f.Name == name && qualifierFits(text[:at[0]], f) && (!commonWords[stem(strings.ToLower(name))] || l.ownsWord(text, f))
		}
		switch {
		case is(s.Func):
			named = byName
		case is(s.Peer):
			named = max(named, byNeighbour)
		case s.Func != nil && s.Func.Owner == name:
			// A type is often named after what the whole project is about.
			if asCode || l.Sources(".") <= smallScope {
				named = max(named, byNeighbour)
			}
		case l.Declared(s.File, name) && (asCode || at[0] > 0 || strings.HasPrefix(text[at[1]:], " is ") || strings.HasPrefix(text[at[1]:], " never ")):
			other = true
		}
	}
	return named, other
}

// ownsWord reports whether a name as common as Close can only mean this function.
func (l Linker) ownsWord(text string, f *syntax.Func) bool {
	return l.Sources(".") <= smallScope || f.Owner != "" && strings.Contains(text, f.Owner)
}

// qualifierFits tells Hub.Close from Conn.Close.
func qualifierFits(before string, f *syntax.Func) bool {
	before, qualified := strings.CutSuffix(before, ".")
	qualifier := before[strings.LastIndexAny(before, " `(.")+1:]
	return !qualified || qualifier == strings.ToLower(qualifier) || qualifier == f.Owner
}

// namesAnother reports whether a claim's words are those of another file's or package's name, and not of the subject's.
func (l Linker) namesAnother(c Claim, s Subject) bool {
	return slices.ContainsFunc(c.words, func(word string) bool {
		return !commonWords[stem(word)] && l.Declared(s.File, "/"+stem(word))
	})
}

// sharedWords counts the telling words that the claim has in common with names.
func sharedWords(c Claim, names string, topic phrase.Set) int {
	own, shared := stems(names), map[string]bool{}
	for _, word := range c.words {
		if root := stem(word); own[root] && !commonWords[root] && len(root) > 2 && !topic.In([]string{word}) {
			shared[root] = true
		}
	}
	return len(shared)
}
