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
	ackName     = regexp.MustCompile(`^_*(?i:ack|acknowledge|basic_?ack|ack_?(message|msg)s?|mark_?(message|offset)|commit_?(offsets?|messages?)|delete_?message)$`)
	workWords   = phrase.List("handle*, process*, save, store, persist, insert, apply, write, put, append, upsert, execute, deliver, forward")
	successCode = regexp.MustCompile(`^(20[0124]|Status(OK|Created|Accepted|NoContent))$`)
)

func acknowledges(e *effect.Effect) bool {
	return e.Is(effect.Ack) || e.Is(effect.Call) && (ackName.MatchString(e.Name) || e.Name == "WriteHeader" && successCode.MatchString(e.Node.Kid(1).Last()+literal(e.Node.Kid(1))))
}

func literal(n *syntax.Node) string {
	if n.Is(syntax.Literal) {
		return n.Text
	}
	return ""
}

// saves reports whether e changes something outside the process.
func saves(e *effect.Effect) bool {
	outside := func(x *effect.Effect) bool {
		return x.Is(effect.Write, effect.Sync, effect.Commit, effect.Publish, effect.RemoteWrite) || writesRows(x)
	}
	return outside(e) || slices.ContainsFunc(e.Wraps(), outside)
}

// works reports whether e saves, or goes by the name of doing the work that a message asks for.
func works(e *effect.Effect) bool {
	return !acknowledges(e) && (saves(e) || e.Is(effect.Call, effect.Callback) && named(workWords, e.Name) &&
		!strings.HasPrefix(e.Name, "Write") && !effect.IsError(e.Node) && !named(cacheWords, e.Spelling()))
}

var ackBeforeWrite = rule{name: "ack-before-write", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, ack := range in.Where(acknowledges) {
		if ack.OnError() || ack.IsDeferred() || in.First(func(e *effect.Effect) bool { return works(e) && e.Precedes(ack) && !e.Later() }) != nil {
			continue
		}
		work := in.First(func(e *effect.Effect) bool {
			background := e.Scope.Inner(effect.Detached)
			return works(e) && (ack.Precedes(e) || background != nil && !ack.Scope.Within(background) && ack.Scope == background.Parent)
		})
		if work == nil {
			continue
		}
		h := hazard{
			key: ack.Name, weight: 72, places: at(ack, work), subjects: []string{ack.Spelling(), work.Spelling()},
			title:  say("%s can now lose what it has acknowledged", in),
			detail: say("It %s before it %s. After a crash or an error in between, the sender will not try again.", action(ack), action(work)),
			trial:  say("fail or crash at %s; whatever was acknowledged must have been saved", code(work.Name)),
		}
		if work.Later() {
			h.detail = say("It %s in the background, and %s without waiting for that. After a crash or an error, the sender will not try again.", action(work), action(ack))
		}
		if saves(work) {
			h.weight = 90
		}
		found = append(found, h)
	}
	return found
}}
