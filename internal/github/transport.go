package github

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

const attempts = 4

// plainTransport carries no credentials.
var plainTransport = func() http.RoundTripper {
	plain := http.DefaultTransport.(*http.Transport).Clone()
	plain.ResponseHeaderTimeout = requestTimeout
	return plain
}()

// transport authenticates requests, waits out rate limits, and repeats what is safe to repeat.
type transport struct {
	Options
	base *url.URL
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	// A redirect must not take the token along, and net/http ignores the port when it decides that.
	if request.URL.Host != t.base.Host || request.URL.Scheme != t.base.Scheme {
		return plainTransport.RoundTrip(request)
	}
	for attempt := 1; ; attempt++ {
		response, err := t.send(request)
		pause, limited := t.rateLimit(response, attempt)
		switch {
		case limited && (pause > t.MaxWait || attempt == t.Attempts):
			response.Body.Close()
			return nil, &RateLimitError{RetryAfter: pause}
		case limited:
		// A POST that failed may have taken effect, so only its caller can tell whether to send it again.
		case (err != nil || response.StatusCode >= 500) && request.Method != http.MethodPost && attempt < t.Attempts:
			pause = time.Second << (attempt - 1) / 2
		case err != nil:
			return nil, err
		default:
			// Seeing a zero here, go-github would refuse later calls by its own clock.
			response.Header.Del("X-RateLimit-Remaining")
			response.Header.Del("X-RateLimit-Reset")
			return response, nil
		}
		if response != nil {
			response.Body.Close()
		}
		if err := request.Context().Err(); err != nil {
			return nil, err
		}
		if err := t.Wait(request.Context(), pause); err != nil {
			return nil, err
		}
	}
}

func (t *transport) send(original *http.Request) (*http.Response, error) {
	request := original.Clone(original.Context())
	if original.GetBody != nil {
		body, err := original.GetBody()
		if err != nil {
			return nil, fmt.Errorf("rewinding the request: %w", err)
		}
		request.Body = body
	}
	if t.Token != "" {
		request.Header.Set("Authorization", "Bearer "+t.Token)
	}
	return t.Transport.RoundTrip(request)
}

// rateLimit tells a rate limit from a missing permission, which is a 403 too, and says how long to wait.
func (t *transport) rateLimit(response *http.Response, attempt int) (time.Duration, bool) {
	if response == nil || (response.StatusCode != http.StatusForbidden && response.StatusCode != http.StatusTooManyRequests) {
		return 0, false
	}
	if seconds, err := strconv.ParseInt(response.Header.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(max(seconds, 0)) * time.Second, true
	}
	if response.Header.Get("X-RateLimit-Remaining") == "0" {
		if reset, err := strconv.ParseInt(response.Header.Get("X-RateLimit-Reset"), 10, 64); err == nil {
			return max(time.Unix(reset, 0).Sub(t.Now()), 0) + time.Second, true
		}
	}
	// A body that breaks off still has its status to go by.
	message, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10))
	response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(message))
	limited := response.StatusCode == http.StatusTooManyRequests || bytes.Contains(bytes.ToLower(message), []byte("rate limit"))
	return time.Duration(attempt) * time.Minute, limited
}
