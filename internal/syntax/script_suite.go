package syntax

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// suite is a describe block of jest, vitest, mocha or node:test.
type suite struct {
	title string
	// modifiers holds words such as "skip", which apply to every test inside.
	modifiers []string
}

var (
	suiteNames = []string{"describe", "suite", "context", "xdescribe", "fdescribe"}
	caseNames  = []string{"it", "test", "specify", "xit", "xtest", "fit"}
	hookNames  = []string{"before", "after", "beforeEach", "afterEach", "beforeAll", "afterAll"}
	// wrapperName matches a project's own forms of it and describe, such as itOnLinux.
	wrapperName = regexp.MustCompile(`^(it|test|describe)[A-Z]`)
)

// testWords splits the callee of it.skip.each(rows)(…) into "it", "skip" and "each".
func testWords(c *concrete) []string {
	switch {
	case c.is("identifier"):
		return []string{c.text}
	case c.is("call_expression"):
		return testWords(c.get("function"))
	case c.is("member_expression"):
		if words := testWords(c.get("object")); words != nil {
			return append(words, c.get("property").source())
		}
	}
	return nil
}

// readTests makes each test case a Func. Its Owner is the titles of its suites, and its Attributes its modifiers.
func (r *scriptReader) readTests(root *concrete, outer suite) {
	root.walk(func(c *concrete) bool {
		if !c.is("call_expression") {
			return true
		}
		words, arguments := testWords(c), c.get("arguments")
		if words == nil {
			return true
		}
		title, body := arguments.part(0), arguments.find(scriptFunctionKinds...)
		if wrapper := wrapperName.FindStringSubmatch(words[len(words)-1]); wrapper != nil && body != nil && title.is("string", "template_string") {
			words = wrapper[1:]
		}
		inner := suite{strings.TrimSpace(outer.title + " " + scriptString(title)), slices.Concat(outer.modifiers, modifiers(words, arguments))}
		switch {
		case body != nil && (slices.Contains(suiteNames, words[0]) || slices.Contains(words, "describe")):
			r.readTests(body.get("body"), inner)
			r.declaration(body.get("body"), slot{})
		case body != nil && slices.Contains(hookNames, words[len(words)-1]):
			r.function(body, slot{name: words[len(words)-1], owner: outer.title, statement: c}).Self = ""
		case slices.Contains(caseNames, words[0]) && title != nil && (body != nil || title.is("string", "template_string")):
			r.testCase(c, body, scriptString(title), suite{outer.title, inner.modifiers})
		default:
			return true
		}
		r.lifted[c] = true
		return false
	})
}

func modifiers(words []string, arguments *concrete) []string {
	all := slices.Clone(words[1:])
	switch words[0] {
	case "xit", "xtest", "xdescribe":
		all = append(all, "skip")
	case "fit", "fdescribe":
		all = append(all, "only")
	}
	for _, option := range arguments.find("object").each("pair") {
		if key, value := option.get("key").source(), option.get("value"); value.is("true", "string") {
			all = append(all, key)
		} else if !value.is("false") {
			// A skip on a computed value is what it.skipIf(value) is elsewhere.
			all = append(all, cmp.Or(map[string]string{"skip": "skipIf"}[key], key)+"("+value.compact()+")")
		}
	}
	return all
}

func (r *scriptReader) testCase(c, body *concrete, title string, in suite) {
	var f *Func
	if body != nil {
		f = r.function(body, slot{name: title, owner: in.title, statement: c})
	} else {
		// The test's function is made elsewhere, or it is still to be written.
		f = r.addFunc(&Func{Name: title, Owner: in.title}, c, c)
		if given := c.get("arguments").parts(); len(given) > 1 {
			f.body = placed(asBlock(call(c, r.value(given[len(given)-1]))), c.line)
		}
	}
	f.Test, f.Self, f.Attributes = true, "", in.modifiers
}
