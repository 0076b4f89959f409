// Package delivery holds the rules about acknowledgements, replies and retries.
package delivery

import (
	"regexp"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/analysis/internal/rule/code"
	"github.com/org/dtplan-action/analysis/internal/rule/hazard"
)

var (
	ackName = regexp.MustCompile(`^_*(?i:ack|acknowledge|basic_?ack|ack_?(message|msg)s?|mark_?(message|offset)|` +
		`commit_?(offsets?|messages?)|delete_?message)$`)
	workWords = phrase.List("handle*, process*, save, store, persist, insert, upsert")
)

func acknowledges(e *effect.Effect) bool {
	return e.Is(effect.Ack) || e.Is(effect.Call) && ackName.MatchString(e.Name)
}

// works reports whether e saves, or goes by the name of doing the work that a message asks for.
func works(e *effect.Effect) bool {
	if acknowledges(e) || effect.IsError(e.Node) {
		return false
	}
	return code.Saves(e) || e.Is(effect.Call, effect.Callback) && code.Named(workWords, e.Name)
}

// AckBeforeWrite finds a message that is acknowledged before its work is done.
func AckBeforeWrite(in *effect.Summary) []*hazard.Hazard {
	var found []*hazard.Hazard
	for _, ack := range in.Where(acknowledges) {
		if ack.OnError() || ack.IsDeferred() || in.Has(func(e *effect.Effect) bool { return e.Precedes(ack) && !e.Later() && works(e) }) {
			continue
		}
		work := in.First(func(e *effect.Effect) bool { return (ack.Precedes(e) || startedBeside(ack, e)) && works(e) })
		if work == nil {
			continue
		}
		h := hazard.New(ack.Name, ack.Spelling(), work.Spelling()).At("ack", ack).At("work", work)
		if work.Later() {
			h.As("background")
		} else if !code.Saves(work) {
			h.As("by-name")
		}
		found = append(found, h)
	}
	return found
}

// startedBeside reports whether e runs on a thread that the block of an acknowledgement starts.
func startedBeside(ack, e *effect.Effect) bool {
	background := e.Scope.Inner(effect.Detached)
	return background != nil && ack.Scope == background.Parent
}
