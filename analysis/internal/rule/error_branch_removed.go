package rule

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var (
	particularError = regexp.MustCompile(`^(Err[A-Z]\w+|\w+[a-z](Error|Exception)|[A-Z]+(_[A-Z]+)+|EOF|Canceled|DeadlineExceeded)$`)
	generalError    = regexp.MustCompile(`^(Value|Type|Key|Attribute|Import|Index|Base|Runtime|NotImplemented|Assertion)(Error|Exception)$|NoError$|^On[A-Z]`)
)

// errorsHandled lists the particular errors that a function has a branch for.
func errorsHandled(in *effect.Summary) []change.Item[*syntax.Node] {
	var items []change.Item[*syntax.Node]
	seen := map[string]bool{}
	for n := range in.Func.Body.All() {
		test := n.Kid(0)
		if n.Is(syntax.If) && !change.Inert(n.Kid(2)) {
			test = n.Kid(1)
		} else if !n.Is(syntax.Case) && (!n.Is(syntax.Return) || truthValue(test, false) == nil) {
			continue
		}
		aboutError := false
		for part := range test.All() {
			aboutError = aboutError || effect.IsError(part)
		}
		for part := range test.All() {
			if part.Is(syntax.Call) {
				// What is called is no error, whatever its name.
				seen[part.Last()] = true
			}
			if aboutError && particularError.MatchString(part.Text) && !generalError.MatchString(part.Text) && !seen[part.Text] && !predicateName.MatchString(part.Text) && in.Locals[part.Text] == nil {
				seen[part.Text] = true
				items = append(items, change.Item[*syntax.Node]{Key: part.Text, Value: part})
			}
		}
	}
	return items
}

var errorBranchRemoved = rule{name: "error-branch-removed", compare: func(s *scan) []hazard {
	var found []hazard
	for _, d := range change.Diff(s.Change, errorsHandled) {
		if !d.Pair.Both() || len(d.Removed) == 0 || len(d.Added) >= len(d.Removed) {
			continue
		}
		head, lost := d.Pair.Head, d.Removed[0]
		if slices.ContainsFunc(addedEffects(d.Pair), func(e *effect.Effect) bool {
			return e.Callee != nil && slices.ContainsFunc(errorsHandled(e.Follow()), func(item change.Item[*syntax.Node]) bool { return item.Key == lost.Text })
		}) {
			continue
		}
		if !s.sourceStays(d.Pair, lost) || stillAsked(head, lost.Text) || slices.ContainsFunc(addedEffects(d.Pair), asksForCode) {
			continue
		}
		old := place{d.Pair.Base, lost.Line}
		found = append(found, hazard{
			weight: graded(d.Pair, 10), places: []place{nearest(d.Pair, lost.Line), old}, subjects: []string{lost.Text},
			title:  say("%s no longer tells %s from other errors", head, code(lost.Text)),
			detail: say("Its branch for that error (was %s) is gone, and no other function in the change has gained one.", old),
			trial:  say("provoke %s under %s; the system must recover as it did before", code(lost.Text), head),
		})
	}
	return found
}}

// stillAsked reports whether an error's name still goes into one of a function's conditions.
func stillAsked(in *effect.Summary, name string) bool {
	return slices.ContainsFunc(in.Of(effect.Guard), func(guard *effect.Effect) bool {
		return slices.ContainsFunc(in.Sources(guard.Node), func(n *syntax.Node) bool { return n.Text == name })
	})
}

// asksForCode reports whether a condition tells errors apart by a code that it takes from them.
func asksForCode(e *effect.Effect) bool {
	return e.Is(effect.Guard) && slices.ContainsFunc(change.Atoms(e.Node), func(q question) bool {
		return comparison(q) && strings.Contains(strings.ToLower(q.Kid(0).Last()), "code") && slices.ContainsFunc(slices.Collect(q.Kid(0).All()), effect.IsError)
	})
}

// sourceStays reports whether the head still makes the call that came last before an error was tested. If that is gone, so is the error.
func (s *scan) sourceStays(p *change.Pair, tested *syntax.Node) bool {
	calls := p.Base.Where(func(e *effect.Effect) bool {
		return e.IsCall() && e.Line() < tested.Line && !e.OnError() && !e.IsDeferred()
	})
	return len(calls) == 0 || p.Head.Any(1, func(e *effect.Effect) bool { return s.Renamed(e.Name) == s.Renamed(calls[len(calls)-1].Name) })
}
