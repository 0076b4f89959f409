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

var positionWords = phrase.List("commit*, applied, match*, watermark, offset, acked, persisted, durable, term, epoch, seq*, revision, lsn, high*")

// forwardOnly reports whether a store compares its value with what it replaces.
func forwardOnly(e *effect.Effect) bool {
	if value := e.In.Resolve(e.Value); strings.EqualFold(value.Last(), "max") && strings.Contains(value.String(), e.Name) {
		return true
	}
	return slices.ContainsFunc(e.Checks, func(c effect.Check) bool {
		return slices.ContainsFunc(change.Atoms(c.Cond), func(q question) bool {
			return ordered(q) && slices.Contains(identifiers(e.In.Sources(q)), e.Name)
		})
	})
}

func setsPosition(e *effect.Effect) bool {
	return e.Is(effect.Store) && e.Target != "" && (e.Way == effect.Replace || e.Way == effect.Insert && e.Node.Kid(0).Kid(0).Is(syntax.Index)) && e.Value != nil &&
		!e.Value.Is(syntax.Literal) && named(positionWords, e.Name) && !notAPosition.MatchString(e.Name) && !e.Value.Is(syntax.New) && !e.SetsUp()
}

var notAPosition = regexp.MustCompile(`(Ch|Chan|C|Func|Fn|Timer|Ticker|Interval|Timeout|Manager|_(ch|chan|fn|timer|interval|timeout|manager))$`)

func regresses(e *effect.Effect, weight int, other *effect.Effect, detail string) hazard {
	return hazard{
		key: e.Target, weight: weight, places: at(e, other), subjects: []string{e.Subject.String()},
		title:  say("A late message can now move %s backwards", code(e.Name)),
		detail: say("%s sets %s to %s whatever it was. %s", e.In, e, e.Value, detail),
		trial:  say("deliver an old message to %s after a newer one; %s must not go back", e.In, code(e.Name)),
	}
}

var positionCanRegress = rule{
	name: "position-can-regress",
	inspect: func(in *effect.Summary) []hazard {
		var found []hazard
		for _, e := range in.Where(setsPosition) {
			others := slices.DeleteFunc(slices.Clone(in.Package.Uses(e.Target)), func(x *effect.Effect) bool { return x.In == in || !setsPosition(x) })
			if len(others) > 0 && !forwardOnly(e) && !slices.Contains(identifiers(in.Sources(e.Value)), e.Name) && !named(phrase.List("set, reset, restore, load, recover*, rewind, seek, truncate*"), in.Func.Name) &&
				!slices.ContainsFunc(others, func(x *effect.Effect) bool { return !forwardOnly(x) }) {
				found = append(found, regresses(e, 70+6*min(len(others), 3), others[0], say("%s compares first %s.", others[0].In, cite(others[0]))))
			}
		}
		return found
	},
	compare: func(s *scan) []hazard {
		var found []hazard
		for _, p := range s.Pairs {
			for _, m := range s.matches[p] {
				if setsPosition(m.After) && forwardOnly(m.Before) && !forwardOnly(m.After) && len(among(s.asked, m.After)) == 0 {
					found = append(found, regresses(m.After, 86, m.Before, "Before this change it compared first."))
				}
			}
		}
		return found
	},
}
