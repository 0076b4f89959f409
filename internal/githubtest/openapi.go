package githubtest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/org/dtplan-action/internal/testtool"
)

// openAPI checks requests against GitHub's description of its API.
// An operation is loaded when it is first called: loading all of them would dominate each test binary's time.
type openAPI struct {
	Paths      map[string]map[string]json.RawMessage
	Components map[string]map[string]json.RawMessage

	mu sync.Mutex
	// routes is keyed by "METHOD /template".
	routes map[string]*routers.Route
}

var sharedOpenAPI = sync.OnceValues(func() (*openAPI, error) {
	data, err := os.ReadFile(openAPIPath())
	if err != nil {
		return nil, err
	}
	description := &openAPI{routes: map[string]*routers.Route{}}
	return description, json.Unmarshal(data, description)
})

var reference = regexp.MustCompile(`"#/components/(\w+)/([^"/]+)"`)

// load parses one operation without its responses, and the components that it refers to.
func (o *openAPI) load(method, template string) (*routers.Route, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if route := o.routes[method+" "+template]; route != nil {
		return route, nil
	}
	var operation struct {
		Parameters  json.RawMessage `json:"parameters,omitempty"`
		RequestBody json.RawMessage `json:"requestBody,omitempty"`
	}
	if err := json.Unmarshal(o.Paths[template][strings.ToLower(method)], &operation); err != nil {
		return nil, err
	}
	components := map[string]map[string]json.RawMessage{}
	for pending := []json.RawMessage{operation.Parameters, operation.RequestBody}; len(pending) > 0; pending = pending[1:] {
		for _, match := range reference.FindAllStringSubmatch(string(pending[0]), -1) {
			kind, name := match[1], match[2]
			if components[kind] == nil {
				components[kind] = map[string]json.RawMessage{}
			}
			if components[kind][name] == nil {
				components[kind][name] = o.Components[kind][name]
				pending = append(pending, o.Components[kind][name])
			}
		}
	}
	data, err := json.Marshal(Object{"openapi": "3.0.3", "components": components, "paths": Object{template: Object{strings.ToLower(method): operation}}})
	if err != nil {
		return nil, err
	}
	doc, err := openapi3.NewLoader().LoadFromData(data)
	if err != nil {
		return nil, err
	}
	item := doc.Paths.Value(template)
	o.routes[method+" "+template] = &routers.Route{Spec: doc, Path: template, PathItem: item, Method: method, Operation: item.GetOperation(method)}
	return o.routes[method+" "+template], nil
}

// openAPIPath is where .ci/tools.d/github puts the description.
func openAPIPath() string {
	return filepath.Join(os.Getenv("DTPLAN_TOOLS"), "github-requests-24.0.0.json")
}

func loadOpenAPI(t testing.TB) *openAPI {
	t.Helper()
	if _, err := os.Stat(openAPIPath()); err != nil {
		testtool.Missing(t, "GitHub's OpenAPI description")
	}
	description, err := sharedOpenAPI()
	if err != nil {
		t.Fatalf("loading GitHub's OpenAPI description: %v", err)
	}
	return description
}

// lastTakesRest matches the routes whose last parameter may hold slashes.
var lastTakesRest = regexp.MustCompile(`/\{(path|ref|basehead|tree_sha)\}$`)

// route finds the operation with the most literal segments. The library's routers choke on GitHub's overlapping paths.
func (o *openAPI) route(r *http.Request) (best string, parameters map[string]string) {
	method, depth := strings.ToLower(r.Method), strings.Count(r.URL.Path, "/")
	for template, operations := range o.Paths {
		// "compare/{base}...{head}" is also described as "compare/{basehead}".
		if strings.Count(template, "/") > depth || operations[method] == nil || strings.Contains(template, "...") {
			continue
		}
		// "commits/{ref}" matches "commits/{ref}/check-runs" too, so the deeper one wins a tie.
		found, ok := matchPath(template, r.URL.Path)
		if ok && (best == "" || len(found) < len(parameters) || len(found) == len(parameters) && strings.Count(template, "/") > strings.Count(best, "/")) {
			best, parameters = template, found
		}
	}
	return best, parameters
}

func matchPath(template, path string) (map[string]string, bool) {
	want := strings.Split(template, "/")
	got := strings.SplitN(path, "/", len(want))
	if len(got) != len(want) {
		return nil, false
	}
	parameters := map[string]string{}
	for i, segment := range want {
		if strings.HasPrefix(segment, "{") {
			parameters[strings.Trim(segment, "{}")] = got[i]
		} else if segment != got[i] {
			return nil, false
		}
	}
	return parameters, !strings.Contains(got[len(got)-1], "/") || lastTakesRest.MatchString(template)
}

func (o *openAPI) check(r *http.Request, body []byte) error {
	template, parameters := o.route(r)
	if template == "" {
		return errors.New("no such operation")
	}
	route, err := o.load(r.Method, template)
	if err != nil {
		return err
	}
	request := r.Clone(r.Context())
	request.Body = io.NopCloser(bytes.NewReader(body))
	err = openapi3filter.ValidateRequest(r.Context(), &openapi3filter.RequestValidationInput{
		Request: request, PathParams: parameters, Route: route,
		Options: &openapi3filter.Options{SkipSettingDefaults: true, AuthenticationFunc: openapi3filter.NoopAuthenticationFunc},
	})
	if err != nil {
		return err
	}
	return checkNames(route, r, body)
}

// checkNames rejects unknown query parameters and body fields, which GitHub and the validator both pass over in silence.
func checkNames(route *routers.Route, r *http.Request, body []byte) error {
	for name := range r.URL.Query() {
		if route.Operation.Parameters.GetByInAndName(openapi3.ParameterInQuery, name) == nil {
			return fmt.Errorf("unknown query parameter %q", name)
		}
	}
	var fields map[string]json.RawMessage
	if route.Operation.RequestBody == nil || json.Unmarshal(body, &fields) != nil {
		return nil
	}
	known := route.Operation.RequestBody.Value.Content.Get("application/json").Schema.Value.Properties
	for name := range fields {
		if len(known) > 0 && known[name] == nil {
			return fmt.Errorf("unknown field %q", name)
		}
	}
	return nil
}
