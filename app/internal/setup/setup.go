// Package setup registers the App on GitHub through the manifest flow.
package setup

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	_ "embed"
	"errors"
	"html/template"
	"log/slog"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/org/dtplan-action/app/internal/settings"
	"github.com/org/dtplan-action/internal/github"
)

const (
	callbackPath = "/setup/callback"
	stateCookie  = "dtplan_setup"
	// GitHub allows an hour for the whole flow.
	stateLifetime = time.Hour
)

//go:embed page.html
var pageSource string

var pages = template.Must(template.New("").Parse(pageSource))

// Options are what the flow needs of the server.
type Options struct {
	// GitHub needs no credentials. WebURL is the address of its pages.
	GitHub *github.Client
	WebURL string
	// Announce shows a token on the console.
	Announce func(token string)
	// Save stores the credentials, and reports false if there are some already.
	Save func(context.Context, settings.Credentials) (bool, error)
	Now  func() time.Time
	Log  *slog.Logger
}

// Flow serves /setup. One registration is under way at a time.
type Flow struct {
	Options

	mu           sync.Mutex
	token, state string
	deadline     time.Time
	// GitHub tells the credentials only once, so they are held here until they are saved.
	registered *github.Registration
	done       bool
}

// New announces the first token.
func New(options Options) *Flow {
	f := &Flow{Options: options, token: rand.Text()}
	f.Announce(f.token)
	return f
}

// Closed serves /setup once the App is configured.
func Closed(w http.ResponseWriter, _ *http.Request) {
	show(w, http.StatusNotFound, "closed", nil)
}

func (f *Flow) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// The form is read before the lock is taken, so that a slow sender holds nobody up.
	r.Body = http.MaxBytesReader(w, r.Body, 16<<10)
	if err := r.ParseForm(); err != nil {
		show(w, http.StatusBadRequest, "failed", "The request could not be read.")
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	switch route := r.Method + " " + strings.TrimSuffix(r.URL.Path, "/"); {
	case f.done:
		Closed(w, r)
	case route == "GET /setup":
		offered := choices{Name: "dtplan", Address: origin(r)}
		if offered.check() != nil {
			offered.Address = ""
		}
		show(w, http.StatusOK, "form", form{choices: offered})
	case route == "POST /setup":
		f.begin(w, r)
	case route == "GET "+callbackPath:
		f.finish(w, r)
	default:
		http.NotFound(w, r)
	}
}

type form struct {
	choices
	Problem string
}

func (f *Flow) begin(w http.ResponseWriter, r *http.Request) {
	field := func(name string) string { return strings.TrimSpace(r.PostForm.Get(name)) }
	chosen := choices{
		Name: field("name"), Organization: strings.TrimPrefix(field("organization"), "@"), Public: field("public") != "",
		Address: strings.TrimSuffix(strings.TrimRight(field("address"), "/"), "/webhook"),
	}
	if !same(f.token, strings.ToUpper(field("token"))) {
		show(w, http.StatusForbidden, "form", form{chosen, "That is not the current token. Each works once; the console shows the latest."})
		return
	}
	if err := chosen.check(); err != nil {
		show(w, http.StatusBadRequest, "form", form{chosen, "Not sent: " + err.Error() + "."})
		return
	}
	f.token, f.state, f.deadline = rand.Text(), rand.Text(), f.Now().Add(stateLifetime)
	f.Announce(f.token)
	http.SetCookie(w, &http.Cookie{
		Name: stateCookie, Value: f.state, Path: "/setup", MaxAge: int(stateLifetime.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(origin(r), "https:"),
	})
	show(w, http.StatusOK, "confirm", map[string]any{
		"Choices": chosen, "Permissions": Permissions, "Target": chosen.target(f.WebURL, f.state), "Manifest": chosen.manifest(origin(r)),
	})
}

var plainCode = regexp.MustCompile(`^[\w-]{1,200}$`)

func (f *Flow) finish(w http.ResponseWriter, r *http.Request) {
	// The state ties the answer to this flow, and the cookie to the browser that had the token.
	cookie, err := r.Cookie(stateCookie)
	if err != nil || !same(f.state, cookie.Value) || !same(f.state, r.Form.Get("state")) || f.Now().After(f.deadline) ||
		!plainCode.MatchString(r.Form.Get("code")) {
		show(w, http.StatusForbidden, "failed", "This browser did not begin this registration in the last hour, so nothing was saved.")
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), time.Minute)
	defer cancel()
	saved, err := f.register(ctx, r.Form.Get("code"))
	switch {
	case err != nil:
		f.Log.Error("setup failed", "error", err)
		show(w, http.StatusBadGateway, "failed", "The App's credentials could not be fetched and saved; the server's log says why. Reload this page to try again.")
	case saved:
		f.done = true
		show(w, http.StatusOK, "done", f.registered.URL+"/installations/new")
	default:
		f.done = true
		Closed(w, r)
	}
}

func (f *Flow) register(ctx context.Context, code string) (saved bool, err error) {
	if f.registered == nil {
		app, err := f.GitHub.Register(ctx, code)
		if err != nil {
			return false, err
		}
		if app.ID == 0 || app.WebhookSecret == "" {
			return false, errors.New("GitHub gave no App id or no webhook secret")
		}
		f.registered = &app
	}
	return f.Save(ctx, settings.Credentials{AppID: f.registered.ID, PrivateKey: f.registered.PrivateKey, WebhookSecret: f.registered.WebhookSecret})
}

func same(secret, given string) bool {
	return secret != "" && subtle.ConstantTimeCompare([]byte(secret), []byte(given)) == 1
}

// origin is the server's address as the browser sees it.
func origin(r *http.Request) string {
	if told := r.Header.Get("Origin"); strings.HasPrefix(told, "http") {
		return told
	}
	if r.Header.Get("X-Forwarded-Proto") == "https" {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

func show(w http.ResponseWriter, status int, page string, data any) {
	for name, value := range map[string]string{
		"Content-Type":            "text/html; charset=utf-8",
		"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; base-uri 'none'",
		"Cache-Control":           "no-store",
		"Referrer-Policy":         "strict-origin",
	} {
		w.Header().Set(name, value)
	}
	w.WriteHeader(status)
	// The browser may have gone.
	_ = pages.ExecuteTemplate(w, page, data)
}
