// Package sqlscan splits SQL of any dialect into statements and words.
package sqlscan

import (
	"regexp"
	"slices"
	"strings"
)

// Token is a word, a quoted name, a string or one mark of SQL.
type Token struct {
	Text string
	Line int
	// Quoted marks a name or string in quotes, which is never a keyword.
	Quoted bool
}

// Clause is a statement or part of one. Its methods consume it from the front.
type Clause []Token

var (
	// downMark starts the half of a goose, sql-migrate, dbmate or tern file that undoes the migration.
	downMark    = regexp.MustCompile(`(?i)^--+\s*(\+goose\s+down|\+migrate\s+down|migrate:down|create above / drop below)`)
	upMark      = regexp.MustCompile(`(?i)^--+\s*(\+goose\s+up|\+migrate\s+up|migrate:up)`)
	dollarQuote = regexp.MustCompile(`^\$[A-Za-z_]{0,63}\$`)
)

// Statements splits text, which starts on the given line, into statements. Of a migration it leaves out the way down.
// It knows only what dialects share, so that a statement it does not understand costs nothing but itself.
func Statements(text string, line int) []Clause {
	var statements []Clause
	var current Clause
	down := false
	end := func() {
		if len(current) > 0 && !down {
			statements = append(statements, current)
		}
		current = nil
	}
	for text != "" {
		size := 1
		switch first := text[0]; {
		case strings.HasPrefix(text, "--"), first == '#' && len(current) == 0:
			size = through(text, 1, "\n")
			if comment := text[:size]; downMark.MatchString(comment) || upMark.MatchString(comment) {
				end()
				down = downMark.MatchString(comment)
			}
		case strings.HasPrefix(text, "/*"):
			size = through(text, 2, "*/")
		case first == '\'':
			size = stringSize(text)
			current = append(current, Token{text[:size], line, true})
		case first == '"', first == '`', first == '[' && !strings.HasPrefix(text, "[]"):
			size = through(text, 1, strings.Replace(text[:1], "[", "]", 1))
			current = append(current, Token{strings.Trim(text[:size], "\"`[]"), line, true})
		case first == '$' && dollarQuote.MatchString(text):
			mark := dollarQuote.FindString(text)
			size = len(mark)
			// A DO block runs at once, so its statements count. A function's body does not.
			if current.Starts("create") {
				size = through(text, size, mark)
				current = append(current, Token{strings.Join(strings.Fields(text[:size]), " "), line, true})
			}
		case first == ';':
			end()
		case isWordByte(first):
			for size < len(text) && isWordByte(text[size]) {
				size++
			}
			current = append(current, Token{Text: text[:size], Line: line})
		case first > ' ':
			current = append(current, Token{Text: text[:1], Line: line})
		}
		line += strings.Count(text[:size], "\n")
		text = text[size:]
	}
	end()
	return statements
}

func isWordByte(b byte) bool {
	return b == '_' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

// through is the size of text up to the end of the first closer after from, or all of it.
func through(text string, from int, closer string) int {
	if i := strings.Index(text[from:], closer); i >= 0 {
		return from + i + len(closer)
	}
	return len(text)
}

// stringSize takes \' for an escape only before a letter, as in MySQL's 'it\'s'. In standard SQL, '\' is a whole string.
func stringSize(text string) int {
	size := through(text, 1, "'")
	for size < len(text) && text[size-2] == '\\' && isWordByte(text[size]) {
		size = through(text, size, "'")
	}
	return size
}

// Starts reports whether the clause starts with the words, in any letter case.
func (c Clause) Starts(words ...string) bool {
	return len(c) >= len(words) && slices.EqualFunc(c[:len(words)], words, func(t Token, word string) bool {
		return !t.Quoted && strings.EqualFold(t.Text, word)
	})
}

// Take consumes the words if the clause starts with them all.
func (c *Clause) Take(words ...string) bool {
	found := c.Starts(words...)
	if found {
		*c = (*c)[len(words):]
	}
	return found
}

// TakeAny consumes one of the words.
func (c *Clause) TakeAny(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return c.Take(word) })
}

// Seek consumes everything up to and including the words, if they are there.
func (c *Clause) Seek(words ...string) bool {
	for rest := *c; len(rest) > 0; rest = rest[1:] {
		if rest.Take(words...) {
			*c = rest
			return true
		}
	}
	return false
}

// Has reports whether the words stand together anywhere in the clause.
func (c Clause) Has(words ...string) bool {
	return c.Seek(words...)
}

// Name consumes a name with its IF EXISTS and its schema, and returns the last part.
func (c *Clause) Name() string {
	_ = c.Take("if", "exists") || c.Take("if", "not", "exists")
	c.Take("only")
	name := ""
	for len(*c) > 0 {
		// A template such as {{ .Schema }} or ${schema} stands for one name.
		if c.Take("{", "{") && c.Seek("}", "}") || (c.Take("$", "{") || c.Take("{")) && c.Seek("}") {
			c.Take(".")
			continue
		}
		if len(*c) == 0 || !(*c)[0].Quoted && !isWordByte((*c)[0].Text[0]) {
			break
		}
		name, *c = (*c)[0].Text, (*c)[1:]
		if !c.Take(".") {
			break
		}
	}
	return name
}

// Split cuts the clause at the commas outside parentheses.
func (c Clause) Split() []Clause {
	var parts []Clause
	depth, start := 0, 0
	for i := range c {
		switch rest := c[i:]; {
		case rest.Starts("("):
			depth++
		case rest.Starts(")"):
			depth--
		case rest.Starts(",") && depth == 0:
			parts, start = append(parts, c[start:i]), i+1
		}
	}
	return slices.DeleteFunc(append(parts, c[start:]), func(part Clause) bool { return len(part) == 0 })
}
