// Package model sends a text to a language model and returns what it says. It alone imports the providers' SDKs.
package model

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// The variables that name a model. None of them is ever read from a repository's files.
const (
	NameVariable = "DTPLAN_MODEL"
	URLVariable  = "DTPLAN_MODEL_URL"
	KeyVariable  = "DTPLAN_MODEL_KEY"
)

// provider is one maker's API.
type provider struct {
	name string
	// home is the maker's own address, and keyVariable where its key is usually kept.
	home, keyVariable string
	// stream makes one request. It passes each piece of the answer to write, and fills in the rest of the reply.
	stream func(ctx context.Context, c *Client, q Question, reply *Reply, write func(text string) error) (ending, error)
}

var providers = []provider{
	{"anthropic", "https://api.anthropic.com/", "ANTHROPIC_API_KEY", streamMessages},
	{"openai", "https://api.openai.com/v1/", "OPENAI_API_KEY", streamChat},
}

// Settings names a model.
type Settings struct {
	// Name is PROVIDER/NAME.
	Name string
	// URL is the API's base address, or empty for the provider's own.
	URL string
	Key string
}

// Client asks one model. It is safe for concurrent use.
type Client struct {
	provider provider
	name     string
	base     *url.URL
	key      string
	// keySource is the variable that the key comes from.
	keySource string
}

// New returns nil if the settings name no model. It sends nothing.
func New(s Settings, getenv func(string) string) (*Client, error) {
	if s.Name = strings.TrimSpace(s.Name); s.Name == "" {
		return nil, nil
	}
	maker, name, _ := strings.Cut(s.Name, "/")
	at := slices.IndexFunc(providers, func(p provider) bool { return p.name == maker })
	if at < 0 || name == "" || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' }) {
		return nil, fmt.Errorf("%q names no model; write anthropic/NAME, or openai/NAME for any server with the Chat Completions API", s.Name)
	}
	c := &Client{provider: providers[at], name: name, key: strings.TrimSpace(s.Key), keySource: KeyVariable}
	base, err := url.Parse(strings.TrimRight(cmp.Or(strings.TrimSpace(s.URL), c.provider.home), "/") + "/")
	// The value is not repeated, since it may hold a password.
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" || base.User != nil || base.RawQuery != "" {
		return nil, fmt.Errorf("the model's URL must be an http or https address with no password or query, such as %s", c.provider.home)
	}
	if c.base = base; c.key == "" && c.atHome() {
		c.key, c.keySource = strings.TrimSpace(getenv(c.provider.keyVariable)), c.provider.keyVariable
	}
	return c, nil
}

func (c *Client) atHome() bool { return c.base.String() == c.provider.home }

// Name is PROVIDER/NAME.
func (c *Client) Name() string { return c.provider.name + "/" + c.name }

// KeySource names the variable that holds the key, which no child process may then inherit.
func (c *Client) KeySource() string { return c.keySource }

// Address is where requests go.
func (c *Client) Address() string { return c.base.String() }

// Ready returns an error if a request is sure to be refused for want of a key.
func (c *Client) Ready() error {
	if c.key == "" && c.atHome() {
		return fmt.Errorf("it has no key; set %s or %s, or the Action's model-key", KeyVariable, c.provider.keyVariable)
	}
	return nil
}
