package code

import (
	"go/ast"
	"slices"
	"strings"
)

// Function is a top-level function.
type Function struct {
	*Source
	*ast.FuncDecl
}

func FunctionsOf(files []*Source) []Function {
	var all []Function
	for _, file := range files {
		for _, decl := range file.File.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil {
				all = append(all, Function{file, fn})
			}
		}
	}
	return all
}

// Handle returns how a function spells its *testing.T, or "".
func (s *Source) Handle(signature *ast.FuncType) string {
	for _, field := range signature.Params.List {
		typ := field.Type
		if pointer, ok := typ.(*ast.StarExpr); ok {
			typ = pointer.X
		}
		if name := s.Qualified(typ); (name == "testing.T" || name == "testing.TB") && len(field.Names) > 0 && field.Names[0].Name != "_" {
			return field.Names[0].Name
		}
	}
	return s.SpecHandle(signature)
}

func IsTestFunction(fn Function) bool {
	return fn.IsTest() && strings.HasPrefix(fn.Name.Name, "Test") && fn.Name.Name != "TestMain"
}

func Calls(fn Function, name string) bool {
	for node := range ast.Preorder(fn.Body) {
		if call, ok := node.(*ast.CallExpr); ok && LastName(call.Fun) == name {
			return true
		}
	}
	return false
}

// ReachedFrom returns a function and those that it calls, by itself or through them.
func ReachedFrom(start Function, all []Function) []Function {
	reached, left := []Function{start}, slices.Clone(all)
	for i := 0; i < len(reached); i++ {
		left = slices.DeleteFunc(left, func(fn Function) bool {
			called := Calls(reached[i], fn.Name.Name)
			if called {
				reached = append(reached, fn)
			}
			return called
		})
	}
	return reached
}

// Start returns the offset of a function, with its comment.
func (fn Function) Start() int {
	if fn.Doc != nil {
		return fn.Offset(fn.Doc.Pos())
	}
	return fn.Offset(fn.Pos())
}
