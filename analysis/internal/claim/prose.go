package claim

import (
	"path"
	"regexp"
	"strings"
)

// sentence is a sentence of a document or comment, with its markup removed.
type sentence struct {
	text, heading string
	line          int
}

var (
	headingMark  = regexp.MustCompile(`^#{1,6}\s+`)
	itemMark     = regexp.MustCompile(`^([-*+•]|\d{1,3}[.)])\s+(\[[ xX]\]\s+)?`)
	link         = regexp.MustCompile(`!?\[([^\[\]]*)\](\([^()]*(\([^()]*\))?[^()]*\)|\[[^\[\]]*\])`)
	docLink      = regexp.MustCompile(`\[(\*?[\w.]+)\]|\{@(?:link|code) #?([^{}]*)\}`)
	rstRole      = regexp.MustCompile(":[a-z:]+:`~?([^`<]*?)( <[^`>]*>)?`")
	rstLink      = regexp.MustCompile("`([^`<]*?) <[^`>]*>`_+")
	htmlTag      = regexp.MustCompile(`</?(?i:a|b|i|p|em|strong|br|li|ul|ol|img|div|span|sub|sup|td|tr|th|h\d|details|summary)\b[^<>]*>`)
	emphasis     = regexp.MustCompile(`(^|[\s(])[*_]{1,3}([^\s*_](?:[^*]*?[^\s*_])?)[*_]{1,3}($|[\s.,;:!?)])`)
	abbreviation = regexp.MustCompile(`(?i)\b(e\.g|i\.e|etc|vs|cf|approx)\.$`)
	markup       = strings.NewReplacer("``", "`", "<code>", "`", "</code>", "`", "**", "", "[`", "`", "`]", "`")
)

// proseReader walks Markdown, reStructuredText, plain text or a comment line by line. The three differ little in what
// matters here: where a paragraph ends, and what is code.
type proseReader struct {
	restructured bool
	sentences    []sentence
	heading      string
	// paragraph holds the lines since first.
	paragraph []string
	first     int
	// until is the text that ends a fenced block or an HTML comment.
	until string
	// codeIndent is the indent that lines of an indented block exceed, or -1.
	codeIndent int
	inList     bool
}

func sentencesOf(file, text string, firstLine int) []sentence {
	r := &proseReader{restructured: strings.EqualFold(path.Ext(file), ".rst"), codeIndent: -1}
	if strings.HasPrefix(text, "---\n") {
		r.until, text = "---", text[len("---"):]
	}
	number := firstLine
	for line := range strings.SplitSeq(text, "\n") {
		r.add(line, number)
		number++
	}
	r.flush()
	return r.sentences
}

func (r *proseReader) add(raw string, number int) {
	line := strings.TrimSpace(raw)
	indent := len(strings.ReplaceAll(raw[:strings.Index(raw, line)], "\t", "    "))
	switch {
	case r.until != "":
		if strings.HasPrefix(line, r.until) || r.until == "-->" && strings.Contains(line, r.until) {
			r.until = ""
		}
	case line == "":
		r.flush()
	case r.codeIndent >= 0 && indent > r.codeIndent:
	default:
		r.codeIndent = -1
		r.addText(strings.TrimLeft(line, "> "), indent, number)
	}
}

func (r *proseReader) addText(line string, indent, number int) {
	switch {
	case isUnderline(line) && (len(r.paragraph) == 1 && line[0] != '`' || r.restructured || line[0] != '`' && line[0] != '~'):
		if len(r.paragraph) == 1 {
			r.heading, r.paragraph = r.paragraph[0], nil
		}
		r.flush()
	case strings.HasPrefix(line, "```"), strings.HasPrefix(line, "~~~"):
		r.flush()
		r.until = line[:len(line)-len(strings.TrimLeft(line, line[:1]))]
	case strings.HasPrefix(line, "<!--"):
		r.flush()
		if !strings.Contains(line, "-->") {
			r.until = "-->"
		}
	case strings.HasPrefix(line, ".. "):
		r.flush()
		if !strings.HasPrefix(line, ".. note::") && !strings.HasPrefix(line, ".. important::") {
			r.codeIndent = indent
		}
	case line == "" || line[0] == '@' || strings.HasPrefix(line, ">>>") || strings.HasPrefix(line, ":param"):
		r.flush()
	case line[0] == '#' && headingMark.MatchString(line):
		r.flush()
		r.heading = strings.Trim(line, "# ")
	case line[0] == '|':
		for cell := range strings.SplitSeq(line, "|") {
			r.flush()
			r.extend(strings.TrimSpace(cell), number)
		}
		r.flush()
	case strings.ContainsAny(line[:1], "-*+0123456789") && itemMark.MatchString(line) || strings.HasPrefix(line, "• "):
		r.flush()
		r.inList = true
		r.extend(itemMark.ReplaceAllString(line, ""), number)
	case indent >= 4 && len(r.paragraph) == 0 && !r.inList && !r.restructured:
	default:
		r.inList = r.inList && (indent > 0 || len(r.paragraph) > 0)
		r.extend(line, number)
		if strings.HasSuffix(line, "::") {
			r.flush()
			r.codeIndent = indent
		}
	}
}

func isUnderline(line string) bool {
	return len(line) >= 3 && strings.ContainsAny(line[:1], "=-~^\"*+#`") && strings.Trim(line, line[:1]) == ""
}

func (r *proseReader) extend(line string, number int) {
	if len(r.paragraph) == 0 {
		r.first = number
	}
	r.paragraph = append(r.paragraph, line)
}

func (r *proseReader) flush() {
	text, line := strings.Join(r.paragraph, "\n"), r.first
	r.paragraph = r.paragraph[:0]
	for text != "" {
		end := sentenceEnd(text)
		r.sentences = append(r.sentences, sentence{strings.ReplaceAll(text[:end], "\n", " "), r.heading, line})
		rest := strings.TrimLeft(text[end:], " \n")
		line += strings.Count(text[:len(text)-len(rest)], "\n")
		text = rest
	}
}

func sentenceEnd(text string) int {
	inCode := false
	for i := range len(text) {
		switch c := text[i]; {
		case c == '`' && (i == 0 || text[i-1] != '`'):
			inCode = !inCode
		case !inCode && (c == '.' || c == '!' || c == '?'):
			end := i + 1
			for end < len(text) && end < i+4 && strings.IndexByte(`*_")`, text[end]) >= 0 {
				end++
			}
			if end == len(text) || (text[end] == ' ' || text[end] == '\n') && !abbreviation.MatchString(text[max(0, i-8):i+1]) {
				return end
			}
		}
	}
	return len(text)
}

// plain removes markup, and keeps backticks around code.
func plain(text string) string {
	if strings.ContainsAny(text, "[{") {
		text = docLink.ReplaceAllString(link.ReplaceAllString(text, "$1"), "`$1$2`")
	}
	if strings.ContainsAny(text, "`<") {
		text = htmlTag.ReplaceAllString(rstLink.ReplaceAllString(rstRole.ReplaceAllString(text, "`$1`"), "$1"), "")
	}
	if text = markup.Replace(text); strings.ContainsAny(text, "*_") && !strings.Contains(text, "`") {
		text = emphasis.ReplaceAllString(text, "$1$2$3")
	}
	return strings.Join(strings.Fields(text), " ")
}
