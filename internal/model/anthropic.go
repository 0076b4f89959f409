package model

import (
	"context"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"
)

// mostOutputTokens leaves room for a model that thinks before it writes several tests.
const mostOutputTokens = 48_000

var stopReasons = map[anthropic.StopReason]ending{
	anthropic.StopReasonEndTurn: finished, anthropic.StopReasonMaxTokens: outOfTokens, anthropic.StopReasonRefusal: refused,
	"model_context_window_exceeded": outOfContext,
}

func streamMessages(ctx context.Context, c *Client, q Question, reply *Reply, write func(string) error) (ending, error) {
	schema, err := schemaObject(q.Schema)
	if err != nil {
		return brokenOff, err
	}
	// Unlike the SDK's client, a service takes no key or address from the environment.
	options := []option.RequestOption{option.WithBaseURL(c.Address()), option.WithHTTPClient(transport{}), option.WithMaxRetries(0)}
	if c.key != "" {
		options = append(options, option.WithAPIKey(c.key))
	}
	service := anthropic.NewMessageService(options...)
	stream := service.NewStreaming(ctx, anthropic.MessageNewParams{
		Model: anthropic.Model(c.name), MaxTokens: mostOutputTokens,
		Messages:     []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(q.Text))},
		OutputConfig: anthropic.OutputConfigParam{Format: anthropic.JSONOutputFormatParam{Schema: schema}},
	})
	defer stream.Close()
	end := brokenOff
	for stream.Next() {
		switch event := stream.Current(); event.Type {
		case "message_start":
			usage := event.Message.Usage
			reply.InputTokens = int(usage.InputTokens + usage.CacheReadInputTokens + usage.CacheCreationInputTokens)
		case "content_block_delta":
			if err := write(event.Delta.Text); err != nil {
				return end, err
			}
		case "message_delta":
			reply.OutputTokens, end = int(event.Usage.OutputTokens), stopReasons[event.Delta.StopReason]
		}
	}
	return end, stream.Err()
}
