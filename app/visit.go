package app

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"

	"github.com/org/dtplan-action/app/internal/queue"
	"github.com/org/dtplan-action/app/internal/store"
	"github.com/org/dtplan-action/internal/bot"
	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/remote"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/sandbox"
)

// visit is one run of a task in a repository.
type visit struct {
	*server
	order
	task   queue.Task
	bot    *bot.Bot
	source remote.Source
	memory store.Memory
	log    *slog.Logger
}

// patientAttempts is how often a command fails, about a minute's worth, before its author is told.
const patientAttempts = 8

func (s *server) visit(ctx context.Context, task queue.Task, o order, do func(*visit, context.Context) error) error {
	repo, err := github.ParseRepo(o.Repo)
	if err != nil {
		return queue.Final(err)
	}
	client, err := s.app.Load().Installation(ctx, task.Installation)
	if err != nil {
		return err
	}
	v := &visit{
		server: s, order: o, task: task, memory: s.store.Memory(task.Installation, o.Repository),
		source: remote.Source{GitHub: client, Repo: repo, Cache: s.cache},
		log:    s.log.With("task", task.Name, "repository", o.Repo),
	}
	v.bot = &bot.Bot{
		GitHub: client, Repo: repo, WebURL: o.URL, StartTraces: true,
		Planner: v.planChange, ReadLog: v.readLog, Recall: v.recall, Reader: v.reader(),
		Tree:      func(ctx context.Context, commit string) fs.FS { return v.source.Files(ctx, commit) },
		WillRetry: func(err error) bool { return task.Attempt < patientAttempts && !hopeless(err, task.Attempt) },
		Warn:      func(message string) { v.log.Warn(message) },
	}
	return do(v, ctx)
}

func (v *visit) planChange(ctx context.Context, request bot.PlanRequest) (*report.Plan, error) {
	change, err := v.source.Open(ctx, request.Base, request.Head)
	if err != nil {
		return nil, err
	}
	plan, err := request.Reader.Plan(ctx, v.planner(), change.Request(request.Project))
	// A failed request comes first: it may be what made the planner fail, and it passes.
	if unread := change.Close(); unread != nil {
		return nil, unread
	}
	return plan, err
}

func (v *visit) readLog(ctx context.Context, name string, download func() ([]byte, error)) (*report.Trace, error) {
	select {
	case v.logSlots <- struct{}{}:
		defer func() { <-v.logSlots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	log, err := download()
	if err != nil {
		return nil, err
	}
	read, peak, err := v.sandbox.ReadLog(ctx, name, log)
	v.observeSandbox(peak, err)
	if errors.As(err, new(*sandbox.Failure)) {
		// The run's other jobs are still worth reading.
		return report.NewTrace(report.TraceRead), nil
	}
	return read, err
}

func (v *visit) observeSandbox(peak int64, err error) {
	result := "done"
	if failure, ok := errors.AsType[*sandbox.Failure](err); ok {
		result = failure.Kind
		v.log.Error("parsing failed", "error", failure, "output", failure.Output)
	} else if err != nil {
		result = "stopped"
	}
	v.metrics.Parsers.WithLabelValues(result).Inc()
	v.metrics.ParserBytes.Observe(float64(peak))
}
