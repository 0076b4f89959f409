package rule

import (
	"strings"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

// loss is an effect that a function had, and that is now nowhere in the change.
type loss struct {
	pair   *change.Pair
	effect *effect.Effect
}

// gone finds the losses among the effects that have a key. What the head still does through a call is not lost.
func (s *scan) gone(key func(*effect.Effect) string) []loss {
	var found []loss
	for _, d := range change.Diff(s.Change, func(in *effect.Summary) []change.Item[*effect.Effect] { return keyed(in, key) }) {
		seen := map[string]bool{}
		for _, e := range d.Removed {
			lost := s.Renamed(key(e))
			if d.Pair.Head == nil || seen[lost] || d.Pair.Head.Any(2, func(x *effect.Effect) bool { return s.Renamed(key(x)) == lost }) {
				continue
			}
			seen[lost] = true
			found = append(found, loss{d.Pair, e})
		}
	}
	return found
}

// stillCalled reports whether a node of the base is a call that the head makes too, with any arguments.
func stillCalled(p *change.Pair, old *syntax.Node) bool {
	if !old.Is(syntax.Call) {
		return false
	}
	callee := old.Kid(0).String()
	return p.Head.First(func(e *effect.Effect) bool { return e.IsCall() && e.Spelling() == callee }) != nil
}

// departed returns the keys of the effects that a function has lost. Where another has gained one, it has only moved.
func departed(c *change.Change) map[string]bool {
	keys := map[string]bool{}
	for _, p := range c.Pairs {
		if p.Base == nil {
			continue
		}
		kept := map[string]bool{"": true}
		if p.Head != nil {
			for _, e := range p.Head.Effects {
				kept[change.Key(e)] = true
			}
		}
		for _, e := range p.Base.Effects {
			if key := c.Renamed(change.Key(e)); !kept[key] {
				keys[key] = true
			}
		}
	}
	return keys
}

func keyed(in *effect.Summary, key func(*effect.Effect) string) []change.Item[*effect.Effect] {
	var items []change.Item[*effect.Effect]
	for _, e := range in.Effects {
		if k := key(e); k != "" {
			items = append(items, change.Item[*effect.Effect]{Key: k, Value: e})
		}
	}
	return items
}

func (l loss) places() []place { return []place{nearest(l.pair, l.effect.Line()), at(l.effect)[0]} }

// nearest returns the head's line that is about where a line of the base was.
func nearest(p *change.Pair, line int) place {
	guess := min(p.Head.Func.Line+line-p.Base.Func.Line, p.Head.Func.EndLine)
	best := p.Head.Func.Line
	for _, e := range p.Head.Effects {
		if e.Line() <= guess {
			best = max(best, e.Line())
		}
	}
	return place{p.Head, best}
}

// was spells an effect of the base, with its place there.
func was(e *effect.Effect) string { return say("%s (was %s)", code(e.Spelling()), at(e)[0]) }

// usedTo is action for an effect of the base, as in "called `f` (was a.go:3)".
func usedTo(e *effect.Effect) string {
	verb, rest, _ := strings.Cut(strings.TrimSuffix(action(e), cite(e)), " ")
	return say("%s %s(was %s)", strings.TrimSuffix(verb, "s"), rest, at(e)[0])
}
