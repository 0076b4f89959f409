package trace

import (
	"cmp"
	"slices"
	"time"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// point is one arrival of a thread at a line. Its Hold has no length.
type point struct {
	runner.Hold
	at             time.Duration
	syncs, foreign bool
}

// schedule is what the threads of one run did, in order.
type schedule []point

func scheduleOf(steps []runner.Step) schedule {
	arrivals, s := map[runner.Hold]int{}, make(schedule, len(steps))
	for i, step := range steps {
		hold := runner.Hold{Place: step.Place, Thread: step.Thread}
		arrivals[hold]++
		hold.Arrival = arrivals[hold]
		s[i] = point{hold, step.At, step.Syncs, step.Foreign}
	}
	return s
}

// everyArrival returns the hold for all the arrivals of the same thread at the same line.
func (p point) everyArrival() runner.Hold { return runner.Hold{Place: p.Place, Thread: p.Thread} }

func (s schedule) where(wanted func(point) bool) schedule {
	return slices.DeleteFunc(slices.Clone(s), func(p point) bool { return !wanted(p) })
}

func (s schedule) of(thread string) schedule {
	return s.where(func(p point) bool { return p.Thread == thread })
}

// index finds the first step that a hold pauses.
func (s schedule) index(hold runner.Hold) int {
	return slices.IndexFunc(s, func(p point) bool {
		return p.Place == hold.Place && p.Thread == hold.Thread && p.Arrival == max(hold.Arrival, 1)
	})
}

func (s schedule) arrivals() map[runner.Hold]int {
	counts := map[runner.Hold]int{}
	for _, p := range s {
		counts[p.everyArrival()]++
	}
	return counts
}

// check returns the index of the last step that makes the failing check. A passing run does not reach the line that
// complains, so that is the nearest one above it. Failing that, it is the test's last step.
func (s schedule) check(failure runner.Failure) int {
	for _, place := range failure.Places {
		if best := s.nearest(place); best >= 0 && s[best].Thread == runner.TestThread {
			return best
		}
	}
	for i, p := range slices.Backward(s) {
		if p.Thread == runner.TestThread {
			return i
		}
	}
	return len(s) - 1
}

// nearest returns the index of the last step at a line or, if none was made there, at the nearest line above it.
func (s schedule) nearest(place report.Place) int {
	best := -1
	for i, p := range s {
		if experiment.SameFile(p.Place.File, place.File) && p.Place.Line <= place.Line && (best < 0 || p.Place.Line >= s[best].Place.Line) {
			best = i
		}
	}
	return best
}

// before returns the holds of the steps up to an index.
func (s schedule) before(end int) map[runner.Hold]bool {
	done := map[runner.Hold]bool{}
	for _, p := range s[:end+1] {
		done[p.Hold] = true
	}
	return done
}

// suspect is a hold that is worth trying, with the number of pauses that it makes.
type suspect struct {
	point
	pauses int
	// rank is lowest for the likeliest.
	rank int
}

const (
	// fewArrivals is how often a line may be reached and still be held each time.
	fewArrivals = 4
	// plainStep is how many times further off a step counts if it does not seem to deal with another thread.
	plainStep = 6
	// A thread's likeliest suspects make its first group, and each later group is so many times larger.
	firstGroup, groupGrowth = 8, 4
)

// suspects returns the holds of each thread, likeliest first. The threads that worked last before the check are the
// likeliest to come too late for it. The test's own comes second.
func suspects(passing, failing schedule, failure runner.Failure) [][]suspect {
	if len(passing) == 0 {
		return nil
	}
	check, counts := passing.check(failure), passing.arrivals()
	var inTime map[runner.Hold]bool
	if len(failing) > 0 {
		inTime = failing.before(failing.check(failure))
	}
	var names []string
	for _, p := range slices.Backward(passing[:check+1]) {
		if p.Thread != runner.TestThread && !slices.Contains(names, p.Thread) {
			names = append(names, p.Thread)
		}
	}
	var threads [][]suspect
	for _, name := range slices.Insert(names, min(1, len(names)), runner.TestThread) {
		threads = append(threads, passing[:check+1].of(name).ranked(counts, inTime, passing[check].Place.File))
	}
	return threads
}

// ranked returns one thread's suspects: first its last steps, and those round where it stood when a failing run made
// the check. inTime holds the steps that came before the check in that run.
func (s schedule) ranked(counts map[runner.Hold]int, inTime map[runner.Hold]bool, testFile string) []suspect {
	stood := slices.IndexFunc(s, func(p point) bool { return inTime != nil && !inTime[p.Hold] })
	var all []suspect
	for i, p := range slices.Backward(s) {
		each := suspect{point: p, pauses: 1, rank: len(s) - i}
		if stood >= 0 {
			each.rank = min(each.rank, 1+max(stood-i, i-stood))
		}
		if !p.syncs && p.Place.File != testFile {
			each.rank *= plainStep
		}
		if n := counts[p.everyArrival()]; n <= fewArrivals {
			each.Hold, each.pauses = p.everyArrival(), n
		}
		all = append(all, each)
	}
	slices.SortStableFunc(all, func(a, b suspect) int { return a.rank - b.rank })
	// Of a line in a loop, the first arrival and the likeliest will do.
	listed := map[runner.Hold]bool{}
	return slices.DeleteFunc(all, func(each suspect) bool {
		line := each.everyArrival()
		again := listed[line] && each.Arrival != 1
		listed[line] = true
		return again
	})
}

// groups cuts each thread's suspects into sets that are held together, likeliest set first. A set keeps to one thread,
// since to hold two is to keep their order. Each is in the order of its steps.
func groups(threads [][]suspect) [][]suspect {
	type ranked struct {
		group []suspect
		rank  int
	}
	var all []ranked
	for i, rest := range threads {
		for size, rank := firstGroup, i+2; len(rest) > 0; size, rank = size*groupGrowth, rank*2 {
			group := slices.Clone(rest[:min(size, len(rest))])
			slices.SortStableFunc(group, func(a, b suspect) int { return cmp.Compare(a.at, b.at) })
			all, rest = append(all, ranked{group, rank}), rest[len(group):]
		}
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return a.rank - b.rank })
	var sets [][]suspect
	for _, each := range all {
		sets = append(sets, each.group)
	}
	return sets
}

// loops returns, for each thread, the holds that slow down its loops: no one pause does what a slow machine does there.
func (s schedule) loops() [][]suspect {
	counts, byThread := s.arrivals(), map[string]int{}
	var threads [][]suspect
	for _, p := range s {
		if p.Arrival != fewArrivals+1 {
			continue
		}
		if _, known := byThread[p.Thread]; !known {
			byThread[p.Thread], threads = len(threads), append(threads, nil)
		}
		p.Hold = p.everyArrival()
		if i := byThread[p.Thread]; len(threads[i]) < firstGroup {
			s := suspect{point: p, pauses: counts[p.Hold]}
			if s.pauses == runner.MostSteps {
				s.pauses = runner.MostHolds
			}
			threads[i] = append(threads[i], s)
		}
	}
	return threads
}

func pausesOf(group []suspect) (n time.Duration) {
	for _, s := range group {
		n += time.Duration(s.pauses)
	}
	return n
}

// overtaker returns the step of another thread that came during a hold in a failing run, and only later, or never, in
// a passing one.
func overtaker(passing, failing schedule, hold runner.Hold) (point, bool) {
	usual, held := passing.index(hold), failing.index(hold)
	if usual < 0 || held < 0 {
		return point{}, false
	}
	earlier := passing.before(usual)
	paused := failing.where(func(p point) bool {
		return p.Place == hold.Place && p.Thread == hold.Thread && (hold.Arrival == 0 || p.Arrival == hold.Arrival)
	})
	// What comes after the last pause has overtaken nothing. Past so many arrivals, the last one is not on record.
	over := func(p point) bool { return len(paused) < runner.MostSteps && p.at > paused[len(paused)-1].at+hold.For }
	ahead := failing.where(func(p point) bool {
		return p.Thread != hold.Thread && !earlier[p.Hold] && p.at >= failing[max(held-1, 0)].at && !over(p)
	})
	if len(ahead) == 0 {
		return point{}, false
	}
	return ahead[max(0, slices.IndexFunc(ahead, func(p point) bool { return p.syncs }))], true
}

// inTest reports whether a line is in the test's own file.
func (s schedule) inTest(place report.Place, failure runner.Failure) bool {
	own := s.of(runner.TestThread)
	return len(own) > 0 && (own[0].Place.File == place.File || failure.Kind == runner.KindFailure && s[s.check(failure)].Place.File == place.File)
}
