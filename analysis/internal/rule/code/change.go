package code

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

// WritesRows reports whether an effect is a statement that changes a database.
func WritesRows(e *effect.Effect) bool {
	if e.Statement != nil {
		return e.Statement.Writes()
	}
	return e.Is(effect.Query) && strings.HasPrefix(e.Name, "Exec")
}

// Saves reports whether an effect, or what it calls, changes something outside the process.
func Saves(e *effect.Effect) bool {
	outside := func(x *effect.Effect) bool {
		return x.Is(effect.Write, effect.Sync, effect.Commit, effect.Publish, effect.RemoteWrite) || WritesRows(x)
	}
	return outside(e) || slices.ContainsFunc(e.Wraps(), outside)
}

var (
	statisticWords = phrase.List("stats, statistic*, metric*, hits, misses, elapsed, latency")
	commandVerb    = regexp.MustCompile(`^_*(?i:save|store|persist|insert|upsert|update|delete|put|enqueue|requeue|publish|send|commit|` +
		`mark|revoke|grant|schedule|submit|dispatch|apply|claim|elect)([A-Z_]|$)`)
)

// ChangesState reports whether an effect, or what it calls, changes something that other threads or processes can see.
func ChangesState(e *effect.Effect) bool {
	return Saves(e) || e.Reach(2, func(x *effect.Effect) bool {
		if x.Is(effect.Store) {
			return x.Target != "" && !x.Fresh && !Named(statisticWords, x.Subject.String())
		}
		return x.Is(effect.Send, effect.Spawn, effect.Ack) || x.Is(effect.Call) && commandVerb.MatchString(x.Name)
	}) != nil
}

// GainedCalls returns the calls of a changed function whose names its earlier version did not call. Any of them may do
// what the function seems to have lost.
func GainedCalls(c *change.Change, p *change.Pair) []*effect.Effect {
	had := map[string]bool{}
	for _, e := range p.Base.Effects {
		had[c.Renamed(e.Name)] = true
	}
	return p.Head.Where(func(e *effect.Effect) bool {
		return e.IsCall() && !effect.IsError(e.Node) && !had[c.Renamed(e.Name)]
	})
}

// Loss is an effect that a function had, and that is now nowhere in the change.
type Loss struct {
	*change.Pair
	Effect *effect.Effect
}

// Lost finds, among the effects that have a key, those that a function no longer has, itself or through a call.
func Lost(c *change.Change, key func(*effect.Effect) string) []Loss {
	keyed := func(in *effect.Summary) []change.Item[*effect.Effect] {
		var items []change.Item[*effect.Effect]
		for _, e := range in.Effects {
			if k := key(e); k != "" {
				items = append(items, change.Item[*effect.Effect]{Key: k, Value: e})
			}
		}
		return items
	}
	var found []Loss
	for _, d := range change.Diff(c, keyed) {
		for _, e := range d.Removed {
			same := func(x *effect.Effect) bool { return c.Renamed(key(x)) == c.Renamed(key(e)) }
			if d.Pair.Head != nil && !d.Pair.Head.Any(2, same) {
				found = append(found, Loss{d.Pair, e})
			}
		}
	}
	return found
}

// SubjectRemains reports whether what a lost effect acted on still exists. If it went too, nothing is left unprotected.
func (l Loss) SubjectRemains(c *change.Change) bool {
	e := l.Effect
	if e.Target != "" {
		return len(l.Head.Package.Uses(c.Renamed(e.Target))) > 0
	}
	if c.OneSided(e.Subject) {
		return false
	}
	root := e.Subject.RootName()
	return e.In.Local(root) == nil || l.Head.Func.Body().Find(func(n *syntax.Node) bool { return n.Text == root.Text }) != nil
}
