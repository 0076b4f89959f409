package githubtest

import (
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRequestsAreCheckedAgainstTheDescription(t *testing.T) {
	description := loadOpenAPI(t)
	for _, c := range []struct{ method, path, body, fault string }{
		{"POST", "/issues/1/comments", `{"body": "hello"}`, ""},
		{"GET", "/contents/a/b.go?ref=main", "", ""},
		{"GET", "/compare/release/1...abc", "", ""},
		{"POST", "/issues/1/comments", `{}`, "body"},
		{"POST", "/issues/1/comments", `{"body": "hello", "text": "x"}`, `unknown field "text"`},
		{"POST", "/issues/comments/1/reactions", `{"content": "shrug"}`, "content"},
		{"GET", "/pulls/one", "", "pull_number"},
		{"GET", "/pulls?branch=x", "", `unknown query parameter "branch"`},
		{"PUT", "/issues/1/comments", "", "no such operation"},
	} {
		request := httptest.NewRequest(c.method, "/repos/acme/shop"+c.path, strings.NewReader(c.body))
		request.Header.Set("Content-Type", "application/json")
		if err := description.check(request, []byte(c.body)); c.fault == "" {
			assert.NoError(t, err, c.path)
		} else {
			assert.ErrorContains(t, err, c.fault, c.path)
		}
	}
}
