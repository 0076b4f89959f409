package store

import (
	"path"
	"regexp"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/rule/hazard"
)

// pair is one unit on both sides of a change. Either may be nil.
type pair struct{ base, head *unit }

type pairsOf struct{}

// pairs matches the units of the changed files by file and name, and then by name alone.
func pairs(c *change.Change) []pair {
	return change.Memo(c, pairsOf{}, func() []pair {
		var before []*unit
		var all []pair
		for _, file := range c.Paths {
			before = append(before, unitsOf(c.Base.Tree(), file)...)
			for _, u := range unitsOf(c.Head.Tree(), file) {
				all = append(all, pair{head: u})
			}
		}
		taken := map[*unit]bool{}
		for _, key := range []func(*unit) string{
			func(u *unit) string { return u.file + " " + u.name },
			func(u *unit) string { return path.Ext(u.file) + " " + c.Renamed(u.name) },
		} {
			free := map[string][]*unit{}
			for _, u := range before {
				if !taken[u] {
					free[key(u)] = append(free[key(u)], u)
				}
			}
			for i, p := range all {
				if k := key(p.head); p.base == nil && len(free[k]) > 0 {
					all[i].base, taken[free[k][0]], free[k] = free[k][0], true, free[k][1:]
				}
			}
		}
		return all
	})
}

// gained returns the head's safeguards of which the base had fewer.
func (p pair) gained() []safeguard {
	return slices.DeleteFunc(slices.Clone(p.head.safeguards), func(s safeguard) bool {
		return p.base != nil && p.base.count(s) >= p.head.count(s)
	})
}

// Weakened finds the safeguards that a change takes from a statement, a script or a call that stays.
func Weakened(c *change.Change) []*hazard.Hazard {
	gainedAnywhere := map[string]bool{}
	for _, p := range pairs(c) {
		for _, s := range p.gained() {
			gainedAnywhere[s.form] = true
		}
	}
	var found []*hazard.Hazard
	for _, p := range pairs(c) {
		if p.base == nil {
			continue
		}
		lost := p.lost(gainedAnywhere)
		if len(lost) == 0 {
			continue
		}
		// The first speaks for the unit: without FOR UPDATE, the loss of SKIP LOCKED is no news.
		s := slices.MinFunc(lost, func(a, b safeguard) int { return rank(a.form) - rank(b.form) })
		h := hazard.New(p.head.name+" "+s.form+" "+s.key, s.text).As(s.form).With("unit", p.head.name)
		here := max(min(p.head.line+s.line-p.base.line, p.head.endLine), p.head.line)
		h.Sites = append(h.Sites, p.head.site("here", here, "", false), p.base.site("lost", s.line, s.text, true))
		found = append(found, h)
	}
	return found
}

// lesser holds the forms that mostly go with a graver one.
var lesser = []string{"skip-locked", "expiry"}

func rank(form string) int { return slices.Index(lesser, form) }

// standIns maps a form to the others that can do its job.
var standIns = map[string][]string{
	"row-lock":      {"advisory-lock", "isolation"},
	"skip-locked":   {"advisory-lock"},
	"advisory-lock": {"row-lock", "isolation"},
	"snapshot":      {"isolation"},
	"conditional":   {"only-if-absent"},
	"transaction":   {"script-check"},
}

func (p pair) lost(gainedAnywhere map[string]bool) []safeguard {
	gained := p.gained()
	var lost []safeguard
	for _, s := range p.base.safeguards {
		if p.head.count(s) >= p.base.count(s) || !p.stillNeeds(s) || p.keeps(s) || p.merged(s) {
			continue
		}
		replaced := slices.ContainsFunc(gained, func(other safeguard) bool {
			return other.form == s.form || slices.Contains(standIns[s.form], other.form)
		})
		// Text can only have moved to something that the unit now names. A call can have moved to a caller.
		moved := gainedAnywhere[s.form] && (s.inCode || p.namesMore())
		if !replaced && !moved && !p.hides(s) {
			lost = append(lost, s)
		}
	}
	return lost
}

// stillNeeds reports whether the head has all that a safeguard protected.
func (p pair) stillNeeds(s safeguard) bool {
	if s.inCode {
		return p.head.names[s.protects] > 0 || p.base.names[s.protects] == 0
	}
	return !p.head.needless(s) && p.head.work[s.protects] >= p.base.work[s.protects]
}

// keeps reports whether one of several like checks of a script is the one that stays.
func (p pair) keeps(s safeguard) bool {
	return s.form == "script-check" && slices.ContainsFunc(p.head.safeguards, func(other safeguard) bool { return other.text == s.text })
}

// merged reports whether two branches that each had a safeguard may have become one that has it.
func (p pair) merged(s safeguard) bool {
	left := p.head.count(s)
	if s.inCode {
		return left > 0 && p.head.callCount < p.base.callCount
	}
	return left > 0 && s.form != "script-check" && left >= p.head.work[s.protects]
}

func (p pair) namesMore() bool {
	for name := range p.head.names {
		if p.base.names[name] == 0 {
			return true
		}
	}
	return false
}

// hides reports whether the head has a new part, out of sight, that may hold a safeguard.
func (p pair) hides(s safeguard) bool {
	if p.head.holes > p.base.holes {
		return true
	}
	inScript := p.base.work["script"] > 0
	for name, receiver := range p.head.calls {
		if _, old := p.base.calls[name]; old {
			continue
		}
		// Another call on the same client is what the safeguard gave way to, unless it runs a script.
		sameClient := receiver == s.protects && receiver != "self" && receiver != "this" && !runsScript.MatchString(name)
		if inScript || s.inCode && !sameClient {
			return true
		}
	}
	return false
}

var runsScript = regexp.MustCompile(`(?i)eval|script|fcall`)
