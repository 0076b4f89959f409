package trace

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// pauseLengths are those that a proof may use.
var pauseLengths = []time.Duration{
	time.Millisecond, 2 * time.Millisecond, 5 * time.Millisecond, briefPause, shortPause, 50 * time.Millisecond,
	100 * time.Millisecond, longPause, longestProvoked,
}

const (
	// briefPause is what any busy machine does to a thread. It lets another get ahead, and outlasts hardly a timer.
	briefPause = 10 * time.Millisecond
	shortPause = 25 * time.Millisecond
	// longPause lets a test's timers fire as well.
	longPause = 250 * time.Millisecond
	// mostPaused bounds the pauses of one run together, since tests have deadlines of a few seconds.
	mostPaused = 2 * time.Second
)

// interleaver looks for the one pause that makes a test fail.
type interleaver struct {
	*inquiry
	passing, failing schedule
	arrivals         map[runner.Hold]int
	// waits are the sleeps and deadlines of the passing run, and took is its time.
	waits []runner.Site
	took  time.Duration
	// unheld counts the runs in which nothing was paused.
	unheld experiment.Tally
	// outlasted counts the pauses that failed the test only by using up its time.
	outlasted int
}

var selectDial = dial{
	report.CauseInterleaving, runner.SiteSelect, "select choice", 6,
	func(c *runner.Conditions, pin *runner.Pin) { c.Select = pin },
	"it depends on which case a `select` takes when several are ready", "takes any of its ready cases, at random",
}

func (q *inquiry) selects() *finding { return q.turn(selectDial) }

// interleave comes early for a recorded failure, of which it is the likeliest cause.
func (q *inquiry) interleave() *finding {
	if q.hunting() {
		return nil
	}
	return q.pauseShortly()
}

// provoke comes after the race detector, which says more about a failure that nobody has seen.
func (q *inquiry) provoke() *finding {
	if !q.hunting() || q.round > 0 {
		return nil
	}
	return q.pauseShortly()
}

func (q *inquiry) pauseShortly() *finding {
	v := q.survey(false)
	if q.threads = v; !v.concurrent() {
		return nil
	}
	return v.sweep(groups(suspects(v.passing, v.failing, q.want)), shortPause)
}

// interleaveFurther tries what costs more: the threads of dependencies, and pauses long enough for timers to fire.
func (q *inquiry) interleaveFurther() *finding {
	v := q.threads
	if q.hunting() || len(v.passing) == 0 {
		return nil
	}
	if v.concurrent() {
		own := groups(suspects(v.passing, v.failing, q.want))
		if found := v.sweep(slices.Concat(own[:min(len(own), 6<<q.round)], v.passing.loops()), longPause); found != nil {
			return found
		}
	}
	if !q.can(runner.CanForeign) || v.outlasted > 0 {
		return nil
	}
	defer func() { q.refused = false }()
	if v = q.survey(true); !v.concurrent() {
		return nil
	}
	threads := suspects(v.passing, v.failing, q.want)
	for i := range threads {
		threads[i] = slices.DeleteFunc(threads[i], func(s suspect) bool { return !s.foreign })
	}
	return v.sweep(groups(threads), shortPause)
}

// stall proves what a pause showed of a deadline. It comes last, as any test with one fails under a long enough pause.
// It is also the turn of a test with one thread, against which only time can race.
func (q *inquiry) stall() *finding {
	if q.hunting() || q.round < rounds-1 {
		return nil
	}
	if v := q.threads; q.missed == nil && !v.concurrent() {
		if found := v.sweep(groups(suspects(v.passing, nil, q.want)), longPause); found != nil {
			return found
		}
	}
	if q.missed == nil {
		return nil
	}
	return q.missed()
}

func (v *interleaver) concurrent() bool { return len(v.passing.of(runner.TestThread)) < len(v.passing) }

// survey watches the test until it passes.
func (q *inquiry) survey(foreign bool) *interleaver {
	v := &interleaver{inquiry: q, unheld: q.solo}
	if !q.everPassed {
		return v
	}
	watching := arm{"watching its threads", q.after()}
	watching.Steps, watching.Foreign, watching.Limit = true, foreign, 5*time.Second+10*q.slowest
	if q.can(runner.CanDelay) {
		watching.Probe = []runner.SiteKind{runner.SiteSleep, runner.SiteDeadline, runner.SiteElapsed}
	}
	if foreign {
		q.progress("watching the threads of its dependencies")
	} else {
		q.progress("watching its threads")
	}
	for run := 0; run < 8 && v.passing == nil && (run == 0 || q.more()); run++ {
		switch t := q.try(watching); t.sight {
		case passed:
			v.passing, v.waits, v.took = scheduleOf(t.Steps), t.Sites, t.Elapsed
			v.arrivals = v.passing.arrivals()
			v.unheld.Add(false)
		case failed:
			v.failing = scheduleOf(t.Steps)
			v.unheld.Add(true)
		}
	}
	return v
}

func (v *interleaver) holding(label string, holds ...runner.Hold) arm {
	a := arm{label, v.after()}
	if a.Holds = holds; !ranOutOfTime.MatchString(v.want.Message) {
		// Pauses make some tests hang, which is no failure that is looked for.
		a.Limit = time.Second + 4*v.took
		for _, hold := range holds {
			a.Limit += hold.For * time.Duration(v.pauses(hold))
		}
	}
	return a
}

// pauses returns how often a hold may pause.
func (v *interleaver) pauses(hold runner.Hold) int {
	switch n := v.arrivals[lasting(hold, 0)]; {
	case hold.Arrival > 0:
		return 1
	case n >= runner.MostSteps:
		return runner.MostHolds
	default:
		return n + 1
	}
}

// inAll returns how long a hold delays its thread: in a loop, short pauses add up to any deadline.
func (v *interleaver) inAll(hold runner.Hold) time.Duration {
	return hold.For * time.Duration(max(1, v.pauses(hold)-1))
}

func (v *interleaver) holdingAll(label string, group []suspect, length time.Duration) arm {
	var holds []runner.Hold
	for _, s := range group {
		holds = append(holds, lasting(s.Hold, length))
	}
	return v.holding(label, holds...)
}

func lasting(hold runner.Hold, length time.Duration) runner.Hold {
	hold.For = length
	return hold
}

// streak returns how many failures in a row are unlikely to be the test's own.
func (v *interleaver) streak() int {
	rate := float64(v.unheld.Failed) / float64(v.unheld.Runs+1)
	return min(max(2, int(math.Ceil(math.Log(0.02)/math.Log(rate)))), 10)
}

// forces reports whether the test fails every time under an arm.
func (v *interleaver) forces(a arm) bool { return v.streakOf(a, failed, v.streak()) }

func (v *interleaver) streakOf(a arm, want sight, runs int) bool {
	for range runs {
		if v.try(a).sight != want {
			return false
		}
	}
	return true
}

// sweep holds each group in turn, and follows up one that fails the test.
func (v *interleaver) sweep(sets [][]suspect, length time.Duration) *finding {
	if len(sets) > 0 {
		v.progress("pausing its threads for up to %s", length)
	}
	v.allow(0.15)
	for splits := 0; len(sets) > 0 && v.more() && v.outlasted < 2; {
		group := sets[0]
		sets = sets[1:]
		each := max(time.Millisecond, min(length, mostPaused/pausesOf(group)).Truncate(time.Millisecond))
		switch t := v.try(v.holdingAll("with threads paused", group, each)); {
		case t.sight == failed:
			if found := v.pursue(group, each); found != nil {
				return found
			}
			if v.hunting() {
				v.want, v.shown = v.failure, v.failure
			}
		case t.own.Kind == runner.KindTimeout || t.Outside.Kind == runner.KindTimeout:
			// A hang is dear, and more pauses of that thread would likely bring another.
			slices.SortStableFunc(sets, func(a, b []suspect) int { return sameThread(a, group) - sameThread(b, group) })
		case t.sight == failedOtherwise && len(group) > 1 && splits < 8:
			// Some pause fails it in another way first, which may hide the one that is looked for.
			sets, splits = slices.Insert(sets, min(len(sets), 2), group[len(group)/2:], group[:len(group)/2]), splits+1
		}
	}
	return nil
}

func sameThread(a, b []suspect) int {
	if a[0].Thread == b[0].Thread {
		return 1
	}
	return 0
}

func (v *interleaver) pursue(group []suspect, length time.Duration) *finding {
	// A test that often fails by itself needs longer streaks, and so its rate.
	for control := v.holdingAll("with no pause", group, 0); v.unheld.Runs < 5 || v.unheld.Failed > 0 && v.unheld.Runs < 16; {
		t := v.try(control)
		if t.sight == unseen {
			return nil
		}
		v.unheld.Add(t.sight == failed)
	}
	if !v.forces(v.holdingAll("with threads paused", group, length)) {
		return nil
	}
	v.progress("narrowing %s", report.Count(len(group), "pause"))
	hold, found := v.narrow(group, length)
	if !found {
		return nil
	}
	return v.judge(v.latest(hold))
}

// narrow bisects a group down to its last hold that fails the test alone: that one stands just before the step which
// must not be late. If neither half will do, the pauses added up, and fewer need to be longer.
func (v *interleaver) narrow(group []suspect, length time.Duration) (runner.Hold, bool) {
	const label = "while narrowing the pauses"
	longest := longestProvoked
	if v.hunting() {
		longest = shortPause
	}
	for len(group) > 1 {
		earlier, later := group[:len(group)/2], group[len(group)/2:]
		switch {
		case v.forces(v.holdingAll(label, later, length)):
			group = later
		case v.forces(v.holdingAll(label, earlier, length)):
			group = earlier
		case length >= longest || length*pausesOf(later) > mostPaused || v.stopped():
			return runner.Hold{}, false
		default:
			length = min(3*length, longest)
		}
	}
	hold := lasting(group[0].Hold, length)
	if hold.Arrival == 0 && group[0].pauses > 1 && group[0].pauses <= fewArrivals {
		for one := hold; one.Arrival < group[0].pauses; {
			if one.Arrival++; v.forces(v.holding(label, one)) {
				return one, true
			}
		}
	}
	return hold, true
}

// latest moves a hold on along its thread while it still fails the test. Any step between a signal and a write will do
// that, and the group may have held only an early one, but it is the last that must not be late.
func (v *interleaver) latest(hold runner.Hold) runner.Hold {
	from, check := v.passing.index(hold), v.passing.check(v.want)
	if hold.Arrival == 0 && v.arrivals[lasting(hold, 0)] > 1 || from >= check {
		return hold
	}
	later := v.passing[from+1 : check+1].of(hold.Thread)
	for stride, overshot := 1, false; len(later) > 0 && !v.stopped(); stride *= 2 {
		i := min(stride, len(later)) - 1
		if overshot {
			i = len(later) / 2
		}
		next := lasting(later[i].Hold, hold.For)
		if v.arrivals[later[i].everyArrival()] == 1 {
			next.Arrival = 0
		}
		// To move too far loses the cause, so it takes more than a streak.
		if v.streakOf(v.holding("with later pauses", next), failed, v.streak()+1) {
			hold, later = next, later[i+1:]
		} else {
			later, overshot = later[:i], true
		}
	}
	return hold
}

// shortest returns a hold at the least of pauseLengths that still fails the test every time.
func (v *interleaver) shortest(hold runner.Hold) runner.Hold {
	lengths := slices.DeleteFunc(slices.Clone(pauseLengths), func(length time.Duration) bool { return length >= hold.For })
	for len(lengths) > 0 {
		middle := len(lengths) / 2
		if shorter := lasting(hold, lengths[middle]); v.streakOf(v.holding("with shorter pauses", shorter), failed, v.streak()+1) {
			hold, lengths = shorter, lengths[:middle]
		} else {
			lengths = lengths[middle+1:]
		}
	}
	return hold
}

func pauseLabel(hold runner.Hold) string {
	label := fmt.Sprintf("with %s paused for %s before %s", threadName(hold.Thread), hold.For, spellPlace(hold.Place))
	if hold.Arrival > 0 {
		label += fmt.Sprintf(" on arrival %d", hold.Arrival)
	}
	return label
}

func threadName(thread string) string {
	if thread == runner.TestThread {
		return "the test"
	}
	return report.Code(thread)
}
