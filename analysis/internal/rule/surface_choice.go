package rule

import (
	"math"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
)

// lean corrects for how often a surface's words turn up in code whose bugs are of another kind. It and the factors of
// chooseSurface follow a fit to some 230 labelled bugs, drawn in towards zero since races and leaks are easiest to find.
var lean = map[string]float64{
	"concurrency": 0.9, "lifecycle": 0.5, "retries": 0.4, "idempotency": 0.3, "ordering": 0.2,
	"messaging": -0.6, "replication": -0.5, "membership": -0.2, "tenancy": -0.2, "fairness": -0.2, "schema": -0.3,
}

// drift says which surfaces a change's functions are on, as shares of three.
func drift(c *change.Change) tally {
	t := tally{}
	for _, p := range c.Pairs {
		if p.Head != nil {
			t[surfaceOf(p).name] += 3 / float64(len(c.Pairs))
		}
	}
	return t
}

// chooseSurface names the surface of a finding whose rule has none. Where the words of the function leave a doubt, it
// also weighs its type and the rest of the change. p and around are nil outside a change.
func chooseSurface(in *effect.Summary, p *change.Pair, subjects []string, around tally) string {
	const beyondDoubt = 5
	if p != nil && p.Head == in && surfaceOf(p).score >= beyondDoubt {
		return surfaceOf(p).name
	}
	sum := tally{}
	weigh := func(factor float64, t tally) {
		for name, n := range t {
			sum[name] += factor * math.Log2(1+n)
		}
	}
	weigh(0.6, tallyOf(in.Func.Name))
	weigh(0.7, tallyOf(in.Func.Owner))
	weigh(0.2, tallyOf(in.Func.File.Path))
	weigh(0.45, tallyOf(identifiers(slices.Collect(in.Func.Body.All()))...))
	weigh(0.65, kindsOf(in.Effects))
	weigh(0.3, tallyOf(subjects...))
	if p != nil {
		weigh(0.6, tallyOf(changedNames(p)...))
		weigh(0.3, kindsOf(addedEffects(p)))
	}
	if typeName := in.Func.Owner; typeName != "" {
		if slices.ContainsFunc(locksOfPackage(in.Package), func(lock string) bool { return owner(lock) == typeName }) {
			weigh(0.7, tally{"concurrency": 1})
		}
		if stopperOf(in, typeName) != nil {
			weigh(0.55, tally{"lifecycle": 1})
		}
	}
	best, most := "lifecycle", math.Inf(-1)
	for _, l := range lexicons() {
		if score := sum[l.name] + 0.9*math.Log2(1+around[l.name]) + lean[l.name]; sum[l.name] > 0 && score > most {
			best, most = l.name, score
		}
	}
	return best
}
