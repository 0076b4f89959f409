package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"
)

// RateLimitError means that GitHub asked for a longer pause than the client may take.
type RateLimitError struct {
	RetryAfter time.Duration
}

func (e *RateLimitError) Error() string {
	return fmt.Sprintf("GitHub's rate limit is used up; try again in %s", e.RetryAfter.Round(time.Second))
}

// Status returns the HTTP status with which GitHub refused a request, or 0 for any other error.
func Status(err error) int {
	if refusal, ok := errors.AsType[*gh.ErrorResponse](err); ok && refusal.Response != nil {
		return refusal.Response.StatusCode
	}
	return 0
}

// IsForbidden reports whether GitHub will not do what was asked for this token.
func IsForbidden(err error) bool { return Status(err) == http.StatusForbidden }

// OtherReason returns GitHub's words where it forbids a request for some reason other than the token's permissions,
// such as a locked conversation or an archived repository. Otherwise it returns "".
func OtherReason(err error) string {
	refusal, ok := errors.AsType[*gh.ErrorResponse](err)
	if !ok || !IsForbidden(err) || strings.HasPrefix(refusal.Message, "Resource not accessible") {
		return ""
	}
	return refusal.Message
}

// IsNotFound reports whether the thing asked for is unknown, hidden from this token, or gone.
func IsNotFound(err error) bool {
	return Status(err) == http.StatusNotFound || Status(err) == http.StatusGone
}

// IsTransient reports whether the server or the network failed. The request may have taken effect.
func IsTransient(err error) bool {
	if _, limited := errors.AsType[*RateLimitError](err); limited || errors.Is(err, context.Canceled) {
		return false
	}
	_, network := errors.AsType[*url.Error](err)
	return network || Status(err) >= 500
}
