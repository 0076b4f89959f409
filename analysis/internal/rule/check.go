package rule

import (
	"context"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/analysis/internal/rule/code"
	"github.com/org/dtplan-action/analysis/internal/rule/hazard"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// Input is what the rules read.
type Input struct {
	Base, Head *source.Tree
	// Paths lists the changed files or, for Survey, the files to read.
	Paths []string
	// Effects maps the repository's own calls to effect kinds.
	Effects map[string]string
	// Progress, if set, hears from Survey how many folders are done. Calls never overlap.
	Progress func(done, total int)
}

// Result is what they found.
type Result struct {
	Findings []finding.Finding
	// Functions holds the head's functions whose behaviour changed.
	Functions []*syntax.Func
	Skipped   []report.Skipped
	// Summaries holds the effects of Functions.
	Summaries []*effect.Summary
}

// Check applies every rule to a change.
func Check(ctx context.Context, input Input) (Result, error) {
	c, err := change.Compare(ctx, input.Base, input.Head, input.Paths, input.Effects)
	if err != nil {
		return Result{}, err
	}
	result := Result{Skipped: c.Skipped}
	withCallers := slices.Concat(c.Pairs, callers(c))
	for _, r := range rules {
		var hazards []*hazard.Hazard
		if r.Callers {
			hazards = r.added(c, withCallers)
		} else if r.Inspect != nil {
			hazards = r.added(c, c.Pairs)
		}
		if r.Compare != nil {
			hazards = append(hazards, slices.DeleteFunc(r.Compare(c), func(h *hazard.Hazard) bool { return lessRead(c, h.Sites[0].File) })...)
		}
		for _, h := range hazards {
			// People copy examples, so a sure fault in one is worth telling. A likely one is not.
			if f := r.finding(h); f.Entry.Level == report.High || source.KindOf(f.Sites[0].File) == source.Product {
				result.Findings = append(result.Findings, f)
			}
		}
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
	}
	for _, p := range c.Pairs {
		if p.Head != nil {
			result.Functions, result.Summaries = append(result.Functions, p.Head.Func), append(result.Summaries, p.Head)
		}
	}
	result.Findings = finding.Distinct(result.Findings)
	return result, nil
}

// lessRead reports whether a change gave a file syntax that the parser does not know. What seems gone may be in there.
func lessRead(c *change.Change, name string) bool {
	partial := func(file *syntax.File) bool { return file.Path == name && file.Partial }
	return slices.ContainsFunc(c.HeadFiles, partial) && !slices.ContainsFunc(c.BaseFiles, partial)
}

// callers pairs each unchanged function that calls a changed one with itself.
func callers(c *change.Change) []*change.Pair {
	var pairs []*change.Pair
	seen := map[*effect.Summary]bool{}
	for _, p := range c.Pairs {
		if !p.Both() {
			continue
		}
		for _, call := range code.Some(p.Head.Package.Callers(p.Head.Func)) {
			// The rules that look at callers are about the locks that those hold.
			if len(call.Held) == 0 || seen[call.In] || c.PairOf(call.In) != nil {
				continue
			}
			seen[call.In] = true
			if old := p.Base.Package.Namesake(call.In.Func); old != nil {
				pairs = append(pairs, &change.Pair{Base: old, Head: call.In})
			}
		}
	}
	return pairs
}

// added returns the hazards that the head has and the base had not.
func (r Rule) added(c *change.Change, pairs []*change.Pair) []*hazard.Hazard {
	var hazards []*hazard.Hazard
	for _, d := range change.DiffPairs(c, pairs, r.inspect) {
		for _, h := range d.Added {
			if !h.Confirmed() {
				continue
			}
			i := slices.IndexFunc(h.Sites, func(s finding.Site) bool { return c.PairOf(c.Head.Of(s.Func)) != nil })
			if i < 0 {
				continue
			}
			// The reader starts where the change is.
			if start := h.Sites[i]; i > 0 {
				start.Role = ""
				h.Sites = slices.Insert(h.Sites, 0, start)
			}
			if h.Before != nil && d.Pair.Base != nil {
				h.Sites = append(h.Sites, h.Before(d.Pair.Base)...)
			}
			hazards = append(hazards, h)
		}
	}
	return hazards
}
