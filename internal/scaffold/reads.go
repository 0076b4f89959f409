package scaffold

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

// carrier matches the expression, with its locals written out and no arguments, from which a handler takes named inputs.
type carrier struct {
	in      string
	pattern *regexp.Regexp
}

func carriers(patterns ...string) []carrier {
	var all []carrier
	for pair := range slices.Chunk(patterns, 2) {
		all = append(all, carrier{pair[0], regexp.MustCompile(`^(` + pair[1] + `)$`)})
	}
	return all
}

// In these, @ is any of the handler's parameters.
var carriersOf = map[syntax.Language][]carrier{
	syntax.Go: carriers(
		inPath, `@\.(PathValue|Param|Params\.ByName|ByName)|\w+\.(URLParam|Vars)`,
		inQuery, `@\.(URL\.Query(\.Get)?|FormValue|Form\.Get|Query|GetQuery|QueryParam)`,
		inHeader, `@(\.Request)?\.(Header\.Get|GetHeader)`,
		inForm, `@\.(PostFormValue|PostForm(\.Get)?)`),
	syntax.Python: carriers(
		inQuery, `(@|(flask\.)?request)\.(args|query_params|values)(\.get)?`,
		inHeader, `(@|(flask\.)?request)\.headers(\.get)?`,
		inForm, `(@|(flask\.)?request)\.form(\.get)?`,
		inBody, `(@|(flask\.)?request)\.(json|get_json)(\.get)?`),
	syntax.TypeScript: carriers(
		inPath, `@\.(params|req\.param)|@params`,
		inQuery, `@(\.req)?\.query|.*\.searchParams\.get`,
		inHeader, `@\.(headers(\.get)?|get|header|req\.header)`,
		inBody, `@\.body|@(\.req)?\.json`),
}

var numberCalls = strings.Fields("Atoi ParseInt ParseUint ParseFloat int float Number parseInt parseFloat isInteger isFinite")

// handlerReader finds the inputs that a handler takes from its request.
type handlerReader struct {
	*endpoint
	function *syntax.Func
	// locals holds what each name stands for, as spell spells it, and inputs the input that it holds.
	locals map[string]string
	inputs map[string]input
	// read holds the functions that were followed.
	read map[*syntax.Func]bool
}

func (e *endpoint) readHandler(f *syntax.Func) {
	r := handlerReader{e, f, map[string]string{}, map[string]input{}, map[*syntax.Func]bool{f: true}}
	for _, p := range f.Params {
		if r.locals[p.Name] = "@"; p.Name == "params" {
			r.locals[p.Name] = "@params"
		}
	}
	r.body()
}

func (r handlerReader) body() {
	for n := range r.function.Body().All() {
		if found, ok := r.input(n); ok {
			r.add(found.In, found.Name, nil)
		}
		switch {
		case n.Is(syntax.Closure):
			for _, p := range n.Kid(0).Kids {
				r.locals[p.Text] = "@"
			}
		case n.Is(syntax.Assign):
			r.assignment(n)
		case n.Is(syntax.Call) && slices.Contains(numberCalls, n.Last()):
			r.know(n.Kid(1), "")
		case n.Is(syntax.Call) && slices.Contains([]string{"type: int", "type: float"}, n.Kid(len(n.Kids)-1).String()):
			// Flask's request.args.get("page", type=int)
			r.know(n, "")
		case n.Is(syntax.Call):
			r.follow(n)
		case n.Is(syntax.Binary) && slices.Contains(comparisons, n.Text):
			r.comparison(n.Kid(0), n.Text, n.Kid(1))
		case n.Is(syntax.Switch):
			r.comparison(n.Kid(1), "!=", n.Kid(2).Kid(0).Kid(0))
		}
	}
}

func (r handlerReader) assignment(n *syntax.Node) {
	targets, values := n.Kid(0).Kids, n.Kid(1).Kids
	for i, target := range targets {
		if !target.Is(syntax.Name) || len(values) == 0 {
			continue
		}
		if in := r.carrier(values[0]); len(values) < len(targets) && in != "" && r.function.File.Language == syntax.TypeScript {
			// const { a, b } = await request.json()
			r.inputs[target.Text] = input{In: in, Name: target.Text}
			r.add(in, target.Text, nil)
		} else if found, ok := r.input(n.Kid(1).Kid(i)); ok {
			r.inputs[target.Text] = found
		} else if i < len(values) {
			r.locals[target.Text] = r.spell(values[i])
		}
	}
}

// follow reads a function of the same file to which the request is handed.
func (r handlerReader) follow(call *syntax.Node) {
	at := slices.IndexFunc(r.function.File.Funcs, func(f *syntax.Func) bool { return f.Name == call.Last() })
	if at < 0 || r.read[r.function.File.Funcs[at]] {
		return
	}
	helper := handlerReader{r.endpoint, r.function.File.Funcs[at], map[string]string{}, map[string]input{}, r.read}
	for i, p := range helper.function.Params {
		helper.locals[p.Name] = r.spell(call.Kid(i + 1))
	}
	r.read[helper.function] = true
	helper.body()
}

func (r handlerReader) comparison(left *syntax.Node, operator string, right *syntax.Node) {
	switch {
	case strings.EqualFold(left.Last(), "method") && r.Method == "":
		if match := methodName.FindStringSubmatch(right.String()); match != nil && slices.Contains(httpMethods, strings.ToUpper(match[1])) {
			r.Method = strings.ToUpper(match[1])
		}
	case left.Is(syntax.Call) && left.Last() == "typeof" && right.Is(syntax.String):
		if example, ok := map[string]string{"number": "", "boolean": "true", "string": `"abc"`}[right.Text]; ok {
			r.know(left.Kid(1), example)
		}
	case right.Is(syntax.Literal) && parseNumber(right.Text) != nil:
		r.know(left, "")
	case operator == "!=" && right.Is(syntax.String) && right.Text != "" && len(right.Kids) == 0:
		// What differs from this is commonly refused.
		r.know(left, quote(right.Text))
	}
}

// know gives the input that n holds, if any, a value in JSON. An empty one stands for a number.
func (r handlerReader) know(n *syntax.Node, value string) {
	if found, ok := r.input(n); ok {
		switch value {
		case "":
			value = byWord(numbersByWord, found.Name, "2")
		case `"abc"`:
			value = quote(byWord(textsByWord, found.Name, "abc"))
		}
		r.add(found.In, found.Name, json.RawMessage(value))
	}
}

// input returns the input that an expression reads: carrier.name, carrier["name"] or carrier("name").
func (r handlerReader) input(n *syntax.Node) (input, bool) {
	name := ""
	switch {
	case n.Is(syntax.Name):
		found, ok := r.inputs[n.Text]
		return found, ok
	case n.Is(syntax.Binary) && (n.Text == "??" || n.Text == "||"):
		return r.input(n.Kid(0))
	case n.Is(syntax.Field) && r.function.File.Language == syntax.TypeScript && n.Text != "get":
		name = n.Text
	case n.Is(syntax.Index) || n.Is(syntax.Call):
		if at := slices.IndexFunc(n.Kids, func(kid *syntax.Node) bool { return kid.Is(syntax.String) }); at > 0 {
			name = n.Kids[at].Text
		}
	}
	if name == "" {
		return input{}, false
	}
	in := r.carrier(n.Kid(0))
	return input{In: in, Name: name}, in != ""
}

func (r handlerReader) carrier(n *syntax.Node) string {
	spelled := r.spell(n)
	for _, c := range carriersOf[r.function.File.Language] {
		if c.pattern.MatchString(spelled) {
			return c.in
		}
	}
	return ""
}

func (r handlerReader) spell(n *syntax.Node) string {
	switch {
	case n.Is(syntax.Name) && r.locals[n.Text] != "":
		return r.locals[n.Text]
	case n.Is(syntax.Name):
		return n.Text
	case n.Is(syntax.Field):
		return r.spell(n.Kid(0)) + "." + n.Text
	case n.Is(syntax.Call) && n.Kid(1) != nil && r.spell(n.Kid(0)) == "@.json":
		// res.json(value) writes, where request.json() reads.
		return "?"
	case n.Is(syntax.Call) || n.Is(syntax.Await) || n.Is(syntax.Binary):
		return r.spell(n.Kid(0))
	}
	return "?"
}
