package trace

import (
	"slices"
	"sort"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// A root is a line that an experiment singled out. Where none did, the report has no root.

// oneByOne is how many candidates are tried singly, before they are tried in sets.
const oneByOne = 12

// rootAt names the line at fault, and the test's call that leads there.
func (q *inquiry) rootAt(place, call report.Place, summary string) {
	if place.File == "" {
		return
	}
	q.result.Root, q.result.RootSummary = &place, summary
	if call != place {
		q.relate(call, "the test's call")
	}
}

func (q *inquiry) relate(place report.Place, role string) {
	if place.File != "" {
		q.result.Related = append(q.result.Related, report.TraceRelated{File: place.File, Line: place.Line, Role: role})
	}
}

func (q *inquiry) rootAtFirst(found *finding, guilty []runner.Site, summary string) {
	found.Sites = guilty
	for i, site := range guilty[:min(len(guilty), 4)] {
		if i == 0 {
			q.rootAt(site.Place, site.Call, summary)
		} else {
			q.relate(site.Place, "does the same")
		}
	}
}

// rootAmong finds which of the lines that meet the failing clock or zone matter, by giving some the passing one.
func (q *inquiry) rootAmong(found *finding, failing arm, sites []runner.Site, summary string) {
	defer func() { q.refused = false }()
	found.Sites = sites
	if !q.can(runner.CanExempt) {
		// The condition reaches the test through no other line.
		if len(sites) == 1 {
			q.rootAtFirst(found, sites, summary)
		}
		return
	}
	exempting := func(label string, sites []runner.Site) arm {
		a := arm{label, found.Failing}
		a.Exempt = &runner.Exemption{Sites: placesOf(sites), Clock: found.Passing.Clock, Zone: found.Passing.Zone}
		return a
	}
	cures := func(sites []runner.Site) bool { return q.passes(exempting("narrowing to a line", sites)) }
	guilty := slices.DeleteFunc(slices.Clone(sites[:min(len(sites), oneByOne)]), func(site runner.Site) bool { return !cures([]runner.Site{site}) })
	switch {
	case len(guilty) > 1:
		q.note("Either of %s and %s is enough to end the failure, so neither is named as the root.", spellPlace(guilty[0].Place), spellPlace(guilty[1].Place))
		return
	case len(guilty) == 1:
	case len(sites) > 1 && cures(sites):
		guilty = experiment.Minimize(sites, cures, q.stopped)
	default:
		return
	}
	if p, ok := q.prove(failing, exempting(failing.label+" but for "+thoseLines(guilty), guilty), found.rate); ok {
		q.result.Evidence = append(q.result.Evidence, p.arms()[1])
		q.rootAtFirst(found, guilty, summary)
	}
}

func placesOf(sites []runner.Site) []report.Place {
	var places []report.Place
	for _, site := range sites {
		places = append(places, site.Place)
	}
	return places
}

func thoseLines(sites []runner.Site) string {
	if len(sites) == 1 {
		return "that line"
	}
	return "those lines"
}

// guiltyWrite picks, among the writes to proven state, the last one that brings the effect on: with the state as it
// was just before that write the effect is absent, and just after it present. Each change also gets its last write,
// which a patch may use though it is no root.
func (q *inquiry) guiltyWrite(guilty []runner.Change, after arm, effect sight, rate float64) (runner.Write, bool) {
	if len(guilty) == 1 && guilty[0].Kind == runner.StateFile && guilty[0].Place.File != "" {
		// The reset undid just what this line did.
		return guilty[0].Write, true
	}
	if !q.can(runner.CanRewind) {
		return runner.Write{}, false
	}
	rewound := func(label string, keep int) arm {
		a := arm{label, after.Conditions}
		a.Reset, a.Follow, a.Keep = changeNames(guilty), keep > 0, keep
		return a
	}
	following := rewound("rewinding the writes", 0)
	following.Follow = true
	writes := q.try(following).Writes
	keep := func(write runner.Write) {
		if i := slices.Index(changeNames(guilty), write.State); i >= 0 && write.Place.File != "" {
			guilty[i].Write = write
		}
	}
	// The writes that one line makes in a row need no telling apart. Line i makes those from ends[i-1] to ends[i].
	ends := []int{0}
	for i, write := range writes {
		if keep(write); i == len(writes)-1 || writes[i+1] != write {
			ends = append(ends, i+1)
		}
	}
	if len(writes) == 0 || q.stopped() {
		return runner.Write{}, false
	} else if len(ends) == 2 {
		// The proof of the state took back this line's writes and no others.
		return writes[0], true
	}
	// The writes after the guilty one may add complaints of their own, so only the first is asked for here.
	defer func(whole []report.Place) { q.want.Places = whole }(q.want.Places)
	q.want.Places = q.want.Places[:min(len(q.want.Places), 1)]
	line := lastOnset(len(ends)-1, func(i int) bool {
		return q.shows(rewound(following.label, ends[i]), effect, experiment.RunsToSee(rate))
	})
	state := stateList(changeNames(guilty))
	just, before := rewound("with "+state+" as that line leaves it", ends[line]), rewound("with "+state+" as it was before that line", ends[line-1])
	evidence, ok := q.proveEffect(just, before, effect, rate)
	if !ok {
		return runner.Write{}, false
	}
	write := writes[ends[line]-1]
	if keep(write); write.Place.File != "" {
		q.result.Evidence = append(q.result.Evidence, evidence)
	}
	return write, true
}

// lastOnset returns a step from 1 to n that has an effect while the one before does not, given that step 0 lacks it
// and step n has it. The effect may come and go, as when a test sets something, restores it and then clears it, so the
// last steps are asked one by one.
func lastOnset(n int, has func(step int) bool) int {
	for range oneByOne {
		if n == 1 || !has(n-1) {
			return n
		}
		n--
	}
	return 1 + sort.Search(n-1, func(i int) bool { return has(i + 1) })
}

// proveEffect proves that the test ends as effect says under one arm and not under another, whose counts it returns.
func (q *inquiry) proveEffect(with, lacking arm, effect sight, rate float64) (report.TraceArm, bool) {
	if effect == passed {
		p, ok := q.prove(lacking, with, rate)
		return p.arms()[0], ok
	}
	p, ok := q.prove(with, lacking, rate)
	return p.arms()[1], ok
}
