package rule

import (
	"math"
	"regexp"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

// ownGravity says how much an effect itself matters to others, from 0 to 5.
func ownGravity(e *effect.Effect) int {
	switch {
	case e.Is(effect.Write, effect.Sync, effect.Flush, effect.Rename, effect.Remove, effect.Commit, effect.Ack, effect.Publish, effect.RemoteWrite) || writesRows(e):
		return 5
	case e.Is(effect.Store) && e.Target != "" && !e.SetsUp() && !onlyTallies(e):
		return 4
	case e.Is(effect.Send, effect.Signal, effect.Spawn, effect.Remote, effect.Connect, effect.Release, effect.Query, effect.Invalidate, effect.CacheWrite, effect.Renew):
		return 3
	case e.Is(effect.Call, effect.Callback) && e.Callee == nil && commands(e):
		return 2
	}
	return 0
}

var (
	commandVerb = regexp.MustCompile(`^_*(?i:save|store|persist|insert|upsert|delete|enqueue|dequeue|requeue|publish|send|commit|mark|revoke|grant|register|unregister|deregister|schedule|` +
		`start|stop|close|destroy|shutdown|cancel|abort|connect|disconnect|reconnect|subscribe|unsubscribe|acquire|release|refresh|renew|invalidate|evict|flush|` +
		`submit|dispatch|emit|notify|broadcast|expire|terminate|kill|spawn|restart|pause|resume|claim|ack|nack|drain|sync)([A-Z_]|$)`)
	ownedVerb = regexp.MustCompile(`^_*(?i:put|set|update|create|add|del|remove|write|replace|clear|purge|reset|handle|process|apply|execute|exec|run|push|incr|decr)([A-Z_]|$)`)
)

// commands reports whether a call that cannot be followed goes by the name of changing something that outlives it.
// Verbs that any collection has count only on a field, or where the call is awaited.
func commands(e *effect.Effect) bool {
	if !e.Node.Kid(0).Is(syntax.Field) || e.Fresh {
		return false
	}
	owned := e.Node.Root() == e.In.Func.Self && e.In.Func.Self != ""
	return commandVerb.MatchString(e.Name) || ownedVerb.MatchString(e.Name) && (owned || isAwaited(e)) || owned && e.Dropped
}

// buildWords names functions that fill in a value of their caller's.
var buildWords = phrase.List("clone, copy, decode*, encode*, unmarshal*, marshal*, parse*, deserializ*, serializ*, string, str, repr, format*, render*, print*, dict, json")

type gravityOf struct {
	*effect.Summary
	depth int
}

// gravity is ownGravity, through calls. That of no effect is 0.
func gravity(e *effect.Effect) int { return gravityWithin(e, 2) }

func gravityWithin(e *effect.Effect, depth int) int {
	if e == nil {
		return 0
	}
	if !e.Is(effect.Call) || e.Callee == nil || depth == 0 || e.Fresh || named(buildWords, e.Name) {
		return ownGravity(e)
	}
	callee := e.Follow()
	return effect.Memo(callee.Package, gravityOf{callee, depth}, func() int {
		most := 0
		for _, inner := range callee.Effects {
			if !inner.Later() {
				most = max(most, gravityWithin(inner, depth-1))
			}
		}
		return most
	})
}

// significant reports whether an effect changes something that others can see.
func significant(e *effect.Effect) bool { return gravity(e) > 0 }

type stakeOf struct{ *change.Pair }

// stake says how much hangs on a changed function, from 0 to 30. The factors follow a fit to where the bugs of some
// 170 commits turned out to be: how much was added, and how clearly the function is on a surface, say the most.
func stake(p *change.Pair) int {
	return effect.Memo(p.Head.Package, stakeOf{p}, func() int {
		log := func(n int) float64 { return math.Log2(float64(1 + n)) }
		conditions, changes := 0, 0
		for _, e := range addedEffects(p) {
			if e.Is(effect.Guard) && !effect.IsErrorTest(e.Node) {
				conditions++
			} else if significant(e) {
				changes++
			}
		}
		waits := len(p.Head.Of(effect.Send, effect.Receive, effect.Wait, effect.Signal, effect.ConditionWait))
		sum := 2.2*log(len(p.Added)) + 2.4*math.Log2(1+surfaceOf(p).score) + 1.4*log(conditions) + 1.1*log(waits) + 0.9*log(changes)
		if p.Base == nil {
			sum += 1.5
		}
		if returnsTruth(p.Head.Func) {
			sum += 2.5
		}
		return int(min(sum, 30))
	})
}

const (
	// clearly is the least score at which a function is clearly on a surface.
	clearly = 3
	// leastStake is the stake that the least medium weight stands for.
	leastStake = 6
)

// graded is the weight of a change that can be named, but that no sharp rule explains. It is worth a comment only in a
// stateful package, and where the function is clearly on a surface.
func graded(p *change.Pair, bonus int) int {
	if !stateful(p.Head.Package) || named(buildWords, p.Head.Func.Name) || surfaceOf(p).score < clearly {
		return min(faint(p)+max(bonus, 0), medium-1)
	}
	return min(max(medium+stake(p)-leastStake+bonus, medium), high-1)
}

// The least stake at which a function's own new logic is worth a comment, with nothing outside the change to point to.
const weighty = 15

// ifWeighty is the weight of such logic.
func ifWeighty(p *change.Pair, bonus int) int {
	if stake(p) < weighty {
		return faint(p) + 1
	}
	return graded(p, bonus-3)
}

// faint is the weight of a change that is worth no comment.
func faint(p *change.Pair) int { return stake(p) }

var (
	statisticWords = phrase.List("stats, statistic*, metric*, hits, misses, elapsed, latency")
	countWords     = phrase.List("count*, n, num, total*, calls, errors, bytes, sent, received, dropped")
)

// onlyTallies reports whether a store keeps a statistic, which nothing else hangs on.
func onlyTallies(e *effect.Effect) bool {
	if !e.Is(effect.Store) || e.Target == "" {
		return false
	}
	return named(statisticWords, e.Subject.String()) || e.Way == effect.Adjust && named(countWords, e.Name) && !decidesSomething(e.In.Package, e.Target)
}

type testedTarget string

// decidesSomething reports whether a condition anywhere in the package reads a Target.
func decidesSomething(pkg *effect.Package, target string) bool {
	return effect.Memo(pkg, testedTarget(target), func() bool {
		return slices.ContainsFunc(pkg.Uses(target), func(use *effect.Effect) bool { return use.Is(effect.Read, effect.AtomicLoad) && isTested(use) })
	})
}
