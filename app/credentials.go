package app

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"time"

	"github.com/org/dtplan-action/app/internal/identity"
	"github.com/org/dtplan-action/app/internal/settings"
	"github.com/org/dtplan-action/app/internal/setup"
	"github.com/org/dtplan-action/app/internal/webhook"
	"github.com/org/dtplan-action/internal/github"
)

const credentialsValue = "credentials"

// configure takes the App's credentials from the environment or else the database. With none, it opens /setup.
func (s *server) configure(ctx context.Context) error {
	credentials, err := s.settings.Credentials, error(nil)
	if credentials.AppID == 0 {
		if credentials, err = s.savedCredentials(ctx); err != nil {
			return err
		}
	}
	if credentials.AppID != 0 {
		return s.become(ctx, credentials)
	}
	anonymous, err := github.New(github.Options{APIURL: s.settings.APIURL, Transport: s.transport})
	if err != nil {
		return err
	}
	s.setup = setup.New(setup.Options{
		GitHub: anonymous, WebURL: s.settings.WebURL, Save: s.saveCredentials, Now: time.Now, Log: s.log,
		// Standard output, since the log is shipped to places that more people can read.
		Announce: func(token string) {
			fmt.Fprintf(s.process.Stdout, "To register the App, open http://%s/setup and enter the token %s\n", reachable(s.address), token)
		},
	})
	return nil
}

func reachable(address net.Addr) string {
	if tcp, ok := address.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return fmt.Sprint("localhost:", tcp.Port)
	}
	return address.String()
}

// awaitCredentials waits until /setup has finished, on this replica or another, or ctx ends.
func (s *server) awaitCredentials(ctx context.Context) error {
	for s.app.Load() == nil {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(250 * time.Millisecond):
		}
		credentials, err := s.savedCredentials(ctx)
		if err != nil && ctx.Err() == nil {
			s.log.Error("looking for credentials failed", "error", err)
		} else if credentials.AppID != 0 {
			return s.become(ctx, credentials)
		}
	}
	return nil
}

func (s *server) savedCredentials(ctx context.Context) (credentials settings.Credentials, err error) {
	text, err := s.store.Value(ctx, credentialsValue)
	if err != nil || text == "" {
		return credentials, err
	}
	err = json.Unmarshal([]byte(text), &credentials)
	return credentials, err
}

func (s *server) saveCredentials(ctx context.Context, credentials settings.Credentials) (bool, error) {
	if _, err := credentials.Key(); err != nil {
		return false, err
	}
	text, err := json.Marshal(credentials)
	if err != nil {
		return false, err
	}
	return s.store.InitValue(ctx, credentialsValue, string(text))
}

// become makes the server that App, and starts the work.
func (s *server) become(ctx context.Context, credentials settings.Credentials) error {
	set := s.settings
	set.Credentials = credentials
	app, err := identity.New(set, s.transport)
	if err != nil {
		return fmt.Errorf("%w: the App's key: %w", ErrSettings, err)
	}
	s.app.Store(&registered{app, webhook.New(credentials.WebhookSecret, s.accept, s.metrics, s.log)})
	if err := s.queue.Start(ctx); err != nil {
		return fmt.Errorf("starting the queue: %w", err)
	}
	s.log.Info("ready", "app", app.ID)
	return nil
}
