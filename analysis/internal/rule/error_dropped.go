package rule

import (
	"regexp"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var errorDropped = rule{name: "error-dropped", inspect: uncheckedSaves, compare: func(s *scan) []hazard {
	var found []hazard
	for _, p := range s.Pairs {
		for _, m := range s.matches[p] {
			if !m.After.IsCall() || !significant(m.After) || m.After.Does(effect.Release) && m.After.OnError() || !stopsOnFailure(m.Before) || !ignoresFailure(m.After) || ignoresFailure(m.Before) {
				continue
			}
			if m.After.Spelling() != m.Before.Spelling() && stillCalled(p, m.Before.Node) {
				// It only shares its name with the earlier call, which is still there.
				continue
			}
			if m.After.Loop() != nil && m.Before.Loop() == nil {
				// It is now retried, and the failure is raised after the loop.
				continue
			}
			if throws(p.Head) && (m.After.Frame() != nil || catchesOneKind(m.After)) {
				// What a callback throws never reached the caller, and other kinds of failure still do.
				continue
			}
			h := hazard{
				weight: graded(p, 10), places: at(m.After, m.Before), subjects: []string{m.After.Spelling()},
				title:  say("%s now goes on as if a failed %s had worked", p.Head, code(m.After.Name)),
				detail: say("A failure of %s used to end the function with an error. Now it does not.", m.After),
				trial:  say("make %s fail; %s must not report success for work that was not done", code(m.After.Name), p.Head),
			}
			if saves(m.After) {
				h.weight = 84
			}
			found = append(found, h)
		}
	}
	return found
}}

// handler returns the branch that runs when a call fails, or nil.
func handler(call *effect.Effect) *syntax.Node {
	var found *syntax.Node
	for n := range call.In.Func.Body.All() {
		if n.Is(syntax.Try) && len(n.Kids) > 2 && within(n.Kid(0), call.Node) {
			found = n.Kid(len(n.Kids) - 1).Kid(1)
		}
	}
	if call.Results == nil || found != nil {
		return found
	}
	for _, e := range call.In.Effects[call.Index+1:] {
		if e.Scope != call.Scope && e.Scope != nil && e.Scope.OnError && e.Scope.Parent == call.Scope {
			return e.Scope.Body
		}
		if e.IsCall() {
			break
		}
	}
	return nil
}

var (
	errorClass = regexp.MustCompile(`^[A-Z]`)
	anyError   = regexp.MustCompile(`^((Base|Runtime|IO|OS)?(Exception|Error)|Throwable)$`)
)

// catchesOneKind reports whether the last handler around a call names a particular error.
func catchesOneKind(call *effect.Effect) bool {
	branch := handler(call)
	for n := range call.In.Func.Body.All() {
		if n.Is(syntax.Case) && n.Kid(1) == branch {
			for part := range n.Kid(0).All() {
				if (part.Is(syntax.Name) || part.Is(syntax.Field)) && errorClass.MatchString(part.Text) && !anyError.MatchString(part.Text) {
					return true
				}
			}
		}
	}
	return false
}

func throws(in *effect.Summary) bool {
	return in.Func.File.Language != syntax.Go && in.Func.File.Language != syntax.Rust
}

func stopsOnFailure(call *effect.Effect) bool {
	branch := handler(call)
	if call.Dropped && !throws(call.In) {
		return false
	}
	if branch == nil && throws(call.In) {
		return true
	}
	return call.In.First(func(e *effect.Effect) bool {
		return e.Is(effect.Return) && (e.Outcome == effect.Failure && within(branch, e.Node) || e.Node.Kind != syntax.Block && within(e.Node, call.Node) && returnsError(call))
	}) != nil
}

func returnsError(call *effect.Effect) bool {
	results := call.In.Func.Results
	return len(results) > 0 && (results[len(results)-1].Type == "error" || strings.Contains(results[0].Type, "Result"))
}

func ignoresFailure(call *effect.Effect) bool {
	if branch := handler(call); branch != nil {
		return change.Inert(branch)
	}
	return call.Dropped && !throws(call.In) && !call.Later() && (call.Callee == nil || len(call.Callee.Results) > 0)
}

func uncheckedSaves(in *effect.Summary) []hazard {
	var found []hazard
	for _, e := range in.Effects {
		// In Rust, a result that can fail is dropped by name.
		if e.Dropped && !throws(in) && (in.Func.File.Language != syntax.Rust || e.Results != nil) && (e.Is(effect.Sync, effect.Commit) || writesRows(e)) && !e.OnError() && e.Frame() == nil && returnsError(e) && e.Callee == nil && !effect.IsLog(e.Node) {
			found = append(found, hazard{
				key: e.Name, weight: 72, places: at(e), subjects: []string{e.Spelling()}, surface: "persistence",
				title:  say("%s reports success even when %s fails", in, code(e.Name)),
				detail: say("It returns an error, but drops that of %s.", e),
				trial:  say("make %s fail; %s must fail too", code(e.Name), in),
			})
		}
	}
	return found
}
