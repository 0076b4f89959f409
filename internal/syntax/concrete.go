package syntax

import (
	"slices"
	"strings"
)

// concrete is a node of a tree-sitter tree, copied into Go so that the front ends need no C and no clean-up.
// Comments are left out. Its methods accept nil, since a tree with errors may lack any part.
type concrete struct {
	// kind is the grammar's name for the node, or the token itself.
	kind string
	// role is the field name under which the parent holds the node.
	role          string
	text          string
	offset        int
	line, endLine int
	named         bool
	kids          []*concrete
}

// concreteFile is what a grammar made of a text.
type concreteFile struct {
	root     *concrete
	comments []rawComment
	// partial marks a text with syntax errors, or nesting beyond maxDepth.
	partial bool
}

// rawComment is a comment with its markers.
type rawComment struct {
	text string
	line int
	// alone marks a comment with no code before it on its line.
	alone bool
}

// grammar names a tree-sitter grammar.
type grammar int

const (
	pythonGrammar grammar = iota
	javaScriptGrammar
	typeScriptGrammar
	tsxGrammar
	rustGrammar
	javaGrammar
)

func (c *concrete) is(kinds ...string) bool {
	return c != nil && slices.Contains(kinds, c.kind)
}

// source is the node's text as written.
func (c *concrete) source() string {
	if c == nil {
		return ""
	}
	return c.text
}

var tightening = strings.NewReplacer(", )", ")", ", ]", "]", ", >", ">", ",)", ")", "( ", "(", " )", ")", "[ ", "[", " ]", "]", "< ", "<", " >", ">")

// compact is the node's text on one line, whichever way it was wrapped.
func (c *concrete) compact() string {
	text := c.source()
	if !strings.ContainsAny(text, " \t\n") {
		return text
	}
	return tightening.Replace(strings.Join(strings.Fields(text), " "))
}

// get returns the first kid in a role.
func (c *concrete) get(role string) *concrete {
	for _, kid := range c.tokens() {
		if kid.role == role {
			return kid
		}
	}
	return nil
}

// all returns the named kids in a role.
func (c *concrete) all(role string) []*concrete {
	return c.filter(func(kid *concrete) bool { return kid.named && kid.role == role })
}

// find returns the first kid of one of the kinds.
func (c *concrete) find(kinds ...string) *concrete {
	for _, kid := range c.tokens() {
		if kid.is(kinds...) {
			return kid
		}
	}
	return nil
}

func (c *concrete) has(kinds ...string) bool {
	return c.find(kinds...) != nil
}

// each returns the kids of those kinds.
func (c *concrete) each(kinds ...string) []*concrete {
	return c.filter(func(kid *concrete) bool { return kid.is(kinds...) })
}

// parts returns the kids that are no keyword or punctuation.
func (c *concrete) parts() []*concrete {
	return c.filter(func(kid *concrete) bool { return kid.named })
}

// part returns the i-th of parts; a negative i counts from the end.
func (c *concrete) part(i int) *concrete {
	parts := c.parts()
	if i < 0 {
		i += len(parts)
	}
	if i < 0 || i >= len(parts) {
		return nil
	}
	return parts[i]
}

// tokens returns every kid.
func (c *concrete) tokens() []*concrete {
	if c == nil {
		return nil
	}
	return c.kids
}

func (c *concrete) filter(keep func(*concrete) bool) []*concrete {
	var kept []*concrete
	for _, kid := range c.tokens() {
		if keep(kid) {
			kept = append(kept, kid)
		}
	}
	return kept
}

// walk visits c and what is below it, parents first, except below a node for which visit returns false.
func (c *concrete) walk(visit func(*concrete) bool) {
	if c != nil && visit(c) {
		for _, kid := range c.kids {
			kid.walk(visit)
		}
	}
}
