package rule

import (
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var (
	retriesWords  = phrase.List("retries, retry count, retry limit, max retry, retry max")
	attemptsWords = phrase.List("attempt*, tries")
)

var retryZeroAttempts = rule{name: "retry-zero-attempts", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for loop := range in.Func.Body.All() {
		bound := rounds(loop)
		if bound == nil {
			continue
		}
		setting := in.Resolve(bound)
		if setting.Is(syntax.Name) && in.Locals[setting.Text] != nil && len(in.Locals[setting.Text].Values) > 0 {
			setting = in.Locals[setting.Text].Values[0]
		}
		fixed := setting.Is(syntax.Name) && !in.IsParam(setting.Text)
		if !setting.Is(syntax.Name) && !setting.Is(syntax.Field) && !setting.Is(syntax.Call) || fixed || !named(retriesWords, setting.Last()) || named(attemptsWords, setting.Last()) {
			continue
		}
		attempt := in.First(func(e *effect.Effect) bool {
			return e.IsCall() && !e.Is(effect.Sleep) && within(loop.Kid(len(loop.Kids)-1), e.Node) && !e.OnError()
		})
		if attempt == nil || in.First(func(e *effect.Effect) bool {
			return e.IsCall() && e.Name == attempt.Name && !within(loop, e.Node) || e.Is(effect.Guard) && !within(loop, e.Node) && strings.Contains(e.Node.String(), bound.Last())
		}) != nil {
			continue
		}
		found = append(found, hazard{
			key: setting.Last(), weight: 76, places: []place{{in, loop.Line}, at(attempt)[0]}, subjects: []string{setting.String()},
			title:  say("With no retries, %s makes no attempt at all", in),
			detail: say("The loop at %s runs %s times, and the only call of %s is inside it. A number of retries should not count the first attempt.", place{in, loop.Line}, setting, attempt),
			trial:  say("set %s to 0 and then 1; %s must make one attempt and then two", setting, in),
		})
	}
	return found
}}

// rounds returns the expression that a loop runs exactly as often as, or nil.
func rounds(loop *syntax.Node) *syntax.Node {
	cond := loop.Kid(1)
	switch {
	case loop.Is(syntax.Range) && cond.Last() == "range" && len(cond.Kids) == 2:
		return cond.Kid(1)
	case loop.Is(syntax.Range) && (cond.Is(syntax.Field) || cond.Is(syntax.Name)) && len(loop.Kid(0).Kids) <= 1 && named(phrase.List("max, num, count"), cond.Last()):
		return cond
	case !loop.Is(syntax.Loop) || !ordered(cond):
	case cond.Text == "<" && loop.Kid(0).Kid(1).String() == "0":
		return cond.Kid(1)
	case cond.Text == ">" && literal(cond.Kid(1)) == "0":
		return cond.Kid(0)
	}
	return nil
}
