package rule

import (
	"regexp"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
)

var replyWords = phrase.List("reply, respond, response, notify, publish, emit, send, ack, nack, broadcast, signal, wake*, resolve, reject, progress, dispatch, deliver")

// recycles matches calls that only fetch or give back the object that a reply is made in.
var recycles = regexp.MustCompile(`^_*(?i:release|free|recycle|reset|acquire)`)

func tells(e *effect.Effect) bool {
	return e.Is(effect.Send, effect.Ack, effect.Publish, effect.Signal) || e.Is(effect.Call) && e.Dropped && named(replyWords, e.Name) && !named(logWords, e.Name) && !recycles.MatchString(e.Name)
}

var replySkipped = rule{name: "reply-skipped", compare: func(s *scan) []hazard {
	var found []hazard
	for _, p := range s.Pairs {
		for _, m := range s.matches[p] {
			// What is never started is not waited for either.
			if !tells(m.After) || m.After.Name == "Done" {
				continue
			}
			h := hazard{subjects: []string{m.After.Spelling()}}
			if skip := s.newlySkipped(m); skip != nil && !presence(skip.question) {
				h.weight, h.places = 58, skip.places(m.After)
				h.title, h.detail = say("Whoever waits to hear from %s may now hear nothing", p.Head), skip.says(m.After)
				if waiter, _ := dependent(m.After, p.Head); waiter != nil && m.After.Is(effect.Send, effect.Signal) {
					h.places, h.title = append(h.places, at(waiter)...), say("%s may now hear nothing from %s", waiter.In, p.Head)
					h.detail += say(" %s %s.", s.noting(waiter.In), action(waiter))
				} else if m.After.Is(effect.Call) || m.After.Is(effect.Signal) && len(m.After.Args()) > 0 && m.After.Name != "close" {
					// Only its name says that anyone waits for this call.
					h.weight, h.title = graded(p, 3), say("%s can now finish without calling %s", p.Head, code(m.After.Name))
				}
				h.trial = say("run %s while %s; whoever waits for the result must still get one", p.Head, when(skip.check))
			} else if m.After.Is(effect.Send) && hasDefault(m.After) && !hasDefault(m.Before) && !strings.HasPrefix(m.After.Value.String(), "struct{}") {
				h.weight, h.places = 78, at(m.After)
				h.title = say("%s now drops what it sends when the receiver is behind", p.Head)
				h.detail = say("The send on %s used to wait. It now has a default arm, which is taken whenever the channel is full.", m.After)
				h.trial = "pause the receiver and send more than the buffer holds; each item must arrive or be reported as lost"
			} else {
				continue
			}
			if m.After.Is(effect.Signal) {
				h.surface = "concurrency"
			}
			found = append(found, h)
			break
		}
	}
	return found
}}
