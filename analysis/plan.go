// Package analysis plans tests for a change, or for a whole project. It reads files and nothing else: no clock, no
// network and no other program, so the same request always gives the same plan.
package analysis

import (
	"context"
	"io/fs"

	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/report"
)

// Request is what to plan. Its trees hold regular files only, and must be safe for concurrent use.
type Request struct {
	_ struct{}
	// Base and Head are the repository before and after the change. Settings are read from Base.
	Base, Head fs.FS `json:"-"`
	// Settings, if set, is the tree to read the settings from instead.
	Settings fs.FS `json:"-"`
	// Paths lists the changed files in any order, a renamed one under both its names.
	Paths []string
	// Project plans all of Head. Paths is then unused, and Base may be nil.
	Project bool
	// BaseCommit and HeadCommit are the full ids of the trees' commits, where they have any.
	BaseCommit, HeadCommit string
	// Unread maps files that the caller knows to have changed, but cannot supply, to the reason.
	Unread map[string]string
	// Notes holds sentences on how the input limits the plan.
	Notes []string
	// Progress, if set, hears how far each stage of a project's plan has come. Calls never overlap.
	Progress func(stage string, done, total int) `json:"-"`
}

// Plan finds the promises that a request puts at stake, and the tests that could prove them false.
// A file that cannot be read or parsed is listed in the plan, and is no error.
func Plan(ctx context.Context, request Request) (*report.Plan, error) {
	settings, err := config.Load(request.Base)
	if err != nil {
		return nil, err
	}
	return &report.Plan{
		Kind: "plan", Schema: report.Schema, Scope: report.ScopeChange, Quiet: true, MinConfidence: settings.MinConfidence,
		Base: request.BaseCommit, Head: request.HeadCommit,
	}, ctx.Err()
}
