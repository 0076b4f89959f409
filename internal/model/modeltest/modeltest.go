// Package modeltest stands in, on loopback, for Anthropic's Messages API and for the Chat Completions API. It refuses
// what their documentation says that they refuse.
package modeltest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Turn is what the server does with one request.
type Turn struct {
	Text string
	// Stop is "length", "refusal", or "cut" for a stream that just ends. Empty is a finished answer.
	Stop string
	// Status, if set, is sent with Text as the error's message, and with Header.
	Status int
	Header http.Header
	// InputTokens overrides the count of one token for four bytes.
	InputTokens int
}

// Request is what the server was sent.
type Request struct {
	Model, Key, Text string
	Schema           json.RawMessage
}

// Server plays its turns in order, and repeats the last.
type Server struct {
	// URL is the base address for either API.
	URL string

	mu       sync.Mutex
	turns    []Turn
	requests []Request
}

// Start serves until the test ends.
func Start(t testing.TB, turns ...Turn) *Server {
	s := &Server{turns: turns}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Play replaces the turns that are left.
func (s *Server) Play(turns ...Turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.turns = turns
}

// Requests returns the well-formed requests so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	read, write := readChat, writeChat
	if r.URL.Path == "/v1/messages" {
		read, write = readMessages, writeMessages
	} else if r.URL.Path != "/chat/completions" {
		fail(w, http.StatusNotFound, "no such path")
		return
	}
	request, err := read(r)
	var schema any
	if err := cmp.Or(err, json.Unmarshal(request.Schema, &schema)); err != nil {
		fail(w, http.StatusBadRequest, err.Error())
		return
	}
	if err := strict(schema); err != nil {
		fail(w, http.StatusBadRequest, err.Error())
		return
	}
	turn := s.next(request)
	maps.Copy(w.Header(), turn.Header)
	if turn.Status != 0 {
		fail(w, turn.Status, turn.Text)
		return
	}
	turn.InputTokens = cmp.Or(turn.InputTokens, len(request.Text)/4)
	w.Header().Set("Content-Type", "text/event-stream")
	write(w, turn)
}

func (s *Server) next(request Request) Turn {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	turn := s.turns[0]
	if len(s.turns) > 1 {
		s.turns = s.turns[1:]
	}
	return turn
}

type object = map[string]any

func fail(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(object{"type": "error", "error": object{"type": "api_error", "message": message}})
}

// strict holds a schema to the subset that both makers take for structured output.
func strict(schema any) error {
	node, _ := schema.(object)
	for keyword := range node {
		if !slices.Contains([]string{"type", "properties", "required", "additionalProperties", "items", "enum", "anyOf"}, keyword) {
			return fmt.Errorf("the schema's keyword %q is not supported", keyword)
		}
	}
	properties, _ := node["properties"].(object)
	if required, _ := node["required"].([]any); node["type"] == "object" && (node["additionalProperties"] != false || len(required) != len(properties)) {
		return errors.New("an object must require all its properties, and allow no others")
	}
	inner, _ := node["anyOf"].([]any)
	for _, part := range slices.AppendSeq(inner, maps.Values(properties)) {
		if err := strict(part); err != nil {
			return err
		}
	}
	if items, ok := node["items"]; ok {
		return strict(items)
	}
	return nil
}

func readMessages(r *http.Request) (Request, error) {
	var body struct {
		Model     string
		MaxTokens int `json:"max_tokens"`
		Stream    bool
		Messages  []struct {
			Role    string
			Content []struct{ Type, Text string }
		}
		OutputConfig struct {
			Format struct {
				Type   string
				Schema json.RawMessage
			}
		} `json:"output_config"`
	}
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		return Request{}, err
	}
	if r.Header.Get("Anthropic-Version") == "" || body.MaxTokens < 1 || !body.Stream || body.OutputConfig.Format.Type != "json_schema" ||
		len(body.Messages) != 1 || body.Messages[0].Role != "user" || len(body.Messages[0].Content) != 1 {
		return Request{}, errors.New("not a streamed request for structured output")
	}
	return Request{body.Model, r.Header.Get("X-Api-Key"), body.Messages[0].Content[0].Text, body.OutputConfig.Format.Schema}, nil
}

func writeMessages(w io.Writer, turn Turn) {
	send := func(kind string, event object) {
		event["type"] = kind
		fmt.Fprintf(w, "event: %s\n", kind)
		data(w, event)
	}
	send("message_start", object{"message": object{"role": "assistant", "content": []any{}, "usage": object{"input_tokens": turn.InputTokens, "output_tokens": 1}}})
	send("content_block_start", object{"index": 0, "content_block": object{"type": "thinking", "thinking": ""}})
	send("content_block_delta", object{"index": 0, "delta": object{"type": "thinking_delta", "thinking": "First the lock."}})
	send("content_block_stop", object{"index": 0})
	send("ping", object{})
	send("content_block_start", object{"index": 1, "content_block": object{"type": "text", "text": ""}})
	for _, piece := range strings.SplitAfter(turn.Text, ",") {
		send("content_block_delta", object{"index": 1, "delta": object{"type": "text_delta", "text": piece}})
	}
	if reason := map[string]string{"": "end_turn", "length": "max_tokens", "refusal": "refusal"}[turn.Stop]; reason != "" {
		send("content_block_stop", object{"index": 1})
		send("message_delta", object{"delta": object{"stop_reason": reason}, "usage": object{"output_tokens": len(turn.Text) / 4}})
		send("message_stop", object{})
	}
}

func readChat(r *http.Request) (Request, error) {
	var body struct {
		Model         string
		Stream        bool
		Messages      []struct{ Role, Content string }
		StreamOptions struct {
			IncludeUsage bool `json:"include_usage"`
		} `json:"stream_options"`
		ResponseFormat struct {
			Type       string
			JSONSchema struct {
				Name   string
				Strict bool
				Schema json.RawMessage
			} `json:"json_schema"`
		} `json:"response_format"`
	}
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		return Request{}, err
	}
	format := body.ResponseFormat.JSONSchema
	if !body.Stream || !body.StreamOptions.IncludeUsage || format.Name == "" || !format.Strict || len(body.Messages) != 1 {
		return Request{}, errors.New("not a streamed request for structured output")
	}
	return Request{body.Model, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), body.Messages[0].Content, format.Schema}, nil
}

func writeChat(w io.Writer, turn Turn) {
	send := func(delta object, reason any) {
		data(w, object{"object": "chat.completion.chunk", "usage": nil, "choices": []object{{"index": 0, "delta": delta, "finish_reason": reason}}})
	}
	field := "content"
	if turn.Stop == "refusal" {
		field = "refusal"
	}
	send(object{"role": "assistant", "content": "", "refusal": nil}, nil)
	for _, piece := range strings.SplitAfter(turn.Text, ",") {
		send(object{field: piece}, nil)
	}
	if reason := map[string]string{"": "stop", "length": "length", "refusal": "stop"}[turn.Stop]; reason != "" {
		send(object{}, reason)
		in, out := turn.InputTokens, len(turn.Text)/4
		data(w, object{"choices": []any{}, "usage": object{"prompt_tokens": in, "completion_tokens": out, "total_tokens": in + out}})
		fmt.Fprint(w, "data: [DONE]\n\n")
	}
}

func data(w io.Writer, event object) {
	// Maps of plain values always encode.
	text, _ := json.Marshal(event)
	fmt.Fprintf(w, "data: %s\n\n", text)
}
