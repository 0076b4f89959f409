package rule

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var contextNested = rule{name: "context-nested", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, e := range in.Of(effect.Bind) {
		loop, local := e.Loop(), in.Locals[e.Subject.Text]
		if in.Func.File.Language != syntax.Go || loop == nil || local == nil || e.Node.Text != "=" || !strings.HasSuffix(strings.ToLower(e.Subject.Text), "ctx") ||
			!e.Value.Is(syntax.Call) || declares(loop.Body, e.Subject.Text) || e.Scope.Exits {
			continue
		}
		reset := in.First(func(x *effect.Effect) bool {
			return x.Is(effect.Bind) && x.Subject.Text == e.Subject.Text && x.Scope.Within(loop) && !usesName(x.Value, e.Subject.Text)
		})
		if reset != nil || !slices.ContainsFunc(e.Value.Kids[1:], func(n *syntax.Node) bool { return n.String() == e.Subject.Text }) {
			continue
		}
		h := hazard{
			key: e.Value.Last(), weight: 76, places: at(e), subjects: []string{e.Subject.Text},
			title:  say("Each round of the loop in %s inherits the context of the last", in),
			detail: say("It assigns the result of %s to the outer %s %s, so the chain of contexts grows, and keeps the values and deadlines of earlier rounds.", code(e.Value.Last()), e.Subject, cite(e)),
			trial:  say("run %s for many rounds; memory must level off, and no round may see what an earlier one set", in),
		}
		if loop.Node.Is(syntax.Range) && !strings.HasPrefix(e.Value.Last(), "WithTimeout") && !strings.HasPrefix(e.Value.Last(), "WithDeadline") {
			// Adding one value for each item of a list is often the point.
			h.weight = 30
		}
		found = append(found, h)
	}
	return found
}}
