package claim

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// sentence is a sentence of a document or comment. Of its markup, only the backticks around code are left.
type sentence struct {
	text, paragraph, heading string
	line                     int
	// beforeCode marks the last sentence before a code block, which may end in a colon and still be whole.
	beforeCode bool
}

var markdown = goldmark.New(goldmark.WithExtensions(extension.Table)).Parser()

// sentencesOf reads Markdown that starts on a line of its file. Code blocks and HTML blocks hold no sentences.
func sentencesOf(document string, line int) []sentence {
	source := []byte(document)
	var (
		found   []sentence
		heading string
		counted int
	)
	// The function returns no error.
	_ = ast.Walk(markdown.Parse(text.NewReader(source)), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		switch kind := n.Kind(); {
		case !entering:
		case kind == ast.KindHeading:
			heading = oneLine(inline(n, source))
			return ast.WalkSkipChildren, nil
		case kind == ast.KindParagraph, kind == ast.KindTextBlock, kind == tables.KindTableCell:
			if n.Lines().Len() == 0 {
				break
			}
			if start := n.Lines().At(0).Start; start > counted {
				line, counted = line+bytes.Count(source[counted:start], []byte("\n")), start
			}
			_, fenced := n.NextSibling().(*ast.FencedCodeBlock)
			found = append(found, split(inline(n, source), sentence{heading: heading, line: line, beforeCode: fenced})...)
			return ast.WalkSkipChildren, nil
		}
		return ast.WalkContinue, nil
	})
	return found
}

// inline returns the text of a block, with its line breaks.
func inline(block ast.Node, source []byte) string {
	var out strings.Builder
	// The function returns no error.
	_ = ast.Walk(block, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		switch n := n.(type) {
		case *ast.CodeSpan:
			out.WriteByte('`')
		case *ast.Image:
			return ast.WalkSkipChildren, nil
		case *ast.Text:
			if !entering {
				break
			}
			value := n.Segment.Value(source)
			if !n.IsRaw() {
				value = util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(value)))
			}
			out.Write(value)
			if n.SoftLineBreak() || n.HardLineBreak() {
				out.WriteByte('\n')
			}
		}
		return ast.WalkContinue, nil
	})
	return out.String()
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// split cuts a paragraph into sentences. like holds the paragraph's heading and first line.
func split(paragraph string, like sentence) []sentence {
	var found []sentence
	like.paragraph = paragraph
	for rest := paragraph; rest != ""; {
		end := sentenceEnd(rest)
		s, next := like, strings.TrimLeft(rest[end:], " \n")
		s.text, s.beforeCode = oneLine(rest[:end]), like.beforeCode && next == ""
		found = append(found, s)
		like.line += strings.Count(rest[:len(rest)-len(next)], "\n")
		rest = next
	}
	return found
}

var abbreviation = regexp.MustCompile(`(?i)\b(e\.g|i\.e|etc|vs|cf|approx)\.$`)

func sentenceEnd(text string) int {
	inCode := false
	for i := range len(text) {
		switch c := text[i]; {
		case c == '`':
			inCode = !inCode
		case !inCode && (c == '.' || c == '!' || c == '?'):
			end := i + 1
			for end < len(text) && end < i+3 && (text[end] == '"' || text[end] == ')') {
				end++
			}
			if end == len(text) || (text[end] == ' ' || text[end] == '\n') && !abbreviation.MatchString(text[max(0, i-8):i+1]) {
				return end
			}
		}
	}
	return len(text)
}
