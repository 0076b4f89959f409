package claim

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// PlansFolder is where plans are saved. What they quote is no new promise.
const PlansFolder = "docs/testing-plans/"

var (
	docsFolder = regexp.MustCompile(`(?i)(^|/)(docs?|documentation|design|designs|adrs?|rfcs?|specs?|architecture|guides?|website|manual)/`)
	// What such a sentence is about stands before it. Only a README, or a comment on a function or type, supplies that by itself.
	leansBack = regexp.MustCompile(`(?i)^(it|they|that|otherwise|(this|these) (is|are|means|ensures|prevents|guarantees|makes|allows|way))\b`)
	// These tell of the past, of process or of other software.
	noPromises = regexp.MustCompile(`(?i)(^|/)(\.|(change|release|history|news|contribut|code.of.conduct|licen[cs]e|notice|authors|maintainers|governance|security|todo|roadmap|` +
		`requirements|constraints|cmakelists|agents|claude|adopters|blog|posts?/|postmortem|contrib/|bench|versioned|i18n|migrat|upgrading|whats.?new)[^/]*)`)
)

// IsDocument reports whether, by its path, a file is a README or a page of the project's documentation.
func IsDocument(file string) bool {
	name := strings.ToLower(path.Base(file))
	switch path.Ext(name) {
	case ".md", ".markdown", ".mdx", ".rst":
	case ".txt", "":
		if !strings.HasPrefix(name, "readme") && (path.Ext(name) == "" || strings.Contains(file, "/") && !docsFolder.MatchString(file)) {
			return false
		}
	default:
		return false
	}
	return !noPromises.MatchString(file) && !strings.HasPrefix(file, PlansFolder) && !speaksAboveItsPlace(file)
}

// speaksAboveItsPlace reports whether a page such as docs/examples/README.md would be taken to be about the product.
func speaksAboveItsPlace(document string) bool {
	folders := slices.DeleteFunc(strings.Split(path.Dir(document), "/"), func(folder string) bool { return docsFolder.MatchString(folder + "/") })
	return OfProduct(document) && source.KindOf(path.Join(folders...)+"/") != source.Product
}

// OfProduct reports whether a document is about what the project ships, and not about an example, a tool or a test.
func OfProduct(document string) bool { return source.KindOf(Scope(document)+"/") == source.Product }

// Scope is the folder whose code a document may be about: the one that holds it, or its docs folder.
func Scope(document string) string {
	if at := docsFolder.FindStringIndex(document); at != nil {
		return cmp.Or(document[:at[0]], ".")
	}
	return path.Dir(document)
}

// Within reports whether a file is under a folder.
func Within(folder, file string) bool {
	return folder == "." || strings.HasPrefix(file, folder+"/")
}

// FromDocument returns the claims of a document about the code under scope.
func FromDocument(file, scope string, text []byte) []Claim {
	return fromProse(Claim{Origin: InDocument, scope: scope}, file, documentAsMarkdown(file, string(text)), 1)
}

func fromComment(like Claim, file *syntax.File, text string, line int) []Claim {
	// Most comments promise nothing, and are dismissed before they are parsed.
	if !anyPhrase().In(phrase.Words(text)) {
		return nil
	}
	like.Origin, like.scope = InComment, path.Dir(file.Path)
	return fromProse(like, file.Path, commentAsMarkdown(text), line)
}

func fromProse(like Claim, file, text string, line int) []Claim {
	hasSubject := like.Func != nil || like.Type != nil || isReadme(file)
	var claims []Claim
	for _, s := range sentencesOf(text, line) {
		if s.beforeCode {
			s.text = strings.TrimSuffix(s.text, ":")
		}
		if c, ok := read(s.text); ok && (hasSubject || !leansBack.MatchString(c.Text)) {
			c.Origin, c.Func, c.Type, c.field, c.scope = like.Origin, like.Func, like.Type, like.field, like.scope
			c.Source, c.heading, c.paragraph = report.Place{File: file, Line: s.line}, s.heading, s.paragraph
			claims = append(claims, c)
		}
	}
	return claims
}

// FromFunc returns the claims in a function's doc comment.
func FromFunc(f *syntax.Func) []Claim {
	return fromComment(Claim{Func: f}, f.File, f.Doc, f.DocLine)
}

// fromType returns the claims in the doc comments of a type and its fields.
func fromType(t *syntax.Type) []Claim {
	claims := fromComment(Claim{Type: t}, t.File, t.Doc, t.DocLine)
	for _, field := range t.Fields {
		for _, c := range fromComment(Claim{Type: t, field: field.Name}, t.File, field.Doc, 0) {
			// The comment may stand above the field or beside it.
			c.Source.Line = field.Line
			claims = append(claims, c)
		}
	}
	return claims
}

// FromSource returns the claims in a file's doc comments and test names.
func FromSource(file *syntax.File) []Claim {
	if file.Generated {
		return nil
	}
	var claims []Claim
	for _, f := range file.Funcs {
		if f.Test {
			claims = append(claims, FromTest(f)...)
		} else if !file.Test {
			claims = append(claims, FromFunc(f)...)
		}
	}
	if file.Test {
		return claims
	}
	for _, t := range file.Types {
		claims = append(claims, fromType(t)...)
	}
	text, line := packageComment(file)
	return append(claims, fromComment(Claim{}, file, text, line)...)
}

func packageComment(file *syntax.File) (text string, line int) {
	start := slices.IndexFunc(file.Comments, func(c syntax.Comment) bool {
		return file.Package != "" && strings.HasPrefix(c.Text, "Package "+file.Package+" ")
	})
	if start < 0 {
		return "", 0
	}
	var lines []string
	for i, c := range file.Comments[start:] {
		if c.Line != file.Comments[start].Line+i {
			break
		}
		lines = append(lines, c.Text)
	}
	return strings.Join(lines, "\n"), file.Comments[start].Line
}

// FromTest returns the claim that the name of a test makes, if it makes one.
func FromTest(test *syntax.Func) []Claim {
	words := phrase.Words(test.Name)
	if len(words) > 0 && (words[0] == "test" || words[0] == "fuzz") {
		words = words[1:]
	}
	// In a test's name, "should" states what holds.
	stated := strings.NewReplacer("should not ", "does not ", "should ", "", "doesnt ", "does not ").Replace(strings.Join(words, " "))
	c, ok := read(stated)
	if !ok {
		return nil
	}
	c.Text = test.Name
	if !strings.Contains(test.Name, " ") {
		c.Text = report.Code(test.Name)
	}
	c.Origin, c.Func, c.scope = InTest, test, path.Dir(test.File.Path)
	c.Source = report.Place{File: test.File.Path, Line: test.Line}
	return []Claim{c}
}
