package githubtest

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v4"
)

// App is a GitHub App. It is installed wherever a repository names an installation.
type App struct {
	ID int64
	// Login is its account, and Key its private key as PEM.
	Login, Key, WebhookSecret string
	// Permissions are those of its tokens. Registering through a manifest replaces them.
	Permissions map[string]string
	// Manifest is what the browser last posted, and Owner the organisation that it was posted to, if any.
	Manifest Object
	Owner    string

	server     *Server
	code       string
	deliveries []delivery
}

type delivery struct {
	id          int64
	guid, event string
	payload     json.RawMessage
	status      int
	at          time.Time
}

var appKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return key
})

// App adds the server's one App, with its routes, and the pages that register it from a manifest under WebURL.
func (s *Server) App(permissions map[string]string) *App {
	key := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(appKey())})
	a := &App{ID: 77, Login: "dtplan-test[bot]", Key: string(key), WebhookSecret: "stand-in-webhook-secret", Permissions: permissions, server: s}
	s.route("GET /app", anyone, a.signed(func(c *call) { c.JSON(http.StatusOK, a.view()) }))
	s.route("POST /app/installations/{id}/access_tokens", anyone, a.signed(a.issue))
	s.route("GET /app/hook/deliveries", anyone, a.signed(a.listDeliveries))
	s.route("GET /app/hook/deliveries/{id}", anyone, a.signed(a.getDelivery))
	s.route("POST /_web/settings/apps/new", anyone, a.acceptManifest)
	s.route("POST /_web/organizations/{org}/settings/apps/new", anyone, a.acceptManifest)
	s.route("POST /app-manifests/{code}/conversions", anyone, a.convert)
	return a
}

// WebURL stands for https://github.com.
func (a *App) WebURL() string { return a.server.URL + "/_web" }

func (a *App) view() Object {
	slug := strings.TrimSuffix(a.Login, "[bot]")
	return Object{"id": a.ID, "slug": slug, "html_url": a.WebURL() + "/apps/" + slug}
}

// signed admits only a token that the App's key has signed, and that lasts no more than ten minutes.
func (a *App) signed(handle func(*call)) func(*call) {
	return func(c *call) {
		var claims jwt.RegisteredClaims
		_, err := jwt.ParseWithClaims(strings.TrimPrefix(c.Header.Get("Authorization"), "Bearer "), &claims,
			func(*jwt.Token) (any, error) { return &appKey().PublicKey, nil }, jwt.WithValidMethods([]string{"RS256"}))
		if err != nil || claims.Issuer != fmt.Sprint(a.ID) || claims.ExpiresAt == nil || time.Until(claims.ExpiresAt.Time) > 10*time.Minute {
			c.Fail(http.StatusUnauthorized, "A JSON web token could not be decoded")
			return
		}
		handle(c)
	}
}

func (a *App) issue(c *call) {
	for _, repo := range a.server.repos {
		if repo.Installation == c.Int("id") {
			token := a.server.issueToken(&Token{Login: a.Login, Permissions: a.Permissions})
			c.JSON(http.StatusCreated, Object{"token": token, "expires_at": time.Now().Add(time.Hour).Format(time.RFC3339)})
			return
		}
	}
	c.NotFound()
}

// Delivered adds an attempt to the App's log of deliveries, with the status that it got.
func (a *App) Delivered(guid, event string, payload []byte, status int) {
	a.server.Locked(func() {
		a.deliveries = append(a.deliveries, delivery{a.server.nextID(), guid, event, payload, status, time.Now()})
	})
}

func (d delivery) view() Object {
	var body struct{ Action string }
	_ = json.Unmarshal(d.payload, &body)
	return Object{
		"id": d.id, "guid": d.guid, "event": d.event, "action": body.Action,
		"status_code": d.status, "delivered_at": d.at.Format(time.RFC3339),
	}
}

// listDeliveries pages by cursor, unlike the other lists.
func (a *App) listDeliveries(c *call) {
	size, err := strconv.Atoi(c.FormValue("per_page"))
	if err != nil {
		size = 30
	}
	cursor, _ := strconv.ParseInt(strings.TrimPrefix(c.FormValue("cursor"), "v1_"), 10, 64)
	views := []Object{}
	for _, d := range slices.Backward(a.deliveries) {
		if cursor != 0 && d.id > cursor {
			continue
		}
		if len(views) == size {
			c.W.Header().Set("Link", fmt.Sprintf(`<%s%s?per_page=%d&cursor=v1_%d>; rel="next"`, a.server.URL, c.URL.Path, size, d.id))
			break
		}
		views = append(views, d.view())
	}
	c.JSON(http.StatusOK, views)
}

func (a *App) getDelivery(c *call) {
	at := slices.IndexFunc(a.deliveries, func(d delivery) bool { return d.id == c.Int("id") })
	if at < 0 {
		c.NotFound()
		return
	}
	view := a.deliveries[at].view()
	view["request"] = Object{"payload": a.deliveries[at].payload}
	c.JSON(http.StatusOK, view)
}

// acceptManifest skips GitHub's page of confirmation, and sends the browser straight back.
func (a *App) acceptManifest(c *call) {
	var manifest struct {
		URL         string
		Redirect    string            `json:"redirect_url"`
		Permissions map[string]string `json:"default_permissions"`
	}
	text := []byte(c.PostFormValue("manifest"))
	if json.Unmarshal(text, &manifest) != nil || json.Unmarshal(text, &a.Manifest) != nil || manifest.URL == "" {
		c.Fail(http.StatusUnprocessableEntity, "Invalid GitHub App configuration")
		return
	}
	a.Permissions, a.Owner, a.code = manifest.Permissions, c.PathValue("org"), fmt.Sprint("code", a.server.nextID())
	query := url.Values{"code": {a.code}, "state": {c.URL.Query().Get("state")}}
	http.Redirect(c.W, c.Request, manifest.Redirect+"?"+query.Encode(), http.StatusFound)
}

func (a *App) convert(c *call) {
	if c.PathValue("code") != a.code {
		c.NotFound()
		return
	}
	view := a.view()
	a.code, view["pem"], view["webhook_secret"] = "", a.Key, a.WebhookSecret
	c.JSON(http.StatusCreated, view)
}
