package plugin

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Source edits a file of a language with braces by whole lines, and keeps its line ends and indentation.
// Lines count from 0, and always refer to the file as it was.
type Source struct {
	Path  string
	Lines []string
	// Unit is one level of indentation.
	Unit string

	mark, newline string
	before        map[int][]string
	replaced      map[int][]string
}

var (
	firstIndent = regexp.MustCompile(`\{\r?\n+([ \t]+)\w`)
	// What holds brackets that do not count. A lone quote is a lifetime in Rust.
	textAndComments = regexp.MustCompile("\"(?:[^\"\\\\]|\\\\.)*\"|'(?:[^'\\\\]|\\\\.)*'|`[^`]*`|//.*")
)

// ReadSource reads a file by its path from root.
func ReadSource(root, path string) (*Source, error) {
	data, err := os.ReadFile(filepath.Join(root, path))
	if err != nil {
		return nil, err
	}
	s := &Source{Path: path, Unit: "  ", newline: "\n", before: map[int][]string{}, replaced: map[int][]string{}}
	if rest, found := bytes.CutPrefix(data, []byte("\uFEFF")); found {
		s.mark, data = "\uFEFF", rest
	}
	if bytes.Contains(data, []byte("\r\n")) {
		s.newline = "\r\n"
	}
	if match := firstIndent.FindSubmatch(data); match != nil {
		s.Unit = string(match[1])
	}
	s.Lines = strings.Split(string(data), s.newline)
	return s, nil
}

// Find returns the first line from one on that matches, or -1.
func (s *Source) Find(from int, pattern *regexp.Regexp) int {
	if i := slices.IndexFunc(s.Lines[from:], pattern.MatchString); i >= 0 {
		return from + i
	}
	return -1
}

// Indent returns a line's indentation.
func (s *Source) Indent(line int) string {
	return s.Lines[line][:len(s.Lines[line])-len(strings.TrimLeft(s.Lines[line], " \t"))]
}

// End returns the last line of the statement that starts on a line.
func (s *Source) End(start int) int {
	depth := 0
	for i := start; i < len(s.Lines); i++ {
		code := strings.TrimSpace(textAndComments.ReplaceAllString(s.Lines[i], `""`))
		for _, r := range code {
			depth += strings.Count("([{", string(r)) - strings.Count(")]}", string(r))
		}
		chained := i+1 < len(s.Lines) && strings.HasPrefix(strings.TrimSpace(s.Lines[i+1]), ".")
		if depth <= 0 && !chained && !strings.HasSuffix(code, "=") {
			return i
		}
	}
	return len(s.Lines) - 1
}

// Above returns the first line of a statement, counting the comments and attributes that lead into it.
func (s *Source) Above(line int) int {
	for line > 0 && slices.ContainsFunc([]string{"//", "/*", "*", "#["}, func(start string) bool {
		return strings.HasPrefix(strings.TrimSpace(s.Lines[line-1]), start)
	}) {
		line--
	}
	return line
}

// Insert adds lines before one. A tab at the start of a new line stands for one level.
func (s *Source) Insert(before int, indent string, lines ...string) {
	for _, line := range lines {
		code := strings.TrimLeft(line, "\t")
		if code != "" {
			code = indent + strings.Repeat(s.Unit, len(line)-len(code)) + code
		}
		s.before[before] = append(s.before[before], code)
	}
}

// Replace puts any number of lines, as they are, in the place of one.
func (s *Source) Replace(line int, with ...string) { s.replaced[line] = with }

// Bytes returns the edited file.
func (s *Source) Bytes() []byte {
	var out []string
	for i, line := range s.Lines {
		with, replaced := s.replaced[i]
		if !replaced {
			with = []string{line}
		}
		out = append(append(out, s.before[i]...), with...)
	}
	return []byte(s.mark + strings.Join(out, s.newline))
}
