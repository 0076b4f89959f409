package app

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/githubtest"
)

func TestSetupTakesAnOperatorFromNothingToAPlan(t *testing.T) {
	w := smallWorld(t)
	nothing := []string{"DTPLAN_APP_ID=", "DTPLAN_PRIVATE_KEY=", "DTPLAN_WEBHOOK_SECRET="}
	server := w.start(nothing...)
	require.True(t, server.console.Scan())
	words := strings.Fields(server.console.Text())
	require.Contains(t, words, server.url+"/setup")
	token := words[len(words)-1]
	status, _ := server.get("/readyz")
	assert.Equal(t, http.StatusServiceUnavailable, status)
	assert.Equal(t, http.StatusServiceUnavailable, w.post(server.url, hook{"guid", "ping", []byte("{}")}, ""))

	// The browser takes localhost and GitHub's 127.0.0.1 for different sites, as they are in use.
	home := strings.Replace(server.url, "127.0.0.1", "localhost", 1)
	b := newBrowser(t)
	b.open(home)
	b.fill("Setup token", "a guess")
	b.fill("App name", `dtplan "<b>acme`)
	b.fill("Organization", "acme")
	b.fill("Public address", "https://dtplan.example.com/")
	b.press("Continue")
	b.sees("not the current token")
	b.fill("Setup token", token)
	b.press("Continue")
	b.sees("<b>acme will send its events to https://dtplan.example.com/webhook")
	b.press("Create the App on GitHub")
	b.sees("The App is ready")
	b.find(`//a[@href = "` + w.app.WebURL() + `/apps/dtplan-test/installations/new"]`)
	b.open(home + "/setup")
	b.sees("Setup is closed")

	w.github.Locked(func() {
		assert.Equal(t, "acme", w.app.Owner)
		assert.Equal(t, `dtplan "<b>acme`, w.app.Manifest["name"])
		assert.Equal(t, false, w.app.Manifest["public"])
		assert.Equal(t, "read", w.app.Permissions["contents"])
	})
	server.until(func() bool { return strings.Contains(server.log(), `"ready"`) })
	pull := openRisky(w.repo, githubtest.Pull{})
	server.send("issue_comment", pull.Comment("maintainer", "/plan").Event("created"))
	w.only(pull, "plan")
	assert.NotContains(t, server.log(), token)

	server.stop()
	server = w.start(nothing...)
	status, _ = server.get("/setup")
	assert.Equal(t, http.StatusNotFound, status)
	assert.Equal(t, http.StatusOK, server.deliver("ping", []byte("{}")))
}
