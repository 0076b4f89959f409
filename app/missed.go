package app

import (
	"context"
	"slices"
	"time"

	"github.com/org/dtplan-action/app/internal/queue"
	"github.com/org/dtplan-action/app/internal/webhook"
	"github.com/org/dtplan-action/internal/github"
)

const (
	caughtUpValue = "caught-up"
	// overlap allows for a delivery that GitHub lists late, and for clocks that differ.
	overlap = 10 * time.Minute
	// oldestMissed is how far back GitHub's log goes: 3 days, or 7 on Enterprise Server.
	oldestMissed = 7 * 24 * time.Hour
)

// catchUp adds a task for each delivery that failed since the last look. GitHub never sends one again by itself.
func (s *server) catchUp(ctx context.Context, _ order) error {
	now := time.Now()
	last, err := s.store.Value(ctx, caughtUpValue)
	if err != nil {
		return err
	}
	since := now.Add(-oldestMissed)
	if at, err := time.Parse(time.RFC3339, last); err == nil && at.After(since) {
		since = at.Add(-overlap)
	}
	var missed []github.Delivery
	for d, err := range s.app.Load().Client.Deliveries(ctx) {
		if err != nil {
			return err
		}
		if d.At.Before(since) {
			break
		}
		if !d.Accepted && subscribed(d.Event, d.Action) {
			missed = append(missed, d)
		}
	}
	for _, d := range slices.Backward(missed) {
		// The prefix keeps the next look from fetching it again.
		task := order{Delivery: d.ID, GUID: d.GUID, Event: d.Event}.pack(0, kindMissed, d.ID)
		if _, err := s.queue.Deliver(ctx, "missed/"+d.GUID, task); err != nil {
			return err
		}
	}
	return s.store.SetValue(ctx, caughtUpValue, now.UTC().Format(time.RFC3339))
}

// fetchMissed needs no signature: the payload comes from GitHub's API.
func (s *server) fetchMissed(ctx context.Context, o order) error {
	if stored, err := s.queue.Delivered(ctx, o.GUID); err != nil || stored {
		return err
	}
	payload, err := s.app.Load().Client.DeliveryPayload(ctx, o.Delivery)
	if err != nil {
		return err
	}
	result, err := s.accept(ctx, o.GUID, o.Event, payload)
	if result == webhook.Malformed {
		return queue.Final(err)
	}
	if result == webhook.Stored {
		s.metrics.Deliveries.WithLabelValues("fetched").Inc()
	}
	return err
}
