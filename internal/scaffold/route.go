package scaffold

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

var methodName = regexp.MustCompile(`^(?:http\.Method|")(\w+)"?$`)

// findRoute looks for the call that gives the handler its route, as in router.Post("/orders", handler).
func (e *endpoint) findRoute(handler *syntax.Func, bodies []*syntax.Node) {
	for _, body := range bodies {
		method := ""
		for n := range body.All() {
			// gorilla/mux names the method in a call around the one that names the path.
			if n.Is(syntax.Call) && n.Last() == "Methods" {
				if match := methodName.FindStringSubmatch(n.Kid(1).String()); match != nil {
					method = match[1]
				}
			}
			path := n.Kid(1)
			if path.Is(syntax.Call) || path.Is(syntax.Binary) {
				// The path gets a prefix, which the handler does not see.
				path = path.Kid(len(path.Kids) - 1)
			}
			if !n.Is(syntax.Call) || !path.Is(syntax.String) || !strings.Contains(path.Text, "/") {
				continue
			}
			if slices.ContainsFunc(n.Kids[2:], func(argument *syntax.Node) bool { return names(argument, handler.Name) }) {
				e.setRoute(path.Text, n.Last(), method)
				return
			}
			method = ""
		}
	}
}

// names reports whether an argument is the name, perhaps wrapped in calls.
func names(n *syntax.Node, name string) bool {
	if n.Is(syntax.Call) {
		return slices.ContainsFunc(n.Kids, func(kid *syntax.Node) bool { return names(kid, name) })
	}
	return n.Last() == name
}

// setRoute takes a pattern that may start with its method or a host, and other words that may be the method.
func (e *endpoint) setRoute(pattern string, methods ...string) {
	start, rest, _ := strings.Cut(pattern, "/")
	e.Pattern = "/" + rest
	for _, word := range append(methods, strings.Fields(start)...) {
		if slices.Contains(httpMethods, strings.ToUpper(word)) {
			e.Method = strings.ToUpper(word)
		}
	}
}
