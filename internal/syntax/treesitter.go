//go:build cgo

package syntax

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/java"
	"github.com/smacker/go-tree-sitter/javascript"
	"github.com/smacker/go-tree-sitter/python"
	"github.com/smacker/go-tree-sitter/rust"
	"github.com/smacker/go-tree-sitter/typescript/tsx"
	"github.com/smacker/go-tree-sitter/typescript/typescript"
)

const (
	// maxDepth bounds the recursion of everything that reads a tree. What lies deeper is left out.
	maxDepth = 500
	// maxParseTime stops error recovery, which can take quadratic time. Sound files of the largest size take about a second.
	maxParseTime = 20 * time.Second
)

// loadedGrammar keeps the names of a grammar's symbols and fields, which would otherwise be copied from C for every node.
type loadedGrammar struct {
	language      *sitter.Language
	kinds, fields []string
	named         []bool
}

var grammars = map[grammar]func() loadedGrammar{
	pythonGrammar:     loadOnce(python.GetLanguage),
	javaScriptGrammar: loadOnce(javascript.GetLanguage),
	typeScriptGrammar: loadOnce(typescript.GetLanguage),
	tsxGrammar:        loadOnce(tsx.GetLanguage),
	rustGrammar:       loadOnce(rust.GetLanguage),
	javaGrammar:       loadOnce(java.GetLanguage),
}

func loadOnce(get func() *sitter.Language) func() loadedGrammar {
	return sync.OnceValue(func() loadedGrammar {
		g := loadedGrammar{language: get()}
		for symbol := range sitter.Symbol(g.language.SymbolCount()) {
			g.kinds = append(g.kinds, g.language.SymbolName(symbol))
			g.named = append(g.named, g.language.SymbolType(symbol) == sitter.SymbolTypeRegular)
		}
		// Fields count from 1, and 0 is no field.
		g.fields = []string{""}
		for name := g.language.FieldName(1); name != ""; name = g.language.FieldName(len(g.fields)) {
			g.fields = append(g.fields, name)
		}
		return g
	})
}

// parseConcrete parses text, whose first line has the number firstLine.
func parseConcrete(ctx context.Context, which grammar, text string, firstLine int) (*concreteFile, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	g := grammars[which]()
	// A parser is never reused: a context that ends after one parse would fail the next.
	parser := sitter.NewParser()
	defer parser.Close()
	parser.SetLanguage(g.language)
	parser.SetOperationLimit(int(maxParseTime.Microseconds()))
	tree, err := parser.ParseCtx(ctx, nil, []byte(text))
	if errors.Is(err, sitter.ErrOperationLimit) {
		return nil, fmt.Errorf("not parsed within %s; if the file is generated, ignore its path in the settings", maxParseTime)
	}
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	c := copier{loadedGrammar: g, rest: flatten(tree.RootNode()), text: text, line: firstLine}
	c.room = make([]concrete, len(c.rest))
	c.file.partial = tree.RootNode().HasError()
	if c.file.root = c.copy(); c.file.root == nil {
		c.file.root = &concrete{}
	}
	return &c.file, nil
}

// copier builds a tree from its flattened nodes. They come in the order of the text, so it counts lines itself.
type copier struct {
	loadedGrammar
	// rest holds the nodes that are still to copy, and room a place for each.
	rest []flatNode
	room []concrete
	// kids holds the kids so far of every node that is being copied.
	kids         []*concrete
	text         string
	offset, line int
	// codeLine is the line on which the last token ended.
	codeLine int
	file     concreteFile
}

func (c *copier) lineAt(offset int) int {
	if offset > c.offset {
		c.line += strings.Count(c.text[c.offset:offset], "\n")
		c.offset = offset
	}
	return c.line
}

// copy takes the next node and all below it. It returns nil for a comment.
func (c *copier) copy() *concrete {
	from, n := c.rest[0], &c.room[0]
	c.rest, c.room = c.rest[1:], c.room[1:]
	below := func() bool { return len(c.rest) > 0 && c.rest[0].depth > from.depth }
	defer func() {
		for below() {
			c.rest = c.rest[1:]
		}
	}()
	end := min(int(from.end), len(c.text))
	start := min(int(from.start), end)
	*n = concrete{kind: "ERROR", named: true, role: c.fields[from.field], text: c.text[start:end], offset: start, line: c.lineAt(start)}
	if symbol := int(from.symbol); symbol < len(c.kinds) {
		n.kind, n.named = c.kinds[symbol], c.named[symbol]
	}
	if n.is("comment", "line_comment", "block_comment") {
		c.file.comments = append(c.file.comments, rawComment{n.text, n.line, n.line > c.codeLine})
		return nil
	}
	if n.is("line_continuation") {
		return nil
	}
	if from.depth == maxDepth {
		c.file.partial = true
	} else if below() {
		first := len(c.kids)
		for below() {
			if kid := c.copy(); kid != nil {
				c.kids = append(c.kids, kid)
			}
		}
		n.kids, c.kids = slices.Clone(c.kids[first:]), c.kids[:first]
	}
	if len(n.kids) == 0 || c.offset < end && n.is("string_content") {
		c.codeLine = c.lineAt(end)
	}
	n.endLine = c.codeLine
	return n
}
