package store

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/analysis/internal/rule/code"
	"github.com/org/dtplan-action/analysis/internal/rule/hazard"
	"github.com/org/dtplan-action/internal/syntax"
)

// topics says what a condition protects, by the words of its names. One on no topic is ordinary logic.
var topics = []struct {
	form  string
	words phrase.Set
	// ordered says that only a comparison by size counts.
	ordered bool
}{
	{"tenant", phrase.List("tenant*, org, organi*, workspace"), false},
	{"lease", phrase.List("lease*, holder, owner, fenc*"), false},
	{"leader", phrase.List("leader*, term, epoch"), false},
	{"duplicate", phrase.List("seen, processed, dedup*, duplicate*, idempot*"), false},
	{"position", phrase.List("commit*, applied, watermark, offset, acked, seq*, revision, lsn"), true},
	{"bound", phrase.List("max*, limit*, capacity, quota*, concurrency"), true},
}

var (
	expiryWords = phrase.List("expir*, deadline")
	holdWords   = phrase.List("lease*, lessor, lock*")
)

func topicOf(in *effect.Summary, atom *syntax.Node) string {
	// Many things expire that nobody holds.
	if code.Named(expiryWords, atom.String()) && code.Named(holdWords, in.Func.FullName(), in.Func.File.Path) {
		return "lease"
	}
	for _, topic := range topics {
		if code.Named(topic.words, atom.String()) && (!topic.ordered || code.Ordered(atom)) {
			return topic.form
		}
	}
	return ""
}

// behind reports whether a part of a condition decides if an effect runs.
func behind(e *effect.Effect, atom *syntax.Node) bool {
	return slices.ContainsFunc(e.Checks, func(check effect.Check) bool { return slices.Contains(e.In.Sources(check.Cond), atom) })
}

// CheckBypassed finds a step that has come out from behind the check of a bound, a lease, a term or the like. Syntax cannot
// tell a condition that was rewritten from one that was replaced, so the function must have gained no condition and no call.
func CheckBypassed(c *change.Change) []*hazard.Hazard {
	var found []*hazard.Hazard
	for _, d := range change.Diff(c, code.Conditions) {
		p := d.Pair
		if !p.Both() || len(d.Added) > 0 || len(code.GainedCalls(c, p)) > 0 {
			continue
		}
		for _, atom := range d.Removed {
			form := topicOf(p.Base, atom)
			if form == "" || code.TestsPresence(atom) || c.OneSided(atom) {
				continue
			}
			if step := freed(c, p, atom); step != nil {
				h := hazard.New(change.Predicate(p.Base, atom), atom.String(), step.Spelling())
				found = append(found, h.As(form).At("step", step).On("lost", p.Base, atom))
			}
		}
	}
	return found
}

// freed returns a step that changes state, and that now runs behind fewer conditions than when one of them was atom.
func freed(c *change.Change, p *change.Pair, atom *syntax.Node) *effect.Effect {
	for _, m := range c.Matches(p) {
		if behind(m.Before, atom) && atomsOn(m.After) < atomsOn(m.Before) && code.ChangesState(m.After) && wasLimitedBy(m.Before, atom) {
			return m.After
		}
	}
	return nil
}

// wasLimitedBy reports whether an atom held an effect back. One side of an "or" only lets it run more often.
func wasLimitedBy(e *effect.Effect, atom *syntax.Node) bool {
	return !slices.ContainsFunc(e.Checks, func(check effect.Check) bool {
		widening := check.Cond.Text == "||" && check.Holds || check.Cond.Text == "&&" && !check.Holds
		return widening && check.Cond.Holds(atom)
	})
}

func atomsOn(e *effect.Effect) int {
	n := 0
	for _, check := range e.Checks {
		for _, atom := range change.Atoms(check.Cond) {
			if !atom.Is(syntax.Literal) {
				n += len(change.Atoms(e.In.Resolve(atom)))
			}
		}
	}
	return n
}
