// Package phrase finds words and phrases in prose and in identifiers alike.
package phrase

import (
	"strings"
	"unicode"
)

// Words splits text at punctuation and at the humps of identifiers, into lower case.
func Words(text string) []string {
	var words []string
	start, previous := -1, ' '
	for i, r := range text {
		letter := unicode.IsLetter(r) || unicode.IsDigit(r)
		if start >= 0 && (!letter || unicode.IsUpper(r) && startsWord(previous, text[i+1:])) {
			words, start = append(words, strings.ToLower(text[start:i])), -1
		}
		if letter && start < 0 {
			start = i
		}
		previous = r
	}
	if start >= 0 {
		words = append(words, strings.ToLower(text[start:]))
	}
	return words
}

// startsWord tells the S of "HTTPServer" and "fooServer" from the D of "IDs".
func startsWord(previous rune, rest string) bool {
	lower := func(i int) bool { return i < len(rest) && 'a' <= rest[i] && rest[i] <= 'z' }
	return !unicode.IsUpper(previous) || lower(0) && (rest[0] != 's' || lower(1))
}

var endings = []string{"ations", "ation", "ings", "ing", "ers", "er", "ors", "or", "ies", "ied", "es", "ed", "s", "e", "y"}

// Stem cuts a word's ending, so that "publishes" and "publisher" are one word.
func Stem(word string) string {
	// The y of "retry" gives way to an ending, and that of "replay" does not.
	if strings.HasSuffix(word, "ay") || strings.HasSuffix(word, "oy") {
		return word
	}
	for _, ending := range endings {
		if stem, found := strings.CutSuffix(word, ending); found && len(stem) >= 3 && !strings.HasSuffix(word, "ss") {
			return stem
		}
	}
	return word
}

// Set is a list of phrases. Each matches whole words; a trailing * matches any ending.
type Set struct {
	// byStart is keyed by the first letters of a phrase, so that most words cost one lookup.
	byStart map[string][]pattern
}

type pattern struct {
	words []string
	open  bool
}

func startOf(word string) string { return word[:min(len(word), 3)] }

// NewSet compiles phrases, which are in lower case.
func NewSet(phrases ...string) Set {
	set := Set{map[string][]pattern{}}
	for _, text := range phrases {
		text, open := strings.CutSuffix(text, "*")
		if words := strings.Fields(text); len(words) > 0 {
			set.byStart[startOf(words[0])] = append(set.byStart[startOf(words[0])], pattern{words, open})
		}
	}
	return set
}

// List compiles phrases that are separated by commas.
func List(phrases string) Set {
	list := strings.Split(phrases, ",")
	for i := range list {
		list[i] = strings.TrimSpace(list[i])
	}
	return NewSet(list...)
}

// Find returns the positions among words at which a phrase starts.
func (s Set) Find(words []string) []int {
	var found []int
	for i, word := range words {
		for _, p := range s.byStart[startOf(word)] {
			if p.starts(words[i:]) {
				found = append(found, i)
				break
			}
		}
	}
	return found
}

// In reports whether words hold one of the phrases.
func (s Set) In(words []string) bool { return len(s.Find(words)) > 0 }

func (p pattern) starts(words []string) bool {
	if len(words) < len(p.words) {
		return false
	}
	last := len(p.words) - 1
	for i, word := range p.words {
		if words[i] != word && (i < last || !p.open || !strings.HasPrefix(words[i], word)) {
			return false
		}
	}
	return true
}
