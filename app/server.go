package app

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/org/dtplan-action/app/internal/identity"
	"github.com/org/dtplan-action/app/internal/observe"
	"github.com/org/dtplan-action/app/internal/queue"
	"github.com/org/dtplan-action/app/internal/settings"
	"github.com/org/dtplan-action/app/internal/setup"
	"github.com/org/dtplan-action/app/internal/store"
	"github.com/org/dtplan-action/internal/remote"
	"github.com/org/dtplan-action/internal/sandbox"
)

const (
	cacheSize     = 48 << 20
	choreInterval = 5 * time.Minute
	// logsAtOnce bounds the server's memory, since a job's log is held whole.
	logsAtOnce = 2
)

// server is one replica.
type server struct {
	settings  settings.Settings
	process   Process
	address   net.Addr
	log       *slog.Logger
	metrics   *observe.Metrics
	store     *store.Store
	queue     *queue.Queue
	transport http.RoundTripper
	sandbox   *sandbox.Sandbox
	cache     *remote.Cache
	logSlots  chan struct{}
	probes    singleflight.Group

	// setup is nil if the server had its credentials from the start, and app is until it has them.
	setup *setup.Flow
	app   atomic.Pointer[registered]
}

// registered is what takes the App's credentials.
type registered struct {
	*identity.App
	webhook http.Handler
}

func newServer(set settings.Settings, db *store.Store, p Process, address net.Addr) (*server, error) {
	s := &server{
		settings: set, process: p, address: address, store: db, log: observe.NewLog(p.Stderr, set.LogLevel),
		sandbox: sandbox.New(p.Args, min(set.Workers, runtime.GOMAXPROCS(0)), set.PlanTime, set.PlanMemory),
		cache:   remote.NewCache(cacheSize), logSlots: make(chan struct{}, logsAtOnce),
	}
	var err error
	s.queue, err = queue.New(db, queue.Options{
		Workers: set.Workers, Handle: s.handle, Backoff: set.RetryDelay, Log: s.log,
		Chores: []queue.Task{chore(kindCatchUp), chore(kindExpire)}, ChoreInterval: choreInterval,
		Observe: func(task queue.Task, outcome queue.Outcome, took time.Duration) {
			s.metrics.Tasks.WithLabelValues(task.Kind, string(outcome)).Inc()
			s.metrics.TaskSeconds.WithLabelValues(task.Kind).Observe(took.Seconds())
		},
	})
	if err != nil {
		return nil, err
	}
	s.metrics = observe.NewMetrics(s.queue.Depth)
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.ResponseHeaderTimeout, transport.MaxIdleConnsPerHost = time.Minute, set.Workers
	s.transport = s.metrics.Count(transport)
	return s, nil
}

func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /webhook", func(w http.ResponseWriter, r *http.Request) {
		if app := s.app.Load(); app != nil {
			app.webhook.ServeHTTP(w, r)
		} else {
			http.Error(w, notRegistered, http.StatusServiceUnavailable)
		}
	})
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", s.serveReadiness)
	mux.Handle("GET /metrics", s.metrics.Handler())
	mux.HandleFunc("/setup", s.serveSetup)
	mux.HandleFunc("/setup/", s.serveSetup)
	// The App's page on GitHub links here.
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		if s.app.Load() == nil {
			http.Redirect(w, r, "/setup", http.StatusFound)
		} else {
			fmt.Fprintln(w, "This is a dtplan server. It takes GitHub's deliveries at /webhook.")
		}
	})
	return mux
}

const notRegistered = "the App is not registered yet; open /setup"

// serveReadiness says whether a delivery would be stored. GitHub being down does not stop that.
func (s *server) serveReadiness(w http.ResponseWriter, r *http.Request) {
	if s.app.Load() == nil {
		http.Error(w, notRegistered, http.StatusServiceUnavailable)
	} else if err := s.probe(r.Context()); err != nil {
		s.log.Error("not ready", "error", err)
		http.Error(w, "the database takes no deliveries", http.StatusServiceUnavailable)
	} else {
		fmt.Fprintln(w, "ready")
	}
}

// probe tries a write. Callers that come together share one, so that they cannot crowd out deliveries.
func (s *server) probe(ctx context.Context) error {
	const patience = 5 * time.Second
	select {
	case result := <-s.probes.DoChan("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
		defer cancel()
		return nil, s.queue.Probe(ctx)
	}):
		return result.Err
	case <-time.After(patience):
		return fmt.Errorf("a write took longer than %s", patience)
	}
}

func (s *server) serveSetup(w http.ResponseWriter, r *http.Request) {
	if s.app.Load() != nil {
		setup.Closed(w, r)
	} else {
		s.setup.ServeHTTP(w, r)
	}
}
