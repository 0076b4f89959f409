package store

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/analysis/internal/rule/code"
	"github.com/org/dtplan-action/analysis/internal/rule/hazard"
	"github.com/org/dtplan-action/internal/syntax"
)

var (
	dirtyWords = phrase.List("dirty, unsynced, unflushed, need* sync, need* flush, pending sync, pending flush, must sync, changed, modified")
	syncWords  = phrase.List("sync, fsync, flush")
)

func syncs(e *effect.Effect) bool {
	return e.Is(effect.Sync, effect.Flush) || e.Is(effect.Call) && code.Named(syncWords, e.Name)
}

// CleanBeforeSync finds a dirty flag that is cleared ahead of the sync that it stands for.
func CleanBeforeSync(in *effect.Summary) []*hazard.Hazard {
	var found []*hazard.Hazard
	for _, cleared := range in.Of(effect.Store) {
		if value := code.Literal(cleared.Value); value != "false" && value != "0" || !code.Named(dirtyWords, cleared.Name) {
			continue
		}
		sync := in.First(syncs)
		if sync == nil || !cleared.Precedes(sync) {
			continue
		}
		h := hazard.New(cleared.Target, cleared.Subject.String(), sync.Spelling()).At("cleared", cleared).At("sync", sync)
		restored := in.Has(func(e *effect.Effect) bool {
			return e.Is(effect.Store) && e.Target == cleared.Target && e.Index > sync.Index
		})
		if len(cleared.Held) > 0 && len(sync.Held) == 0 {
			found = append(found, h.As("unlocked"))
		} else if !restored {
			found = append(found, h.As("flag"))
		}
	}
	return found
}

// SyncSkipped finds a new way to return success that goes round a sync or a flush, and round none of the writing.
func SyncSkipped(c *change.Change) []*hazard.Hazard {
	var found []*hazard.Hazard
	for _, d := range change.Diff(c, code.Conditions) {
		if len(d.Removed) > 0 {
			continue
		}
		for _, m := range c.Matches(d.Pair) {
			sync := m.After
			if !syncs(sync) || sync.OnError() || atomsOn(sync) <= atomsOn(m.Before) {
				continue
			}
			// A name alone may be that of anything which is flushed, unless the function is there to sync.
			if !strings.EqualFold(sync.In.Func.Name, "sync") && !sync.Does(effect.Sync, effect.Flush) {
				continue
			}
			if exit, atom := newExit(sync, d.Added); exit != nil {
				h := hazard.New(change.Key(sync), sync.Spelling()).At("exit", exit).At("sync", sync)
				found = append(found, h.On("condition", sync.In, atom))
				break
			}
		}
	}
	return found
}

// newExit returns a return without an error that one of the added conditions leads to, with only checks between it and a sync.
func newExit(sync *effect.Effect, added []*syntax.Node) (*effect.Effect, *syntax.Node) {
	for _, exit := range slices.Backward(sync.In.Effects[:sync.Index]) {
		if exit.Is(effect.Acquire) || !syncs(exit) && code.ChangesState(exit) {
			break
		}
		if !exit.Is(effect.Return) || exit.Outcome != effect.Success || exit.Frame() != sync.Frame() || exit.Scope == nil {
			continue
		}
		for _, atom := range added {
			if exit.Scope.Node.Kid(1).Holds(atom) && !code.TestsPresence(atom) && !code.Named(dirtyWords, atom.String()) {
				return exit, atom
			}
		}
	}
	return nil, nil
}

func atomsOn(e *effect.Effect) int {
	n := 0
	for _, check := range e.Checks {
		for _, atom := range change.Atoms(check.Cond) {
			if !atom.Is(syntax.Literal) {
				n += len(change.Atoms(e.In.Resolve(atom)))
			}
		}
	}
	return n
}
