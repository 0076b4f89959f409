package rule

import (
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var sortWords = phrase.List("sort, sorted, order by, heap*")

func sorts(e *effect.Effect) bool {
	return e.Is(effect.Sort) || e.Statement != nil && strings.Contains(e.Statement.Text, "order by") ||
		e.Node.Is(syntax.Call) && e.Callee == nil && e.Is(effect.Call, effect.Pure) && named(sortWords, e.Name) && !named(phrase.List("is"), e.Name)
}

var sortRemoved = rule{name: "sort-removed", compare: func(s *scan) []hazard {
	var found []hazard
	key := func(e *effect.Effect) string {
		if !sorts(e) {
			return ""
		}
		return e.Name + " " + map[bool]string{true: e.Subject.Last()}[e.Subject.Is(syntax.Call)]
	}
	for _, gone := range s.gone(key) {
		if gone.pair.Head.Any(2, sorts) || listIsGone(gone) {
			continue
		}
		head := gone.pair.Head
		found = append(found, hazard{
			weight: graded(gone.pair, 12), places: gone.places(), subjects: []string{gone.effect.Subject.String()},
			title:  say("%s no longer guarantees its order", head),
			detail: say("It used to sort with %s, and now neither it nor what it calls sorts. The result is in order only if its input already is.", was(gone.effect)),
			trial:  say("give %s its input shuffled, as older data may be; the result must be in order", head),
		})
	}
	return found
}}

// listIsGone reports whether the local variable that was sorted went with the sort, and was not returned.
func listIsGone(l loss) bool {
	name, base := l.effect.Subject.Root(), l.pair.Base
	return base.Locals[name] != nil && l.pair.Head.Locals[name] == nil &&
		base.First(func(e *effect.Effect) bool { return e.Node.Is(syntax.Return) && usesName(e.Node, name) }) == nil
}
