package rule

import (
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var strandedSender = rule{name: "stranded-sender", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, send := range in.Of(effect.Send) {
		frame := send.Scope.Inner(effect.Detached)
		if frame == nil || send.Select != nil || !send.Subject.Is(syntax.Name) || capacity(send) != "0" || handedOn(in, send.Subject.Text) {
			continue
		}
		receives := in.Where(func(e *effect.Effect) bool { return e.Is(effect.Receive) && e.Subject.String() == send.Subject.Text })
		if len(receives) != 1 || receives[0].Select == nil || receives[0].Scope.Within(frame) || ranged(in, send.Subject.Text) {
			continue
		}
		exit := in.First(func(e *effect.Effect) bool {
			return e.Is(effect.Return) && e.Scope != nil && e.Scope.Node == receives[0].Select && e.Scope != receives[0].Scope
		})
		if exit != nil {
			found = append(found, hazard{
				key: "send", weight: 82, places: at(send, exit), subjects: []string{send.Subject.Text},
				title:  say("%s leaves a goroutine behind each time it gives up", in),
				detail: say("The goroutine %s, which has no buffer. The only receive is in a select, and another arm of that returns %s, so the send then waits for good.", action(send), cite(exit)),
				trial:  say("make %s return by that other arm a hundred times; no goroutine may be left", in),
			})
		}
	}
	return found
}}

// handedOn reports whether a local is given to a call, stored or returned, so that others may use it.
func handedOn(in *effect.Summary, name string) bool {
	for n := range in.Func.Body.All() {
		for i, kid := range n.Kids {
			given := n.Is(syntax.Call) && i > 0 && n.Last() != "close" && n.Last() != "len" || n.Is(syntax.Return) || n.Is(syntax.New) || (n.Is(syntax.Pair) || n.Is(syntax.Send)) && i == 1
			if given && kid.Is(syntax.Name) && kid.Text == name {
				return true
			}
			if n.Is(syntax.Assign) && i == 1 && kid.Kid(0).Is(syntax.Name) && kid.Kid(0).Text == name {
				return true
			}
		}
	}
	return false
}

// ranged reports whether a loop runs over a local.
func ranged(in *effect.Summary, name string) bool { return loopOver(in.Func.Body, name) != nil }

func loopOver(code *syntax.Node, name string) *syntax.Node {
	for n := range code.All() {
		if n.Is(syntax.Range) && n.Kid(1).String() == name {
			return n
		}
	}
	return nil
}
