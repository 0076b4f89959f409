package scaffold

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/syntax"
)

type scriptAPI struct {
	*scriptProject
	route endpoint
	// subject imports the handler, or the application or router on which it is declared in place.
	subject scriptImport
	// style is the template's name for how the request gets there: express, router, node, hono, honoApp or fetch.
	style string
}

var (
	inlineRoute = regexp.MustCompile(`^(get|post|put|patch|delete) (/.*)`)
	// folderPart is a variable part of a route that is a folder, as in app/orders/[id]/route.ts.
	folderPart = regexp.MustCompile(`\[+(?:\.\.\.)?(\w+)\]+`)
)

func newScriptAPI(ctx context.Context, j *job) (apiWriter, error) {
	p, err := loadScript(j)
	if err != nil {
		return nil, err
	}
	a := &scriptAPI{scriptProject: p}
	name := j.function.Name
	if match := inlineRoute.FindStringSubmatch(name); match != nil {
		a.route.setRoute(match[2], match[1])
		holder := regexp.MustCompile(`([\w$]+)\s*\.` + match[1] + `\(\s*['"` + "`]" + regexp.QuoteMeta(match[2])).FindStringSubmatch(j.source)
		if holder == nil {
			return nil, fmt.Errorf("%s is declared on something that has no name; give its router one, and export it", j.where())
		}
		name, a.style = holder[1], map[bool]string{true: "honoApp", false: "router"}[a.uses("hono")]
	} else if err := a.classify(ctx); err != nil {
		return nil, err
	}
	if a.subject = (scriptImport{name, exportOf(j.source, name), j.path}); a.subject.As == "" {
		return nil, fmt.Errorf("%s cannot be reached by a test, as %s is not exported; export it", j.where(), name)
	}
	a.route.readHandler(j.function)
	return a, nil
}

func (a *scriptAPI) uses(library string) bool {
	for _, imported := range a.function.File.Imports {
		if imported == library || strings.HasPrefix(imported, library+".") {
			return true
		}
	}
	return false
}

// classify tells the kind of a named handler by its parameters, and finds its route.
func (a *scriptAPI) classify(ctx context.Context) error {
	f := a.function
	first := ""
	if len(f.Params) > 0 {
		first = f.Params[0].Type
	}
	switch {
	case f.Owner != "":
		return fmt.Errorf("%s is a method; name a handler that is a plain function, or a route such as \"get /orders\"", a.where())
	case strings.Contains(first, "IncomingMessage"):
		a.style = "node"
	case a.uses("hono") && len(f.Params) > 0:
		a.style = "hono"
	case slices.Contains(httpMethods, f.Name) || !a.uses("express") && strings.HasSuffix(first, "Request"):
		a.style = "fetch"
		folder := "/" + from(a.root, filepath.Dir(a.path))
		if _, route, ok := strings.Cut(folder, "/app/"); ok {
			a.route.setRoute("/"+folderPart.ReplaceAllString(route, ":$1"), f.Name)
		} else if slices.Contains(httpMethods, f.Name) {
			a.route.Method = f.Name
		}
		return nil
	case len(f.Params) >= 2 && strings.Contains(f.Params[1].Name, "res") && above(a.root, "node_modules/express") != "":
		a.style = "express"
	default:
		return fmt.Errorf("%s is no HTTP handler; name one for Express, Hono or node:http, or one that takes a Request", a.where())
	}
	// Routes are mostly declared outside any function, where the syntax tree does not reach.
	declared := regexp.MustCompile(`\.(get|post|put|patch|delete)\(\s*['"](/[^'"]*)['"][^;\n]*[\s,.(]` + regexp.QuoteMeta(f.Name) + `\s*[,)]`)
	for _, file := range a.mentions(ctx, a.root) {
		text, _ := os.ReadFile(file.Path)
		if match := declared.FindSubmatch(text); match != nil && !syntax.IsTest(file.Path) {
			a.route.setRoute(string(match[2]), string(match[1]))
			break
		}
	}
	return nil
}

// exportOf returns the name under which a module exports one of its own, or "".
func exportOf(source, name string) string {
	quoted := regexp.QuoteMeta(name)
	declaration := `(async\s+)?(function\s+|const\s+|let\s+)?` + quoted + `\b`
	switch listed := regexp.MustCompile(`export\s*\{[^}]*\b` + quoted + `\b(?:\s+as\s+(\w+))?`).FindStringSubmatch(source); {
	case regexp.MustCompile(`export\s+` + declaration).MatchString(source), listed != nil && listed[1] == "":
		return name
	case listed != nil:
		return listed[1]
	case regexp.MustCompile(`export\s+default\s+` + declaration).MatchString(source):
		return "default"
	}
	return ""
}

func (a *scriptAPI) endpoint() (*endpoint, testFile) { return &a.route, a.file }

func (a *scriptAPI) data(r httpRequest, fromRunner string) map[string]any {
	options := []string{"method: " + quote(r.Method)}
	var headers, params []string
	for _, h := range r.Headers {
		headers = append(headers, withColon(quote(h[0]), quote(h[1])))
	}
	for _, p := range r.Params {
		params = append(params, withColon(p[0], quote(p[1])))
	}
	if len(headers) > 0 {
		options = append(options, "headers: "+braced(strings.Join(headers, ", ")))
	}
	if r.JSON {
		options = append(options, "body: JSON.stringify("+spellJSON(r.Body, nil)+")")
	} else if r.Body != "" {
		options = append(options, "body: "+quote(r.Body))
	}
	pattern := a.route.Pattern
	if pattern == "" {
		pattern = a.route.madeUpRoute(func(name string) string { return ":" + name })
	}
	request, context := "Request", ""
	if len(a.function.Params) > 0 && a.function.Params[0].Type == "NextRequest" {
		request = "NextRequest"
	}
	if len(a.function.Params) > 1 {
		if context = braced(strings.Join(params, ", ")); strings.Contains(a.source, "params: Promise") {
			context = "Promise.resolve(" + context + ")"
		}
	}
	return map[string]any{
		"Imports": a.importLines(fromRunner, []scriptImport{a.subject}), "Function": a.function.FullName(), "Style": a.style,
		"Subject": a.subject.Name, "Pattern": pattern, "Verb": strings.ToLower(r.Method), "Request": r, "Options": options,
		"Class": request, "Context": context, "NoArguments": len(a.function.Params) == 0,
		"Listens": slices.Contains([]string{"express", "router", "node"}, a.style),
	}
}

func (a *scriptAPI) probe(_ context.Context, r httpRequest) (proc.Command, func(), error) {
	data := a.data(r, "test")
	return a.probeTest(fill("script-api-imports", data), "serve(async () => {"+fill("script-api-send", data)+"\nreturn response;\n})")
}

func (a *scriptAPI) test(r httpRequest, want expectation) (string, error) {
	data := a.data(r, "expect, test")
	data["Want"], data["JSON"] = want, spellJSON(want.JSON, nil)
	return fill("script-api.tmpl", data), nil
}
