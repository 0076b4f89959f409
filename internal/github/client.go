// Package github is dtplan's view of GitHub's API, in plain types. It is the only importer of go-github.
package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	gh "github.com/google/go-github/v62/github"
)

// Options configures a Client.
type Options struct {
	// APIURL defaults to https://api.github.com. A path, such as /api/v3, is kept.
	APIURL string
	// Token is sent as a bearer token, unless it is empty.
	Token string
	// Transport carries API requests, and may authenticate them. Downloads from other addresses never use it.
	Transport http.RoundTripper
	// Login is the account that the client acts as, such as "dtplan[bot]". If it is empty, GitHub is asked.
	Login string
	// MaxWait is the longest pause for a rate limit; a longer one is a *RateLimitError. The default is two minutes.
	MaxWait time.Duration
	// Attempts is how often one request is sent, four by default. With one, the client never pauses by itself.
	Attempts int
	// Wait and Now replace the clock.
	Wait func(context.Context, time.Duration) error
	Now  func() time.Time
}

// Client calls GitHub. It is safe for concurrent use.
type Client struct {
	api *gh.Client
	// direct is authenticated like api, but follows no redirect.
	direct *http.Client
	wait   func(context.Context, time.Duration) error

	mu    sync.Mutex
	login string
}

const requestTimeout = time.Minute

// New returns a client. It makes no request.
func New(o Options) (*Client, error) {
	base, err := url.Parse(strings.TrimRight(cmp.Or(o.APIURL, "https://api.github.com"), "/") + "/")
	if err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https") {
		return nil, fmt.Errorf("GitHub API address %q: want one like https://api.github.com or https://HOST/api/v3", o.APIURL)
	}
	if o.Wait == nil {
		o.Wait = sleep
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.Transport == nil {
		o.Transport = plainTransport
	}
	o.MaxWait, o.Attempts = cmp.Or(o.MaxWait, 2*time.Minute), cmp.Or(o.Attempts, attempts)
	carrier := &transport{Options: o, base: base}
	api := gh.NewClient(&http.Client{Transport: carrier})
	api.BaseURL, api.UserAgent = base, "dtplan"
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{api: api, direct: &http.Client{Transport: carrier, CheckRedirect: stay}, wait: o.Wait, login: o.Login}, nil
}

// Wait pauses on the client's clock.
func (c *Client) Wait(ctx context.Context, d time.Duration) error { return c.wait(ctx, d) }

func sleep(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Repo names a repository.
type Repo struct {
	Owner, Name string
}

// ParseRepo reads "owner/name".
func ParseRepo(fullName string) (Repo, error) {
	owner, name, _ := strings.Cut(fullName, "/")
	if owner == "" || name == "" || strings.Contains(name, "/") {
		return Repo{}, fmt.Errorf("repository %q: want owner/name", fullName)
	}
	return Repo{owner, name}, nil
}

func (r Repo) String() string { return r.Owner + "/" + r.Name }

// pages collects every page of a list.
func pages[T any](fetch func(gh.ListOptions) ([]T, *gh.Response, error)) ([]T, error) {
	var all []T
	for page := 1; ; {
		items, response, err := fetch(gh.ListOptions{Page: page, PerPage: 100})
		if err != nil {
			return nil, err
		}
		all = append(all, items...)
		if response.NextPage <= page {
			return all, nil
		}
		page = response.NextPage
	}
}

// get decodes the answer to a request into a type of our own.
func (c *Client) get(ctx context.Context, address string, into any) (*gh.Response, error) {
	request, err := c.api.NewRequest(http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	return c.api.Do(ctx, request, into)
}

// list is get for every page of a list, which items picks out of each.
func list[Page, T any](ctx context.Context, c *Client, path string, query url.Values, items func(Page) []T) ([]T, error) {
	return pages(func(options gh.ListOptions) ([]T, *gh.Response, error) {
		query.Set("page", fmt.Sprint(options.Page))
		query.Set("per_page", fmt.Sprint(options.PerPage))
		var page Page
		response, err := c.get(ctx, path+"?"+query.Encode(), &page)
		return items(page), response, err
	})
}

func convert[From, To any](items []From, to func(From) To) []To {
	out := make([]To, len(items))
	for i, item := range items {
		out[i] = to(item)
	}
	return out
}
