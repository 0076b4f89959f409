package change

import (
	"maps"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

// Topic is what an expression speaks of, apart from how it is written.
type Topic struct {
	// words holds the stems of the names of its values and calls, and names those names whole and sorted.
	words map[string]bool
	names []string
	// form holds its names, operators and literals in order.
	form []string
	// sums counts its additions and subtractions.
	sums int
}

// glue holds the words by which a value is fetched, searched or converted, which say nothing of what it is.
var glue = phrase.List("get, has, not, self, this, load, len, length, size, empty, contain*, include*, any, some, equal*, string, str, value, map, else, then, and, " +
	"optional, nullable, unwrap, clone, borrow, exists, getattr, err, error")

// TopicOf reads an expression. Of a path it takes the last name, since the rest only says where the value is kept.
func TopicOf(n *syntax.Node) Topic {
	t := Topic{words: map[string]bool{}}
	t.read(n)
	slices.Sort(t.names)
	return t
}

func (t *Topic) read(n *syntax.Node) {
	switch {
	case n == nil:
		return
	case n.Is(syntax.Name), n.Is(syntax.Field):
		t.names, t.form = append(t.names, n.Text), append(t.form, n.Text)
		t.hear(n.Text)
		if n.Kid(0).Is(syntax.Name) || n.Kid(0).Is(syntax.Field) {
			return
		}
	case n.Is(syntax.Call) && n.Kid(0).Is(syntax.Field):
		// A method speaks of its receiver, and a package's function of its arguments.
		if receiver := n.Kid(0).Kid(0); receiver.Is(syntax.Field) || receiver.Is(syntax.Name) && !helperPackages[receiver.Text] {
			t.read(receiver)
		}
	case n.Is(syntax.String):
		t.form = append(t.form, n.Text)
		t.hear(n.Text)
	case n.Is(syntax.Binary), n.Is(syntax.Literal):
		t.form = append(t.form, n.Text)
		if n.Is(syntax.Binary) && (n.Text == "+" || n.Text == "-") && !n.Kid(0).Is(syntax.String) && !n.Kid(1).Is(syntax.String) {
			t.sums++
		}
	}
	for _, kid := range n.Kids {
		t.read(kid)
	}
}

var helperPackages = map[string]bool{"slices": true, "strings": true, "bytes": true, "maps": true, "errors": true, "time": true, "atomic": true, "Objects": true}

func (t *Topic) hear(text string) {
	for _, word := range phrase.Words(text) {
		if len(word) > 2 && !glue.In([]string{word}) {
			t.words[phrase.Stem(word)] = true
		}
	}
}

// Rewords reports whether one expression may be another written differently: all that the shorter speaks of is in the
// longer too. Syntax cannot show that two such expressions differ, so no finding may rest on it.
func (t Topic) Rewords(other Topic) bool {
	if t.Adjusts(other) || t.sums != other.sums {
		return false
	}
	short, long := t.words, other.words
	if len(short) > len(long) {
		short, long = long, short
	}
	shared := 0
	for word := range short {
		if long[word] || slices.ContainsFunc(slices.Collect(maps.Keys(long)), func(w string) bool { return strings.HasPrefix(w, word) || strings.HasPrefix(word, w) }) {
			shared++
		}
	}
	const oneMayMissFrom = 4
	return shared > 0 && (shared == len(short) || shared >= oneMayMissFrom && shared == len(short)-1)
}

// Adjusts reports whether two expressions have the very same names, and differ in an operator, a literal or their order.
func (t Topic) Adjusts(other Topic) bool {
	return len(t.names) > 0 && slices.Equal(t.names, other.names) && !slices.Equal(t.form, other.form)
}
