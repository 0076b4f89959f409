package setup

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"
)

// Permissions are the least that the App works with.
var Permissions = map[string]string{
	"metadata":      "read",
	"contents":      "read",
	"pull_requests": "write",
	"checks":        "write",
	// Reading is enough for commands; writing is for tracking issues.
	"issues": "write",
	// Reading is enough for logs and reports; writing starts a failed job again, to trace it.
	"actions": "write",
}

// GitHub sends the events about installations unasked.
var events = []string{"pull_request", "issue_comment", "workflow_job", "workflow_run"}

// choices are what the operator typed.
type choices struct {
	Name, Organization, Address string
	Public                      bool
}

var accountName = regexp.MustCompile(`^[\w-]*$`)

func (c choices) check() error {
	address, err := url.Parse(c.Address)
	switch {
	case c.Name == "" || utf8.RuneCountInString(c.Name) > 34:
		return errors.New("the name must have 1 to 34 characters")
	case !accountName.MatchString(c.Organization):
		return errors.New("give the organization's short name, as in its address on GitHub")
	case err != nil || address.Host == "" || (address.Scheme != "https" && address.Scheme != "http") || address.User != nil || strings.ContainsAny(c.Address, "?#"):
		return errors.New("give the server's address in full, such as https://dtplan.example.com")
	case isLocal(address.Hostname()):
		return fmt.Errorf("GitHub cannot reach %s; give the address of the proxy or tunnel in front of this server", address.Hostname())
	}
	return nil
}

// isLocal reports whether a host means, to every machine, that machine itself.
func isLocal(host string) bool {
	ip := net.ParseIP(host)
	return ip.IsLoopback() || ip.IsUnspecified() || strings.HasSuffix("."+strings.ToLower(strings.TrimSuffix(host, ".")), ".localhost")
}

// target is GitHub's page that takes the manifest.
func (c choices) target(web, state string) string {
	if c.Organization != "" {
		web += "/organizations/" + c.Organization
	}
	return web + "/settings/apps/new?state=" + state
}

// manifest sends the browser back to origin, which may be a tunnel, and deliveries to the public address.
func (c choices) manifest(origin string) string {
	// Maps of strings always encode.
	text, _ := json.Marshal(map[string]any{
		"name":                c.Name,
		"description":         "Test plans for pull requests, and the causes of failed tests.",
		"url":                 c.Address,
		"hook_attributes":     map[string]string{"url": c.Address + "/webhook"},
		"redirect_url":        origin + callbackPath,
		"public":              c.Public,
		"default_permissions": Permissions,
		"default_events":      events,
	})
	return string(text)
}
