package hygiene

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/org/dtplan-action/internal/syntax"
)

var (
	mockLibrary = regexp.MustCompile(`(?i)mock|nock|\bmsw\b|respx|responses|vcr|gock|httpretty|betamax|undici`)
	testLibrary = regexp.MustCompile(`(?i)test|helper|util|fixture|common|support|harness`)
)

// suite is what holds for all the tests of one file.
type suite struct {
	// helpers holds the file's functions that are not test cases.
	helpers map[string]bool
	classes map[string]*syntax.Type
	// mocked marks a file that may intercept its network calls, and seeded one that seeds the global generator.
	// They read all of the file, so they are asked last.
	mocked, seeded func() bool
}

func suiteOf(file *syntax.File) *suite {
	s := &suite{helpers: map[string]bool{}, classes: map[string]*syntax.Type{}}
	s.mocked = sync.OnceValue(func() bool { return mocks(file) })
	s.seeded = sync.OnceValue(func() bool { return anywhere(file, seeds) })
	for _, class := range file.Types {
		s.classes[class.Name] = class
	}
	for _, function := range file.Funcs {
		// In Rust, the code under test shares the file.
		if !function.Test && function.File.Test {
			s.helpers[function.Name] = true
		}
	}
	return s
}

func mocks(file *syntax.File) bool {
	for _, imported := range file.Imports {
		if mockLibrary.MatchString(imported) {
			return true
		}
	}
	return anywhere(file, func(n *syntax.Node) bool { return n.Is(syntax.Name) && mockLibrary.MatchString(n.Text) })
}

func seeds(n *syntax.Node) bool {
	return n.Is(syntax.Call) && strings.EqualFold(n.Last(), "seed") && len(n.Kids) > 1 && !readsClock(n)
}

func anywhere(file *syntax.File, holds func(*syntax.Node) bool) bool {
	for _, function := range file.Funcs {
		for n := range function.Body().All() {
			if holds(n) {
				return true
			}
		}
	}
	return false
}

// callee spells what a call calls under its full import path, as in "math/rand.Intn".
func (t *test) callee(call *syntax.Node) string {
	var parts []string
	n := call.Kid(0)
	for ; n.Is(syntax.Field); n = n.Kid(0) {
		parts = append([]string{n.Text}, parts...)
	}
	root := ""
	if n.Is(syntax.Name) {
		root = cmp.Or(t.File.Imports[n.Text], n.Text)
	}
	return strings.Join(append([]string{root}, parts...), ".")
}

// title names a test in a sentence.
func (t *test) title() string {
	return "`" + strings.ReplaceAll(t.Name, "`", "'") + "`"
}

// attribute returns the first of the test's or its class's attributes that matches, and where it stands.
func (t *test) attribute(pattern *regexp.Regexp) (text, subject string, line int) {
	for _, attribute := range t.Attributes {
		if pattern.MatchString(attribute) {
			return attribute, t.title(), t.Line
		}
	}
	if class := t.classes[t.Owner]; class != nil {
		for _, attribute := range append(class.Attributes[:len(class.Attributes):len(class.Attributes)], class.Bases...) {
			if pattern.MatchString(attribute) {
				return attribute, "Every test of `" + class.Name + "`", class.Line
			}
		}
	}
	return "", "", 0
}
