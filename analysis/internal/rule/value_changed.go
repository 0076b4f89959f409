package rule

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var valueChanged = rule{name: "value-changed", general: true, compare: func(s *scan) []hazard {
	var found []hazard
	for _, p := range s.Pairs {
		if !p.Both() {
			continue
		}
		var best swap
		most := -1.0
		for _, candidate := range s.swaps(p) {
			if score := tallyOf(candidate.use, candidate.before.String(), candidate.after.String()).best().score; score > most {
				best, most = candidate, score
			}
		}
		if best.after == nil {
			continue
		}
		here, old := place{p.Head, best.after.Line}, place{p.Base, best.before.Line}
		h := hazard{
			weight: graded(p, 0), places: []place{here, old}, subjects: []string{best.use, best.after.String(), best.before.String()},
			title:  say("In %s, %s is no longer %s", p.Head, best.use, best.before),
			detail: say("It is now %s (%s).", best.after, here),
			trial:  say("run %s where %s and %s differ; say which outcome is meant", p.Head, best.after, best.before),
		}
		if !best.whole {
			h.title = say("In %s, %s no longer comes from %s", p.Head, best.use, best.before)
			h.detail = say("It now has %s (%s) where it had %s.", best.after, here, best.before)
		}
		if to := destination(p.Head, best.after); to == nil {
			h.weight = faint(p) + int(min(most, 3))
		} else if to.Is(effect.Return) && !best.member {
			h.weight = faint(p) + 1
		} else if !within(to.Node, best.after) {
			h.places, h.detail = append(h.places, at(to)...), h.detail+say(" With that value it %s.", action(to))
		}
		// Two long expressions are easier to compare in the diff.
		if most == 0 || best.before.Is(syntax.String) && best.after.Is(syntax.String) || plumbing(p, best) || s.mayBeRewritten(p, best) || len(best.before.String()) > longestValue || len(best.after.String()) > longestValue {
			h.weight = faint(p)
		}
		found = append(found, h)
	}
	return found
}}

const longestValue = 60

var logWords = phrase.List("log*, metric*, span, trace")

// plumbing reports whether a value is only wrapped, joined by another, put in a variable first, left to the caller, passed under a new name, or logged.
func plumbing(p *change.Pair, s swap) bool {
	if local := p.Head.Locals[s.after.String()]; local != nil && slices.ContainsFunc(local.Values, func(value *syntax.Node) bool { return strings.Contains(value.String(), s.before.String()) }) {
		return true
	}
	return strings.HasPrefix(s.after.String(), s.before.String()+", ") || strings.Contains(s.after.String(), "("+s.before.String()) || p.Head.IsParam(s.after.String()) && !p.Base.IsParam(s.after.String()) ||
		s.before.Is(syntax.Name) && s.after.Is(syntax.Name) && p.Base.Locals[s.after.Text] == nil || named(logWords, s.use)
}

// mayBeRewritten reports whether syntax leaves it open that a value is as it was. What a call returns is not known, and
// a member that only one side has may stand for another.
func (s *scan) mayBeRewritten(p *change.Pair, v swap) bool {
	opaque := func(value *syntax.Node) bool {
		return slices.ContainsFunc(slices.Collect(value.All()), func(n *syntax.Node) bool {
			name := strings.ToLower(n.Last())
			return n.Is(syntax.Call) && name != "min" && name != "max" && change.Sized(n) == nil
		})
	}
	was, now := change.TopicOf(v.before), change.TopicOf(v.after)
	if was.Adjusts(now) {
		return false
	}
	// A constant of another package may have been renamed, and an argument has no name to say what it is for.
	renamed := v.before.Is(syntax.Field) && p.Base.Locals[v.before.Root()] == nil && v.before.Kid(0).String() == v.after.Kid(0).String()
	return renamed || strings.HasPrefix(v.use, "argument") || opaque(v.before) || opaque(v.after) || v.before.String() == v.after.String() || was.Rewords(now) ||
		s.OneSided(v.before) || s.OneSided(v.after)
}

// swap is one expression in the place of another.
type swap struct {
	before, after *syntax.Node
	// use says what the value is for.
	use string
	// whole is false if the two are only the parts of it that differ.
	whole bool
	// member marks the value of a named field or argument.
	member bool
}

// given lists the values that a statement hands on, by what they are for.
func given(statement *syntax.Node) []change.Item[*syntax.Node] {
	var items []change.Item[*syntax.Node]
	add := func(use string, value *syntax.Node) {
		if value != nil && value.Kind < syntax.Block && !value.Is(syntax.Closure) && !value.Is(syntax.Pair) && !value.Is(syntax.New) && !effect.IsError(value) {
			items = append(items, change.Item[*syntax.Node]{Key: use, Value: value})
		}
	}
	for _, n := range slices.Backward(change.Parts(statement)) {
		switch {
		case n.Is(syntax.Pair):
			add(code(n.Kid(0).String()), n.Kid(1))
		case n.Is(syntax.Assign) && n.Kid(1).Kid(1) == nil:
			add(code(n.Kid(0).Kid(0).String()), n.Kid(1).Kid(0))
		case n.Is(syntax.Return) && literal(n.Kid(0)) != "nil":
			add("the result", n.Kid(0))
		case n.Is(syntax.Call) && !effect.IsError(n) && !slices.Contains([]string{"Ok", "Some", "new"}, n.Last()):
			for i, argument := range n.Kids[1:] {
				add(say("argument %d of %d to %s", i+1, len(n.Kids)-1, code(n.Last())), argument)
			}
		}
	}
	return items
}

// swaps finds the uses that one removed and one added statement share, and that now get another value.
func (s *scan) swaps(p *change.Pair) []swap {
	var found []swap
	for _, whole := range s.replaced(p) {
		part := whole
		part.before, part.after = differing(p, whole.before, whole.after)
		if part.whole = part.after == whole.after; !s.sameValue(p, whole.before, whole.after) && !s.sameValue(p, part.before, part.after) {
			found = append(found, part)
		}
	}
	return found
}

// replaced is swaps, with the values whole and perhaps equal.
func (s *scan) replaced(p *change.Pair) []swap {
	before := map[string][]*syntax.Node{}
	for _, statement := range p.Removed {
		for _, item := range given(statement) {
			before[s.Renamed(item.Key)] = append(before[s.Renamed(item.Key)], item.Value)
		}
	}
	uses := map[string]int{}
	for _, statement := range p.Added {
		for _, item := range given(statement) {
			uses[item.Key]++
		}
	}
	var found []swap
	for _, statement := range p.Added {
		for _, item := range given(statement) {
			old := before[s.Renamed(item.Key)]
			if len(old) == 1 && uses[item.Key] == 1 {
				found = append(found, swap{old[0], item.Value, argumentCount.ReplaceAllString(item.Key, "$1 of"), true, !strings.Contains(item.Key, " ")})
			}
		}
	}
	return found
}

// differing narrows two expressions to the one part in which they differ.
func differing(p *change.Pair, before, after *syntax.Node) (was, now *syntax.Node) {
	if before.Kind != syntax.Binary || after.Kind != syntax.Binary || before.Text != after.Text {
		return before, after
	}
	for i := range 2 {
		if change.Spell(p.Base, before.Kid(i)) == change.Spell(p.Head, after.Kid(i)) && before.Kid(1-i) != nil && after.Kid(1-i) != nil {
			return differing(p, before.Kid(1-i), after.Kid(1-i))
		}
	}
	return before, after
}

// destination returns the effect through which a value leaves its function, or nil.
func destination(in *effect.Summary, value *syntax.Node) *effect.Effect {
	return in.First(func(e *effect.Effect) bool {
		return (significant(e) && !e.IsDeferred() && (e.Line() >= value.Line && !value.Is(syntax.Literal) || within(e.Node, value)) || e.Is(effect.Return) && e.Node.Kind == syntax.Return && within(e.Node, value)) && slices.Contains(in.Sources(e.Node), value)
	})
}

var argumentCount = regexp.MustCompile(`^(argument \d+) of \d+ to`)

// sameValue reports whether two expressions may be one value: spelled alike, or drawn from the same names.
func (s *scan) sameValue(p *change.Pair, before, after *syntax.Node) bool {
	before, after = inlined(p.Base, before), inlined(p.Head, after)
	if s.Renamed(change.Spell(p.Base, before)) == s.Renamed(change.Spell(p.Head, after)) {
		return true
	}
	// A literal that has been given a name.
	if constant := func(n *syntax.Node) bool {
		return n.Last() != "" && n.Last() == strings.ToUpper(n.Last()) || p.Head.Package.Variable(n.Last()) != nil
	}; (before.Is(syntax.Literal) || before.Is(syntax.String)) && constant(after) {
		return true
	}
	// A call with other arguments is told by its arguments, and a value that only comes another way keeps its name.
	old, now := strings.ToLower(s.Renamed(before.Last())), strings.ToLower(s.Renamed(after.Last()))
	return old != "" && now != "" && (strings.Contains(old, now) || strings.Contains(now, old))
}
