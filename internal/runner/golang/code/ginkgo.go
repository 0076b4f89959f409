package code

import (
	"go/ast"
	"regexp"
	"strings"
)

var (
	ContainerNode = regexp.MustCompile(`^F?(?:Describe|Context|When)$`)
	// These run for one spec, or for one Ordered container, and may ask for a clean-up after it.
	SpecNode = regexp.MustCompile(`^(?:F?(?:It|Specify|DescribeTable)|(?:Just)?BeforeEach|BeforeAll)$`)
)

const GinkgoHandle = "GinkgoT()"

// ginkgo returns how a file begins the names of Ginkgo's functions, if it imports them.
func (s *Source) ginkgo() (prefix string, imported bool) {
	for _, spec := range s.File.Imports {
		if spec.Path.Value != `"`+GinkgoPath+`"` {
			continue
		} else if spec.Name == nil {
			return "ginkgo.", true
		}
		return strings.TrimPrefix(spec.Name.Name+".", ".."), true
	}
	return "", false
}

// NodeBody returns the function that a call gives to one of Ginkgo's nodes, or nil.
func (s *Source) NodeBody(node ast.Node, names *regexp.Regexp) *ast.FuncLit {
	call, ok := node.(*ast.CallExpr)
	if !ok || !names.MatchString(LastName(call.Fun)) {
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

// SpecHandle returns what stands for a *testing.T in the body of a spec or of its set-up, or "" for any other function.
func (s *Source) SpecHandle(signature *ast.FuncType) string {
	if prefix, imported := s.ginkgo(); imported {
		for node := range ast.Preorder(s.File) {
			if body := s.NodeBody(node, SpecNode); body != nil && body.Type == signature {
				return prefix + GinkgoHandle
			}
		}
	}
	return ""
}

const GinkgoPath = "github.com/onsi/ginkgo/v2"
