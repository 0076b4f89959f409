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
	"sync"

	"github.com/org/dtplan-action/analysis/internal/answer"
	"github.com/org/dtplan-action/analysis/internal/coverage"
	"github.com/org/dtplan-action/analysis/internal/hygiene"
	"github.com/org/dtplan-action/analysis/internal/model"
	"github.com/org/dtplan-action/analysis/internal/rule"
	"github.com/org/dtplan-action/analysis/internal/scenario"
	"github.com/org/dtplan-action/analysis/internal/source"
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
	// Answer, if set, is a model's answer to the brief. It is checked against the trees.
	Answer *Answer
	// Failures holds tests that a trace lays on the change. The brief then asks for their cause.
	Failures []report.TraceResult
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
	// headFiles lists the head's files when it is first called.
	headFiles func() []string
}

// Plan finds the promises that a request puts at stake, and the tests that could prove them false.
// A file that cannot be read or parsed is listed in the plan, and is no error.
func Plan(ctx context.Context, request Request) (*report.Plan, error) {
	p, err := run(ctx, request)
	if err != nil {
		return nil, err
	}
	return p.plan, nil
}

func run(ctx context.Context, request Request) (*planner, error) {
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
	p.headFiles = sync.OnceValue(p.listHead)
	if request.Project {
		err = p.planProject()
	} else {
		err = p.planChange()
	}
	// Once the context has ended, files seem absent, and the plan would be quiet for no good reason.
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	return p, nil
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
	changed := slices.AppendSeq(slices.Clone(p.Paths), maps.Keys(p.Unread))
	p.base, p.head = source.OpenPair(p.ctx, p.Base, p.Head, changed)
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
	p.plan.FileCount, p.plan.Unread = len(p.plan.Files), p.notRead(p.plan.Files)
	p.plan.Systems = model.Systems(p.head, result.Summaries, p.plan.Files)

	tests := coverage.OfChange(p.base, p.head, p.authored(changed), p.headFiles)
	input := scenario.Input{Tests: tests, Systems: model.InUse(p.plan.Systems), Claims: documented(result.Functions)}
	// Most changes have no finding, and then no document is read that they do not touch.
	if findings := p.sift(result.Findings); len(findings) > 0 {
		input.Candidates, input.Omitted = scenario.OfFindings(findings, p.library(), tests, input.Systems)
	}
	promises := p.siftPromises(scenario.OfNewPromises(p.newPromises(result.Functions), tests, input.Systems))
	input.Candidates = scenario.WithPromises(input.Candidates, promises)
	p.assemble(result, input, factsOfChange)
	return nil
}

func (p *planner) planProject() error {
	p.plan.Scope, p.plan.Base, p.head = report.ScopeProject, "", source.Open(p.ctx, p.Head)
	sources := p.readProject(p.headFiles())
	p.plan.FileCount = len(sources)
	var paths []string
	for _, file := range sources {
		paths = append(paths, file.Path)
	}
	result, err := p.check(paths)
	if err != nil {
		return err
	}
	const stage, steps = "Matching claims with tests", 2
	p.progress(stage, 0, steps)
	tests, library := coverage.OfProject(p.head, paths), p.library()
	p.plan.Inventory, p.plan.Systems = tests.Inventory(), model.Systems(p.head, result.Summaries, paths)
	p.progress(stage, 1, steps)

	input := scenario.Input{Tests: tests, Systems: model.InUse(p.plan.Systems)}
	input.Candidates, input.Omitted = scenario.OfFindings(p.sift(result.Findings), library, tests, input.Systems)
	stated := statedPromises(library, sources, result.Functions, input.Candidates)
	input.Candidates = append(input.Candidates, scenario.OfStatedPromises(stated, tests, input.Systems)...)
	p.assemble(result, input, factsOfProject)
	p.progress(stage, steps, steps)
	return nil
}

// How many facts each aspect of the system model shows.
const factsOfChange, factsOfProject = 3, 6

// assemble writes the plan, once every source of hypotheses has added its candidates.
func (p *planner) assemble(result rule.Result, input scenario.Input, facts int) {
	p.plan.Skipped = sortSkipped(append(p.plan.Skipped, result.Skipped...))
	var checked answer.Checked
	if p.Answer != nil {
		checked = p.takeAnswer(&input)
	}
	p.plan.Path = p.documentPath(scenario.Ranked(input.Candidates))
	input.Base, input.Head = p.base, p.head
	scenario.Build(p.plan, input)
	p.plan.FunctionCount, p.plan.Surfaces = len(result.Functions), model.Surfaces(result.Summaries, p.plan.Hypotheses)
	if funcs := result.Summaries; len(funcs) > 0 || len(p.plan.Systems) > 0 {
		p.plan.Model, p.plan.MissingClaims = model.Describe(funcs, p.plan.Systems, facts), model.Missing(funcs, p.plan.Claims)
	}
	p.describe(checked)
}
