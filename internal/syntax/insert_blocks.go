package syntax

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"strings"
)

// blocksOf lists the blocks inside functions, outer ones first.
func blocksOf(ctx context.Context, file string, src []byte) ([]block, error) {
	f := &blockFinder{text: string(src)}
	which, visit := javaScriptGrammar, f.script
	switch language := LanguageOf(file); {
	case language == Go:
		return goBlocks(file, src)
	case language == Python:
		which, visit = pythonGrammar, f.python
	case language == Rust:
		which, visit = rustGrammar, f.rust
	case path.Ext(file) == ".tsx":
		which = tsxGrammar
	case language == TypeScript:
		which = typeScriptGrammar
	case language != JavaScript:
		return nil, nil
	}
	parsed, err := parseConcrete(ctx, which, f.text, 1)
	if err != nil {
		return nil, err
	}
	var walk func(parent *concrete, inFunction bool)
	walk = func(parent *concrete, inFunction bool) {
		for _, n := range parent.kids {
			walk(n, visit(parent, n, inFunction))
		}
	}
	walk(parsed.root, false)
	return f.blocks, nil
}

func goBlocks(file string, src []byte) ([]block, error) {
	set := token.NewFileSet()
	parsed, err := parser.ParseFile(set, file, src, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	at := func(pos token.Pos) token.Position { return set.PositionFor(pos, false) }
	var blocks []block
	add := func(from int, end token.Pos, statements []ast.Stmt, before func(string) string, after string) {
		b := block{from: from, to: at(end).Line}
		for _, s := range statements {
			b.sites = append(b.sites, site{at(s.Pos()).Line, at(s.End()).Line, at(s.Pos()).Offset, at(s.End()).Offset, before, after})
		}
		blocks = append(blocks, b)
	}
	ast.PreorderStack(parsed, nil, func(n ast.Node, above []ast.Node) bool {
		var parent ast.Node
		if len(above) > 0 {
			parent = above[len(above)-1]
		}
		branch, _ := parent.(*ast.IfStmt)
		isElse := branch != nil && branch.Else == n
		switch n := n.(type) {
		case *ast.CaseClause:
			add(at(n.Pos()).Line, n.End(), n.Body, asStatement, "")
		case *ast.CommClause:
			add(at(n.Pos()).Line, n.End(), n.Body, asStatement, "")
		case *ast.IfStmt:
			if isElse {
				add(at(n.Pos()).Line, n.End(), []ast.Stmt{n}, inBraces, " }")
			}
		case *ast.BlockStmt:
			from := at(n.Pos()).Line
			switch parent.(type) {
			case *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
				return true
			case *ast.FuncDecl, *ast.FuncLit:
				from = at(parent.Pos()).Line
			default:
				if !isElse {
					from++
				}
			}
			add(from, n.Rbrace, n.List, asStatement, "")
		}
		return true
	})
	return blocks, nil
}

// blockFinder reads a tree-sitter tree. The method for each language reports whether what lies below n runs in a function.
type blockFinder struct {
	text   string
	blocks []block
}

func siteAt(n *concrete, before func(string) string, after string) site {
	return site{n.line, n.endLine, n.offset, n.offset + len(n.text), before, after}
}

// alone adds a site that stands where no second statement could.
func (f *blockFinder) alone(from int, n *concrete, before func(string) string, after string) {
	f.blocks = append(f.blocks, block{from, n.endLine, []site{siteAt(n, before, after)}})
}

func (f *blockFinder) python(parent, n *concrete, inFunction bool) bool {
	inFunction = inFunction || parent.is("function_definition")
	switch {
	case !inFunction:
	case parent.is("elif_clause") && n.role == "condition":
		f.alone(parent.line, n, func(code string) string { return "(" + code + ") and False or (" }, ")")
	case n.is("block") && !parent.is("match_statement") && parent.has(":"):
		b := block{from: parent.find(":").line + 1, to: n.endLine}
		if parent.is("function_definition", "else_clause", "except_clause", "except_group_clause", "finally_clause", "case_clause") {
			b.from = parent.line
		}
		for _, s := range n.parts() {
			switch {
			case s.is("function_definition", "decorated_definition"), s.is("expression_statement") && s.part(0).is("string"):
			case s.has("block"):
				indent := f.text[strings.LastIndexByte(f.text[:s.offset], '\n')+1 : s.offset]
				b.sites = append(b.sites, siteAt(s, func(code string) string { return code + "\n" + indent }, ""))
			default:
				b.sites = append(b.sites, siteAt(s, asStatement, ""))
			}
		}
		f.blocks = append(f.blocks, b)
	}
	return inFunction
}

func (f *blockFinder) script(parent, n *concrete, inFunction bool) bool {
	inFunction = inFunction || parent.is(scriptFunctionKinds...)
	add := func(from int, statements []*concrete) {
		b := block{from: from, to: n.endLine}
		for _, s := range statements {
			if !s.is(scriptFunctionKinds...) {
				b.sites = append(b.sites, siteAt(s, asStatement, ""))
			}
		}
		f.blocks = append(f.blocks, b)
	}
	switch {
	case !inFunction || !n.named:
	case n.is("statement_block") && (parent.is(scriptFunctionKinds...) || parent.is("else_clause", "catch_clause", "finally_clause")):
		add(parent.line, n.parts())
	case n.is("statement_block"):
		add(n.line+1, n.parts())
	case n.is("switch_case", "switch_default"):
		add(n.line, n.all("body"))
	case parent.is("arrow_function") && n.role == "body":
		f.alone(parent.line, n, func(code string) string { return "(" + code + ", " }, ")")
	case parent.is("else_clause"):
		f.alone(parent.line, n, inBraces, " }")
	case parent.is("if_statement") && n.role == "consequence", parent.is("for_statement", "for_in_statement", "while_statement", "do_statement") && n.role == "body":
		f.alone(n.line, n, inBraces, " }")
	}
	return inFunction
}

func (f *blockFinder) rust(parent, n *concrete, inFunction bool) bool {
	switch {
	case n.is("function_item"):
		return !n.find("function_modifiers").has("const")
	case !inFunction || n.is("const_item", "static_item", "const_block"):
		return false
	case n.is("block"):
		b := block{from: n.line + 1, to: n.endLine}
		if parent.is("function_item", "closure_expression", "else_clause", "match_arm") {
			b.from = parent.line
		}
		// An attribute must stay with its statement.
		attributed := -1
		for _, s := range n.parts() {
			if s.is("attribute_item") {
				if attributed < 0 {
					attributed = s.offset
				}
				continue
			}
			if !s.is("label", "inner_attribute_item", "function_item") {
				at := siteAt(s, asStatement, "")
				if attributed >= 0 {
					at.start = attributed
				}
				b.sites = append(b.sites, at)
			}
			attributed = -1
		}
		f.blocks = append(f.blocks, b)
	case parent.is("match_arm") && n.role == "value", parent.is("else_clause") && n.named:
		f.alone(parent.line, n, inBraces, " }")
	}
	return true
}
