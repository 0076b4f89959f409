package rule

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/analysis/internal/rollout"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/catalog"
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
	// Findings is ranked, and may hold several for one function.
	Findings []finding.Finding
	// Functions holds the head's functions whose behaviour changed.
	Functions []*syntax.Func
	// Surfaces names those of the findings.
	Surfaces []string
	Skipped  []report.Skipped
	// Summaries holds the effects of Functions.
	Summaries []*effect.Summary
}

// Check applies every rule to a change.
func Check(ctx context.Context, input Input) (Result, error) {
	c, err := change.Compare(ctx, input.Base, input.Head, input.Paths, input.Effects)
	if err != nil {
		return Result{}, err
	}
	s := newScan(c)
	result := Result{Skipped: c.Skipped}
	callers := s.callers()
	for _, r := range rules {
		var hazards []hazard
		if r.inspect != nil {
			hazards = s.added(r, callers)
		}
		if r.compare != nil {
			hazards = append(hazards, r.compare(s)...)
		}
		for _, h := range hazards {
			result.Findings = append(result.Findings, s.finding(r, h))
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
	deployed, unread := rollout.Check(input.Base, input.Head, input.Paths)
	result.Findings, result.Skipped = append(result.Findings, deployed...), slices.Concat(result.Skipped, unread)
	result.rank()
	return result, nil
}

// callers pairs each unchanged function that calls a changed one with itself.
func (s *scan) callers() []*change.Pair {
	var pairs []*change.Pair
	seen := map[*effect.Summary]bool{}
	for _, p := range s.Pairs {
		seen[p.Head] = true
	}
	for _, p := range s.Pairs {
		if !p.Both() {
			continue
		}
		before := map[string]*effect.Summary{}
		for _, call := range p.Base.Package.Callers(p.Base.Func) {
			before[call.In.Func.FullName()] = call.In
		}
		for _, call := range p.Head.Package.Callers(p.Head.Func) {
			if old := before[call.In.Func.FullName()]; old != nil && !seen[call.In] {
				seen[call.In] = true
				pairs = append(pairs, &change.Pair{Base: old, Head: call.In})
			}
		}
	}
	return pairs
}

// added returns the hazards that the head has and the base had not.
func (s *scan) added(r rule, callers []*change.Pair) []hazard {
	pairs := s.Pairs
	if r.callers {
		pairs = slices.Concat(pairs, callers)
	}
	var hazards []hazard
	told := map[string]bool{}
	for _, d := range change.DiffPairs(s.Change, pairs, r.distinct) {
		for _, h := range d.Added {
			if slices.ContainsFunc(h.alike, func(e *effect.Effect) bool { return s.PairOf(e.In) == nil }) {
				continue
			}
			if h.before != nil && d.Pair.Base != nil {
				h.detail += h.before(d.Pair.Base)
			}
			// The reader starts where the change is.
			i := slices.IndexFunc(h.places, func(p place) bool { return s.PairOf(p.in) != nil })
			if said := h.places[0].in.Package.Dir + " " + h.detail; i >= 0 && !told[said] {
				told[said] = true
				h.places[0], h.places[i] = h.places[i], h.places[0]
				hazards = append(hazards, h)
			}
		}
	}
	return hazards
}

// distinct inspects a function, and keeps the first hazard of each key.
func (r rule) distinct(in *effect.Summary) []change.Item[hazard] {
	var items []change.Item[hazard]
	seen := map[string]bool{}
	for _, h := range r.inspect(in) {
		if !seen[h.key] {
			seen[h.key] = true
			items = append(items, change.Item[hazard]{Key: h.key, Value: h})
		}
	}
	return items
}

func (s *scan) finding(r rule, h hazard) finding.Finding {
	h = h.cited()
	f := h.finding(r, s.PairOf(h.places[0].in), s.drift)
	for i, p := range h.places {
		f.Evidence[i].Base = s.InBase(p.in)
		if f.Evidence[i].Base && f.Peer == p.in.Func {
			f.Peer = nil
		}
	}
	f.Evidence = distinctEvidence(f.Evidence)
	return f
}

// finding completes a hazard. p is the change to its function, and around the drift of the whole; both may be nil.
func (h hazard) finding(r rule, p *change.Pair, around tally) finding.Finding {
	in := h.places[0].in
	language := in.Func.File.Language
	f := finding.Finding{Rule: cmp.Or(h.rule, r.name), Title: inDialect(language, h.title), Detail: inDialect(language, h.detail), Func: in.Func, Subjects: h.subjects, General: r.general}
	if f.Surface = cmp.Or(h.surface, catalog.RuleNamed(f.Rule).Surface); f.Surface == "" {
		f.Surface = chooseSurface(in, p, h.subjects, around)
	}
	if auxiliary(in.Func.File.Path) && h.weight < high {
		h.weight = min(h.weight/2, medium-1)
	}
	f.Weight, f.Confidence = min(h.weight, 100), confidence(h.weight)
	f.Trial = cmp.Or(inDialect(language, h.trial), catalog.SurfaceNamed(f.Surface).Trial)
	for _, p := range h.places {
		f.Evidence = append(f.Evidence, report.Evidence{File: p.in.Func.File.Path, Line: p.line, Function: p.in.Func.FullName()})
		if p.in.Func.FullName() != in.Func.FullName() && len(f.Evidence) <= h.own {
			f.Peer = p.in.Func
		}
	}
	return f
}

func distinctEvidence(all []report.Evidence) []report.Evidence {
	seen := map[report.Evidence]bool{}
	return slices.DeleteFunc(all, func(e report.Evidence) bool {
		repeated := seen[e]
		seen[e] = true
		return repeated
	})
}

func (r *Result) rank() {
	slices.SortStableFunc(r.Findings, func(a, b finding.Finding) int {
		return cmp.Or(cmp.Compare(b.Weight, a.Weight),
			cmp.Compare(a.Evidence[0].File, b.Evidence[0].File), cmp.Compare(a.Evidence[0].Line, b.Evidence[0].Line))
	})
	surfaces := map[string]bool{}
	for _, f := range r.Findings {
		surfaces[f.Surface] = true
	}
	r.Surfaces = slices.Sorted(maps.Keys(surfaces))
}
