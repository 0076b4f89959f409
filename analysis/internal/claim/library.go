package claim

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/syntax"
)

// mostDocuments bounds the documents that are read for one file, so that a small change stays cheap in a large project.
const mostDocuments = 40

// Library reads a tree's claims as they are needed. It is not safe for concurrent use.
type Library struct {
	Linker

	tree      *source.Tree
	documents []document
	// sources counts the source files under each folder, and stems those with each word in their path.
	sources, stems map[string]int
	byFile         map[string][]Claim
	declared       map[string]map[string]bool
}

type document struct {
	file, scope string
	// named marks one that the settings ask for.
	named bool
}

// Open prepares to read the claims among files. extra holds the settings' patterns of further documents.
func Open(tree *source.Tree, files, extra []string) *Library {
	l := &Library{tree: tree, sources: map[string]int{}, stems: map[string]int{}, byFile: map[string][]Claim{}, declared: map[string]map[string]bool{}}
	l.Linker = Linker{Sources: func(folder string) int { return l.sources[folder] }, Declared: l.declares}
	for _, file := range files {
		switch {
		case config.MatchAny(extra, file):
			l.documents = append(l.documents, document{file, ".", true})
		case IsDocument(file):
			l.documents = append(l.documents, document{file, Scope(file), false})
		}
		if syntax.LanguageOf(file) == "" || syntax.IsTest(file) {
			continue
		}
		for folder := file; folder != "."; {
			folder = path.Dir(folder)
			l.sources[folder]++
		}
		for word := range stems(file) {
			l.stems[word]++
		}
	}
	// Of two documents that say the same, the one that people read first is quoted.
	slices.SortStableFunc(l.documents, func(a, b document) int { return readingOrder(a.file) - readingOrder(b.file) })
	return l
}

func isReadme(file string) bool {
	return strings.HasPrefix(strings.ToLower(path.Base(file)), "readme")
}

func readingOrder(document string) int {
	if isReadme(document) {
		return 0
	}
	return 1
}

// Documents returns the claims of every document.
func (l *Library) Documents() []Claim {
	var claims []Claim
	for _, d := range l.documents {
		claims = append(claims, l.read(d)...)
	}
	return claims
}

// Around returns the claims that may be about a file: those of the documents above it, and of the comments beside it.
func (l *Library) Around(file string) []Claim {
	var claims []Claim
	for _, d := range l.nearest(file) {
		claims = append(claims, l.read(d)...)
	}
	for _, beside := range l.folder(file) {
		claims = append(claims, l.Source(beside)...)
	}
	return claims
}

// Source returns the claims in a source file.
func (l *Library) Source(file *syntax.File) []Claim {
	key := "source " + file.Path
	if _, done := l.byFile[key]; !done {
		l.byFile[key] = FromSource(file)
	}
	return l.byFile[key]
}

func (l *Library) folder(file string) []*syntax.File {
	if syntax.LanguageOf(file) == "" {
		return nil
	}
	// A folder that cannot be listed makes no promise.
	files, _ := l.tree.Package(path.Dir(file), syntax.LanguageOf(file))
	return files
}

func (l *Library) nearest(file string) []document {
	above := slices.DeleteFunc(slices.Clone(l.documents), func(d document) bool { return !Within(d.scope, file) })
	if len(above) <= mostDocuments {
		return above
	}
	own, scores := stems(file), map[string]int{}
	for _, d := range above {
		score := 10*strings.Count(d.scope+"/", "/") - strings.Count(d.file, "/")
		for word := range stems(d.file) {
			if own[word] && !commonWords[word] || likelyTitles.In([]string{word}) {
				score += 10
			}
		}
		if d.named {
			score += 1000
		}
		scores[d.file] = score
	}
	slices.SortStableFunc(above, func(a, b document) int { return cmp.Compare(scores[b.file], scores[a.file]) })
	return above[:mostDocuments]
}

var likelyTitles = phrase.List(`readm*, guarante*, design*, architect*, consisten*, semantic*, invariant*, protocol*, concept*`)

func (l *Library) read(d document) []Claim {
	if _, done := l.byFile[d.file]; !done {
		// A document that cannot be read makes no promise.
		text, _ := l.tree.Text(d.file)
		l.byFile[d.file] = FromDocument(d.file, d.scope, text)
	}
	return l.byFile[d.file]
}

func (l *Library) declares(file, name string) bool {
	if word, isPath := strings.CutPrefix(name, "/"); isPath {
		return l.stems[word] > 0 && !stems(file)[word]
	}
	key := path.Dir(file) + " " + string(syntax.LanguageOf(file))
	if l.declared[key] == nil {
		l.declared[key] = map[string]bool{}
		for _, beside := range l.folder(file) {
			for _, f := range beside.Funcs {
				l.declared[key][f.Name] = true
			}
			for _, t := range beside.Types {
				l.declared[key][t.Name] = true
			}
		}
	}
	return l.declared[key][name]
}
