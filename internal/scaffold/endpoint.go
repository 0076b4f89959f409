package scaffold

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Where a request carries an input.
const (
	inPath   = "path"
	inQuery  = "query"
	inHeader = "header"
	inForm   = "form"
	inBody   = "body"
)

// endpoint is what a handler wants of a request.
type endpoint struct {
	Method string
	// Pattern is the route, with {name}, :name or <name> for each part that varies.
	Pattern string
	Inputs  []input
	// Body is a whole JSON body, where its type is known.
	Body  json.RawMessage
	notes []string
}

// input is one value that a handler reads.
type input struct {
	In, Name string
	// Value is JSON. It is empty where it has to be guessed.
	Value json.RawMessage
}

// httpRequest is a request, ready to be spelled.
type httpRequest struct {
	Method, URL string
	Headers     [][2]string
	// Body is JSON if JSON is set, and otherwise a form.
	Body string
	JSON bool
	// Params holds the path's variable parts.
	Params [][2]string
}

var (
	httpMethods = []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodHead}
	routePart   = regexp.MustCompile(`\{(\$|\w+)[^}]*\}+|[:*](\w+)\??|<(?:[^:>]*:)?(\w+)>`)
)

// requests lists what to try: values that suit the names, and then numbers wherever the type is a guess.
func (e *endpoint) requests() []httpRequest {
	named := e.request(func(name string) string {
		return cmp.Or(byWord(numbersByWord, name, ""), quote(byWord(textsByWord, name, "abc")))
	})
	numbered := e.request(func(name string) string { return byWord(numbersByWord, name, "1") })
	if named.URL == numbered.URL && named.Body == numbered.Body {
		return []httpRequest{named}
	}
	return []httpRequest{named, numbered}
}

func (e *endpoint) request(guess func(name string) string) httpRequest {
	r := httpRequest{Body: compactJSON(e.Body)}
	given := func(in, name string) (encoded, text string) {
		encoded = guess(name)
		if at := slices.IndexFunc(e.Inputs, func(i input) bool { return i.In == in && i.Name == name && i.Value != nil }); at >= 0 {
			encoded = compactJSON(e.Inputs[at].Value)
		}
		if json.Unmarshal([]byte(encoded), &text) != nil {
			text = encoded
		}
		return encoded, text
	}
	r.URL = routePart.ReplaceAllStringFunc(e.route(), func(part string) string {
		name := strings.Join(routePart.FindStringSubmatch(part)[1:], "")
		if name == "$" {
			return ""
		}
		_, text := given(inPath, name)
		r.Params = append(r.Params, [2]string{name, text})
		return url.PathEscape(text)
	})
	query, form, fields := url.Values{}, url.Values{}, []string{}
	for _, i := range e.Inputs {
		switch encoded, text := given(i.In, i.Name); {
		case i.In == inQuery:
			query.Set(i.Name, text)
		case i.In == inForm:
			form.Set(i.Name, text)
		case i.In == inBody:
			fields = append(fields, quote(i.Name)+":"+encoded)
		case i.In == inHeader && strings.EqualFold(i.Name, "Authorization") && i.Value == nil:
			r.Headers = append(r.Headers, [2]string{i.Name, "Bearer test"})
		case i.In == inHeader && !slices.Contains(ownHeaders, strings.ToLower(i.Name)):
			r.Headers = append(r.Headers, [2]string{i.Name, text})
		}
	}
	if len(query) > 0 {
		r.URL += "?" + query.Encode()
	}
	if r.Body == "" && len(fields) > 0 {
		r.Body = "{" + strings.Join(fields, ",") + "}"
	}
	if r.JSON = r.Body != ""; r.JSON {
		r.Headers = append(r.Headers, [2]string{"Content-Type", "application/json"})
	} else if len(form) > 0 {
		r.Body, r.Headers = form.Encode(), append(r.Headers, [2]string{"Content-Type", "application/x-www-form-urlencoded"})
	}
	if r.Method = cmp.Or(e.Method, http.MethodGet); e.Method == "" && r.Body != "" {
		r.Method = http.MethodPost
	}
	if r.Method == http.MethodGet || r.Method == http.MethodHead {
		r.Body, r.JSON = "", false
	}
	return r
}

// ownHeaders are those that a client sets by itself, or that would change the response's form.
var ownHeaders = []string{"content-type", "content-length", "host", "accept", "accept-encoding", "upgrade", "range", "if-none-match"}

// route is the pattern, or else one that has the variable parts which the handler reads.
func (e *endpoint) route() string {
	if e.Pattern != "" {
		return e.Pattern
	}
	return e.madeUpRoute(func(name string) string { return "{" + name + "}" })
}

func (e *endpoint) madeUpRoute(part func(name string) string) string {
	var parts []string
	for _, i := range e.Inputs {
		if i.In == inPath {
			parts = append(parts, part(i.Name))
		}
	}
	return "/" + strings.Join(parts, "/")
}

// add notes an input once. A value that is known replaces a guess.
func (e *endpoint) add(in, name string, value json.RawMessage) {
	at := slices.IndexFunc(e.Inputs, func(i input) bool { return i.In == in && i.Name == name })
	if at < 0 {
		e.Inputs = append(e.Inputs, input{in, name, value})
	} else if e.Inputs[at].Value == nil {
		e.Inputs[at].Value = value
	}
}

// jsonOf spells the typical value of a shape as JSON, or returns "" if it has none.
func jsonOf(s *shape, v value) string {
	var parts []string
	switch {
	case v.Absent:
		return ""
	case s.Kind == optionalKind:
		return jsonOf(s.Elem, v.Items[0])
	case s.Kind == stringKind || s.Kind == choiceKind && v.Text != "":
		return quote(v.Text)
	case s.numeric() || s.Kind == boolKind:
		return v.Text
	case s.Kind == listKind:
		for _, item := range v.Items {
			parts = append(parts, cmp.Or(jsonOf(s.Elem, item), "null"))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case s.Kind == mapKind:
		return "{}"
	case s.Kind != recordKind:
		return ""
	}
	fields := map[string]json.RawMessage{}
	for i, f := range s.Fields {
		if f.embedded {
			// What is no object has no fields to lend.
			_ = json.Unmarshal([]byte(jsonOf(f.Shape, v.Items[i])), &fields)
		}
	}
	for i, f := range s.Fields {
		if item := jsonOf(f.Shape, v.Items[i]); f.wire != "" && item != "" && !f.embedded {
			fields[f.wire] = json.RawMessage(item)
		}
	}
	object, _ := json.Marshal(fields)
	return string(object)
}
