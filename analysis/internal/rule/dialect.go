package rule

import (
	"regexp"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

// The shared syntax tree spells every language as Go does. A reader looks for the quoted code in their own.

var (
	codeSpan = regexp.MustCompile("`[^`]*`")
	// Strings come first, so that what is inside them stays.
	goSpelling = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[=!]= nil\b|\b(?:nil|true|false)\b|&&|\|\||!=|!`)
	nullable   = map[string]string{"nil": "null", "== nil": "== null", "!= nil": "!= null"}
	dialects   = map[syntax.Language]map[string]string{
		syntax.Python: {"nil": "None", "== nil": "is None", "!= nil": "is not None", "true": "True", "false": "False", "&&": "and", "||": "or", "!": "not "},
		syntax.Rust:   {"nil": "None", "== nil": "== None", "!= nil": "!= None"},
		syntax.Java:   nullable, syntax.JavaScript: nullable, syntax.TypeScript: nullable,
	}
)

// inDialect respells the code that a text quotes.
func inDialect(language syntax.Language, text string) string {
	words := dialects[language]
	if words == nil || !strings.Contains(text, "`") {
		return text
	}
	return codeSpan.ReplaceAllStringFunc(text, func(span string) string {
		return goSpelling.ReplaceAllStringFunc(span, func(token string) string {
			if own, ok := words[token]; ok {
				return own
			}
			return token
		})
	})
}
