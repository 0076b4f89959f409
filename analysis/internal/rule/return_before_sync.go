package rule

import (
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
)

var (
	dirtyWords = phrase.List("dirty, unsynced, unflushed, need* sync, need* flush, pending sync, pending flush, must sync, modified")
	syncWords  = phrase.List("sync, fsync, flush, persist, commit, save")
)

func makesDurable(e *effect.Effect) bool {
	return e.Does(effect.Sync, effect.Flush, effect.Commit) || e.Is(effect.Call) && named(syncWords, e.Name)
}

var returnBeforeSync = rule{name: "return-before-sync", inspect: flagClearedEarly, compare: func(s *scan) []hazard {
	var found []hazard
	for _, p := range s.Pairs {
		for _, m := range s.matches[p] {
			// A call that syncs somewhere deep down is not there for that.
			syncs := m.After.Is(effect.Sync, effect.Flush, effect.Commit) || m.After.Does(effect.Sync, effect.Flush, effect.Commit) && named(syncWords, m.After.Name)
			if !syncs || m.After.OnError() || m.After.IsDeferred() {
				continue
			}
			skip := s.newlySkipped(m)
			if skip == nil || presence(skip.question) || skipsTheWrite(skip, m.After) {
				continue
			}
			h := hazard{
				weight: 66, places: skip.places(m.After), subjects: []string{m.After.Spelling()},
				title:  say("%s can now report success without %s", p.Head, code(m.After.Name)),
				detail: say("%s What was written by then is not yet safe from a crash.", skip.says(m.After)),
				trial:  say("write while %s, then kill the process; whatever was reported as saved must be there", when(skip.check)),
			}
			if m.After.Is(effect.Sync, effect.Flush, effect.Commit) {
				h.weight = 80
			}
			found = append(found, h)
			break
		}
	}
	return found
}}

// skipsTheWrite reports whether a new condition goes round the work as well as the sync, with nothing written before it.
func skipsTheWrite(k *skip, sync *effect.Effect) bool {
	line := k.check.Cond.Line
	if local := sync.In.Locals[sync.Subject.Root()]; sync.Is(effect.Sync) && local != nil && local.Declared != nil && local.Declared.Line > line &&
		sync.In.First(func(e *effect.Effect) bool { return e.Line() < line && e.Is(effect.Write, effect.Rename) }) == nil {
		// The file is not even open yet.
		return true
	}
	work := func(e *effect.Effect) bool {
		return e.IsCall() && !makesDurable(e) && significant(e) && !e.IsDeferred()
	}
	return sync.In.First(func(e *effect.Effect) bool { return work(e) && e.Line() <= line && gravity(e) >= 4 }) == nil &&
		sync.In.First(func(e *effect.Effect) bool { return work(e) && e.Line() > line && e.Index < sync.Index }) != nil
}

func flagClearedEarly(in *effect.Summary) []hazard {
	var found []hazard
	for _, cleared := range in.Of(effect.Store) {
		if cleared.Value.String() != "false" && cleared.Value.String() != "0" || !named(dirtyWords, cleared.Name) {
			continue
		}
		sync := in.First(func(e *effect.Effect) bool { return makesDurable(e) && cleared.Precedes(e) })
		if sync == nil || in.First(func(e *effect.Effect) bool { return makesDurable(e) && e.Precedes(cleared) }) != nil {
			continue
		}
		restored := in.First(func(e *effect.Effect) bool {
			return e.Is(effect.Store) && e.Target == cleared.Target && e.Index > sync.Index
		}) != nil
		risk := "If that fails, the next call finds nothing to do and reports success."
		if len(cleared.Held) > 0 && len(sync.Held) == 0 {
			risk = "The lock is released in between, so a second caller finds nothing to do and reports success while the first is still syncing."
		} else if restored {
			continue
		}
		found = append(found, hazard{
			key: cleared.Target, weight: 86, places: at(cleared, sync), subjects: []string{cleared.Subject.String(), sync.Spelling()},
			title:  say("%s can report success before the data is durable", in),
			detail: say("It %s before it %s. %s", action(cleared), action(sync), risk),
			trial:  say("hold up or fail %s, call %s again, then crash; whatever the second call reported as saved must be there", code(sync.Name), in),
		})
	}
	return found
}
