package rule

import (
	"regexp"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

// untimedCall matches the HTTP calls that wait for ever unless they are told otherwise.
var untimedCall = regexp.MustCompile(`^(net/http\.(DefaultClient\.)?(Get|Head|Post|PostForm)|requests\.(get|head|put|post|patch|delete|request)|urllib\.request\.urlopen|.*\bHttpClient\.send)$`)

var noDeadline = rule{name: "no-deadline", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, e := range in.Of(effect.Remote, effect.RemoteWrite) {
		if !untimedCall.MatchString(e.Qualified) || speaksOfTimeouts(e) || !stateful(in.Package) {
			continue
		}
		h := hazard{
			key: e.Qualified, weight: 56, places: at(e), subjects: []string{e.Spelling()},
			title:  say("A server that stalls can hang %s for good", in),
			detail: say("It %s, which has no time limit unless it is given one.", action(e)),
			trial:  say("let the server accept the request and never answer; %s must fail in time", in),
		}
		if caller := holdsWhileCalling(in); caller != nil {
			h.weight, h.places = 70, at(e, caller)
			h.detail += say(" %s holds %s meanwhile %s.", caller.In, lockOf(surely(caller)[0]), cite(caller))
		}
		found = append(found, h)
	}
	return found
}}

// speaksOfTimeouts reports whether a call may get a time limit: from its function, or among options that are passed on.
func speaksOfTimeouts(call *effect.Effect) bool {
	for n := range call.In.Func.Body.All() {
		if strings.Contains(strings.ToLower(n.Text), "timeout") {
			return true
		}
	}
	spelled := call.Node.String()
	given := call.In.Func.File.Language == syntax.Java && !call.In.Resolve(call.Node.Kid(1)).Is(syntax.Call)
	return given || strings.Contains(spelled, "kw") || strings.Contains(spelled, "opt") || strings.Contains(spelled, "args")
}
