// Package githubtest is a stand-in for GitHub's API. It fails the test on any request that GitHub's OpenAPI
// description does not allow, and enforces paging, permissions and size limits as GitHub does.
//
// Methods lock the server. Exported fields of the model may be set while no request is in flight, or within Server.Locked.
package githubtest

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// routeSets add the routes, one set for each file.
var routeSets = []func(*Server){
	commentRoutes,
	pullRoutes,
	issueRoutes,
	actionRoutes,
	userRoutes,
	gitDataRoutes,
	checkRoutes,
}

// Server is a GitHub on loopback.
type Server struct {
	// URL is the API's address.
	URL string

	t       testing.TB
	mux     *http.ServeMux
	openAPI *openAPI

	mu        sync.Mutex
	lastID    int64
	repos     map[string]*Repo
	tokens    map[string]*Token
	downloads map[string][]byte
	faults    []*Fault
	requests  []string
}

// New starts a server that lasts as long as the test.
func New(t testing.TB) *Server {
	t.Helper()
	return start(t, loadOpenAPI(t))
}

// NewUnchecked starts a server that leaves out the OpenAPI check, for load tests.
func NewUnchecked(t testing.TB) *Server { return start(t, nil) }

func start(t testing.TB, description *openAPI) *Server {
	s := &Server{
		t: t, mux: http.NewServeMux(), openAPI: description, lastID: 1000,
		repos: map[string]*Repo{}, tokens: map[string]*Token{}, downloads: map[string][]byte{},
	}
	for _, add := range routeSets {
		add(s)
	}
	s.mux.HandleFunc("GET /_downloads/{id}", s.serveDownload)
	s.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("the stand-in has no route for %s %s", r.Method, r.URL)
		http.NotFound(w, r)
	})
	listener := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(listener.Close)
	s.URL = listener.URL
	return s
}

// Fault makes requests fail, or lets a test act just before them.
type Fault struct {
	// Match is a regular expression for "METHOD /path". Empty matches all.
	Match string
	// Times is how many requests are hit; zero means every one.
	Times int
	// When, if set, is asked for each matching request. It runs unlocked, so it may call the server or block.
	When func(*http.Request) bool
	// Status is the answer. Zero drops the connection.
	Status  int
	Header  map[string]string
	Message string
	// After lets the request take effect first, so that only the reply is lost.
	After bool

	pattern *regexp.Regexp
	hits    int
}

// Fault adds a fault.
func (s *Server) Fault(f Fault) {
	f.pattern = regexp.MustCompile(f.Match)
	s.Locked(func() { s.faults = append(s.faults, &f) })
}

// Locked runs f while no handler does. It must not call the server's or the model's methods.
func (s *Server) Locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// Requests lists the requests so far, as "METHOD /path", that match a regular expression.
func (s *Server) Requests(match string) []string {
	pattern := regexp.MustCompile(match)
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(line string) bool { return !pattern.MatchString(line) })
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	// Paths that start with an underscore stand for hosts other than the API's.
	if s.openAPI != nil && !strings.HasPrefix(r.URL.Path, "/_") && r.URL.Path != "/graphql" {
		if err := s.openAPI.check(r, body); err != nil {
			s.t.Errorf("GitHub's OpenAPI description does not allow %s %s: %v", r.Method, r.URL, err)
			writeJSON(w, http.StatusUnprocessableEntity, Object{"message": "Invalid request"})
			return
		}
	}
	fault := s.faultFor(r)
	if fault == nil {
		s.mux.ServeHTTP(w, r)
		return
	}
	if fault.After {
		s.mux.ServeHTTP(httptest.NewRecorder(), r)
	}
	if fault.Status == 0 {
		panic(http.ErrAbortHandler)
	}
	for name, value := range fault.Header {
		w.Header().Set(name, value)
	}
	writeJSON(w, fault.Status, Object{"message": fault.Message})
}

func (s *Server) faultFor(r *http.Request) (hit *Fault) {
	line := r.Method + " " + r.URL.Path
	var faults []*Fault
	s.Locked(func() { s.requests, faults = append(s.requests, line), s.faults })
	for _, f := range faults {
		if !f.pattern.MatchString(line) || (f.When != nil && !f.When(r)) {
			continue
		}
		s.Locked(func() {
			if f.hits++; f.Times == 0 || f.hits <= f.Times {
				hit = f
			}
		})
		if hit != nil {
			break
		}
	}
	return hit
}

func (s *Server) serveDownload(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "" {
		s.t.Errorf("a token followed the redirect to %s", r.URL)
	}
	var data []byte
	s.Locked(func() { data = s.downloads[r.PathValue("id")] })
	_, _ = w.Write(data)
}

func (s *Server) nextID() int64 {
	s.lastID++
	return s.lastID
}
