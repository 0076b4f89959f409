package model

import (
	"fmt"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/report"
)

// reliance is something that code of a certain shape takes for granted.
type reliance struct {
	category string
	// find returns the effect that shows it, or nil.
	find func(*effect.Summary) *effect.Effect
	// text is completed with the function and the call.
	text string
	// stated holds the words of a claim that would settle it.
	stated phrase.Set
}

var expiryWords = phrase.List(`expir*, lease*, ttl`)

var reliances = []reliance{
	{"safety", expiryByClock, "%s judges expiry by %s, and so relies on a bound on clock drift and pauses.", phrase.List(`clock*, skew, drift`)},
	{"idempotency", repeatedWrite, "%s may repeat %s, and so relies on the other side to ignore a duplicate.", phrase.List(`idempot*, duplicat*, dedup*, twice, at least once, exactly once`)},
	{"durability", has(effect.Rename), "%s relies on %s being atomic, and on the new name surviving a crash.", phrase.List(`crash*, power, durab*, renam*`)},
	{"durability", has(effect.Ack), "%s relies on a message being delivered again if it stops before %s.", phrase.List(`at least once, at most once, redeliver*, exactly once`)},
	{"isolation", has(effect.Begin), "%s relies on the isolation level that %s gets.", phrase.List(`isolation, serializab*, read committed, repeatable read`)},
	{"safety", has(effect.CacheWrite), "%s relies on readers tolerating what %s stores, for as long as it stays.", phrase.List(`stale, invalidat*, cache*`)},
	{"ordering", has(effect.Publish), "%s relies on its consumers coping with the order in which %s delivers.", phrase.List(`order, ordered, ordering, fifo`)},
}

// Missing lists what the functions rely on that none of the stated claims speaks of, once for each kind.
func Missing(funcs []*effect.Summary, claims []report.Claim) []report.MissingClaim {
	var stated [][]string
	for _, c := range claims {
		if !c.Inferred {
			stated = append(stated, phrase.Words(c.Text))
		}
	}
	var missing []report.MissingClaim
	for _, r := range reliances {
		if slices.ContainsFunc(stated, r.stated.In) {
			continue
		}
		var seen []sighting
		for _, s := range funcs {
			if e := r.find(s); e != nil {
				seen = append(seen, sighting{text: fmt.Sprintf(r.text, report.Code(s.Func.FullName()), callOf(e)), line: e.Line(), in: s})
			}
		}
		for _, found := range spread(seen, 1) {
			missing = append(missing, report.MissingClaim{ID: fmt.Sprintf("M%d", len(missing)+1), Category: r.category, Text: found.text, Source: found.place()})
		}
	}
	return missing
}

func has(kind effect.Kind) func(*effect.Summary) *effect.Effect {
	return func(s *effect.Summary) *effect.Effect {
		return s.First(func(e *effect.Effect) bool { return e.Kind == kind })
	}
}

func expiryByClock(s *effect.Summary) *effect.Effect {
	clock := has(effect.Clock)(s)
	if clock == nil || s.First(func(e *effect.Effect) bool {
		return e.Kind == effect.Guard && expiryWords.In(phrase.Words(e.Node.String()))
	}) == nil {
		return nil
	}
	return clock
}

func repeatedWrite(s *effect.Summary) *effect.Effect {
	write := s.First(func(e *effect.Effect) bool { return e.Is(effect.RemoteWrite, effect.Publish) && e.Loop() != nil })
	if write == nil || retrying(s) == nil {
		return nil
	}
	return write
}
