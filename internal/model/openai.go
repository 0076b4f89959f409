package model

import (
	"context"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"
)

var finishReasons = map[string]ending{"stop": finished, "length": outOfTokens, "content_filter": refused}

// streamChat sets no limit on tokens: servers disagree on its name, and some refuse one that passes their context.
func streamChat(ctx context.Context, c *Client, q Question, reply *Reply, write func(string) error) (ending, error) {
	schema, err := schemaObject(q.Schema)
	if err != nil {
		return brokenOff, err
	}
	// Unlike the SDK's client, a service takes no key or address from the environment.
	options := []option.RequestOption{option.WithBaseURL(c.Address()), option.WithHTTPClient(transport{}), option.WithMaxRetries(0)}
	if c.key != "" {
		options = append(options, option.WithAPIKey(c.key))
	}
	service := openai.NewChatCompletionService(options...)
	stream := service.NewStreaming(ctx, openai.ChatCompletionNewParams{
		Model:         c.name,
		Messages:      []openai.ChatCompletionMessageParamUnion{openai.UserMessage(q.Text)},
		StreamOptions: openai.ChatCompletionStreamOptionsParam{IncludeUsage: openai.Bool(true)},
		ResponseFormat: openai.ChatCompletionNewParamsResponseFormatUnion{OfJSONSchema: &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: "answer", Strict: openai.Bool(true), Schema: schema},
		}},
	})
	defer stream.Close()
	end := brokenOff
	for stream.Next() {
		chunk := stream.Current()
		if chunk.Usage.TotalTokens > 0 {
			reply.InputTokens, reply.OutputTokens = int(chunk.Usage.PromptTokens), int(chunk.Usage.CompletionTokens)
		}
		for _, choice := range chunk.Choices {
			if err := write(choice.Delta.Content); err != nil {
				return end, err
			}
			if choice.Delta.Refusal != "" {
				end = refused
			} else if choice.FinishReason != "" && end != refused {
				end = finishReasons[choice.FinishReason]
			}
		}
	}
	return end, stream.Err()
}
