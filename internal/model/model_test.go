package model

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/model/modeltest"
)

const key = "sk-made-up-0123456789"

var question = Question{
	Text:   strings.Repeat("brief ", 1000),
	Schema: json.RawMessage(`{"type":"object","properties":{"z":{"type":"string"},"a":{"type":"string"}},"required":["z","a"],"additionalProperties":false}`),
}

func noEnv(string) string { return "" }

func bothAPIs(t *testing.T, test func(t *testing.T, connect func(url string) *Client)) {
	for _, maker := range []string{"anthropic", "openai"} {
		t.Run(maker, func(t *testing.T) {
			test(t, func(url string) *Client {
				client, err := New(Settings{Name: maker + "/team/small", URL: url, Key: key + "\n"}, noEnv)
				require.NoError(t, err)
				return client
			})
		})
	}
}

func TestAskStreamsAnAnswerAndCountsItsTokens(t *testing.T) {
	bothAPIs(t, func(t *testing.T, connect func(string) *Client) {
		server := modeltest.Start(t, modeltest.Turn{Text: `{"z":"one","a":"two"}`})
		q, heard := question, []int{}
		q.Progress = func(received int) { heard = append(heard, received) }
		reply, err := connect(server.URL).Ask(t.Context(), q)
		require.NoError(t, err)
		assert.Equal(t, Reply{Text: `{"z":"one","a":"two"}`, InputTokens: 1500, OutputTokens: 5}, reply)
		assert.Equal(t, []int{11, 21}, heard)
		sent := server.Requests()[0]
		assert.Equal(t, []string{"team/small", key, question.Text}, []string{sent.Model, sent.Key, sent.Text})
		assert.Contains(t, string(sent.Schema), `{"z":{"type":"string"},"a":`, "properties keep their order")
	})
}

func TestAFailureNamesItsCauseAndHidesTheKey(t *testing.T) {
	now := http.Header{"Retry-After": {"0"}}
	for want, c := range map[string]struct {
		turn     modeltest.Turn
		requests int
	}{
		"it refused to answer":           {modeltest.Turn{Text: "No.", Stop: "refusal"}, 1},
		"cut off at the limit on tokens": {modeltest.Turn{Text: `{"z":`, Stop: "length"}, 1},
		"cut off before the end":         {modeltest.Turn{Text: `{"z":`, Stop: "cut"}, 1},
		"it took in 100 tokens":          {modeltest.Turn{Text: `{}`, InputTokens: 100}, 1},
		"context is too small":           {modeltest.Turn{Status: 400, Text: "prompt is too long: 9 tokens > 8 maximum"}, 1},
		"refused the key (401":           {modeltest.Turn{Status: 401, Text: "Incorrect key: " + key[:12] + "****"}, 1},
		"refused the request (400: bad":  {modeltest.Turn{Status: 400, Text: "bad header " + key}, 1},
		"does not know that model":       {modeltest.Turn{Status: 404}, 1},
		"its server failed (529":         {modeltest.Turn{Status: 529, Text: "Overloaded", Header: now}, attempts},
		"rate limit or quota":            {modeltest.Turn{Status: 429, Header: http.Header{"Retry-After": {"3600"}}}, 1},
	} {
		t.Run(want, func(t *testing.T) {
			bothAPIs(t, func(t *testing.T, connect func(string) *Client) {
				server := modeltest.Start(t, c.turn)
				_, err := connect(server.URL).Ask(t.Context(), question)
				require.ErrorContains(t, err, want)
				assert.NotContains(t, err.Error(), key[:12])
				assert.Len(t, server.Requests(), c.requests)
			})
		})
	}
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	bothAPIs(t, func(t *testing.T, connect func(string) *Client) {
		server := modeltest.Start(t, modeltest.Turn{Status: 429, Header: http.Header{"Retry-After": {"0"}}}, modeltest.Turn{Text: "{} " + key})
		reply, err := connect(server.URL).Ask(t.Context(), question)
		require.NoError(t, err)
		assert.Equal(t, "{} ***", reply.Text)
	})
	wait, again := retryDelay(&statusError{status: 429, header: http.Header{"Retry-After": {"90"}}}, 1)
	assert.True(t, again)
	assert.Equal(t, 90*time.Second, wait)
}

func TestARedirectIsNotFollowed(t *testing.T) {
	bothAPIs(t, func(t *testing.T, connect func(string) *Client) {
		var reached atomic.Bool
		elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
		defer elsewhere.Close()
		server := modeltest.Start(t, modeltest.Turn{Status: 307, Header: http.Header{"Location": {elsewhere.URL}}})
		_, err := connect(server.URL).Ask(t.Context(), question)
		require.ErrorContains(t, err, "redirects")
		assert.False(t, reached.Load())
	})
}

func TestAnEndedContextStopsTheRequest(t *testing.T) {
	bothAPIs(t, func(t *testing.T, connect func(string) *Client) {
		server := modeltest.Start(t, modeltest.Turn{Text: "{}"})
		late, cancel := context.WithDeadline(t.Context(), time.Unix(0, 0))
		defer cancel()
		_, err := connect(server.URL).Ask(late, question)
		require.ErrorContains(t, err, "time limit")
		stopped, stop := context.WithCancel(t.Context())
		stop()
		_, err = connect(server.URL).Ask(stopped, question)
		require.ErrorIs(t, err, context.Canceled)
	})
}

func TestAProvidersKeyGoesOnlyToItsOwnAddress(t *testing.T) {
	for _, p := range providers {
		t.Setenv(p.keyVariable, key)
		usual := func(name string) string { return map[string]string{p.keyVariable: key}[name] }
		home, err := New(Settings{Name: p.name + "/m", URL: strings.TrimSuffix(p.home, "/")}, usual)
		require.NoError(t, err)
		assert.Equal(t, key, home.key)

		server := modeltest.Start(t, modeltest.Turn{Text: "{}"})
		other, err := New(Settings{Name: p.name + "/m", URL: server.URL}, usual)
		require.NoError(t, err)
		_, err = other.Ask(t.Context(), question)
		require.NoError(t, err)
		assert.Empty(t, server.Requests()[0].Key)

		keyless, err := New(Settings{Name: p.name + "/m"}, noEnv)
		require.NoError(t, err)
		assert.ErrorContains(t, keyless.Ready(), p.keyVariable)
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for _, s := range []Settings{{Name: "gpt"}, {Name: "openai/"}, {Name: "acme/m"}, {Name: "openai/m", URL: "localhost:8080"}, {Name: "openai/m", URL: "http://me:hunter22@localhost"}} {
		_, err := New(s, noEnv)
		require.Error(t, err, s)
		assert.NotContains(t, err.Error(), "hunter22")
	}
	none, err := New(Settings{URL: "http://localhost", Key: key}, noEnv)
	require.NoError(t, err)
	assert.Nil(t, none)
}
