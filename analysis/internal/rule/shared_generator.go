package rule

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var sharedGenerator = rule{name: "shared-generator", inspect: func(in *effect.Summary) []hazard {
	if in.Func.File.Language != syntax.Go || in.Func.Name == "init" || in.Func.Name == "main" || in.SaysLocked() {
		return nil
	}
	var found []hazard
	for n := range in.Func.Body.All() {
		draw := in.Call(n)
		if draw == nil || !n.Kid(0).Is(syntax.Field) || len(draw.Held) > 0 || !unlockedGenerator(in, n.Kid(0).Kid(0)) || holdsWhileCalling(in) != nil {
			continue
		}
		generator := n.Kid(0).Kid(0)
		if how := runsAtOnce(draw); how != "" {
			found = append(found, hazard{
				key: generator.Text, weight: 80, places: at(draw), subjects: []string{generator.Text},
				title:  say("Two callers of %s can corrupt %s", in, generator),
				detail: say("It %s without a lock, and %s. A generator from `rand.New` is not safe for concurrent use: it can repeat values, or panic.", action(draw), how),
				trial:  say("call %s from eight callers at once under the race detector", in),
			})
		}
	}
	return found
}}

// unlockedGenerator reports whether a name is that of a package's generator on one of the standard sources.
func unlockedGenerator(in *effect.Summary, n *syntax.Node) bool {
	if !n.Is(syntax.Name) || in.Locals[n.Text] != nil {
		return false
	}
	v := in.Package.Variable(n.Text)
	return v != nil && v.Value.Is(syntax.Call) && v.Value.Kid(0).String() == "rand.New" &&
		slices.Contains([]string{"rand.NewSource", "rand.NewPCG", "rand.NewChaCha8"}, v.Value.Kid(1).Kid(0).String())
}

// runsAtOnce says why two threads can get to an effect together, or returns "".
func runsAtOnce(e *effect.Effect) string {
	const depth = 3
	steps := []*effect.Effect{e}
	for range depth + 1 {
		var callers []*effect.Effect
		for _, step := range steps[:min(len(steps), commonDeed)] {
			if slices.ContainsFunc(step.In.Func.Params, func(p syntax.Var) bool { return strings.HasSuffix(p.Type, "http.ResponseWriter") }) {
				return say("%s runs once for each request", step.In)
			}
			if started := spawnOf(step); started != nil && started.Loop() != nil {
				return say("%s starts it from a loop %s", started.In, cite(started))
			}
			callers = append(callers, e.In.Package.Callers(step.In.Func)...)
		}
		steps = callers
	}
	return ""
}
