package rule

import (
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
)

var limiterWords = phrase.List("limiter*, ratelimit*, rate limit*, throttl*, semaphore, sem, quota*, bucket, slots, admission")

func limits(e *effect.Effect) string {
	asks := e.Is(effect.Send) || e.IsCall() && named(phrase.List("allow*, wait*, acquire, take, reserve, admit, check, try, consume"), e.Name)
	if e.Is(effect.Limit) || asks && named(limiterWords, e.Spelling()) {
		return "limit"
	}
	return ""
}

var limitBypassed = rule{name: "limit-bypassed", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	work := func(e *effect.Effect) bool {
		return limits(e) == "" && !e.Is(effect.Store) && (e.Does(effect.Network...) || e.Does(effect.Send) || works(e))
	}
	for _, b := range breaches(in, 1, work, limits) {
		if b.kept.Precedes(b.sibling) {
			found = append(found, hazard{
				key: deed(b.deed), weight: 70 + 6*min(b.support, 3), places: b.places(), subjects: b.subjects(),
				title:  say("Work that comes through %s is not limited", in),
				detail: say("It %s. Before %s does so, it %s%s.", action(b.deed), b.sibling.In, action(b.kept), asDo(b.support-1, "do the same")),
				trial:  say("flood %s from one caller; a second caller of %s must still be served", in, b.sibling.In),
			})
		}
	}
	return found
}}
