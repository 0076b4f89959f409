package github

import (
	"context"
	"errors"
	"iter"
	"time"

	gh "github.com/google/go-github/v62/github"
)

// AppLogin returns the account of the App whose key the client signs with, as in "dtplan[bot]".
func (c *Client) AppLogin(ctx context.Context) (string, error) {
	app, _, err := c.api.Apps.Get(ctx, "")
	if err == nil && app.GetSlug() == "" {
		err = errors.New("GitHub did not give the App's name")
	}
	return app.GetSlug() + "[bot]", err
}

// Registration is what GitHub tells, once, about an App made from a manifest.
type Registration struct {
	ID                             int64
	URL, PrivateKey, WebhookSecret string
}

// Register trades the code that ends the manifest flow for the App's credentials. It needs no authentication.
func (c *Client) Register(ctx context.Context, code string) (Registration, error) {
	app, _, err := c.api.Apps.CompleteAppManifest(ctx, code)
	return Registration{app.GetID(), app.GetHTMLURL(), app.GetPEM(), app.GetWebhookSecret()}, err
}

// Delivery is one attempt of GitHub's to deliver a webhook.
type Delivery struct {
	ID int64
	// GUID is the same for all attempts at one event.
	GUID, Event, Action string
	At                  time.Time
	// Accepted means that the server answered 2xx in time.
	Accepted bool
}

// Deliveries yields the App's recent deliveries, the newest first. It ends after an error.
func (c *Client) Deliveries(ctx context.Context) iter.Seq2[Delivery, error] {
	return func(yield func(Delivery, error) bool) {
		for cursor := ""; ; {
			page, response, err := c.api.Apps.ListHookDeliveries(ctx, &gh.ListCursorOptions{PerPage: 100, Cursor: cursor})
			if err != nil {
				yield(Delivery{}, err)
				return
			}
			for _, d := range page {
				if !yield(Delivery{d.GetID(), d.GetGUID(), d.GetEvent(), d.GetAction(), d.GetDeliveredAt().Time, d.GetStatusCode()/100 == 2}, nil) {
					return
				}
			}
			if response.Cursor == "" || response.Cursor == cursor {
				return
			}
			cursor = response.Cursor
		}
	}
}

// DeliveryPayload returns the body that a delivery carried.
func (c *Client) DeliveryPayload(ctx context.Context, id int64) ([]byte, error) {
	delivery, _, err := c.api.Apps.GetHookDelivery(ctx, id)
	return delivery.GetRequest().GetRawPayload(), err
}
