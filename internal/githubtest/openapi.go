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
type openAPI struct {
	doc *openapi3.T
}

var sharedOpenAPI = sync.OnceValues(func() (*openAPI, error) {
	doc, err := openapi3.NewLoader().LoadFromFile(openAPIPath())
	return &openAPI{doc}, err
})

// openAPIPath is where .ci/tools.d/github puts the description.
func openAPIPath() string {
	return filepath.Join(os.Getenv("DTPLAN_TOOLS"), "github-openapi-24.0.0.json")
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
func (o *openAPI) route(r *http.Request) (best *routers.Route, parameters map[string]string) {
	for template, item := range o.doc.Paths.Map() {
		operation := item.GetOperation(r.Method)
		if operation == nil {
			continue
		}
		if found, ok := matchPath(template, r.URL.Path); ok && (best == nil || len(found) < len(parameters)) {
			best, parameters = &routers.Route{Spec: o.doc, Path: template, PathItem: item, Method: r.Method, Operation: operation}, found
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
	route, parameters := o.route(r)
	if route == nil {
		return errors.New("no such operation")
	}
	request := r.Clone(r.Context())
	request.Body = io.NopCloser(bytes.NewReader(body))
	err := openapi3filter.ValidateRequest(r.Context(), &openapi3filter.RequestValidationInput{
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
