package claim

import (
	"path"
	"regexp"
	"strings"
)

// Each function here rewrites some markup as Markdown, line for line, so that one reader serves all and line numbers hold.

// longestLine is far above a paragraph's length. A longer line is data, and can be slow to parse.
const longestLine = 10_000

var (
	frontMatter = regexp.MustCompile(`(?s)\A---\n.*?\n---\n`)
	rstRole     = regexp.MustCompile(":[a-z:]+:`~?([^`<]*?)( <[^`>]*>)?`")
	rstLink     = regexp.MustCompile("`([^`<]*?) <[^`>]*>`_+")
	docLink     = regexp.MustCompile("\\[`?(\\*?[\\w.:]+)`?\\]([^(\\[]|$)|\\{@(?:link|code) #?([^{}]*)\\}|<code>(.*?)</code>")
	blockTag    = regexp.MustCompile(`(?i)</?(p|br|ul|ol|li)\s*/?>`)
	// In a docstring, "Args:" opens a list in which each entry starts with a name and a colon.
	sectionTitle = regexp.MustCompile(`^(Args|Arguments|Parameters|Attributes|Returns|Yields|Raises|Notes?):$`)
	sectionEntry = regexp.MustCompile(`^(\w+)( \([^()]*\))?: `)
)

func documentAsMarkdown(file, text string) string {
	if matter := frontMatter.FindString(text); matter != "" {
		text = strings.Repeat("\n", strings.Count(matter, "\n")) + text[len(matter):]
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if len(line) > longestLine || strings.HasPrefix(line, ":::") {
			lines[i] = ""
		}
	}
	if strings.EqualFold(path.Ext(file), ".rst") {
		restructured(lines)
	}
	return strings.Join(lines, "\n")
}

// restructured drops the directives and literal blocks of reStructuredText, and takes the indent off what is left.
func restructured(lines []string) {
	// Lines that are indented by more than codeIndent are code, if that is not -1.
	codeIndent := -1
	for i, raw := range lines {
		line := strings.TrimSpace(raw)
		indent := strings.Index(raw, line)
		if line == "" || codeIndent >= 0 && indent > codeIndent {
			lines[i] = ""
			continue
		}
		codeIndent = -1
		switch {
		case strings.HasPrefix(line, ".. note::"), strings.HasPrefix(line, ".. important::"):
			line = ""
		case strings.HasPrefix(line, ".. "):
			line, codeIndent = "", indent
		case strings.HasSuffix(line, "::"):
			codeIndent = indent
		case len(line) >= 3 && strings.ContainsAny(line[:1], "=-~^\"*+#`") && strings.Trim(line, line[:1]) == "":
			line = "---"
		}
		lines[i] = withoutRoles(line)
	}
}

func withoutRoles(line string) string {
	if !strings.Contains(line, "`") {
		return line
	}
	return rstLink.ReplaceAllString(rstRole.ReplaceAllString(line, "`$1`"), "$1")
}

// commentAsMarkdown reads the marks of Go's comments, Javadoc, JSDoc and docstrings.
func commentAsMarkdown(text string) string {
	lines := strings.Split(text, "\n")
	inSection := false
	for i, raw := range lines {
		line := strings.TrimSpace(raw)
		switch {
		case len(line) > longestLine, strings.HasPrefix(line, "@"), strings.HasPrefix(line, ">>>"), strings.HasPrefix(line, ":param"):
			lines[i] = ""
			continue
		case sectionTitle.MatchString(line):
			lines[i], inSection = "", true
			continue
		case inSection:
			raw = sectionEntry.ReplaceAllString(line, "- `$1`: ")
		}
		if strings.ContainsAny(raw, "[{<") {
			raw = blockTag.ReplaceAllString(docLink.ReplaceAllString(raw, "`$1$3$4`$2"), "")
		}
		lines[i] = withoutRoles(raw)
	}
	return strings.Join(lines, "\n")
}
