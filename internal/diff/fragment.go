package diff

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// maxPadding bounds the blank lines, over all files, that keep hunks at their line numbers.
const maxPadding = 16 << 20

// dialect is the stand-in code for what lies around a hunk, in one language.
type dialect struct {
	// block opens a nested block, and method one directly inside a type.
	block, method string
}

var (
	scriptDialect = dialect{"if (unseen) {", "unseen() {"}
	dialects      = map[string]dialect{
		".go": {block: "if unseen {"}, ".rs": {"if unseen {", "fn unseen(&self) {"}, ".java": {"if (unseen) {", "void unseen() {"},
		".js": scriptDialect, ".jsx": scriptDialect, ".mjs": scriptDialect, ".cjs": scriptDialect, ".ts": scriptDialect, ".tsx": scriptDialect,
		".py": {"if unseen:", "def unseen(self):"},
	}
	notCode     = regexp.MustCompile(`"(\\.|[^"\\])*"|'(\\.|[^'\\])'|` + "`[^`]*`" + `|//.*|/\*.*?\*/`)
	typeHeading = regexp.MustCompile(`\b(class|impl|trait|enum|interface)\b`)
	declaration = regexp.MustCompile(`^((async )?def |@)`)
	goHeading   = regexp.MustCompile(`^func (\([^)]*\) )?\w+`)
	notGoName   = regexp.MustCompile(`^\d|\W`)
	closers     = map[rune]string{'{': "}", '(': ")", '[': "]"}
)

const goImports = `import ("context"; "database/sql"; "io"; "net"; "net/http"; "os"; "slices"; "sort"; "sync"; "sync/atomic"; "time"); `

// fragments builds both sides of a file from its hunks alone: each at its own line, inside just enough code to parse.
func (f File) fragments(padding *int) (before, after []byte, ok bool) {
	for _, h := range f.hunks {
		if max(h.old.start, h.new.start) > *padding {
			return nil, nil, false
		}
	}
	before, after = f.reversed().fragment(f.name()), f.fragment(f.name())
	*padding -= len(before) + len(after)
	return before, after, true
}

// mender writes one side of a file.
type mender struct {
	dialect
	extension string
	lines     []string
	// open holds the brackets that are not yet closed.
	open    []bracket
	heading string
}

type bracket struct {
	closer string
	depth  int
}

func (f File) fragment(name string) []byte {
	m := &mender{dialect: dialects[path.Ext(name)], extension: path.Ext(name)}
	for _, h := range f.hunks {
		m.lines = append(m.lines, make([]string, max(0, h.new.start-len(m.lines)))...)
		switch lines := slices.Clone(h.new.lines); {
		case m.block == "" || len(lines) == 0:
			m.lines = append(m.lines, lines...)
		case m.extension == ".py":
			m.addIndented(h.heading, lines)
		default:
			m.addBraced(h.heading, lines)
		}
	}
	m.lines = append(m.lines, m.closeTo(0))
	if m.extension == ".go" && !slices.ContainsFunc(m.lines, func(line string) bool { return strings.HasPrefix(line, "package ") }) {
		m.lines[0] = "package " + notGoName.ReplaceAllString(path.Base(path.Dir("main/"+name)), "_") + "; " + goImports + m.lines[0]
	}
	return joinLines(m.lines)
}

// depthOf counts levels of a tab, of two spaces in JavaScript and TypeScript, or of four.
func (m *mender) depthOf(line string) int {
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	if m.dialect == scriptDialect {
		return strings.Count(indent, "\t") + strings.Count(indent, "  ")
	}
	return strings.Count(indent, "\t") + strings.Count(indent, "    ")
}

func firstCode(lines []string) string {
	for _, line := range lines {
		if strings.TrimSpace(line) != "" {
			return line
		}
	}
	return ""
}

func isArm(code string) bool {
	return strings.HasPrefix(code, "case ") || strings.HasPrefix(code, "default:")
}

func (m *mender) addBraced(heading string, lines []string) {
	first := firstCode(lines)
	depth := m.depthOf(first)
	if code := strings.TrimSpace(first); strings.IndexAny(code, "})]") == 0 || m.extension == ".go" && isArm(code) {
		depth++
	}
	keep := depth
	if heading != m.heading {
		keep = 0
	}
	prefix, level := m.closeTo(keep), 0
	if len(m.open) > 0 {
		level = m.open[len(m.open)-1].depth + 1
	}
	for m.heading = heading; level < depth; level++ {
		opener := m.opener(level, lines)
		m.track(opener, level)
		prefix += opener + " "
	}
	for _, line := range lines {
		m.track(line, m.depthOf(line))
		if m.depthOf(line) == 0 && strings.HasSuffix(line, "{") {
			m.heading = strings.TrimSpace(line[:min(len(line), 80)])
		}
	}
	lines[0] = prefix + lines[0]
	m.lines = append(m.lines, lines...)
}

// opener guesses the line that opened a level, from the hunk's heading or from the line that ends the level.
func (m *mender) opener(level int, lines []string) string {
	if level == 0 {
		return m.topOpener()
	}
	if level == 1 && m.method != "" && typeHeading.MatchString(m.heading) {
		return m.method
	}
	end, inside := "", ""
	for _, line := range lines {
		if code := strings.TrimSpace(notCode.ReplaceAllString(line, `""`)); m.depthOf(line) <= level && code != "" && code != `""` {
			end = code
			break
		} else if m.depthOf(line) == level+1 && inside == "" {
			inside = code
		}
	}
	switch {
	case strings.HasPrefix(end, ")"):
		return "unseen("
	case m.extension != ".go":
	case isArm(end) && strings.Contains(end, "<-"):
		return "select { case <-unseen:"
	case isArm(end):
		return "switch { case unseen:"
	case strings.HasSuffix(inside, ",") && strings.HasPrefix(end, "})"):
		return "unseen(unseen{"
	case strings.HasSuffix(inside, ","):
		return "unseen{"
	case strings.HasPrefix(end, "}("):
		return "func() {"
	case strings.HasPrefix(end, "})"), strings.HasPrefix(end, "},"):
		return "unseen(func() {"
	}
	return m.block
}

func (m *mender) topOpener() string {
	switch name := goHeading.FindString(m.heading); {
	case strings.HasSuffix(m.heading, "{"), name == "" && strings.HasSuffix(m.heading, "("):
		return m.heading
	case m.extension != ".go":
		return m.block
	case name != "":
		// git cuts a heading at 80 bytes.
		return name + "() {"
	}
	return "func unseen() {"
}

func (m *mender) track(line string, depth int) {
	for _, r := range notCode.ReplaceAllString(line, "") {
		if closer, opens := closers[r]; opens {
			m.open = append(m.open, bracket{closer, depth})
		} else if strings.ContainsRune("})]", r) && len(m.open) > 0 {
			m.open = m.open[:len(m.open)-1]
		}
	}
}

func (m *mender) closeTo(depth int) string {
	var text strings.Builder
	for len(m.open) > 0 && m.open[len(m.open)-1].depth >= depth {
		text.WriteString(m.open[len(m.open)-1].closer)
		m.open = m.open[:len(m.open)-1]
	}
	if text.Len() > 0 && m.extension == ".go" {
		text.WriteString("; ")
	}
	return text.String()
}

// addIndented writes Python's openers on the blank lines above the hunk.
func (m *mender) addIndented(heading string, lines []string) {
	first := firstCode(lines)
	depth := m.depthOf(first)
	for level := 0; level < depth && depth <= len(m.lines); level++ {
		opener := m.block
		switch {
		case level == 0 && strings.HasSuffix(heading, ":"):
			opener = heading
		case level == 0, level == 1 && typeHeading.MatchString(heading) && !declaration.MatchString(strings.TrimSpace(first)):
			opener = m.method
		}
		if at := len(m.lines) - depth + level; m.lines[at] == "" {
			m.lines[at] = strings.Repeat("    ", level) + opener
		}
	}
	m.lines = append(m.lines, lines...)
}
