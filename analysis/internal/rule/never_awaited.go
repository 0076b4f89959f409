package rule

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var neverAwaited = rule{name: "never-awaited", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, e := range in.Of(effect.Call) {
		if e.Callee == nil || !e.Callee.Async || !e.Dropped || e.Results != nil || isAwaited(e) || len(e.Callee.Attributes) > 0 || !significant(e) {
			continue
		}
		h := hazard{
			key: e.Name, weight: 92, places: []place{at(e)[0], {e.Follow(), e.Callee.Line}}, subjects: []string{e.Spelling()},
			title:  say("%s never runs %s", in, code(e.Name)),
			detail: say("It %s, which is asynchronous, and does not await it. Such a call does nothing until it is awaited.", action(e)),
			trial:  say("call %s, and look for the effect of %s as soon as it returns", in, code(e.Name)),
		}
		if language := in.Func.File.Language; language == syntax.JavaScript || language == syntax.TypeScript {
			if !in.Func.Async || e.Frame() != nil || catchesAll(e.Callee) {
				continue
			}
			h.weight, h.title = 60, say("%s goes on before %s is done", in, code(e.Name))
			h.detail = say("It %s, which is asynchronous, and does not await it. A failure there is an unhandled rejection.", action(e))
		}
		found = append(found, h)
	}
	return found
}}

func catchesAll(f *syntax.Func) bool {
	return slices.ContainsFunc(f.Body.Kids, func(n *syntax.Node) bool { return n.Is(syntax.Try) || n.Is(syntax.Loop) })
}
