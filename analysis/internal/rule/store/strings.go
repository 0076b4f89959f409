package store

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/sqlscan"
	"github.com/org/dtplan-action/internal/syntax"
)

// hole starts the word that stands for a computed part of a string. SQL reads it as a name.
const hole = "§"

// fragment is a string of the code, with what is joined to it.
type fragment struct {
	text string
	line int
}

var (
	sqlStatement = regexp.MustCompile(`(?is)\bselect\b.*\bfrom\b|\binsert\b.*\binto\b|\bupdate\s+\S+.*\bset\b|\bdelete\s+from\b|` +
		`\bcreate\s+(unique|table|index)\b|\bisolation\s+level\b`)
	// Alone, a clause is told from prose by its capitals.
	sqlClause = regexp.MustCompile(`\b(FOR UPDATE|SKIP LOCKED|ON CONFLICT|WHERE|BEGIN)\b|pg_\w*advisory`)
	// A sentence starts with a capital, and SQL with a word that is all in one case.
	sqlWord = regexp.MustCompile(`^\W*(select|insert|update|delete|with|create|begin|set)\b|[A-Z]{3}|pg_`)
	luaCall = regexp.MustCompile(`\b(redis\.p?call|rcall)\(`)
	verb    = regexp.MustCompile(`%(\[\d\])?[sv]`)
	quoted  = regexp.MustCompile(`"+((?:[^"\\]|\\.)+)"`)
	escapes = strings.NewReplacer(`\n`, " ", `\t`, " ", `\"`, `"`, `\'`, "'")
)

// readCode takes the safeguards from the strings, calls and options of some code, and from its annotations.
func (u *unit) readCode(file *syntax.File, body *syntax.Node, attributes []string) {
	var fragments []fragment
	for _, attribute := range attributes {
		var text strings.Builder
		for _, match := range quoted.FindAllStringSubmatch(attribute, -1) {
			text.WriteString(match[1])
		}
		fragments = append(fragments, fragment{text.String(), u.line})
		u.readAttribute(file, attribute)
	}
	u.readOptions(file, body, "")
	if body.Is(syntax.Block) && body.Kid(0).Is(syntax.String) {
		// A docstring.
		body = &syntax.Node{Kind: syntax.Block, Kids: body.Kids[1:]}
	}
	fragments = u.appendFragments(fragments, body)

	if slices.ContainsFunc(fragments, func(f fragment) bool { return luaCall.MatchString(f.text) }) {
		for _, f := range fragments {
			u.readLua(f.text, f.line)
		}
	} else if slices.ContainsFunc(fragments, isSQL) {
		var statements []sqlscan.Clause
		for _, f := range fragments {
			statements = append(statements, sqlscan.Statements(verb.ReplaceAllString(f.text, hole), f.line)...)
		}
		u.readSQL(statements)
	}
	for _, f := range fragments {
		u.endLine = max(u.endLine, f.line+strings.Count(f.text, "\n"))
	}
}

func isSQL(f fragment) bool {
	return strings.Contains(f.text, " ") && sqlWord.MatchString(f.text) && (sqlStatement.MatchString(f.text) || sqlClause.MatchString(f.text))
}

// appendFragments collects the strings below n, but for those that people read: logs and errors.
func (u *unit) appendFragments(fragments []fragment, n *syntax.Node) []fragment {
	if n == nil || n.Is(syntax.Throw) || n.Is(syntax.Call) && (effect.IsLog(n) || effect.IsError(n)) {
		return fragments
	}
	if u.unused(n) {
		return fragments
	}
	inner := n.Kids
	if isText(n) {
		var text string
		text, inner = spell(n)
		fragments = append(fragments, fragment{escapes.Replace(text), firstLine(n)})
	}
	for _, kid := range inner {
		fragments = u.appendFragments(fragments, kid)
	}
	return fragments
}

// unused reports whether a statement only puts text into a local that nothing reads. A clause there reaches no query.
func (u *unit) unused(n *syntax.Node) bool {
	target := n.Kid(0).Kid(0)
	if !n.Is(syntax.Assign) || !target.Is(syntax.Name) || u.names[target.Text] != 1 {
		return false
	}
	return n.Kid(1).Find(func(part *syntax.Node) bool { return part.Is(syntax.Call) }) == nil
}

func isText(n *syntax.Node) bool {
	return n.Is(syntax.String) || isJoin(n) && (isText(n.Kid(1)) || isText(n.Kid(0)))
}

func isJoin(n *syntax.Node) bool { return n.Is(syntax.Binary) && n.Text == "+" }

func firstLine(n *syntax.Node) int {
	for isJoin(n) && n.Kid(0) != nil {
		n = n.Kid(0)
	}
	return n.Line
}

// spell returns the text of a string expression, and the expressions that fill its holes.
func spell(n *syntax.Node) (text string, computed []*syntax.Node) {
	switch {
	case isJoin(n):
		left, first := spell(n.Kid(0))
		right, second := spell(n.Kid(1))
		return left + right, slices.Concat(first, second)
	case n.Is(syntax.String):
		var out strings.Builder
		for i, part := range strings.Split(n.Text, "{}") {
			if i > 0 {
				out.WriteString(hole + n.Kid(i-1).Last())
			}
			out.WriteString(part)
		}
		return out.String(), n.Kids
	}
	return hole + n.Last(), []*syntax.Node{n}
}
