package app

import (
	"context"
	"encoding/json"

	"github.com/org/dtplan-action/app/internal/queue"
)

// These tasks belong to the App, since forgetting an installation removes its own.

func installationTask(d delivery) (queue.Task, bool) {
	return order{Installation: d.Installation}.pack(0, kindForget, d.Installation), true
}

func repositoriesTask(d delivery) (queue.Task, bool) {
	var event struct {
		Removed []struct{ ID int64 } `json:"repositories_removed"`
	}
	err := json.Unmarshal(d.payload, &event)
	o := order{Installation: d.Installation}
	for _, repository := range event.Removed {
		o.Repositories = append(o.Repositories, repository.ID)
	}
	return o.pack(0, kindForget, d.Installation, d.guid), err == nil && len(o.Repositories) > 0
}

func (s *server) forget(ctx context.Context, o order) error {
	s.cache.Clear()
	if len(o.Repositories) == 0 {
		s.app.Load().Forget(o.Installation)
		return s.store.Forget(ctx, o.Installation)
	}
	for _, repository := range o.Repositories {
		if err := s.store.Memory(o.Installation, repository).Forget(ctx); err != nil {
			return err
		}
	}
	return nil
}
