package store

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/rule/code"
	"github.com/org/dtplan-action/analysis/internal/rule/hazard"
	"github.com/org/dtplan-action/internal/syntax"
)

// EvictionUnseen finds the first removal of single entries from a cache, where one reader reloads what is missing and
// another takes a missing entry for an answer.
func EvictionUnseen(c *change.Change) []*hazard.Hazard {
	var found []*hazard.Hazard
	for _, p := range c.Pairs {
		if p.Head == nil {
			continue
		}
		pkg := p.Head.Package
		for _, eviction := range p.Head.Where(evicts) {
			if slices.ContainsFunc(c.Base.Package(pkg.Dir, pkg.Language).Uses(eviction.Target), evicts) {
				continue
			}
			uses := code.Some(pkg.Uses(eviction.Target))
			reload := code.First(uses, func(e *effect.Effect) bool {
				return e.Is(effect.Store) && e.Way == effect.Insert && code.Named(cacheWords, e.Name, e.In.Func.Name)
			})
			reader := code.First(uses, func(e *effect.Effect) bool { return c.PairOf(e.In) == nil && decidesOnEntry(e) })
			if reload != nil && reader != nil {
				h := hazard.New(eviction.Target, eviction.Subject.String())
				found = append(found, h.At("eviction", eviction).At("reload", reload).At("reader", reader))
			}
		}
	}
	return found
}

func evicts(e *effect.Effect) bool {
	return e.Is(effect.Store) && e.Way == effect.Delete && e.Target != ""
}

// decidesOnEntry reports whether a read is of a member of an entry, in a condition of a function that puts none in.
func decidesOnEntry(read *effect.Effect) bool {
	if !read.Is(effect.Read) || read.In.Has(func(e *effect.Effect) bool { return e.Is(effect.Store) && e.Target == read.Target }) {
		return false
	}
	member := func(n *syntax.Node) bool {
		return n.Is(syntax.Field) && n.Kid(0).Is(syntax.Index) && n.Kid(0).Kid(0) == read.Node
	}
	return read.In.Has(func(e *effect.Effect) bool { return e.Is(effect.Guard) && e.Node.Find(member) != nil })
}
