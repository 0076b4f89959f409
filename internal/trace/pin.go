package trace

import (
	"fmt"
	"slices"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// dial is a source of randomness that can be pinned.
type dial struct {
	cause string
	kind  runner.SiteKind
	// noun names a value, as in "map order 3".
	noun string
	// values is how many to try in one round.
	values        int
	set           func(*runner.Conditions, *runner.Pin)
	summary, root string
}

var (
	iterationDial = dial{
		report.CauseIteration, runner.SiteIteration, "iteration order", 24,
		func(c *runner.Conditions, pin *runner.Pin) { c.Iteration = pin },
		"it depends on the order in which a map or set is walked", "walks a map or set, whose order changes from run to run",
	}
	seedDial = dial{
		report.CauseSeed, runner.SiteRandom, "random seed", 300,
		func(c *runner.Conditions, pin *runner.Pin) { c.Random = pin },
		"it fails for some random values", "draws on a generator that is seeded anew in every run",
	}
)

func (q *inquiry) iteration() *finding { return q.turn(iterationDial) }
func (q *inquiry) seed() *finding      { return q.turn(seedDial) }

// steady returns the test alone with all randomness pinned, so that one more condition is all that varies.
func (q *inquiry) steady() runner.Conditions {
	c := q.after()
	if q.can(runner.CanIterate) {
		c.Iteration = &runner.Pin{}
	}
	if q.can(runner.CanSeed) {
		c.Random = &runner.Pin{}
	}
	return c
}

// probe returns the sites of some kinds that a run reaches, and whether there can be any.
func (q *inquiry) probe(c runner.Conditions, kinds ...runner.SiteKind) (sites []runner.Site, possible bool) {
	c.Probe = kinds
	t := q.try(arm{"watching what it calls", c})
	sites = ofKind(t.Sites, kinds...)
	return sites, !q.stopped() && (len(sites) > 0 || !slices.Contains(t.Probed, kinds[0]))
}

func ofKind(sites []runner.Site, kinds ...runner.SiteKind) []runner.Site {
	return slices.DeleteFunc(slices.Clone(sites), func(site runner.Site) bool { return !slices.Contains(kinds, site.Kind) })
}

func (q *inquiry) pinned(d dial, label string, pin runner.Pin) arm {
	a := arm{label, q.steady()}
	d.set(&a.Conditions, &pin)
	return a
}

// turn looks for one value that fails and one that passes.
func (q *inquiry) turn(d dial) *finding {
	q.progress("trying %ss", d.noun)
	sites, possible := q.probe(q.steady(), d.kind)
	values := d.values
	if !possible {
		return nil
	} else if len(sites) == 0 {
		values = min(values, 24)
	} else if d.kind == runner.SiteRandom {
		// Few tests draw random values, and of those that do, a bad seed is often one in a hundred.
		q.allow(0.3)
	}
	label := "with other " + d.noun + "s"
	good, bad, flukes := int64(-1), int64(-1), 0
	for value := int64(q.round * values); value < int64((q.round+1)*values) && (good < 0 || bad < 0) && flukes < 3 && q.more(); value++ {
		a := q.pinned(d, label, runner.Pin{Value: value})
		switch t := q.try(a); {
		case t.sight == passed && good < 0:
			good = value
		case t.sight == failed && bad < 0 && q.fails(a):
			bad = value
		case t.sight == failed && bad < 0:
			// It fails and passes under one value, so something else varies.
			flukes++
		}
	}
	if good < 0 || bad < 0 {
		return nil
	}
	name := func(value int64) string { return fmt.Sprintf("with %s %d", d.noun, value) }
	treated, control := q.pinned(d, name(bad), runner.Pin{Value: bad}), q.pinned(d, name(good), runner.Pin{Value: good})
	p, ok := q.prove(treated, control, 1)
	if !ok {
		return nil
	}
	found := q.accept(d.cause, d.summary, p)
	sites, _ = q.probe(treated.Conditions, d.kind)
	q.rootAtFirst(found, q.guiltySites(d, sites, bad, good), d.root)
	if len(found.Sites) == 0 && d.kind == runner.SiteRandom {
		// One seed mends all draws, whichever is to blame.
		found.Sites = sites
	}
	q.refused = false
	return found
}

// guiltySites narrows the failing value to the fewest lines, and then looks for other lines that are guilty too.
func (q *inquiry) guiltySites(d dial, sites []runner.Site, bad, good int64) []runner.Site {
	if len(sites) == 1 && sites[0].Fixed {
		return sites
	}
	// Even a single line is put to the test, since the value may also act where no probe sees it.
	if len(sites) == 0 || slices.ContainsFunc(sites, func(site runner.Site) bool { return site.Fixed }) {
		return nil
	}
	q.progress("narrowing %s", report.Count(len(sites), "line"))
	only := func(label string, sites []runner.Site) arm {
		return q.pinned(d, label, runner.Pin{Value: bad, Else: good, Sites: placesOf(sites)})
	}
	has := func(sites []runner.Site) bool { return q.fails(only("narrowing to a line", sites)) }
	if !has(sites) {
		return nil
	}
	guilty := experiment.Minimize(sites, has, q.stopped)
	if q.stopped() {
		return nil
	}
	label := fmt.Sprintf("with %s %d at %s alone", d.noun, bad, thoseLines(guilty))
	q.allow(0.05)
	confirmed := q.count(only(label, guilty), experiment.FirstLook)
	if confirmed.Failed == 0 {
		return nil
	}
	q.result.Evidence = append(q.result.Evidence, reportArm(label, confirmed))
	for rest := without(sites, guilty...); d.kind == runner.SiteIteration && len(rest) > 0 && q.more() && has(rest); {
		guilty = append(guilty, experiment.Minimize(rest, has, q.stopped)...)
		rest = without(sites, guilty...)
	}
	return guilty
}
