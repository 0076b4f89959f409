package setup

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/app/internal/settings"
	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/githubtest"
)

type rig struct {
	*Flow
	app     *githubtest.App
	tokens  []string
	now     time.Time
	saveErr error
	saved   []settings.Credentials
}

func newRig(t *testing.T) *rig {
	server := githubtest.NewUnchecked(t)
	client, err := github.New(github.Options{APIURL: server.URL})
	require.NoError(t, err)
	r := &rig{app: server.App(nil)}
	r.Flow = New(Options{
		GitHub: client, WebURL: r.app.WebURL(), Log: slog.New(slog.DiscardHandler), Now: func() time.Time { return r.now },
		Announce: func(token string) { r.tokens = append(r.tokens, token) },
		Save: func(_ context.Context, credentials settings.Credentials) (bool, error) {
			if r.saveErr == nil {
				r.saved = append(r.saved, credentials)
			}
			return r.saveErr == nil, r.saveErr
		},
	})
	return r
}

func (r *rig) submit(token, organization string) int {
	form := url.Values{"token": {token}, "name": {"dtplan"}, "address": {"https://example.com"}, "organization": {organization}}
	request, response := httptest.NewRequest(http.MethodPost, "/setup", strings.NewReader(form.Encode())), httptest.NewRecorder()
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	r.ServeHTTP(response, request)
	return response.Code
}

// code has GitHub make the App.
func (r *rig) code(t *testing.T) string {
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.PostForm(choices{}.target(r.WebURL, r.state), url.Values{"manifest": {choices{Address: "https://example.com"}.manifest("")}})
	require.NoError(t, err)
	defer response.Body.Close()
	back, err := response.Location()
	require.NoError(t, err)
	return back.Query().Get("code")
}

func (r *rig) comeBack(code, state, cookie string) int {
	request := httptest.NewRequest(http.MethodGet, callbackPath+"?"+url.Values{"code": {code}, "state": {state}}.Encode(), nil)
	request.AddCookie(&http.Cookie{Name: stateCookie, Value: cookie})
	response := httptest.NewRecorder()
	r.ServeHTTP(response, request)
	return response.Code
}

func TestATokenWorksOnceAndIsNotSpentOnATypingError(t *testing.T) {
	r := newRig(t)
	assert.Equal(t, http.StatusForbidden, r.submit("", ""))
	assert.Equal(t, http.StatusBadRequest, r.submit(r.tokens[0], "../other"))
	assert.Equal(t, http.StatusOK, r.submit(" "+strings.ToLower(r.tokens[0]), ""))
	assert.Equal(t, http.StatusForbidden, r.submit(r.tokens[0], ""))
	assert.Equal(t, http.StatusOK, r.submit(r.tokens[1], ""))
}

func TestAnAddressThatGitHubCannotReachIsRefused(t *testing.T) {
	for _, address := range []string{"http://127.0.0.1:8080", "http://LOCALHOST", "https://app.localhost", "http://[::1]", "http://0.0.0.0"} {
		assert.ErrorContains(t, choices{Name: "dtplan", Address: address}.check(), "cannot reach")
	}
}

func TestOnlyTheBrowserThatBeganCanFinishWithinTheHour(t *testing.T) {
	r := newRig(t)
	assert.Equal(t, http.StatusForbidden, r.comeBack(r.code(t), "", ""), "nothing has begun")
	r.submit(r.tokens[0], "")
	code := r.code(t)
	assert.Equal(t, http.StatusForbidden, r.comeBack(code, "other", r.state))
	assert.Equal(t, http.StatusForbidden, r.comeBack(code, r.state, "other"))
	assert.Equal(t, http.StatusForbidden, r.comeBack("../"+code, r.state, r.state))
	r.now = r.now.Add(stateLifetime + time.Second)
	assert.Equal(t, http.StatusForbidden, r.comeBack(code, r.state, r.state))
	assert.Empty(t, r.saved)
}

func TestCredentialsOutliveAFailedSaveAndThenSetupCloses(t *testing.T) {
	r := newRig(t)
	r.submit(r.tokens[0], "")
	code := r.code(t)
	r.saveErr = errors.New("the disk is full")
	assert.Equal(t, http.StatusBadGateway, r.comeBack(code, r.state, r.state))
	r.saveErr = nil
	assert.Equal(t, http.StatusOK, r.comeBack(code, r.state, r.state))
	assert.Equal(t, []settings.Credentials{{AppID: r.app.ID, PrivateKey: r.app.Key, WebhookSecret: r.app.WebhookSecret}}, r.saved)
	assert.Equal(t, http.StatusNotFound, r.submit(r.tokens[1], ""))
}
