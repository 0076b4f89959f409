// Package identity authenticates as the App and as its installations.
package identity

import (
	"context"
	"crypto/rsa"
	"errors"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"

	"github.com/org/dtplan-action/app/internal/settings"
	"github.com/org/dtplan-action/internal/github"
)

// ErrRemoved means that GitHub knows no such installation.
var ErrRemoved = errors.New("the installation has been removed")

// App hands out clients. None of them waits out a rate limit: that is the queue's job.
type App struct {
	ID int64
	// Client acts as the App itself.
	Client *github.Client

	key     *rsa.PrivateKey
	options github.Options

	mu            sync.Mutex
	login         string
	installations map[int64]*installation
}

// New makes no request. Requests will go through base.
func New(s settings.Settings, base http.RoundTripper) (*App, error) {
	key, err := s.Credentials.Key()
	if err != nil {
		return nil, err
	}
	a := &App{ID: s.Credentials.AppID, key: key, installations: map[int64]*installation{}, options: github.Options{
		APIURL: s.APIURL, Transport: base, Attempts: 3, MaxWait: time.Nanosecond,
		// The client's pauses are in steps of a second.
		Wait: func(ctx context.Context, pause time.Duration) error {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(time.Duration(pause.Seconds() * float64(s.RetryDelay))):
				return nil
			}
		},
	}}
	own := a.options
	own.Transport = a.signer()
	a.Client, err = github.New(own)
	return a, err
}

// signer returns a new one each time, because ghinstallation writes to it whenever it renews a token.
func (a *App) signer() *ghinstallation.AppsTransport {
	signer := ghinstallation.NewAppsTransportFromPrivateKey(a.options.Transport, a.ID, a.key)
	signer.BaseURL = a.options.APIURL
	return signer
}

func (a *App) tokens(installation int64) *ghinstallation.Transport {
	tokens := ghinstallation.NewFromAppsTransport(a.signer(), installation)
	// Without options the request's body is null, which GitHub's description of its API does not allow.
	allocate(&tokens.InstallationTokenOptions)
	return tokens
}

// allocate spares naming a type of the go-github version that ghinstallation brings.
func allocate[T any](pointer **T) { *pointer = new(T) }

// Installation returns a client that acts for one installation. Its token is kept until it expires.
func (a *App) Installation(ctx context.Context, id int64) (*github.Client, error) {
	a.mu.Lock()
	if a.installations[id] == nil {
		a.installations[id] = &installation{connect: func() *ghinstallation.Transport { return a.tokens(id) }}
	}
	options := a.options
	options.Transport, options.Login = a.installations[id], a.login
	a.mu.Unlock()

	if options.Login == "" {
		login, err := a.Client.AppLogin(ctx)
		if err != nil {
			return nil, err
		}
		a.mu.Lock()
		a.login, options.Login = login, login
		a.mu.Unlock()
	}
	return github.New(options)
}

// Forget drops an installation's token.
func (a *App) Forget(id int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.installations, id)
}

// installation is the transport that all of an installation's tasks share.
type installation struct {
	connect func() *ghinstallation.Transport

	mu         sync.Mutex
	tokens     *ghinstallation.Transport
	quietUntil time.Time
}

func (i *installation) RoundTrip(request *http.Request) (*http.Response, error) {
	i.mu.Lock()
	if i.tokens == nil {
		i.tokens = i.connect()
	}
	tokens, wait := i.tokens, time.Until(i.quietUntil)
	i.mu.Unlock()
	// The queue holds back tasks that have not begun. This stops those that have.
	if wait > 0 {
		return nil, &github.RateLimitError{RetryAfter: wait}
	}

	response, err := tokens.RoundTrip(request)
	if refusal, ok := errors.AsType[*ghinstallation.HTTPError](err); ok && refusal.Response != nil {
		// A refused token is judged like a refused request: as a rate limit, an outage or a suspension.
		response, err = refusal.Response, nil
		if response.StatusCode == http.StatusNotFound {
			response.Body.Close()
			return nil, ErrRemoved
		}
	}
	if err == nil {
		i.learn(response)
	}
	return response, err
}

func (i *installation) learn(response *http.Response) {
	i.mu.Lock()
	defer i.mu.Unlock()
	switch response.StatusCode {
	case http.StatusUnauthorized:
		// A token can be revoked before it expires.
		i.tokens = nil
	case http.StatusForbidden, http.StatusTooManyRequests:
		if seconds, err := strconv.ParseInt(response.Header.Get("Retry-After"), 10, 32); err == nil {
			i.quietUntil = time.Now().Add(time.Duration(seconds) * time.Second)
		} else if reset, err := strconv.ParseInt(response.Header.Get("X-RateLimit-Reset"), 10, 64); err == nil && response.Header.Get("X-RateLimit-Remaining") == "0" {
			i.quietUntil = time.Unix(reset, 0)
		}
	}
}
