package redact

import (
	"html"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// folded is a text without what quoting, escaping and wrapping add to it. A secret and the text are both folded, so
//
//	a\b c    'a\\b c'    "a\\\\b c"    a%5Cb+c    A\B C
//
// all come out as "abc", with no need to know which program printed them.
type folded struct {
	text string
	// Byte i comes from the original's bytes from[i] to to[i].
	from, to []int32
}

var escape = regexp.MustCompile(`^(?:\\+(?:x([[:xdigit:]]{2})|u([[:xdigit:]]{4})|u\{([[:xdigit:]]{1,6})\}|U([[:xdigit:]]{8})|[nrt]|)|%(?:25)*([[:xdigit:]]{2})|&#?\w{2,6};)`)

func fold(text string) folded {
	out := make([]byte, 0, len(text))
	f := folded{from: make([]int32, 0, len(text)), to: make([]int32, 0, len(text))}
	for i := 0; i < len(text); {
		meant, width := text[i:i+1], 1
		if c := text[i]; c == '\\' || c == '%' || c == '&' {
			meant, width = unescape(text[i:])
		}
		for _, c := range []byte(meant) {
			if c <= ' ' || strings.IndexByte(`\'"+`, c) >= 0 {
				continue
			}
			if 'A' <= c && c <= 'Z' {
				c += 'a' - 'A'
			}
			out, f.from, f.to = append(out, c), append(f.from, int32(i)), append(f.to, int32(i+width))
		}
		i += width
	}
	f.text = string(out)
	return f
}

// unescape reads the escape that text starts with, or else its first byte.
func unescape(text string) (meant string, width int) {
	match := escape.FindStringSubmatch(text[:min(len(text), 64)])
	switch {
	case match == nil:
		return text[:1], 1
	case text[0] == '&':
		return html.UnescapeString(match[0]), len(match[0])
	}
	if code, err := strconv.ParseUint(match[1]+match[5], 16, 8); err == nil {
		return string([]byte{byte(code)}), len(match[0])
	}
	if code, err := strconv.ParseInt(match[2]+match[3]+match[4], 16, 32); err == nil {
		return string(rune(code)), len(match[0])
	}
	return "", len(match[0])
}

// origin returns the whole characters of the original that the bytes from start to end come from.
func (f folded) origin(original string, start, end int) (from, to int) {
	from, to = int(f.from[start]), int(f.to[end-1])
	for from > 0 && !utf8.RuneStart(original[from]) {
		from--
	}
	for to < len(original) && !utf8.RuneStart(original[to]) {
		to++
	}
	return from, to
}
