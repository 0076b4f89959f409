package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/report"
)

const (
	// TimeLimit bounds one call of Ask, with its retries.
	TimeLimit = 8 * time.Minute
	attempts  = 4
	// Source code takes about 4 bytes a token. A server that counts far fewer has cut the text without saying so,
	// as Ollama does when its context is too small.
	mostBytesPerToken = 12
)

// Question is a text, and the JSON Schema that its answer must follow.
type Question struct {
	Text   string
	Schema json.RawMessage
	// Progress, if set, hears how many bytes of the answer have come.
	Progress func(received int)
}

// Reply is what a model said. The tokens are as the server counts them, or zero if it does not.
type Reply struct {
	Text                      string
	InputTokens, OutputTokens int
}

// ending is why a model stopped.
type ending int

const (
	brokenOff ending = iota
	finished
	outOfTokens
	outOfContext
	refused
)

var errTooLong = errors.New("its answer did not end")

// Ask returns the model's whole answer. An error is a clause that names the cause, as in "it refused to answer", and
// never holds the key. The reply then still counts the tokens that were spent.
func (c *Client) Ask(ctx context.Context, q Question) (Reply, error) {
	if err := c.Ready(); err != nil {
		return Reply{}, err
	}
	limited, cancel := context.WithTimeout(ctx, TimeLimit)
	defer cancel()
	for attempt := 1; ; attempt++ {
		reply, end, err := c.try(limited, q)
		if err == nil {
			return reply, judge(q, reply, end)
		}
		wait, again := retryDelay(err, attempt)
		deadline, _ := limited.Deadline()
		// What has begun to arrive is being paid for.
		if again && reply.Text == "" && attempt < attempts && time.Until(deadline) > wait {
			select {
			case <-time.After(wait):
				continue
			case <-limited.Done():
			}
		}
		switch {
		case errors.Is(ctx.Err(), context.Canceled):
			return reply, ctx.Err()
		case limited.Err() != nil:
			return reply, errors.New("it did not finish its answer within the time limit")
		}
		return reply, c.explain(err)
	}
}

func (c *Client) try(ctx context.Context, q Question) (reply Reply, end ending, err error) {
	var text strings.Builder
	end, err = c.provider.stream(ctx, c, q, &reply, func(piece string) error {
		if text.WriteString(piece); text.Len() > report.AnswerLimit {
			return errTooLong
		}
		if q.Progress != nil && piece != "" {
			q.Progress(text.Len())
		}
		return nil
	})
	reply.Text = text.String()
	if len(c.key) >= shortestKey {
		reply.Text = strings.ReplaceAll(reply.Text, c.key, hidden)
	}
	return reply, end, err
}

func judge(q Question, reply Reply, end ending) error {
	switch {
	case end == refused:
		return errors.New("it refused to answer")
	case end == outOfContext:
		return errors.New("its context is too small for the brief and the answer")
	case reply.InputTokens > 0 && len(q.Text)/reply.InputTokens > mostBytesPerToken:
		return fmt.Errorf("its context is too small: it took in %d tokens of a brief of about %d", reply.InputTokens, len(q.Text)/4)
	case end == outOfTokens:
		return errors.New("its answer was cut off at the limit on tokens")
	case end == brokenOff:
		return errors.New("its answer was cut off before the end")
	}
	return nil
}

// schemaObject keeps the schema's inner text as it is, since the order of properties is the order of writing.
func schemaObject(schema json.RawMessage) (map[string]any, error) {
	var members map[string]json.RawMessage
	err := json.Unmarshal(schema, &members)
	object := map[string]any{}
	for name, value := range members {
		object[name] = value
	}
	return object, err
}
