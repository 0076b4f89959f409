package rule

import (
	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
)

var sendUnderLock = rule{name: "send-under-lock", callers: true, inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, e := range in.Effects {
		for _, hold := range surely(e) {
			chain := e.Reach(2, blocks)
			if chain == nil || !stillHeld(chain, hold.Lock()) || hold.Taken.Fresh || chain[len(chain)-1].Fresh && chain[len(chain)-1].Is(effect.Send) {
				continue
			}
			wait, other := chain[len(chain)-1], rival(hold)
			h := hazard{
				key: hold.Lock() + " " + change.Key(wait), weight: 88 - 8*len(chain), places: at(e, wait, other),
				title:    say("A slow sender can now stall everything that needs %s", lockOf(hold)),
				detail:   say("%s %s while holding %s.%s", in, through(chain), lockOf(hold), needsToo(other)),
				trial:    say("stall the other end of %s while eight callers run %s; every other call must return", wait.Subject, in),
				subjects: []string{lockOf(hold).String(), wait.Subject.String()}, before: unlockedBefore(e, hold.Lock()),
			}
			if wait.Is(effect.Send) {
				h.title = say("A slow receiver can now stall everything that needs %s", lockOf(hold))
			} else if wait.Is(effect.Wait) {
				h.title = say("%s can now deadlock with the work that it waits for", in)
			}
			// A channel that came with a request is mostly one for a single reply, with room for it.
			reply := wait.Is(effect.Send) && capacity(wait) == "" && wait.Target == "" && wait.Loop() == nil
			if hold.Taken.Target == "" || other == nil && hold.Shared() || wait.Select != nil || reply {
				h.weight -= 20
			}
			found = append(found, h)
		}
	}
	return found
}}
