package rule

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var (
	keyWords        = phrase.List("idempot*, dedup*, request id, nonce, message id, msg id")
	retryingWrapper = regexp.MustCompile(`(?i)retry|retries|backoff`)
)

// retried returns the line of the loop, call or decorator that repeats e after a failure, and its scope.
func retried(e *effect.Effect) (line int, scope *effect.Scope) {
	for s := e.Scope; s != nil; s = s.Parent {
		switch s.Kind {
		case effect.Loop:
			header := s.Node.Kid(0).String() + " " + s.Node.Kid(1).String()
			counted := s.Node.Is(syntax.Loop) || s.Node.Kid(1).Is(syntax.Literal) || s.Node.Kid(1).Last() == "range" || rounds(s.Node) != nil
			if counted && (named(retryWords, header) || e.Loop() == s && repeatsOnFailure(e)) {
				return s.Node.Line, s
			}
		case effect.Handed:
			if e.In.First(func(x *effect.Effect) bool {
				return slices.Contains(x.Args(), s.Node) && retryingWrapper.MatchString(x.Spelling())
			}) != nil {
				return s.Node.Line, s
			}
		}
	}
	if slices.ContainsFunc(e.In.Func.Attributes, retryingWrapper.MatchString) {
		return e.In.Func.Line, nil
	}
	return 0, nil
}

var retryNotIdempotent = rule{name: "retry-not-idempotent", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, e := range in.Effects {
		if !e.IsCall() {
			continue
		}
		line, scope := retried(e)
		if line == 0 {
			continue
		}
		h := hazard{key: e.Name, places: []place{at(e)[0], {in, line}}, subjects: []string{e.Spelling()},
			title: say("A retry in %s can now take effect twice", in),
			trial: say("let the first attempt take effect and lose its reply; after %s returns, the effect must be there once", in)}
		chain := e.Reach(2, func(x *effect.Effect) bool {
			return x.Is(effect.RemoteWrite) || x.Statement != nil && !x.Statement.Repeatable()
		})
		switch {
		case e.Is(effect.Random) && becomesKey(e):
			h.weight = 88
			h.detail = say("Each attempt (%s) gets a key of its own from %s, so the other side cannot tell a retry from a new request.", place{in, line}, e)
		case chain != nil && !hasKey(in) && !hasKey(chain[len(chain)-1].In) &&
			in.First(func(x *effect.Effect) bool { return x.Does(effect.Begin) && x.Scope.Within(scope) }) == nil:
			h.weight = 86 - 8*len(chain)
			h.detail = say("%s %s, and does so again after an error (%s). An attempt whose reply was lost has already taken effect, and nothing here identifies the request.", in, through(chain), place{in, line})
		default:
			continue
		}
		found = append(found, h)
	}
	return found
}}

func hasKey(in *effect.Summary) bool {
	for n := range in.Func.Body.All() {
		if n.Text != "" && named(keyWords, n.Text) {
			return true
		}
	}
	return false
}

// becomesKey reports whether a random value goes into something that identifies the request.
func becomesKey(random *effect.Effect) bool {
	in := random.In
	for n := range in.Func.Body.All() {
		var label string
		switch {
		case n.Is(syntax.Assign), n.Is(syntax.Pair):
			label = n.Kid(0).String()
		case n.Is(syntax.Call) && n.Kid(1).Is(syntax.String):
			label = n.Kid(1).Text
		}
		if named(keyWords, label) && !strings.Contains(strings.ToLower(label), "request") && slices.Contains(in.Sources(n), random.Node) {
			return true
		}
	}
	return false
}
