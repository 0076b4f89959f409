// Package app is the GitHub App: a server that stores GitHub's webhooks and answers them with plans and traces.
// It never runs a repository's code.
package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/org/dtplan-action/analysis"
	"github.com/org/dtplan-action/app/internal/observe"
	"github.com/org/dtplan-action/app/internal/settings"
	"github.com/org/dtplan-action/app/internal/store"
	"github.com/org/dtplan-action/internal/sandbox"
)

const (
	// grace fits within the 30 s that Kubernetes allows between SIGTERM and SIGKILL.
	grace = 20 * time.Second
	// heapGoal makes the collector work harder as the server nears it. It is no limit.
	heapGoal = 192 << 20
)

// Process is what the server knows of the program around it.
type Process struct {
	_ struct{}
	// Addr is where to listen, as HOST:PORT.
	Addr string
	// Args are arguments with which this program calls Main again. It parses untrusted input in such processes.
	Args   []string
	Getenv func(string) string
	// Stdin and Stdout connect such a process to its server. Stderr gets the log.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// ErrSettings marks a fault in how the server was started.
var ErrSettings = errors.New("cannot start")

// Main serves until ctx ends, and then lets the work at hand finish.
func Main(ctx context.Context, p Process) error {
	if sandbox.IsChild(p.Getenv) {
		return sandbox.Serve(p.Stdin, p.Stdout, analysis.Plan)
	}
	set, err := settings.Read(p.Getenv)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrSettings, err)
	}
	if err := sandbox.Shield(); err != nil {
		return fmt.Errorf("hiding the server's memory from its parsers: %w", err)
	}
	if p.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(heapGoal)
	}
	listener, err := net.Listen("tcp", p.Addr)
	if err != nil {
		return fmt.Errorf("%w: %w; choose another --addr, as HOST:PORT", ErrSettings, err)
	}
	defer listener.Close()
	db, err := store.Open(ctx, set.Database, set.Workers)
	if err != nil {
		return fmt.Errorf("%w: DTPLAN_DATABASE: %s", ErrSettings, observe.Redact(err.Error()))
	}
	defer db.Close()

	s, err := newServer(set, db, p, listener.Addr())
	if err != nil {
		return err
	}
	return s.serve(ctx, listener)
}

func (s *server) serve(ctx context.Context, listener net.Listener) error {
	if err := s.configure(ctx); err != nil {
		return err
	}
	web := &http.Server{
		Handler: s.routes(), ErrorLog: observe.Plain(s.log), MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	served := make(chan error, 1)
	go func() {
		served <- web.Serve(listener)
		stop()
	}()
	s.log.Info("listening", "address", listener.Addr().String(), "github", s.settings.APIURL)
	failure := s.awaitCredentials(ctx)
	if failure == nil {
		<-ctx.Done()
	}

	s.log.Info("stopping")
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	// Both get the whole of the grace: a slow sender must not use up the tasks' share.
	stopped := make(chan error, 1)
	go func() { stopped <- s.queue.Stop(ctx) }()
	if web.Shutdown(ctx) != nil {
		web.Close()
	}
	if err := <-served; !errors.Is(err, http.ErrServerClosed) {
		failure = err
	}
	return errors.Join(failure, <-stopped)
}
