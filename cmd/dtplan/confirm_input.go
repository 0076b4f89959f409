package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/org/dtplan-action/internal/report"
)

// savedLimit is the size of the largest saved plan or trace that is read.
const savedLimit = 32 << 20

// readSaved reads a document that --format json printed.
func (c *console) readSaved(kind, file string, document any) error {
	name, text, err := c.readInput(file, savedLimit)
	if err != nil {
		return fmt.Errorf("--%s: %w", kind, err)
	}
	var header struct {
		Kind   string
		Schema int
	}
	if err := json.Unmarshal(text, &header); err != nil || header.Kind != kind {
		return fmt.Errorf("%s is not a %s as JSON; save one with: dtplan %[2]s --format json", name, kind)
	}
	if header.Schema > report.Schema {
		return fmt.Errorf("%s has schema %d, and this dtplan reads up to %d; upgrade it", name, header.Schema, report.Schema)
	}
	if err := json.Unmarshal(text, document); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// takeSavedPlan tests the work tree, whichever commit the plan was made for.
func (f *confirmer) takeSavedPlan(ctx context.Context) (err error) {
	f.Plan = new(report.Plan)
	if err := f.readSaved("plan", f.planFile, f.Plan); err != nil {
		return err
	}
	if f.Head, _, err = f.checkout(ctx); err != nil || f.repo == nil {
		return err
	}
	if head, err := f.repo.Resolve(ctx, f.Plan.Head); f.Plan.Head != "" && err == nil {
		if f.Planned, err = f.repo.Tree(ctx, head); err != nil {
			return err
		}
	}
	if base, err := f.repo.Resolve(ctx, f.Plan.Base); f.Plan.Base != "" && err == nil {
		if f.Base, err = f.repo.Tree(ctx, base); err != nil {
			return err
		}
		f.Paths, err = f.repo.ChangedInWorkTree(ctx, base)
		return err
	}
	return nil
}

func (f *confirmer) planFirst(ctx context.Context) error {
	request, err := f.request(ctx)
	if err != nil {
		return badInput(err)
	}
	if f.diff != "" && len(request.Notes) > 0 {
		return badInput(errors.New("the checkout is at neither side of the diff, so its code cannot be run; check out the commit that the diff was made from"))
	}
	if f.traceFile != "" {
		if request.Failures, err = f.brokenByChange(); err != nil {
			return badInput(err)
		}
	}
	reading := f.planner
	if f.answer != "" {
		if request.Answer, err = f.readAnswer(); err != nil {
			return badInput(err)
		}
		// The model then only repairs and patches.
		reading.model = nil
	}
	subject := f.subject(ctx)
	if f.traceFile != "" {
		subject = ""
	}
	f.Head, f.Base, f.Paths = request.Head, request.Base, request.Paths
	f.Plan, err = reading.read(ctx, request, subject)
	return err
}

// brokenByChange returns the failures of a trace that pass on the base, or that the base does not have.
func (f *confirmer) brokenByChange() ([]report.TraceResult, error) {
	var traced report.Trace
	if err := f.readSaved("trace", f.traceFile, &traced); err != nil {
		return nil, err
	}
	if f.model == nil {
		return nil, errors.New("--trace needs a model; name one with --model or DTPLAN_MODEL")
	}
	broken := slices.DeleteFunc(traced.Results, func(r report.TraceResult) bool {
		return r.Verdict != report.VerdictBroken || r.Base == nil || r.Base.Outcome != report.BasePasses && r.Base.Outcome != report.BaseAbsent
	})
	if len(broken) == 0 {
		return nil, errors.New("the trace lays no failure on the change; it can do so only if it was run with --base")
	}
	for _, result := range broken {
		f.Failing = append(f.Failing, result.Test)
	}
	return broken, nil
}

// notes says what of the plan bears on the result.
func (f *confirmer) notes() (notes []string) {
	switch reading := f.Plan.Reading; {
	case reading != nil && reading.Failure != "":
		notes = append(notes, "The model did not read this change: "+reading.Failure+".")
	case reading != nil && f.answer != "":
		notes = append(notes, "The model's part comes from the saved answer in "+report.Code(f.answer)+".")
	case reading == nil && f.planFile == "" && f.model == nil:
		notes = append(notes, "Without a model, only skeletons with no holes can be run. Name one with `--model`, or give a coding agent's answer to `dtplan plan --brief` with `--answer`.")
	}
	if f.planFile != "" && f.Plan.Head != "" && f.Planned == nil {
		notes = append(notes, "This clone lacks the commit that was planned, so the plan's line numbers were taken as they are.")
	}
	if f.planFile != "" && f.Plan.Base != "" && f.Base == nil {
		notes = append(notes, "This clone lacks the plan's base commit, so no test was tried there.")
	}
	return notes
}
