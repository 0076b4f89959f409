package rule

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var unorderedCalls = []string{"buffer_unordered", "as_completed", "imap_unordered"}

var completionOrder = rule{name: "completion-order", inspect: func(in *effect.Summary) []hazard {
	source := in.First(func(e *effect.Effect) bool { return e.Node.Is(syntax.Call) && slices.Contains(unorderedCalls, e.Name) })
	if source == nil || in.Any(0, ofKind(effect.Sort)) {
		return nil
	}
	gathers := in.First(func(e *effect.Effect) bool {
		if e.Name == "collect" || e.Name == "try_collect" {
			return within(e.Node, source.Node)
		}
		return e.Name == "append" && e.Loop() != nil && within(e.Loop().Node.Kid(1), source.Node)
	})
	returned := gathers != nil && in.First(func(e *effect.Effect) bool {
		return e.Is(effect.Return) && e.Node.Is(syntax.Return) && slices.ContainsFunc(in.Sources(e.Node), func(n *syntax.Node) bool {
			return n == gathers.Node || n.Is(syntax.Name) && n.Text == gathers.Subject.String()
		})
	}) != nil
	if !returned {
		return nil
	}
	return []hazard{{
		key: source.Name, weight: 52, places: at(source), subjects: []string{source.Name},
		title:  say("%s returns its results in the order in which they finish", in),
		detail: say("It gathers what %s %s yields, and does not sort it, so a position no longer tells which input a result is for.", code(source.Name), cite(source)),
		trial:  say("make the first item of %s the slowest; each result must still match its input", in),
	}}
}}
