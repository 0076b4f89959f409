package golang

import (
	"fmt"
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strings"
)

var (
	containerNode = regexp.MustCompile(`^F?(?:Describe|Context|When)$`)
	// These run for one spec, or for one Ordered container, and may ask for a clean-up after it.
	specNode = regexp.MustCompile(`^(?:F?(?:It|Specify|DescribeTable)|(?:Just)?BeforeEach|BeforeAll)$`)
)

const ginkgoHandle = "GinkgoT()"

// findSuiteTests returns the tests that run a suite of either major version of Ginkgo, by themselves or through helpers.
func (s *suite) findSuiteTests() []string {
	if s.names[ginkgoPath] == "" && s.names[strings.TrimSuffix(ginkgoPath, "/v2")] == "" {
		return nil
	}
	runsSuite := func(fn function) bool {
		return calls(fn, "RunSpecs") || calls(fn, "RunSpecsWithDefaultAndCustomReporters") || calls(fn, "RunSpecsWithCustomReporters")
	}
	var tests []string
	functions := functionsOf(s.parseAll(token.NewFileSet()))
	for _, fn := range functions {
		if isTestFunction(fn) && slices.ContainsFunc(reachedFrom(fn, functions), runsSuite) {
			tests = append(tests, fn.Name.Name)
		}
	}
	return tests
}

// ginkgo returns how a file begins the names of Ginkgo's functions, if it imports them.
func (s *source) ginkgo() (prefix string, imported bool) {
	for _, spec := range s.file.Imports {
		if spec.Path.Value != `"`+ginkgoPath+`"` {
			continue
		} else if spec.Name == nil {
			return "ginkgo.", true
		}
		return strings.TrimPrefix(spec.Name.Name+".", ".."), true
	}
	return "", false
}

// nodeBody returns the function that a call gives to one of Ginkgo's nodes, or nil.
func (s *source) nodeBody(node ast.Node, names *regexp.Regexp) *ast.FuncLit {
	call, ok := node.(*ast.CallExpr)
	if !ok || !names.MatchString(lastName(call.Fun)) {
		return nil
	}
	_, imported := s.ginkgo()
	for _, arg := range call.Args {
		if body, ok := arg.(*ast.FuncLit); ok && imported {
			return body
		}
	}
	return nil
}

// specHandle returns what stands for a *testing.T in the body of a spec or of its set-up, or "" for any other function.
func (s *source) specHandle(signature *ast.FuncType) string {
	if prefix, imported := s.ginkgo(); imported {
		for node := range ast.Preorder(s.file) {
			if body := s.nodeBody(node, specNode); body != nil && body.Type == signature {
				return prefix + ginkgoHandle
			}
		}
	}
	return ""
}

// specFunction returns the body of the spec with a name.
func (f *fixer) specFunction(name string) (function, bool) {
	place := f.specPlace(name)
	if file := f.source(place.File); file != nil {
		for node := range ast.Preorder(file.file) {
			if body := file.nodeBody(node, specNode); body != nil && file.line(node.Pos()) == place.Line {
				return function{file, &ast.FuncDecl{Name: ast.NewIdent(name), Type: body.Type, Body: body.Body}}, true
			}
		}
	}
	return function{}, false
}

// containerLocals registers the variables of a container, which its specs share.
func (in *instrumenter) containerLocals(call *ast.CallExpr) {
	body := in.nodeBody(call, containerNode)
	if body == nil {
		return
	}
	for _, statement := range body.Body.List {
		for _, name := range declaredBy(statement) {
			if name != "_" {
				in.splices = append(in.splices, in.insert(statement.End(), fmt.Sprintf("; _dtplan.Local(%q, &%s)", lastName(call.Fun)+"."+name, name)))
			}
		}
	}
}
