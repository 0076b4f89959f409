// Package code reads and edits Go source, for the hooks that go into it and the patches that come of it.
package code

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Splice replaces the bytes from Start to End.
type Splice struct {
	Start, End int
	Text       string
}

func ApplySplices(text []byte, splices []Splice) []byte {
	splices = slices.Clone(splices)
	slices.SortStableFunc(splices, func(a, b Splice) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	var out []byte
	done := 0
	for _, s := range splices {
		if s.Start >= done {
			out, done = append(append(out, text[done:s.Start]...), s.Text...), s.End
		}
	}
	return append(out, text[done:]...)
}

// Source is a parsed file of the repository.
type Source struct {
	// Path is the path from the repository's root.
	Path string
	Text []byte
	File *ast.File
	Set  *token.FileSet
	// Imports holds import paths by the name that this file gives them.
	Imports map[string]string
}

// ParseSource takes the names of packages by import path; a missing one is guessed.
func ParseSource(set *token.FileSet, name string, text []byte, packageNames map[string]string) (*Source, error) {
	file, err := parser.ParseFile(set, name, text, parser.ParseComments)
	if err != nil {
		return nil, err
	}
	s := &Source{name, text, file, set, map[string]string{}}
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		local := cmp.Or(packageNames[imported], path.Base(imported))
		if spec.Name != nil {
			local = spec.Name.Name
		}
		s.Imports[local] = imported
	}
	return s, nil
}

func (s *Source) Offset(pos token.Pos) int { return s.Set.PositionFor(pos, false).Offset }

func (s *Source) Line(pos token.Pos) int { return s.Set.PositionFor(pos, false).Line }

func (s *Source) IsTest() bool { return strings.HasSuffix(s.Path, "_test.go") }

func (s *Source) Spell(node ast.Node) string {
	return string(s.Text[s.Offset(node.Pos()):s.Offset(node.End())])
}

func (s *Source) Insert(pos token.Pos, text string) Splice {
	return Splice{s.Offset(pos), s.Offset(pos), text}
}

// Qualified spells a selector of an imported package as "import/path.Name", and anything else as "".
func (s *Source) Qualified(expr ast.Expr) string {
	if selector, ok := expr.(*ast.SelectorExpr); ok {
		// The parser resolves local names, so one that it left alone is no variable that hides the import.
		if pkg, ok := selector.X.(*ast.Ident); ok && pkg.Obj == nil && s.Imports[pkg.Name] != "" {
			return s.Imports[pkg.Name] + "." + selector.Sel.Name
		}
	}
	return ""
}

func (s *Source) IsBeside(other *Source) bool {
	return path.Dir(s.Path) == path.Dir(other.Path) && s.File.Name.Name == other.File.Name.Name
}

// CallOf returns the first call, beneath a node, of a function of an imported package.
func (s *Source) CallOf(node ast.Node, names ...string) *ast.CallExpr {
	for each := range ast.Preorder(node) {
		if call, ok := each.(*ast.CallExpr); ok && slices.Contains(names, s.Qualified(call.Fun)) {
			return call
		}
	}
	return nil
}

// Mentions reports whether a name occurs beneath a node.
func (s *Source) Mentions(node ast.Node, name string) bool {
	for each := range ast.Preorder(node) {
		if ident, ok := each.(*ast.Ident); ok && ident.Name == name {
			return true
		}
	}
	return false
}

// FreshName returns a name that a function does not use yet.
func (s *Source) FreshName(fn ast.Node, name string) string {
	for n, base := 2, name; s.Mentions(fn, name); n++ {
		name = base + strconv.Itoa(n)
	}
	return name
}

func StatementsOf(node ast.Node) []ast.Stmt {
	switch node := node.(type) {
	case *ast.BlockStmt:
		return node.List
	case *ast.CaseClause:
		return node.Body
	case *ast.CommClause:
		return node.Body
	}
	return nil
}

func LastName(expr ast.Expr) string {
	switch expr := expr.(type) {
	case *ast.Ident:
		return expr.Name
	case *ast.SelectorExpr:
		return expr.Sel.Name
	}
	return ""
}

// LineEnd returns the offset at which a position's line ends, so that what is added does not take its comment.
func (s *Source) LineEnd(pos token.Pos) int {
	return s.Offset(pos) + len(bytes.TrimRight(bytes.SplitN(s.Text[s.Offset(pos):], []byte("\n"), 2)[0], "\r"))
}

// Inlined spells an expression with names replaced by their values. As an operand it gets the parentheses it needs.
func (s *Source) Inlined(expr ast.Expr, values map[string]string, operand bool) string {
	var splices []Splice
	start := s.Offset(expr.Pos())
	ast.PreorderStack(expr, nil, func(node ast.Node, parents []ast.Node) bool {
		if ident, ok := node.(*ast.Ident); ok && ident.Obj != nil && values[ident.Name] != "" {
			splices = append(splices, Splice{s.Offset(ident.Pos()) - start, s.Offset(ident.End()) - start, values[ident.Name]})
		}
		return true
	})
	text := string(ApplySplices([]byte(s.Spell(expr)), splices))
	if _, binary := expr.(*ast.BinaryExpr); binary && operand {
		return "(" + text + ")"
	}
	return text
}

const Testify = "github.com/stretchr/testify/"

// Assertion returns a statement's call of testify, if it is one.
func (s *Source) Assertion(statement ast.Stmt) *ast.CallExpr {
	if plain, ok := statement.(*ast.ExprStmt); ok {
		if call, ok := plain.X.(*ast.CallExpr); ok && strings.HasPrefix(s.Qualified(call.Fun), Testify) && len(call.Args) >= 2 {
			return call
		}
	}
	return nil
}

func (s *Source) IsSuiteRun(call *ast.CallExpr) bool {
	return s.Qualified(call.Fun) == Testify+"suite.Run" && len(call.Args) == 2
}

func DeclaredBy(statement ast.Stmt) []string {
	var names []string
	switch statement := statement.(type) {
	case *ast.AssignStmt:
		for _, target := range statement.Lhs {
			if statement.Tok == token.DEFINE {
				names = append(names, LastName(target))
			}
		}
	case *ast.DeclStmt:
		if general, ok := statement.Decl.(*ast.GenDecl); ok && general.Tok == token.VAR {
			for _, spec := range general.Specs {
				for _, name := range spec.(*ast.ValueSpec).Names {
					names = append(names, name.Name)
				}
			}
		}
	}
	return names
}
