package rule

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var writeUnderReadLock = rule{name: "write-under-read-lock", callers: true, inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, e := range in.Effects {
		if len(e.Held) == 0 || slices.ContainsFunc(e.Held, func(h effect.Hold) bool { return h.Maybe || !h.Shared() }) || in.Func.File.Language == syntax.Rust {
			continue
		}
		hold := e.Held[len(e.Held)-1]
		chain := e.Reach(1, func(x *effect.Effect) bool {
			field := x.In.Package.Field(x.Target)
			return x.Is(effect.Store) && !x.Atomic && !x.Fresh && field != nil && !selfGuarding.MatchString(field.Type) &&
				owner(x.Target) == owner(hold.Lock()) && (x == e || len(x.Held) == 0 && x.Frame() == nil && x.Subject.Root() == x.In.Func.Self)
		})
		if chain == nil || e.Subject.Root() != lockOf(hold).Root() || !stillHeld(chain, hold.Lock()) {
			continue
		}
		write := chain[len(chain)-1]
		detail := say("%s %s while it holds only the read lock %s, which other readers share.", in, through(chain), cite(hold.Taken))
		if write.Way == effect.InPlace && write.Node.Is(syntax.Call) {
			detail += " Sorting writes in place."
		}
		found = append(found, hazard{
			key: write.Target, weight: 98 - 8*len(chain), places: at(e, write, hold.Taken), detail: detail,
			title:    say("%s now changes %s under a read lock", in, code(write.Name)),
			trial:    say("call %s from eight threads at once, under the race detector", in),
			subjects: []string{write.Subject.String(), lockOf(hold).String()},
		})
	}
	return found
}}
