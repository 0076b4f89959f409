// Package diff turns a unified diff and a checkout into the two sides of a change.
package diff

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	godiff "github.com/sourcegraph/go-diff/diff"

	"github.com/org/dtplan-action/internal/textfile"
)

// SizeLimit is the largest diff that callers should read.
const SizeLimit = 128 << 20

// File is what a diff does to one file.
type File struct {
	// Old is empty for a new file, and New for a deleted one.
	Old, New string
	copied   bool
	binary   bool
	// submodule marks an entry whose lines name commits.
	submodule bool
	// oldBlob and newBlob are the abbreviated ids of the contents, if git wrote the diff.
	oldBlob, newBlob string
	hunks            []hunk
}

type hunk struct {
	// heading is the line that git shows after the range, usually the start of the function.
	heading  string
	old, new span
}

// span is one side of a hunk.
type span struct {
	// start counts the lines before it.
	start int
	lines []string
}

var (
	colourCode    = regexp.MustCompile("\x1b\\[[0-9;]*[mK]")
	colouredStart = regexp.MustCompile("(?m)^(\x1b\\[[0-9;]*m)+(diff |--- |@@ )")
	mailStart     = regexp.MustCompile(`^From [0-9a-f]{40,64} `)
	gitHeader     = regexp.MustCompile(`^(index |(old|new|new file|deleted file) mode |(dis)?similarity index |(rename|copy) (from|to) |` +
		`Binary files |GIT binary patch$)`)
	binaryNotice = regexp.MustCompile(`^Binary files (.+) and (.+) differ$`)
)

// scanner cuts a diff into headers and hunks by counting lines, as patch does. go-diff reads the pieces; left to find
// them itself, it takes a removed "-- a" for a header and a mail's signature for a removed line, with no error.
type scanner struct {
	lines []string
	at    int
}

// Parse reads a diff as git, diff -u or a mail holds it. Blank input is a diff of nothing.
func Parse(raw []byte) ([]File, error) {
	text := string(textfile.Decode(raw))
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	if colouredStart.MatchString(text) {
		text = colourCode.ReplaceAllString(text, "")
	}
	s := &scanner{lines: splitLines(text)}
	var files []File
	for s.more() {
		file, found, err := s.next()
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", min(s.at+1, len(s.lines)), err)
		}
		if found {
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		return nil, errors.New(`this is no unified diff: no "diff --git" line, and no "---" and "+++" pair; make one with "git diff"`)
	}
	return files, nil
}

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, "\r")
	}
	return lines
}

func (s *scanner) more() bool { return s.at < len(s.lines) }

func (s *scanner) peek(ahead int) string {
	if s.at+ahead >= len(s.lines) {
		return ""
	}
	return s.lines[s.at+ahead]
}

func (s *scanner) starts(prefix string) bool { return strings.HasPrefix(s.peek(0), prefix) }

func (s *scanner) atNames() bool { return s.starts("--- ") && strings.HasPrefix(s.peek(1), "+++ ") }

func (s *scanner) next() (file File, found bool, err error) {
	switch {
	case s.starts("diff --cc "), s.starts("diff --combined "):
		return file, false, errors.New(`this is the combined diff of a merge; compare with one parent, as in "git diff MERGE^ MERGE"`)
	case s.starts("diff --git "), s.atNames():
		file, err = s.file()
		return file, true, err
	case s.starts("@@ -"):
		return file, false, errors.New("a hunk outside any file: the diff was cut or edited; make it again")
	case mailStart.MatchString(s.peek(0)):
		s.skipMessage()
		return file, false, nil
	}
	if names := binaryNotice.FindStringSubmatch(s.peek(0)); names != nil {
		file.Old, file.New = plainNames(names[1], names[2])
		file.binary, found = true, true
	}
	s.at++
	return file, found, nil
}

// skipMessage passes a commit message, which may quote a diff of its own.
func (s *scanner) skipMessage() {
	for s.at++; s.more() && s.peek(0) != "---" && !s.starts("diff --git ") && !mailStart.MatchString(s.peek(0)); {
		s.at++
	}
}

var errCut = errors.New("the diff is truncated or damaged")

func (s *scanner) file() (File, error) {
	var header []string
	for s.starts("diff --git ") && len(header) == 0 || len(header) > 0 && gitHeader.MatchString(s.peek(0)) {
		header = append(header, s.peek(0))
		s.at++
	}
	var names string
	if s.atNames() {
		names = s.peek(0) + "\n" + s.peek(1) + "\n"
		s.at += 2
	}
	file, complete, err := readHeader(header, names)
	if err != nil {
		return file, err
	}
	for names != "" && s.starts("@@") {
		h, err := s.hunk()
		if err != nil {
			return file, fmt.Errorf("%w in %s: %w; make it again", errCut, file.name(), err)
		}
		file.hunks = append(file.hunks, h)
	}
	if len(file.hunks) == 0 && (names != "" || !complete || s.starts("--- ")) {
		return file, fmt.Errorf("%w: %s has a header and no hunk; make it again", errCut, file.name())
	}
	return file, nil
}

func (s *scanner) hunk() (hunk, error) {
	parsed, err := godiff.ParseHunks([]byte(s.peek(0) + "\n"))
	if err != nil || len(parsed) != 1 || min(parsed[0].OrigStartLine, parsed[0].OrigLines, parsed[0].NewStartLine, parsed[0].NewLines) < 0 {
		return hunk{}, errors.New("a hunk's header cannot be read")
	}
	head := parsed[0]
	h := hunk{heading: head.Section, old: emptySpan(head.OrigStartLine, head.OrigLines), new: emptySpan(head.NewStartLine, head.NewLines)}
	oldLeft, newLeft := int(head.OrigLines), int(head.NewLines)
	for s.at++; oldLeft > 0 || newLeft > 0 || s.starts(`\`); s.at++ {
		// Editors and mailers trim the space that starts an empty line of context.
		line := s.peek(0) + " "
		mark, text := line[0], strings.TrimSuffix(line[1:], " ")
		if mark == '\\' {
			continue
		}
		if !s.more() || !strings.ContainsRune(" +-", rune(mark)) || mark != '+' && oldLeft == 0 || mark != '-' && newLeft == 0 {
			return h, fmt.Errorf("a hunk lacks %d old and %d new lines that its header counts", oldLeft, newLeft)
		}
		if mark != '+' {
			h.old.lines, oldLeft = append(h.old.lines, text), oldLeft-1
		}
		if mark != '-' {
			h.new.lines, newLeft = append(h.new.lines, text), newLeft-1
		}
	}
	if (s.starts("+") || s.starts("-")) && !s.atNames() && strings.Trim(s.peek(0), "- ") != "" {
		return h, errors.New("a hunk has more lines than its header counts")
	}
	return h, nil
}

// emptySpan reads a range of a hunk's header. One with no lines names the line before it.
func emptySpan(start, count int32) span {
	if count == 0 {
		return span{start: int(start)}
	}
	return span{start: max(0, int(start)-1)}
}

func (f File) name() string {
	if f.New == "" {
		return f.Old
	}
	return f.New
}
