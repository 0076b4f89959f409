package rule

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var sharedCapture = rule{name: "shared-capture", inspect: func(in *effect.Summary) []hazard {
	if in.Func.File.Language != syntax.Go {
		return nil
	}
	var found []hazard
	for _, e := range in.Of(effect.Bind) {
		frame := e.Frame()
		if frame == nil || frame.Kind != effect.Detached || e.Node.Text == ":=" || len(e.Held) > 0 {
			continue
		}
		loop, local := frame.Parent.Inner(effect.Loop), in.Locals[e.Subject.Text]
		if loop == nil || local == nil || local.Scope.Within(loop) || declares(loop.Body, e.Subject.Text) || len(in.Where(func(x *effect.Effect) bool {
			return x.Is(effect.Wait, effect.Receive) && x.Scope.Within(loop) && x.Frame() != frame
		})) > 0 {
			continue
		}
		found = append(found, hazard{
			key: change.Spell(in, e.Node), weight: 84, places: at(e), subjects: []string{e.Subject.Text},
			title:  say("The goroutines of %s race on %s", in, e.Subject),
			detail: say("The loop at %s starts a goroutine on each round, and each assigns to the one variable %s with no lock held.", place{in, loop.Node.Line}, e),
			trial:  say("run %s with many items under the race detector; no result may be lost", in),
		})
	}
	return found
}}

// declares reports whether a block has a variable of its own with that name.
func declares(block *syntax.Node, name string) bool {
	for n := range block.All() {
		if (n.Is(syntax.Assign) && n.Text == ":=" || n.Is(syntax.Closure)) && n.Kid(0) != nil &&
			slices.ContainsFunc(n.Kid(0).Kids, func(target *syntax.Node) bool { return target.Last() == name }) {
			return true
		}
	}
	return false
}
