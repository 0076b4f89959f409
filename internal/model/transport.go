package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	hidden = "***"
	// Local servers take any word for a key, and hiding such a word would garble the answer.
	shortestKey = 8
)

// transport is the SDKs' HTTP client. It follows no redirect, which would carry the key and the brief elsewhere, and
// gives every failed status one shape, whatever a gateway puts in the body.
type transport struct{}

var httpClient = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func (transport) Do(request *http.Request) (*http.Response, error) {
	response, err := httpClient.Do(request)
	if err != nil || response.StatusCode < http.StatusMultipleChoices {
		return response, err
	}
	defer response.Body.Close()
	const longest = 16 << 10
	// A body that cannot be read leaves the status to speak.
	body, _ := io.ReadAll(io.LimitReader(response.Body, longest))
	return nil, &statusError{response.StatusCode, response.Header, string(body)}
}

type statusError struct {
	status int
	header http.Header
	body   string
}

func (e *statusError) Error() string {
	var shaped struct{ Error struct{ Message string } }
	_ = json.Unmarshal([]byte(e.body), &shaped)
	return fmt.Sprintf("%d: %s", e.status, cmp.Or(shaped.Error.Message, e.body, http.StatusText(e.status)))
}

// retryAfter is how long the server has asked to be left alone.
func (e *statusError) retryAfter() (time.Duration, bool) {
	const longest = 24 * time.Hour
	value := e.header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, longest.Seconds()) * float64(time.Second)), true
	}
	if moment, err := http.ParseTime(value); err == nil {
		return max(time.Until(moment), 0), true
	}
	return 0, false
}

// retryDelay stands in for the SDKs' own retries, which ignore a wait of a minute or more and cannot be interrupted.
func retryDelay(err error, attempt int) (wait time.Duration, again bool) {
	backoff := 250 * time.Millisecond << attempt
	backoff -= rand.N(backoff / 4)
	failed, answered := errors.AsType[*statusError](err)
	if !answered {
		return backoff, true
	}
	passing := failed.status == http.StatusRequestTimeout || failed.status == http.StatusTooManyRequests || failed.status >= http.StatusInternalServerError
	if !passing || failed.header.Get("X-Should-Retry") == "false" || strings.Contains(failed.body, "insufficient_quota") {
		return 0, false
	}
	if wait, asked := failed.retryAfter(); asked {
		return wait, true
	}
	return backoff, true
}

var contextTooSmall = regexp.MustCompile(`(?i)context.(length|size|window)|prompt is too long`)

// explain words a failed request.
func (c *Client) explain(err error) error {
	if errors.Is(err, errTooLong) {
		return err
	}
	cause := "its answer broke off"
	if failed, ok := errors.AsType[*statusError](err); ok {
		cause, err = failed.cause(), failed
	} else if unreached, ok := errors.AsType[*url.Error](err); ok {
		cause, err = "its server could not be reached", unreached.Err
	}
	detail := err.Error()
	if c.key != "" {
		detail = strings.ReplaceAll(detail, c.key, hidden)
	}
	return fmt.Errorf("%s (%.200s)", cause, strings.Join(strings.Fields(detail), " "))
}

func (e *statusError) cause() string {
	switch {
	case e.status == http.StatusUnauthorized || e.status == http.StatusForbidden:
		// Servers repeat the ends of a key that they refuse.
		e.body = ""
		return "its server refused the key"
	case e.status == http.StatusTooManyRequests:
		return "its server's rate limit or quota was reached"
	case e.status == http.StatusRequestEntityTooLarge || contextTooSmall.MatchString(e.body):
		return "its context is too small for the brief"
	case e.status == http.StatusNotFound:
		return "its server does not know that model or address"
	case e.status < http.StatusBadRequest:
		return "its server redirects, and redirects are not followed"
	case e.status < http.StatusInternalServerError:
		return "its server refused the request"
	}
	return "its server failed"
}
