// Package render turns reports into text, Markdown and comments. It is the one place that escapes.
package render

import (
	"regexp"
	"strings"
	"unicode"
)

var (
	markdownEscapes = strings.NewReplacer(
		`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`,
		"&", "&amp;", "<", "&lt;", ">", "&gt;")
	// GitHub turns these into mentions, links and emoji even after backslash escapes.
	autolinks  = regexp.MustCompile(`@\w|#\d|#\\\[|(?i:GH-\d|www\.\w)|://|:[:a-z+]`)
	blockStart = regexp.MustCompile(`^(\d*)([#+=.)-])(\s|$|[#=-])`)
	backticks  = regexp.MustCompile("`+")
)

const zeroWidthSpace = "\u200b"

// oneLine makes untrusted text safe for a terminal: one line, with no control or direction characters.
func oneLine(text string) string {
	return strings.Join(strings.Fields(printable(text)), " ")
}

// printable drops control and direction characters, but keeps lines and tabs.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, text)
}

// escape makes untrusted text one line of Markdown that shows as written, and pings or links nobody.
func escape(text string) string {
	return blockStart.ReplaceAllString(escapeInline(oneLine(text)), `$1\$2$3`)
}

func escapeInline(text string) string {
	return autolinks.ReplaceAllStringFunc(markdownEscapes.Replace(text), func(match string) string {
		return match[:1] + zeroWidthSpace + match[1:]
	})
}

// code puts untrusted text in a code span that it cannot leave.
func code(text string) string {
	text = strings.TrimSpace(strings.NewReplacer("\n", " ", "\t", " ").Replace(printable(text)))
	if text == "" {
		return ""
	}
	ticks := longerRun(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// cell fits rendered Markdown into a table cell, where a pipe splits even a code span.
func cell(markdown string) string {
	return strings.ReplaceAll(strings.ReplaceAll(markdown, `\|`, "|"), "|", `\|`)
}

// fence puts untrusted text in a code block that it cannot leave.
func fence(language, text string) string {
	text = strings.TrimRight(printable(text), "\n")
	ticks := longerRun(text, 3)
	return ticks + language + "\n" + text + "\n" + ticks + "\n"
}

func longerRun(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// prose renders a report's sentence, in which backticks mark code and everything else is plain text.
func prose(text string) string {
	parts := strings.Split(oneLine(text), "`")
	if len(parts)%2 == 0 {
		return escape(text)
	}
	var out strings.Builder
	for i, part := range parts {
		switch {
		case i%2 == 0:
			out.WriteString(escapeInline(part))
		case strings.HasSuffix(out.String(), "`"):
			// Two spans that touch would read as one longer run of backticks.
			out.WriteString(" " + code(part))
		default:
			out.WriteString(code(part))
		}
	}
	return blockStart.ReplaceAllString(out.String(), `$1\$2$3`)
}
