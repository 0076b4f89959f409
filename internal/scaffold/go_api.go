package scaffold

import (
	"context"
	"fmt"
	"go/ast"
	"go/types"
	"go/version"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/syntax"
)

type goAPI struct {
	*goPackage
	route endpoint
	// setUp builds the handler's receiver and arguments, and handler is the expression for it.
	setUp   []string
	handler string
	// framework is the package of the handler's context, or empty for a handler of net/http.
	framework *types.Package
	// plain marks a function that has to be made an http.Handler.
	plain bool
}

func newGoAPI(ctx context.Context, j *job) (apiWriter, error) {
	g, err := loadGo(ctx, j)
	if err != nil {
		return nil, err
	}
	a := &goAPI{goPackage: g}
	if err := a.construct(); err != nil {
		return nil, err
	}
	var bodies []*syntax.Node
	for _, file := range j.mentions(ctx, g.pkg.Module.Dir) {
		for _, f := range file.Funcs {
			if !file.Test {
				bodies = append(bodies, f.Body())
			}
		}
	}
	a.route.findRoute(j.function, bodies)
	a.route.readHandler(j.function)
	a.readBody()
	// A group of routes may hold a variable part that the handler's own pattern lacks.
	for _, i := range a.route.Inputs {
		if i.In == inPath && !strings.Contains(a.route.Pattern, i.Name) {
			a.route.Pattern = ""
		}
	}
	return a, nil
}

// construct works out the expression for the handler: the function itself, or what it returns.
func (a *goAPI) construct() error {
	b := goBuilder{goPackage: a.goPackage, taken: map[string]bool{"t": true, "req": true, "rec": true, "router": true, "got": true, "want": true, "err": true}}
	sig := a.object.Signature()
	if a.handler = a.object.Name(); sig.Recv() != nil {
		a.handler = b.variable(sig.Recv().Type()) + "." + a.handler
	}
	if !a.isHandler(sig) {
		if sig.Results().Len() != 1 || !a.isHandler(sig.Results().At(0).Type()) {
			return fmt.Errorf("%s is no HTTP handler; name one for net/http, gin or echo, or a function that returns one", a.where())
		}
		a.handler += "(" + b.arguments(sig, 0) + ")"
	}
	a.setUp = b.statements
	if len(b.missing) > 0 {
		a.route.notes = append(a.route.notes, "The test passes nil for `"+strings.Join(b.missing, "`, `")+"`, as it found no way to build one.")
	}
	return nil
}

var goFrameworkContext = regexp.MustCompile(`^\*?github\.com/(gin-gonic/gin|labstack/echo(/v\d+)?)\.Context$`)

func (a *goAPI) isHandler(t types.Type) bool {
	if method, _, _ := types.LookupFieldOrMethod(t, true, nil, "ServeHTTP"); method != nil {
		return true
	}
	sig, ok := t.Underlying().(*types.Signature)
	if !ok || sig.Params().Len() == 0 {
		return false
	}
	first := types.Unalias(sig.Params().At(0).Type())
	if sig.Params().Len() == 1 && goFrameworkContext.MatchString(first.String()) {
		a.framework = namedOf(first).Obj().Pkg()
		return true
	}
	a.plain = sig.Params().Len() == 2 && first.String() == "net/http.ResponseWriter" && sig.Results().Len() == 0
	return a.plain
}

var goDecoder = regexp.MustCompile(`(?i)decode|unmarshal|bind$|json$|^parse|^read`)

// readBody takes the body's type from the first struct whose address goes to a decoder.
func (a *goAPI) readBody() {
	ast.Inspect(a.declaration.Body, func(n ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		if !ok || len(call.Args) == 0 || a.route.Body != nil {
			return a.route.Body == nil
		}
		name := types.ExprString(call.Fun)
		name = name[strings.LastIndex(name, ".")+1:]
		target := call.Args[len(call.Args)-1]
		pointer, isPointer := a.pkg.TypesInfo.TypeOf(target).(*types.Pointer)
		writes := name == "JSON" || name == "IndentedJSON" || slices.ContainsFunc(words(name), func(w string) bool { return w == "write" || w == "respond" })
		if !isPointer || writes || !goDecoder.MatchString(name) || strings.HasPrefix(pointer.String(), "*net/") {
			return true
		}
		s, variable := a.shape(pointer.Elem(), 0), strings.TrimPrefix(types.ExprString(target), "&")
		b := readBounds(a.function, []string{variable}, a.constant)
		if body := jsonOf(s, b.typical(s, variable)); body != "" {
			a.route.Body = []byte(body)
		}
		return true
	})
}

func (a *goAPI) endpoint() (*endpoint, testFile) { return &a.route, a.file }

// goRouter matches the routers that keep a path's variable parts in a place of their own.
var goRouter = regexp.MustCompile(`^github\.com/(gorilla/mux|go-chi/chi(/v\d+)?)$`)

// serve returns the statements that get a request to the handler, with its path's variable parts.
func (a *goAPI) serve(r httpRequest) []string {
	pattern := func(part func(string) string) string {
		if a.route.Pattern == "" {
			return strconv.Quote(a.route.madeUpRoute(part))
		}
		return goQuote(a.route.Pattern)
	}
	colon, braces := func(name string) string { return ":" + name }, func(name string) string { return "{" + name + "}" }
	handler := a.handler
	if a.plain {
		handler = "http.HandlerFunc(" + handler + ")"
	}
	routed := func(router, route string) []string {
		return []string{"router := " + router, "router." + route, "router.ServeHTTP(rec, req)"}
	}
	if a.framework != nil {
		return routed(a.qualify(a.framework)+".New()", fmt.Sprintf("%s(%s, %s)", r.Method, pattern(colon), a.handler))
	}
	for _, name := range slices.Sorted(maps.Keys(a.function.File.Imports)) {
		if imported := a.function.File.Imports[name]; len(r.Params) > 0 && goRouter.MatchString(imported) {
			return routed(a.importAs(name, imported)+".NewRouter()", fmt.Sprintf("Handle(%s, %s)", pattern(braces), handler))
		}
	}
	if a.plain {
		handler = a.handler
	} else {
		handler += ".ServeHTTP"
	}
	var lines []string
	for _, p := range r.Params {
		lines = append(lines, fmt.Sprintf("req.SetPathValue(%q, %q)", p[0], p[1]))
	}
	return append(lines, handler+"(rec, req)")
}

func (a *goAPI) data(r httpRequest) map[string]any {
	return map[string]any{
		"Test": a.testName, "Function": a.function.FullName(), "SetUp": a.setUp, "Request": r, "Serve": a.serve(r),
		"Method": "http.Method" + upperFirst(strings.ToLower(r.Method)),
	}
}

func (a *goAPI) probe(ctx context.Context, r httpRequest) (proc.Command, func(), error) {
	command, err := a.build(ctx, fill("go-api-probe", a.data(r)))
	return command, func() {}, err
}

var goStatuses = map[int]string{
	http.StatusOK: "http.StatusOK", http.StatusCreated: "http.StatusCreated", http.StatusAccepted: "http.StatusAccepted",
	http.StatusNoContent: "http.StatusNoContent", http.StatusFound: "http.StatusFound", http.StatusSeeOther: "http.StatusSeeOther",
}

func (a *goAPI) test(r httpRequest, want expectation) (string, error) {
	data := a.data(r)
	if data["Want"], data["Status"] = want, goStatuses[want.Status]; data["Status"] == "" {
		data["Status"] = want.Status
	}
	if data["Any"] = "any"; version.Compare("go"+a.pkg.Module.GoVersion, "go1.18") < 0 {
		data["Any"] = "interface{}"
	}
	return a.finish(fill("go-api.tmpl", data))
}
