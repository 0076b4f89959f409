package rule

import (
	"maps"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var contextOutlived = rule{name: "context-outlived", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, spawn := range in.Of(effect.Spawn) {
		if !spawn.Node.Is(syntax.Spawn) || in.First(func(e *effect.Effect) bool {
			return e.Frame() == spawn.Frame() && (e.Index > spawn.Index && (e.Does(effect.Wait, effect.Receive) || e.Loop() != nil) || e.IsDeferred() && e.Is(effect.Wait))
		}) != nil {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(in.Locals)) {
			ends := endsWithCall(in, name)
			if ends == "" || !usesName(spawn.Node, name) || declares(spawn.Node, name) {
				continue
			}
			if in.First(func(e *effect.Effect) bool {
				return e.IsCall() && e.Index > spawn.Index && e.Frame() == spawn.Frame() && usesName(e.Node, name)
			}) != nil {
				continue
			}
			found = append(found, hazard{
				key: "context", weight: 78, places: at(spawn), subjects: []string{name},
				title:  say("The background work of %s is cancelled as soon as it returns", in),
				detail: say("The goroutine %s uses %s, %s, and nothing waits for the goroutine.", cite(spawn), code(name), ends),
				trial:  say("let %s return before its goroutine has run; the work must still get done", in),
			})
		}
	}
	return found
}}

// endsWithCall says why a context ends when its function returns, or returns "".
func endsWithCall(in *effect.Summary, name string) string {
	made := in.Resolve(&syntax.Node{Kind: syntax.Name, Text: name})
	if made.Last() == "Context" && in.TypeName(made.Kid(0).Kid(0)) == "http.Request" {
		return "which is the request's own context"
	}
	call := in.Call(made)
	if call == nil || call.Node.Root() != "context" || call.Results.Kid(0).Last() != name {
		return ""
	}
	if cancel := in.First(func(e *effect.Effect) bool {
		return e.IsDeferred() && !e.Later() && e.Name != "" && e.Name == call.Results.Kid(1).Last()
	}); cancel != nil {
		return "which a deferred call cancels " + cite(cancel)
	}
	return ""
}
