// Package analysis plans tests for a change, or for a whole project. It reads files and nothing else: no clock, no
// network and no other program, so the same request always gives the same plan.
package analysis

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/claim"
	"github.com/org/dtplan-action/analysis/internal/coverage"
	"github.com/org/dtplan-action/analysis/internal/hygiene"
	"github.com/org/dtplan-action/analysis/internal/model"
	"github.com/org/dtplan-action/analysis/internal/rule"
	"github.com/org/dtplan-action/analysis/internal/scenario"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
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

// planner is one call of Plan.
type planner struct {
	Request
	ctx      context.Context
	settings config.Config
	// base is nil for a project.
	base, head *source.Tree
	plan       *report.Plan
}

// Plan finds the promises that a request puts at stake, and the tests that could prove them false.
// A file that cannot be read or parsed is listed in the plan, and is no error.
func Plan(ctx context.Context, request Request) (*report.Plan, error) {
	if request.Head == nil || request.Base == nil && !request.Project {
		return nil, errors.New("analysis: the request lacks a tree")
	}
	settings, err := config.Load(request.settingsTree())
	if err != nil {
		return nil, err
	}
	p := &planner{Request: request, ctx: ctx, settings: settings, plan: &report.Plan{
		Kind: "plan", Schema: report.Schema, Scope: report.ScopeChange, MinConfidence: settings.MinConfidence,
		Base: request.BaseCommit, Head: request.HeadCommit, Notes: slices.Clone(request.Notes),
	}}
	if request.Project {
		err = p.planProject()
	} else {
		err = p.planChange()
	}
	// Once the context has ended, files seem absent, and the plan would be quiet for no good reason.
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	return p.plan, nil
}

func (r Request) settingsTree() fs.FS {
	switch {
	case r.Settings != nil:
		return r.Settings
	case r.Project:
		return r.Head
	}
	return r.Base
}

func (p *planner) planChange() error {
	p.base, p.head = source.OpenPair(p.ctx, p.Base, p.Head, slices.AppendSeq(slices.Clone(p.Paths), maps.Keys(p.Unread)))
	p.plan.Files = p.selectChanged()
	p.plan.Hygiene = hygiene.Check(p.base, p.head, p.plan.Files)
	result, err := p.check(p.plan.Files)
	if err != nil {
		return err
	}
	unplanned := map[string]bool{}
	for _, skipped := range result.Skipped {
		unplanned[skipped.File] = true
	}
	p.plan.Files = slices.DeleteFunc(p.plan.Files, func(file string) bool { return unplanned[file] })
	p.plan.FileCount = len(p.plan.Files)
	result.Findings = p.sift(result.Findings)
	var files, sources []string
	for _, f := range scenario.Judged(result.Findings) {
		sources = append(sources, f.Evidence[0].File)
	}
	for _, f := range result.Functions {
		sources = append(sources, f.File.Path)
	}
	if len(sources) > 0 {
		files = p.listHead()
	}
	tests := p.indexTests(files, slices.Compact(sources))
	p.assemble(result, scenario.Input{Claims: claim.Open(p.head, files, p.settings.Claims), Tests: tests}, factsOfChange)
	return nil
}

// indexTests reads the tests near the sources, and those that the change touches.
func (p *planner) indexTests(files, sources []string) *coverage.Index {
	near := coverage.Near(slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !syntax.IsTest(file) }), sources)
	for _, file := range p.plan.Files {
		if syntax.IsTest(file) {
			near = append(near, file)
		}
	}
	near = slices.Compact(slices.Sorted(slices.Values(near)))
	p.each("", len(near), func(i int) { _, _ = p.head.File(near[i]) })
	tests := coverage.NewIndex(p.head, near)
	tests.MarkChanged(p.base, p.plan.Files)
	return tests
}

func (p *planner) planProject() error {
	p.plan.Scope, p.plan.Base, p.head = report.ScopeProject, "", source.Open(p.ctx, p.Head)
	files := p.listHead()
	sources := p.readProject(files)
	p.plan.FileCount = len(sources)
	var paths []string
	for _, file := range sources {
		paths = append(paths, file.Path)
	}
	result, err := p.check(paths)
	if err != nil {
		return err
	}
	result.Findings = p.sift(result.Findings)
	const stage, steps = "Matching claims with tests", 2
	p.progress(stage, 0, steps)
	tests := coverage.NewIndex(p.head, paths)
	p.plan.Inventory = tests.Inventory()
	p.progress(stage, 1, steps)
	files = slices.DeleteFunc(files, func(file string) bool {
		// What an example promises is no promise of the project.
		return (!p.wanted(file) || claim.InExample(file)) && !config.MatchAny(p.settings.Claims, file)
	})
	p.assemble(result, scenario.Input{Sources: sources, Claims: claim.Open(p.head, files, p.settings.Claims), Tests: tests}, factsOfProject)
	p.progress(stage, steps, steps)
	return nil
}

// How many facts each aspect of the system model shows.
const factsOfChange, factsOfProject = 3, 6

func (p *planner) assemble(result rule.Result, input scenario.Input, facts int) {
	p.plan.Skipped = sortSkipped(append(p.plan.Skipped, result.Skipped...))
	p.plan.Path = p.documentPath(result.Findings)
	input.Base, input.Head, input.Findings, input.Functions = p.base, p.head, result.Findings, result.Functions
	scenario.Build(p.plan, input)
	for _, surface := range catalog.Surfaces() {
		onIt := func(h report.Hypothesis) bool { return h.Surface == surface.Name }
		if slices.Contains(result.Surfaces, surface.Name) || slices.ContainsFunc(p.plan.Hypotheses, onIt) {
			p.plan.Surfaces = append(p.plan.Surfaces, report.Surface{Name: surface.Name})
		}
	}
	if funcs := result.Summaries; len(funcs) > 0 {
		p.plan.Model, p.plan.MissingClaims = model.Describe(funcs, facts), model.Missing(funcs, p.plan.Claims)
	}
}
