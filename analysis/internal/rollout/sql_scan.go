package rollout

import (
	"regexp"
	"slices"
	"strings"
)

// token is a word, a quoted name, a string or one mark of SQL.
type token struct {
	text string
	line int
	// quoted marks a name or string in quotes, which is never a keyword.
	quoted bool
}

// clause is a statement or part of one. Its methods consume it from the front.
type clause []token

var (
	// downMark starts the half of a goose, sql-migrate, dbmate or tern file that undoes the migration.
	downMark    = regexp.MustCompile(`(?i)^--+\s*(\+goose\s+down|\+migrate\s+down|migrate:down|create above / drop below)`)
	upMark      = regexp.MustCompile(`(?i)^--+\s*(\+goose\s+up|\+migrate\s+up|migrate:up)`)
	dollarQuote = regexp.MustCompile(`^\$[A-Za-z_]{0,63}\$`)
)

// scanSQL splits text, which starts on the given line, into the statements that migrate upwards.
// It knows only what dialects share, so that a statement it does not understand costs nothing but itself.
func scanSQL(text string, line int) []clause {
	var statements []clause
	var current clause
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
			current = append(current, token{text[:size], line, true})
		case first == '"', first == '`', first == '[' && !strings.HasPrefix(text, "[]"):
			size = through(text, 1, strings.Replace(text[:1], "[", "]", 1))
			current = append(current, token{strings.Trim(text[:size], "\"`[]"), line, true})
		case first == '$' && dollarQuote.MatchString(text):
			mark := dollarQuote.FindString(text)
			size = len(mark)
			// A DO block runs at once, so its statements count. A function's body does not.
			if current.starts("create") {
				size = through(text, size, mark)
				current = append(current, token{strings.Join(strings.Fields(text[:size]), " "), line, true})
			}
		case first == ';':
			end()
		case isWordByte(first):
			for size < len(text) && isWordByte(text[size]) {
				size++
			}
			current = append(current, token{text: text[:size], line: line})
		case first > ' ':
			current = append(current, token{text: text[:1], line: line})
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

func (c clause) starts(words ...string) bool {
	return len(c) >= len(words) && slices.EqualFunc(c[:len(words)], words, func(t token, word string) bool {
		return !t.quoted && strings.EqualFold(t.text, word)
	})
}

// take consumes the words if the clause starts with them all.
func (c *clause) take(words ...string) bool {
	found := c.starts(words...)
	if found {
		*c = (*c)[len(words):]
	}
	return found
}

// takeAny consumes one of the words.
func (c *clause) takeAny(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return c.take(word) })
}

// seek consumes everything up to and including the words, if they are there.
func (c *clause) seek(words ...string) bool {
	for rest := *c; len(rest) > 0; rest = rest[1:] {
		if rest.take(words...) {
			*c = rest
			return true
		}
	}
	return false
}

func (c clause) has(words ...string) bool {
	return c.seek(words...)
}

// name consumes a name with its IF EXISTS and its schema, and returns the last part.
func (c *clause) name() string {
	_ = c.take("if", "exists") || c.take("if", "not", "exists")
	c.take("only")
	name := ""
	for len(*c) > 0 {
		// A template such as {{ .Schema }} or ${schema} stands for one name.
		if c.take("{", "{") && c.seek("}", "}") || (c.take("$", "{") || c.take("{")) && c.seek("}") {
			c.take(".")
			continue
		}
		if len(*c) == 0 || !(*c)[0].quoted && !isWordByte((*c)[0].text[0]) {
			break
		}
		name, *c = (*c)[0].text, (*c)[1:]
		if !c.take(".") {
			break
		}
	}
	return name
}

// split cuts the clause at the commas outside parentheses.
func (c clause) split() []clause {
	var parts []clause
	depth, start := 0, 0
	for i := range c {
		switch rest := c[i:]; {
		case rest.starts("("):
			depth++
		case rest.starts(")"):
			depth--
		case rest.starts(",") && depth == 0:
			parts, start = append(parts, c[start:i]), i+1
		}
	}
	return slices.DeleteFunc(append(parts, c[start:]), func(part clause) bool { return len(part) == 0 })
}

// canonical is the same for statements that differ in layout, letter case, quoting or IF EXISTS.
func (c clause) canonical() string {
	var words []string
	for len(c) > 0 {
		if c.take("if", "exists") || c.take("if", "not", "exists") || c.take("concurrently") || c.take("or", "replace") {
			continue
		}
		words, c = append(words, strings.ToLower(c[0].text)), c[1:]
	}
	return strings.Join(words, " ")
}
