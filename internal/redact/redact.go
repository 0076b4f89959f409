// Package redact takes secrets out of whatever dtplan prints, posts or saves. Every report passes through
// [Secrets.Report] before it is rendered or written, and other text through [Secrets.Text].
package redact

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// Mark stands for a secret that has no name. One that has is written [$NAME].
const Mark = "[redacted]"

// Secrets holds the values to hide. The zero value knows none, and still hides what has the form of a credential.
// It is safe for concurrent use.
type Secrets struct {
	mu    sync.RWMutex
	known map[secret]bool
	// index leads from every gram bytes of a form to where they are in it.
	index map[string][]position
}

// New returns the secrets of an environment.
func New(env []string) *Secrets {
	s := new(Secrets)
	s.AddEnv(env)
	return s
}

// Text hides secrets in our own sentences, in source code and in error messages.
func (s *Secrets) Text(text string) string { return s.hide(text, prose) }

// Output hides secrets in what another program printed. It hides more than Text: any long value of the environment,
// and a secret that is an ordinary word.
func (s *Secrets) Output(text string) string { return s.hide(text, output) }

// textKind decides how much is hidden, and what is put in its place.
type textKind int

const (
	prose textKind = iota
	output
	shellLine
)

// span is a part of a text to hide.
type span struct {
	start, end int
	// name is that of the variable which the part comes from, and whole says that it is all of its value.
	name  string
	whole bool
}

func (s *Secrets) hide(text string, kind textKind) string {
	spans := append(s.find(text, kind), findShapes(text, kind)...)
	if len(spans) == 0 {
		return text
	}
	var out strings.Builder
	var quote byte
	done := 0
	for _, found := range merge(spans) {
		out.WriteString(text[done:found.start])
		opened := quoteAfter(quote, text[done:found.start])
		quote, done = quoteAfter(opened, text[found.start:found.end]), found.end
		switch {
		case kind == shellLine && found.whole && found.name != "":
			// The line still runs where the variable is set.
			out.WriteString(variable(found.name, opened, quote))
		case kind != shellLine && found.name != "":
			out.WriteString("[$" + found.name + "]")
		default:
			out.WriteString(Mark)
		}
	}
	return out.String() + text[done:]
}

// merge sorts spans and joins those that overlap.
func merge(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int {
		return cmp.Or(a.start-b.start, b.end-a.end, rank(b)-rank(a), cmp.Compare(a.name, b.name))
	})
	merged := spans[:1]
	for _, next := range spans[1:] {
		if last := &merged[len(merged)-1]; next.start >= last.end {
			merged = append(merged, next)
		} else if next.end > last.end {
			last.end, last.whole = next.end, false
		}
	}
	return merged
}

func rank(s span) int {
	switch {
	case s.name == "":
		return 0
	case s.whole:
		return 2
	}
	return 1
}

// quoteAfter returns the quote that a shell has open after text, given the one open before it. 0 is none.
func quoteAfter(open byte, text string) byte {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && open != '\'':
			i++
		case c == '#' && open == 0 && (i == 0 || text[i-1] <= ' '):
			comment, _, _ := strings.Cut(text[i:], "\n")
			i += len(comment)
		case c == open:
			open = 0
		case open == 0 && (c == '\'' || c == '"'):
			open = c
		}
	}
	return open
}

// variable expands name at a place in a shell line, and leaves the quote open that the rest of the line expects.
func variable(name string, before, after byte) string {
	if before == '"' && after == '"' {
		return "${" + name + "}"
	}
	return strings.ReplaceAll(string(before)+`"$`+name+`"`+string(after), "\x00", "")
}
