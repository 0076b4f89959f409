package githubtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Object is a JSON object.
type Object = map[string]any

// call is one request, as a handler sees it. The server is locked while the handler runs.
type call struct {
	*http.Request
	W http.ResponseWriter
	// Repo is set on routes with {owner} and {repo}.
	Repo *Repo
	// Token is nil on routes that are open to anyone.
	Token *Token

	server *Server
}

// anyone, as a route's permission, asks for no token.
const anyone = "anyone"

// route adds a route, as a pattern of http.ServeMux. permission is like "pull_requests:write"; empty admits any token.
func (s *Server) route(pattern, permission string, handle func(*call)) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		_, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		c := &call{Request: r, W: w, server: s, Token: s.tokens[secret], Repo: s.repos[r.PathValue("owner")+"/"+r.PathValue("repo")]}
		switch {
		case c.Token == nil && permission != anyone:
			c.Fail(http.StatusUnauthorized, "Bad credentials")
		case c.Repo == nil && r.PathValue("repo") != "":
			c.NotFound()
		case permission == anyone || c.Permit(permission):
			handle(c)
		}
	})
}

// Permit reports whether the token has a permission, and refuses the request if not.
func (c *call) Permit(permission string) bool {
	scope, level, _ := strings.Cut(permission, ":")
	held := c.Token.Permissions[scope]
	if permission == "" || held == "write" || held == level {
		return true
	}
	c.Fail(http.StatusForbidden, "Resource not accessible by integration")
	return false
}

// JSON answers with a value.
func (c *call) JSON(status int, value any) { writeJSON(c.W, status, value) }

// Fail answers with an error in GitHub's form.
func (c *call) Fail(status int, message string) { c.JSON(status, Object{"message": message}) }

// NotFound answers 404.
func (c *call) NotFound() { c.Fail(http.StatusNotFound, "Not Found") }

// Int reads a number from the path.
func (c *call) Int(name string) int64 {
	n, _ := strconv.ParseInt(c.PathValue(name), 10, 64)
	return n
}

// Decode reads the request's JSON, and refuses the request if it cannot.
func (c *call) Decode(into any) bool {
	err := json.NewDecoder(c.Body).Decode(into)
	if err != nil {
		c.Fail(http.StatusBadRequest, "Problems parsing JSON")
	}
	return err == nil
}

// Fits reports whether a body is within GitHub's limit, and refuses the request if not.
func (c *call) Fits(body string) bool {
	fits := utf8.RuneCountInString(body) <= 65536
	if !fits {
		c.Fail(http.StatusUnprocessableEntity, "Body is too long (maximum is 65536 characters)")
	}
	return fits
}

// Redirect answers with a link to data. Following it with a token fails the test.
func (c *call) Redirect(data []byte) {
	id := strconv.FormatInt(c.server.nextID(), 10)
	c.server.downloads[id] = data
	http.Redirect(c.W, c.Request, c.server.URL+"/_downloads/"+id+"?signature=secret", http.StatusFound)
}

// pageOf returns the page of items that the request asks for, as JSON, and links to the next one.
func pageOf[T any](c *call, items []T, view func(T) Object) []Object {
	query := c.URL.Query()
	size, _ := strconv.Atoi(query.Get("per_page"))
	page, _ := strconv.Atoi(query.Get("page"))
	size, page = min(cmp.Or(size, 30), 100), max(page, 1)
	if page*size < len(items) {
		query.Set("page", strconv.Itoa(page+1))
		c.W.Header().Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, c.server.URL, c.URL.Path, query.Encode()))
	}
	views := []Object{}
	for _, item := range items[min((page-1)*size, len(items)):min(page*size, len(items))] {
		views = append(views, view(item))
	}
	return views
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	// The client may have gone.
	_ = json.NewEncoder(w).Encode(value)
}

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func find[T any](items []*T, match func(*T) bool) *T {
	for _, item := range items {
		if match(item) {
			return item
		}
	}
	return nil
}

func copies[T any](items []*T) []T {
	var out []T
	for _, item := range items {
		out = append(out, *item)
	}
	return out
}
