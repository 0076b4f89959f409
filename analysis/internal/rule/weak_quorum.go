package rule

import (
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var quorumWords = phrase.List("quorum*, majority, vote*, granted, acks, acked, acknowledg*, agree*, approv*, confirm*, success*, replicated, matched")

func half(in *effect.Summary, n *syntax.Node) bool {
	n = in.Resolve(n)
	if n.Last() == "floor" {
		n = n.Kid(1)
	}
	return n.Is(syntax.Binary) && (n.Text == "/" || n.Text == "//") && literal(n.Kid(1)) == "2" && !n.Kid(0).Is(syntax.Binary)
}

func doubled(n *syntax.Node) bool {
	return n.Is(syntax.Binary) && n.Text == "*" && (literal(n.Kid(0)) == "2" || literal(n.Kid(1)) == "2")
}

var weakQuorum = rule{name: "weak-quorum", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, q := range questions(in) {
		if q.Text != ">=" && q.Text != "<" || !half(in, q.Kid(1)) && !doubled(q.Kid(0)) || !named(quorumWords, q.String(), in.Func.Name) {
			continue
		}
		// A count that starts at nothing and skips this node needs one vote less.
		if skipsSelf := in.First(func(e *effect.Effect) bool {
			return e.Is(effect.Jump) && strings.Contains(strings.ToLower(lastQuestion(e)), "id")
		}); skipsSelf != nil {
			continue
		}
		found = append(found, hazard{
			key: "half", weight: 86, places: []place{{in, q.Line}}, subjects: []string{q.String()},
			title:  say("Two halves of a cluster can now both win in %s", in),
			detail: say("%s (%s) is content with half. With four members, two and two each count as a majority.", q, place{in, q.Line}),
			trial:  say("split four members two and two; %s must succeed on neither side", in),
		})
	}
	return found
}}
