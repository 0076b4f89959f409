package effect

import (
	"regexp"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

// Statement is what can be told of a piece of SQL without its schema.
type Statement struct {
	// Verb is SELECT, INSERT, UPDATE or DELETE.
	Verb  string
	Table string
	// Text is the statement in lower case, on one line.
	Text string
}

var (
	sqlShape = regexp.MustCompile(`(?s)^(?:with .*?\) )?(?:(select) .*? from|(insert)(?: or \w+| ignore)? into|(update)|(delete) from) ["` + "`" + `]?([\w.{}%]+)["` + "`" + `]?( .*|\(.*|;?)$`)
	sqlStart = regexp.MustCompile(`^\s*(?i:select|insert|update|delete|with|--)\s`)
	sqlNotes = regexp.MustCompile(`(?m)--.*$|/\*.*?\*/`)
)

// ParseSQL reads a data statement, or returns nil for any other text.
func ParseSQL(text string) *Statement {
	if !sqlStart.MatchString(text) {
		return nil
	}
	text = strings.Join(strings.Fields(strings.ToLower(sqlNotes.ReplaceAllString(text, " "))), " ")
	match := sqlShape.FindStringSubmatch(text)
	if match == nil || match[3] != "" && !strings.Contains(match[6], " set ") {
		return nil
	}
	return &Statement{
		Verb: strings.ToUpper(strings.Join(match[1:5], "")), Table: match[5], Text: text,
	}
}

// Writes reports whether the statement changes data.
func (s *Statement) Writes() bool { return s != nil && s.Verb != "SELECT" }

func (w *walker) statementIn(arguments []*syntax.Node) *Statement {
	for _, argument := range arguments[:min(len(arguments), 3)] {
		if statement := ParseSQL(w.text(argument, 0)); statement != nil {
			return statement
		}
	}
	return nil
}

// text evaluates a string expression as far as it is constant, with {} for the rest.
func (s *Summary) text(n *syntax.Node, depth int) string {
	const deepest = 12
	switch {
	case depth > deepest:
	case n.Is(syntax.String):
		return n.Text
	case n.Is(syntax.Binary) && n.Text == "+":
		return s.text(n.Kid(0), depth+1) + s.text(n.Kid(1), depth+1)
	case n.Is(syntax.Call) && (n.Last() == "Sprintf" || n.Last() == "text"):
		return strings.ReplaceAll(s.text(n.Kid(1), depth+1), "%s", "{}")
	case s.Local(n) != nil:
		if values := s.Local(n).Values; len(values) == 1 {
			return s.text(values[0], depth+4)
		} else if len(values) > 1 {
			return s.text(values[0], depth+4) + " {}"
		}
	case n.Is(syntax.Name) && s.Package.Variable(n.Text) != nil:
		return s.text(s.Package.Variable(n.Text).Value, depth+4)
	}
	return "{}"
}
