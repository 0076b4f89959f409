package trace

import (
	"slices"
	"time"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

const day = 24 * time.Hour

// awkwardTimes returns moments at which code about time tends to go wrong, likeliest first. Those more than a week
// away are tried only for a recorded failure: they may be past the expiry of something that has not failed yet.
func awkwardTimes(now, recorded time.Time, far bool) []time.Time {
	minute, midnight := now.Truncate(time.Minute).Add(time.Minute), now.Truncate(day).Add(day)
	const lastMoment = 5 * time.Millisecond
	var times []time.Time
	if !recorded.IsZero() {
		times = append(times, recorded.UTC())
	}
	times = append(times,
		minute.Add(58100*time.Millisecond), minute.Add(59500*time.Millisecond), minute.Add(time.Minute-lastMoment), minute.Add(time.Minute),
		midnight.Add(-500*time.Millisecond), midnight.Add(-lastMoment), midnight.Add(-10*time.Minute), midnight.Add(10*time.Second),
		midnight.Add(5*time.Hour+7*time.Minute+9*time.Second), midnight.Add(12*time.Hour+31*time.Minute+24*time.Second),
		midnight.Add(19*time.Hour+44*time.Minute+37*time.Second))
	for days := 1; days < 7; days++ {
		times = append(times, midnight.AddDate(0, 0, days).Add(10*time.Hour))
	}
	if !far {
		return times
	}
	next := func(month time.Month, date int) time.Time {
		for year := now.Year(); ; year++ {
			if t := time.Date(year, month, date, 12, 0, 0, 0, time.UTC); t.After(now) && t.Day() == date {
				return t
			}
		}
	}
	return append(times, next(time.January, 31), next(time.March, 31), next(time.December, 31), next(time.January, 1),
		next(time.July, 1), next(time.February, 29))
}

func (q *inquiry) at(t time.Time, label string) arm {
	a := arm{label, q.steady()}
	if label == "" {
		a.label = "with the clock at " + t.Format("Mon 2006-01-02 15:04:05.999 MST")
	}
	a.Clock = t
	return a
}

func (q *inquiry) clock() *finding {
	if q.round > 0 {
		return nil
	}
	q.progress("moving the clock")
	now := q.now().UTC()
	sites, possible := q.probe(q.at(now, "").Conditions, runner.SiteClock)
	if !possible {
		return nil
	}
	const label = "at other times"
	q.allow(0.15)
	times := awkwardTimes(now, q.symptom.Time, !q.hunting())
	// The control lies further on than the time that fails. Files and other processes keep the true time, so a test
	// that fails at any shift would otherwise look like a finding.
	offsets := []time.Duration{20250 * time.Millisecond, 67 * time.Minute, 13 * time.Hour, 3 * day, 45 * day}
	if q.solo.Always() {
		// The bad moment may have been a short one, and be over by now.
		times = slices.Insert(times, 0, q.failingAt.UTC().Truncate(time.Second))
		offsets = append(offsets, -day, -30*day, -366*day, -5*366*day)
	}
	for _, bad := range times {
		if !q.more() {
			break
		}
		if !q.failsTwice(q.at(bad, label)) {
			continue
		}
		for _, offset := range offsets {
			if !q.passes(q.at(bad.Add(offset), label)) {
				continue
			}
			p, ok := q.prove(q.at(bad, ""), q.at(bad.Add(offset), ""), 1)
			if !ok {
				return nil
			}
			found := q.accept(report.CauseClock, "it depends on the time at which it runs", p)
			q.rootAmong(found, p.treated, sites, "reads the wall clock")
			return found
		}
		return nil
	}
	return nil
}
