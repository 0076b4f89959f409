package claim

import (
	"strings"
	"unicode"
)

// WholeInDocument widens a quotation from a document to its sentence, as FromDocument would word it.
func WholeInDocument(file string, text []byte, quote string) (whole string, line int, found bool) {
	return wholeSentence(sentencesOf(documentAsMarkdown(file, string(text)), 1), quote)
}

// WholeInComment does the same for a comment without its markers, which starts on the line first.
func WholeInComment(comment string, first int, quote string) (whole string, line int, found bool) {
	return wholeSentence(sentencesOf(commentAsMarkdown(comment), first), quote)
}

// wholeSentence takes the sentences that the quotation holds whole, or else the one that it has most of.
// A quoted line of wrapped text often starts or ends in the middle of another.
func wholeSentence(sentences []sentence, quote string) (whole string, line int, found bool) {
	var all strings.Builder
	bounds := []int{0}
	for _, s := range sentences {
		all.WriteString(letters(s.text))
		bounds = append(bounds, all.Len())
	}
	quote = letters(quote)
	from := strings.Index(all.String(), quote)
	if from < 0 || quote == "" {
		return "", 0, false
	}
	var (
		held []string
		most int
	)
	for i, s := range sentences {
		switch shared := min(bounds[i+1], from+len(quote)) - max(bounds[i], from); {
		case shared > 0 && shared == bounds[i+1]-bounds[i]:
			if held = append(held, s.text); len(held) == 1 {
				line = s.line
			}
			whole = strings.Join(held, " ")
		case shared > most && held == nil:
			whole, line, most = s.text, s.line, shared
		}
	}
	return whole, line, true
}

// letters drops everything that markup may change.
func letters(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }), "")
}
