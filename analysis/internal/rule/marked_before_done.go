package rule

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var seenWords = phrase.List("seen, processed, dedup*, handled, delivered, idempot*, completed, applied, sent, done")

func marks(e *effect.Effect) bool {
	if e.Is(effect.Store) {
		return e.Way == effect.Insert && e.Target != "" && named(seenWords, e.Name)
	}
	name := strings.ToLower(strings.ReplaceAll(e.Name, "_", ""))
	return e.IsCall() && (strings.HasPrefix(name, "mark") && named(seenWords, e.Name) ||
		slices.Contains([]string{"setnx", "sadd", "set", "add", "put", "store", "loadorstore"}, name) && named(seenWords, e.Node.String()))
}

var markedBeforeDone = rule{name: "marked-before-done", inspect: func(in *effect.Summary) []hazard {
	mark := in.First(marks)
	if mark == nil || in.First(func(e *effect.Effect) bool { return works(e) && e != mark && !marks(e) && e.Precedes(mark) }) != nil {
		return nil
	}
	work := in.First(func(e *effect.Effect) bool { return mark.Precedes(e) && works(e) && !marks(e) && canFail(e) })
	undone := in.First(func(e *effect.Effect) bool {
		return e.Index > mark.Index && (e.Way == effect.Delete && e.Target == mark.Target || e.IsCall() && (e.OnError() || e.IsDeferred()) && named(undoWords, e.Name))
	})
	checked := in.First(func(e *effect.Effect) bool { return e.Is(effect.Guard) && mentions(seenWords, in, e.Node) })
	if work == nil || undone != nil || checked == nil || !stateful(in.Package) {
		return nil
	}
	return []hazard{{
		key: mark.Name, weight: 84, places: at(mark, work, checked), subjects: []string{mark.Spelling(), work.Spelling()},
		title:  say("A request that fails once in %s is now skipped for good", in),
		detail: say("It %s before it %s, and does not undo that on failure. The retry stops at the check for duplicates %s.", action(mark), action(work), cite(checked)),
		trial:  say("fail %s once, then deliver the request again; it must take effect exactly once", code(work.Name)),
	}}
}}

var undoWords = phrase.List("del, delete, remove, srem, unmark, forget, rollback, release, clear, discard, pop")

// canFail reports whether a call's failure reaches its function.
func canFail(e *effect.Effect) bool {
	if e.In.Func.File.Language != syntax.Go {
		return true
	}
	return !e.Dropped && (e.Results == nil || effect.IsError(e.Results.Kid(len(e.Results.Kids)-1)))
}
