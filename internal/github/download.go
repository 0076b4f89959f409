package github

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	gh "github.com/google/go-github/v62/github"

	"github.com/org/dtplan-action/internal/textfile"
)

// open streams what an API path serves. A redirect leads to a signed address, which gets no credentials.
func (c *Client) open(ctx context.Context, path, accept string) (io.ReadCloser, error) {
	request, err := c.api.NewRequest(http.MethodGet, path, nil)
	if err != nil {
		return nil, err
	}
	if accept != "" {
		request.Header.Set("Accept", accept)
	}
	response, err := c.direct.Do(request.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	if location, err := response.Location(); err == nil && response.StatusCode/100 == 3 {
		response.Body.Close()
		if response, err = download(ctx, location); err != nil {
			return nil, err
		}
	}
	if err := gh.CheckResponse(response); err != nil {
		response.Body.Close()
		return nil, err
	}
	return response.Body, nil
}

func download(ctx context.Context, location *url.URL) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location.String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Transport: plainTransport}).Do(request)
	// Errors quote the address and end up in logs, and its query is a credential.
	if failure, ok := errors.AsType[*url.Error](err); ok {
		failure.URL = location.Host
	} else if err == nil {
		response.Request.URL.RawQuery = ""
	}
	return response, err
}

func (c *Client) read(ctx context.Context, path, accept string, limit int64) ([]byte, error) {
	body, err := c.open(ctx, path, accept)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	data, err := io.ReadAll(io.LimitReader(body, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("%w: over %s", textfile.ErrTooLarge, textfile.Size(limit))
	}
	return data, err
}
