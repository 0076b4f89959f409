package render

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// sheet writes one layout as either terminal text or Markdown. Its methods take a report's sentences.
type sheet struct {
	strings.Builder
	markdown bool
	style    Style
	// level is how many number signs a Markdown title has, less one.
	level int
}

func (s *sheet) sentence(text string) string {
	if s.markdown {
		return prose(text)
	}
	if strings.Count(text, "`")%2 == 0 {
		text = strings.ReplaceAll(text, "`", "")
	}
	return oneLine(text)
}

// gap starts a new block.
func (s *sheet) gap() {
	if s.Len() > 0 && !strings.HasSuffix(s.String(), "\n\n") {
		s.WriteString("\n")
	}
}

func (s *sheet) title(text string) { s.headingAt(1, text) }

func (s *sheet) heading(text string) { s.headingAt(2, text) }

func (s *sheet) headingAt(depth int, text string) {
	if s.gap(); !s.markdown {
		s.WriteString(s.style.bold(s.sentence(text)) + "\n")
		return
	}
	// Within a heading, a leading number starts no list.
	fmt.Fprintf(s, "%s%s\n\n", strings.Repeat("#", s.level+depth), strings.TrimPrefix(prose("x "+text), "x"))
}

func (s *sheet) paragraph(text string) {
	if !s.markdown {
		s.WriteString("  " + s.sentence(text) + "\n")
		return
	}
	s.gap()
	s.WriteString(prose(text) + "\n\n")
}

func (s *sheet) item(text string) { s.bullet("- ", text) }

func (s *sheet) task(text string, done bool) {
	s.bullet(map[bool]string{false: "- [ ] ", true: "- [x] "}[done], text)
}

func (s *sheet) bullet(mark, text string) {
	if !s.markdown {
		mark = "  " + mark
	}
	s.WriteString(mark + s.sentence(text) + "\n")
}

// field writes a labelled value, if there is one.
func (s *sheet) field(label, value string) {
	switch {
	case value == "":
	case s.markdown:
		s.item(label + ": " + value)
	default:
		s.paragraph(label + ": " + value)
	}
}

// table leaves the header out of terminal text.
func (s *sheet) table(header []string, rows [][]string) {
	if s.markdown {
		s.gap()
		fmt.Fprintf(s, "| %s |\n%s|\n", strings.Join(header, " | "), strings.Repeat("|---", len(header)))
	}
	widths := make([]int, len(header))
	for _, row := range rows {
		for i, text := range row[:len(row)-1] {
			widths[i] = max(widths[i], utf8.RuneCountInString(s.sentence(text)))
		}
	}
	for _, row := range rows {
		for i, text := range row {
			if s.markdown {
				s.WriteString("| " + cell(prose(text)) + " ")
			} else {
				fmt.Fprintf(s, "  %-*s", widths[i], s.sentence(text))
			}
		}
		s.WriteString(map[bool]string{true: "|\n", false: "\n"}[s.markdown])
	}
}

// block keeps lines as they are.
func (s *sheet) block(lines []string) {
	if s.markdown {
		s.gap()
		s.WriteString(fence("text", strings.Join(lines, "\n")))
		return
	}
	for _, line := range lines {
		s.WriteString("  " + printable(line) + "\n")
	}
}

func (s *sheet) done() string { return strings.TrimRight(s.String(), "\n") + "\n" }
