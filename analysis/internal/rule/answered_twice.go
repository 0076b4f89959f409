package rule

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var answeredTwice = rule{name: "answered-twice", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	answers := in.Where(func(e *effect.Effect) bool { return answered(e) != "" })
	for i, first := range answers[:min(len(answers), mostSteps)] {
		to := answered(first)
		j := slices.IndexFunc(answers[i+1:], func(second *effect.Effect) bool { return answered(second) == to && fallsThrough(first, second) })
		if j < 0 || len(in.Locals[to].Values) > 0 {
			continue
		}
		second := answers[i+1+j]
		found = append(found, hazard{
			key: to + " " + lastQuestion(first), weight: 80, places: at(first, second), subjects: []string{to},
			title:  say("%s can now answer through %s twice", in, code(to)),
			detail: say("%s %s, does not return, and then %s.", under(first), answering(first), answering(second)),
			trial:  say("drive %s down this path; its caller must get exactly one answer, and nothing may happen after a refusal", in),
		})
	}
	return found
}}

var (
	callbackNames = []string{"cb", "callback", "done"}
	finalAnswers  = []string{"send", "json", "sendStatus", "redirect"}
)

// answered names the parameter through which a call gives its function's one answer, or returns "".
func answered(e *effect.Effect) string {
	if !e.Node.Is(syntax.Call) || e.In.Call(e.Node) != e {
		return ""
	}
	callee, args, name := e.Node.Kid(0), e.Args(), ""
	switch e.In.Func.File.Language {
	case syntax.Go:
		if len(args) > 0 && strings.HasSuffix(e.In.TypeOf(args[0]), "http.ResponseWriter") && slices.Contains([]string{"http.Error", "http.NotFound", "http.Redirect"}, callee.String()) {
			name = args[0].String()
		} else if e.Name == "WriteHeader" && strings.HasSuffix(e.In.TypeOf(callee.Kid(0)), "http.ResponseWriter") {
			name = callee.Root()
		}
	case syntax.JavaScript, syntax.TypeScript:
		switch {
		case callee.Root() == "res" && slices.Contains(finalAnswers, e.Name):
			name = "res"
		case callee.Is(syntax.Name) && isCompletion(e.In, callee.Text):
			name = callee.Text
		case handsOn(e):
			name = args[len(args)-1].Text
		}
	}
	if !e.In.IsParam(name) {
		return ""
	}
	return name
}

// isCompletion reports whether a name is that of a function's last parameter, and one that by custom is called once.
func isCompletion(in *effect.Summary, name string) bool {
	params := in.Func.Params
	return slices.Contains(callbackNames, name) && len(params) > 0 && params[len(params)-1].Name == name && !named(repeatWords, in.Func.Name)
}

// repeatWords names functions and calls whose callback hears of many things.
var repeatWords = phrase.List("on, off, once, subscribe*, watch*, listen*, each, every, observe*, walk*, visit*, traverse*, iterate*, bind, push, add, set, remove, register*, assert*, check*, validate*")

// handsOn reports whether a call is given the callback to complete.
func handsOn(e *effect.Effect) bool {
	args := e.Args()
	return len(args) > 1 && e.Dropped && !e.Is(effect.Log) && args[len(args)-1].Is(syntax.Name) && isCompletion(e.In, args[len(args)-1].Text) && !named(repeatWords, e.Name)
}

func answering(e *effect.Effect) string {
	if handsOn(e) {
		return say("hands it to %s", e)
	}
	return action(e)
}

// fallsThrough reports whether one answer is surely followed by another, on the path that gets to the first.
func fallsThrough(first, second *effect.Effect) bool {
	return first.Frame() == second.Frame() && first.Loop() == nil && first.Precedes(second) && !within(second.Node, first.Node) &&
		first.Scope.Within(second.Scope) && !leavesBetween(first, second)
}

// leavesBetween reports whether something after the first answer may end the function, or keep the second away.
func leavesBetween(first, second *effect.Effect) bool {
	return slices.ContainsFunc(first.In.Effects[first.Index+1:second.Index], func(e *effect.Effect) bool {
		replaces := e.Is(effect.Bind) && e.Scope == first.Scope && e.Scope != second.Scope
		return e.Frame() == first.Frame() && (replaces || e.Is(effect.Return, effect.Jump) && first.Precedes(e))
	})
}
