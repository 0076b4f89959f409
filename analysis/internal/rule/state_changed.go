package rule

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var stateChanged = rule{name: "state-changed", compare: func(s *scan) []hazard {
	var found []hazard
	for _, p := range s.Pairs {
		if p.Head == nil || len(p.Added)+len(p.Removed) == 0 || surfaceOf(p.Head, p, nil).name == "" {
			continue
		}
		best := otherChange(p)
		for _, e := range addedEffects(p) {
			if !significant(e) || slices.ContainsFunc(s.matches[p], func(m change.Match) bool { return m.After == e }) {
				continue
			}
			if h := s.newEffect(p, e); h.weight > best.weight {
				best = h
			}
		}
		found = append(found, best)
	}
	// One finding on a piece of state speaks for the other functions that change it.
	slices.SortStableFunc(found, func(a, b hazard) int { return b.weight - a.weight })
	told := map[string]bool{}
	for i, h := range found {
		if h.key != "" && told[h.key] {
			found[i].weight = min(h.weight, faint(s.PairOf(h.places[0].in))+5)
		}
		told[h.key] = true
	}
	return found
}}

// newEffect is worth a comment only if it can tell of something that the diff does not show.
func (s *scan) newEffect(p *change.Pair, e *effect.Effect) hazard {
	chain := e.Reach(1, func(x *effect.Effect) bool { return ownGravity(x) >= gravity(e) })
	if chain == nil {
		chain = []*effect.Effect{e}
	}
	last, now := chain[len(chain)-1], nowIf(p)
	h := hazard{
		weight: faint(p) + gravity(e), places: at(e, last), subjects: []string{e.Spelling(), last.Spelling()},
		title: say("%s %sacts on %s", p.Head, now, code(last.Spelling())), detail: say("%s %s%s.", under(e), now, through(chain)),
	}
	if other, how := dependent(last); other != nil && other.In != p.Head {
		h.weight, h.places = graded(p, 1-len(chain)), append(h.places, at(other)...)
		h.key = changed(last)
		h.title = say("%s %schanges %s, which %s %s", p.Head, now, code(changed(last)), other.In, how)
		h.detail += say(" %s %s.", other.In, relies(other))
		h.trial = say("run %s before, during and after %s; it must do right by the old %s and by the new", other.In, p.Head, code(changed(last)))
	} else if caller, how := runBy(p.Head); caller != nil && gravity(e) > 1 && !e.OnError() {
		h.weight, h.places = graded(p, -1), append(h.places, at(caller)...)
		h.title = say("%s now leads to %s, %s", caller.In, code(last.Spelling()), how)
		h.detail += say(" %s gets there through %s.", caller.In, caller)
		h.trial = say("make %s slow, then make it fail, while %s runs; the rest of its work must still get done", code(last.Name), caller.In)
	} else if fate := fateOfFailure(e); fate != "" && !e.OnError() {
		h.weight, h.title = graded(p, -2), say("%s %sdepends on %s", p.Head, now, code(last.Spelling()))
		h.detail += " " + fate
		h.trial = say("make %s fail, then work again; what %s reports must match what was done", code(last.Name), p.Head)
	}
	return h
}

// fateOfFailure says who hears of it when a call to the outside fails, or returns "" if that cannot be told.
func fateOfFailure(call *effect.Effect) string {
	if !reachesOut(call) {
		return ""
	}
	if branch := handler(call); branch != nil && change.Inert(branch) {
		return "If that fails, it goes on, and its caller is not told."
	}
	if !stopsOnFailure(call) || call.Frame() != nil {
		return ""
	}
	if loop := call.Loop(); loop != nil {
		return say("One failure there ends the loop (%s), with the items before it done and the rest not.", place{call.In, loop.Node.Line})
	}
	for _, caller := range call.In.Package.Callers(call.In.Func) {
		if caller.IsCall() && caller.In != call.In && stopsOnFailure(caller) && caller.Frame() == nil {
			return say("If that fails, so does %s %s.", caller.In, cite(caller))
		}
	}
	return ""
}

func nowIf(p *change.Pair) string { return map[bool]string{true: "now "}[p.Both()] }

// runBy finds a caller, up to two steps away, that runs a function where a slow or failing step costs more than usual.
func runBy(in *effect.Summary) (caller *effect.Effect, how string) {
	calls := in.Package.Callers(in.Func)
	for _, call := range calls[:min(len(calls), commonDeed)] {
		calls = append(slices.Clip(calls), in.Package.Callers(call.In.Func)...)
	}
	for _, call := range calls {
		switch {
		case call.In == in || call.Is(effect.Reference):
		case len(surely(call)) > 0:
			return call, say("while it holds %s", lockOf(surely(call)[0]))
		case stopMethod.MatchString(call.In.Func.Name):
			return call, "on its way to stopping"
		case call.Loop() != nil && call.Loop().Node.Is(syntax.Loop) && call.Loop().Node.Kid(2) == nil:
			return call, "inside its loop"
		case call.Scope.Inner(effect.Detached) != nil:
			return call, "in the background"
		}
	}
	return nil, ""
}

func changed(e *effect.Effect) string {
	switch {
	case e.Statement != nil:
		return e.Statement.Table
	case e.Is(effect.Store):
		return e.Name
	}
	return e.Subject.String()
}

// dependent returns a place where another function depends on what e changes, and how, or nil.
func dependent(e *effect.Effect) (*effect.Effect, string) {
	uses := e.In.Package.Uses(e.Target)
	if e.Statement != nil {
		uses = e.In.Package.All(effect.Query)
	}
	var writer, reader *effect.Effect
	for _, use := range uses {
		switch {
		case use.In == e.In || use.SetsUp():
		case e.Statement != nil:
			if use.Statement != nil && use.Statement.Table == e.Statement.Table && strings.Contains(use.Statement.Text, " where ") {
				return use, "selects from"
			}
		case e.Is(effect.Store) && use.Is(effect.Read) && isTested(use):
			return use, "decides on"
		case e.Is(effect.Send, effect.Signal) && use.Is(effect.Receive, effect.ConditionWait, effect.Wait):
			return use, "waits on"
		case e.Is(effect.Store) && use.Is(effect.Store) && writer == nil:
			writer = use
		case reader == nil && e.Is(effect.Store) && use.Is(effect.Read):
			reader = use
		case reader == nil && e.IsCall() && use.IsCall() && readVerb.MatchString(use.Name) && changesSubject(e):
			reader = use
		}
	}
	if reader != nil {
		return reader, "reads"
	}
	return writer, "changes too"
}

var readVerb = regexp.MustCompile(`^(?i:h?get|load|find|fetch|lookup|read|has|exists|contains)([A-Z_]|$)`)

func changesSubject(call *effect.Effect) bool {
	return call.Subject == call.Node.Kid(0).Kid(0) && named(writeVerbs, call.Name) && !readVerb.MatchString(call.Name)
}

// relies says how a dependent place uses the state.
func relies(e *effect.Effect) string {
	if guard := e.In.First(func(g *effect.Effect) bool { return g.Is(effect.Guard) && within(g.Node, e.Node) }); guard != nil {
		return say("tests %s %s", guard.Node, cite(e))
	}
	return action(e)
}

// under starts a sentence on an effect with the branch that it is in.
func under(e *effect.Effect) string {
	if len(e.Checks) == 0 || e.Checks[len(e.Checks)-1].Passed || len(e.Checks[len(e.Checks)-1].Cond.String()) > 60 {
		return "It"
	}
	return "When " + when(e.Checks[len(e.Checks)-1]) + ", it"
}

// otherChange is for a change that can be pointed at, but not named.
func otherChange(p *change.Pair) hazard {
	h := hazard{weight: faint(p), title: say("%s behaves differently", p.Head)}
	if p.Base == nil {
		h.title = say("%s is new", p.Head)
	}
	if len(p.Added) > 0 {
		h.places = []place{{p.Head, p.Added[0].Line}}
		h.detail = say("Its new statements start at %s.", h.places[0])
	} else {
		h.places = []place{nearest(p, p.Removed[0].Line), {p.Base, p.Removed[0].Line}}
		h.detail = say("It has lost the statement that was at %s.", h.places[1])
	}
	return h
}
