package history

import (
	"cmp"
	"slices"
	"sort"
	"strconv"

	"github.com/org/dtplan-action/internal/report"
)

var lease = checker{name: "lease", aliases: []string{"lease-overlap"}, kinds: []string{"acquire", "renew", "release", "use"},
	needs: "two processes that asked for one lease, and one that got it", run: checkLease}

// hold is the time in which a process certainly had the lease: from its grant's return until then.
type hold struct {
	grant *op
	until int64
}

// lengths counts the grants that have a length, and those of them that were over by the time they returned.
type lengths struct{ grants, expired int }

func asksForLease(o *op) bool { return o.kind == "acquire" || o.kind == "renew" }

// accepted reports whether the operation was or may have been accepted.
func accepted(o *op) bool { return o.outcome == unsure || o.outcome == ok && o.output != no }

func checkLease(j *job) error {
	if err := requireField(j.ops, "process", func(o *op) string { return o.process }); err != nil {
		return err
	}
	var timed lengths
	for _, ops := range byKey(j.ops) {
		var holds []hold
		processes := groups(filter(ops, accepted), func(o *op) string { return o.process })
		for _, own := range processes {
			found, err := timed.holdsOf(j, own)
			if err != nil {
				return err
			}
			holds = append(holds, found...)
		}
		slices.SortFunc(holds, func(a, b hold) int { return cmp.Or(byComplete(a.grant, b.grant), a.grant.line-b.grant.line) })
		if overlap(j, holds) || staleUse(j, holds, processes) {
			return nil
		}
		if len(holds) > 0 && slices.ContainsFunc(ops, func(o *op) bool { return o.outcome != unsure && o.process != holds[0].grant.process }) {
			j.judged++
		}
	}
	if timed.expired > timed.grants/2 {
		j.undecided("%d of %s had run out before they were granted, so none could overlap. Give their lengths in the unit of the times.", timed.expired, report.Count(timed.grants, "lease"))
	}
	j.kept = "No two processes held a lease at once, and none used one that had passed to another."
	return nil
}

// holdsOf counts a lease's length from the call, since the grant may have come at any moment of it.
func (l *lengths) holdsOf(j *job, own []*op) ([]hold, error) {
	var holds []hold
	releasedUntil := int64(-never)
	endLast := func(moment int64) {
		if last := len(holds) - 1; last >= 0 {
			holds[last].until = min(holds[last].until, moment)
		}
	}
	for _, o := range own {
		if o.kind == "release" {
			releasedUntil = max(releasedUntil, o.end())
			endLast(o.invoke)
		}
		if !asksForLease(o) || o.outcome != ok {
			continue
		}
		h := hold{o, never}
		if o.input != null {
			length, err := strconv.ParseFloat(o.input.text(), 64)
			if err != nil || !(length >= 0) || j.untimed {
				return nil, o.errorf("this %s's input is %s, where the checker needs null, or a length in nanoseconds and a history with times", o.kind, o.input.short())
			}
			h.until = o.invoke + int64(min(length*float64(max(j.unit, 1)), 1<<61))
			if l.grants++; h.until <= o.complete {
				l.expired++
			}
		}
		// The new grant replaces the old one, and may be the shorter.
		endLast(min(o.complete, h.until))
		// An earlier release that is still on its way may end this hold at once.
		if releasedUntil > o.invoke {
			h.until = o.invoke
		}
		holds = append(holds, h)
	}
	return holds, nil
}

func overlap(j *job, holds []hold) bool {
	var longest hold
	for _, h := range holds {
		if g := h.grant; longest.grant != nil && longest.grant.process != g.process && g.complete < longest.until &&
			(g.complete < h.until || longest.grant.complete < g.invoke) {
			left := "which it had not released"
			if longest.until != never && !j.untimed {
				left = "for " + span(longest.until-g.complete) + " more"
			}
			_ = j.accuse(g, []*op{longest.grant}, "%s was granted the lease%s while %s still held it, %s.", capital(g.who()), onKey(g), longest.grant.who(), left)
			return true
		}
		if longest.grant == nil || h.until > longest.until {
			longest = h
		}
	}
	return false
}

func staleUse(j *job, holds []hold, processes [][]*op) bool {
	// latest[i] is the grant that was asked for last, of those that had returned by holds[i].
	latest := make([]*op, len(holds))
	for i, h := range holds {
		if latest[i] = h.grant; i > 0 && latest[i-1].invoke > h.grant.invoke {
			latest[i] = latest[i-1]
		}
	}
	for _, own := range processes {
		asks := filter(own, asksForLease)
		var mine []*op
		for _, use := range succeeded(own, "use") {
			for ; len(asks) > 0 && asks[0].invoke <= use.complete; asks = asks[1:] {
				if mine == nil || asks[0].end() > mine[0].end() {
					mine = asks[:1]
				}
			}
			before := sort.Search(len(holds), func(i int) bool { return holds[i].grant.complete >= use.invoke })
			if before > 0 && (mine == nil || mine[0].end() < latest[before-1].invoke) {
				other := latest[before-1]
				_ = j.accuse(use, append(slices.Clip(mine), other), "%s used the lease%s after it had passed to %s.", capital(use.who()), onKey(use), other.who())
				return true
			}
		}
	}
	return false
}
