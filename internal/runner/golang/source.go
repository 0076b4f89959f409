package golang

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"
)

// splice replaces the bytes from start to end.
type splice struct {
	start, end int
	text       string
}

func applySplices(text []byte, splices []splice) []byte {
	splices = slices.Clone(splices)
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var out []byte
	done := 0
	for _, s := range splices {
		if s.start >= done {
			out, done = append(append(out, text[done:s.start]...), s.text...), s.end
		}
	}
	return append(out, text[done:]...)
}

// source is a parsed file of the repository.
type source struct {
	// name is the path from the repository's root.
	name string
	text []byte
	file *ast.File
	set  *token.FileSet
	// imports holds import paths by the name that this file gives them.
	imports map[string]string
}

// parseSource takes the names of packages by import path; a missing one is guessed.
func parseSource(set *token.FileSet, name string, text []byte, packageNames map[string]string) (*source, error) {
	file, err := parser.ParseFile(set, name, text, parser.ParseComments)
	if err != nil {
		return nil, err
	}
	s := &source{name, text, file, set, map[string]string{}}
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		local := cmp.Or(packageNames[imported], path.Base(imported))
		if spec.Name != nil {
			local = spec.Name.Name
		}
		s.imports[local] = imported
	}
	return s, nil
}

func (s *source) offset(pos token.Pos) int { return s.set.PositionFor(pos, false).Offset }

func (s *source) line(pos token.Pos) int { return s.set.PositionFor(pos, false).Line }

func (s *source) isTest() bool { return strings.HasSuffix(s.name, "_test.go") }

func (s *source) spell(node ast.Node) string {
	return string(s.text[s.offset(node.Pos()):s.offset(node.End())])
}

func (s *source) insert(pos token.Pos, text string) splice {
	return splice{s.offset(pos), s.offset(pos), text}
}

// qualified spells a selector of an imported package as "import/path.Name", and anything else as "".
func (s *source) qualified(expr ast.Expr) string {
	if selector, ok := expr.(*ast.SelectorExpr); ok {
		// The parser resolves local names, so one that it left alone is no variable that hides the import.
		if pkg, ok := selector.X.(*ast.Ident); ok && pkg.Obj == nil && s.imports[pkg.Name] != "" {
			return s.imports[pkg.Name] + "." + selector.Sel.Name
		}
	}
	return ""
}
