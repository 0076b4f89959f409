package redact

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

const (
	gram = shortestSecret
	// shortestPiece is the least of a secret that is hidden when nothing shows that it was cut.
	shortestPiece = 8
	// longestEncoded bounds the index. A longer secret is a document, whose parts are secrets of their own.
	longestEncoded = 512
)

// form is one way in which a secret may be written, folded.
type form struct {
	secret
	text string
	// least is the shortest piece of an encoded form that counts. It is 0 for the value itself.
	least int
	// word marks a value that ordinary text may hold as well, and wholeOnly one whose pieces it may.
	word, wholeOnly bool
}

type position struct {
	form   *form
	offset int
}

var wordLike = regexp.MustCompile(`^(?:[A-Za-z]+(?:[-_. ][A-Za-z]+)*|\d+|.{0,5})$`)

func (s *Secrets) remember(value secret) {
	if len(value.value) < shortestSecret || placeholder.MatchString(value.value) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known == nil {
		s.known, s.index = map[secret]bool{}, map[string][]position{}
	}
	if s.known[value] {
		return
	}
	s.known[value] = true
	for _, f := range value.forms() {
		for offset := 0; offset+gram <= len(f.text) && (offset == 0 || !f.wholeOnly); offset++ {
			key := f.text[offset : offset+gram]
			s.index[key] = append(s.index[key], position{f, offset})
		}
	}
}

func (s secret) forms() []*form {
	plain := form{secret: s, text: fold(s.value).text, word: len(s.value) < longValue && wordLike.MatchString(s.value),
		wholeOnly: structured.MatchString(s.value) || s.unsure && !opaque(s.value)}
	forms := []*form{&plain}
	if len(s.value) > longestEncoded {
		return forms
	}
	// Folding reads a backslash and the n after it as one escape, but not once the backslash is %5C.
	if escaped := plain; strings.Contains(s.value, `\`) || strings.Contains(s.value, "&") {
		escaped.text = fold(url.QueryEscape(s.value)).text
		forms = append(forms, &escaped)
	}
	encoded := func(text string, least int) {
		if text = fold(text).text; len(text) >= shortestPiece-1 {
			if plain.wholeOnly {
				least = len(text)
			}
			forms = append(forms, &form{secret: s, text: text, least: min(least, len(text)), wholeOnly: plain.wholeOnly})
		}
	}
	// Each least stands for about eight bytes of the secret.
	raw := []byte(s.value)
	encoded(hex.EncodeToString(raw), 16)
	encoded(strings.Trim(fmt.Sprintf("%d", raw), "[]"), 22)
	encoded(strings.ReplaceAll(strings.Trim(fmt.Sprintf("%d", raw), "[]"), " ", ","), 30)
	encoded(strings.ReplaceAll(fmt.Sprintf("% #x", raw), " ", ","), 40)
	// Inside a longer text, such as user:password, the secret starts at any of three offsets of a base64 group.
	for skip := range 3 {
		for _, alphabet := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			encoded(alphabet.EncodeToString(raw[skip:])[:(len(raw)-skip)*4/3], 11)
		}
	}
	return forms
}

// find returns where text holds a secret, or enough of one.
func (s *Secrets) find(text string, kind textKind) []span {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if len(s.index) == 0 {
		return nil
	}
	var spans []span
	f := fold(text)
	for i := 0; i+gram <= len(f.text); i++ {
		for _, at := range s.index[f.text[i:i+gram]] {
			known := at.form.text
			if at.form.unsure && kind != output || i > 0 && at.offset > 0 && f.text[i-1] == known[at.offset-1] {
				continue
			}
			n := gram
			for i+n < len(f.text) && at.offset+n < len(known) && f.text[i+n] == known[at.offset+n] {
				n++
			}
			start, end := f.origin(text, i, i+n)
			m := match{position: at, length: n, before: text[:start], text: text[start:end], after: text[end:]}
			if m.counts(kind) {
				spans = append(spans, span{start, end, variableName(at.form.name), m.whole() && at.form.least == 0})
			}
		}
	}
	return spans
}

// match is a longest run that a text shares with a form.
type match struct {
	position
	length              int
	before, text, after string
}

func (m match) whole() bool { return m.length == len(m.form.text) }

func (m match) counts(kind textKind) bool {
	switch f := m.form; {
	case f.least > 0:
		return m.length >= f.least
	case f.word:
		return m.whole() && m.standsAsValue(kind)
	case m.whole():
		return true
	case f.wholeOnly:
		return false
	case m.length >= shortestPiece && mixed(m.text):
		return true
	case m.length >= longValue && (kind == output || opaque(f.value)):
		return true
	}
	return kind == output && m.wasCut()
}

var (
	// pytest and jest cut with dots, unittest with [23 chars].
	cutBefore = regexp.MustCompile(`(?:\.\.\.|…|chars\])[ +\\'"]*$`)
	cutAfter  = regexp.MustCompile(`^[ +\\'"]*(?:\.\.\.|…|\[\d+ chars)`)
	inName    = regexp.MustCompile(`(?:[\w/-]|\w\.)\x00|\x00(?:[\w/-]|\.\w|://)`)
)

// wasCut reports whether the run is what a test framework kept of a long value: 'fake01...654321'.
func (m match) wasCut() bool {
	first, last := m.offset == 0, m.offset+m.length == len(m.form.text)
	return cutAfter.MatchString(head(m.after, 24)) && first && (mixed(m.text) || !strings.HasSuffix(m.before, " ")) ||
		cutBefore.MatchString(tail(m.before, 16)) && last
}

// standsAsValue tells the password in PASSWORD=orders and 'orders' from the package in ./orders.
func (m match) standsAsValue(kind textKind) bool {
	if !strings.EqualFold(m.text, m.form.value) && !strings.ContainsAny(m.form.value, ` \'"+%&`) {
		return false
	}
	if name := m.form.name; name != "" && strings.HasSuffix(strings.TrimRight(m.before, ` =\'"`), name) {
		return true
	}
	if inName.MatchString(tail(m.before, 2)+"\x00"+head(m.after, 3)) && !strings.HasSuffix(m.before, " -p") {
		return false
	}
	// A command's secret that has no name is known from its place in that command.
	return kind == output || kind == shellLine && m.form.name == "" || strings.ContainsAny(tail(m.before, 1), `='"[`)
}

func head(text string, n int) string { return text[:min(n, len(text))] }
func tail(text string, n int) string { return text[max(0, len(text)-n):] }

var notInVariable = regexp.MustCompile(`\W`)

// variableName turns the flag --api-token into API_TOKEN.
func variableName(name string) string {
	if strings.HasPrefix(name, "-") {
		name = strings.ToUpper(strings.TrimLeft(name, "-"))
	}
	return notInVariable.ReplaceAllString(name, "_")
}
