package hook

import (
	"sync"
	"sync/atomic"
	"time"
)

// The functions of this file are called from the user's own code, once it is instrumented.

var (
	// stepping says that statements are of any interest, and tracking that they must be counted.
	stepping, tracking, shaking bool
	hits                        sync.Map
	jitters                     uint64
	delays                      int32
)

// mostDelays keeps a delay in a busy loop from adding up without end.
const mostDelays = 20

// Enter comes before the first statement of a function, a loop's body or a select's case.
func Enter(place string) {
	if stepping {
		step(place, true)
	}
}

// Step comes before any other statement.
func Step(place string) {
	if stepping {
		step(place, false)
	}
}

// After follows a simple statement.
func After(place string) {
	if stepping && request.Follow {
		follower.pass(hit("after "+place), place, place)
	}
}

func step(place string, first bool) {
	if request.Steps && (len(request.Within) == 0 || request.Within[place]) {
		listStep(place)
	}
	if holdAt(place); !tracking {
		return
	}
	n := hit(place)
	if halts() {
		exitIfHalted()
	}
	if request.Follow {
		follower.pass(n, "", place)
	}
	if shaking && n <= 3 {
		if dice := mix(uint64(request.Jitter)<<32 + atomic.AddUint64(&jitters, 1)); dice%4 == 0 {
			time.Sleep(time.Duration(dice>>8%2000) * time.Microsecond)
		}
	}
	if first && request.Probe["work"] && sampled(n) {
		// Holding up a goroutine's outermost function holds up all that it calls.
		if s := stack(); !s.inTest && len(s.places) == 1 {
			note(Event{Kind: "work", Stack: []string{place}})
		}
	}
	if delay := request.Delay; first && delay != nil && delay.Place == place && !stack().inTest && atomic.AddInt32(&delays, 1) <= mostDelays {
		time.Sleep(delay.For)
	}
}

func hit(place string) uint64 {
	count, known := hits.Load(place)
	if !known {
		count, _ = hits.LoadOrStore(place, new(uint64))
	}
	return atomic.AddUint64(count.(*uint64), 1)
}

// sampled thins out the costly work in hot code, in the same way in every run.
func sampled(n uint64) bool { return n <= alwaysSampled || n&(n-1) == 0 }

const alwaysSampled = 64

// Wait wraps the length of a sleep or a deadline.
func Wait(kind, place string, length time.Duration) time.Duration {
	stretch := request.Stretch != nil && request.Stretch.Place == place
	if !stretch && !request.Probe[kind] || length < 0 || kind == "deadline" && inBubble() {
		return length
	}
	s := stack()
	if kind == "sleep" && !s.inTest {
		return length
	}
	note(Event{Kind: kind, Stack: append([]string{place}, s.places...), Duration: length})
	if stretch {
		length += request.Stretch.For
	}
	return length
}

// Began wraps the moment from which the time that has passed is measured.
func Began(place string, moment time.Time) time.Time {
	if !request.Probe["elapsed"] && request.Stretch == nil || inBubble() {
		return moment
	}
	return moment.Add(Wait("elapsed", place, 0))
}

// mostWrites bounds what is reported of state that changes all the time.
const mostWrites = 2000

// writeFollower finds the statements that change state, by comparing it between them.
type writeFollower struct {
	sync.Mutex
	now, kept *moment
	writes    int
	// last is the statement that began or ended most lately.
	last string
	// skipped is 1 if statements have run unchecked since then.
	skipped int32
}

var follower writeFollower

func (f *writeFollower) begin() {
	f.Lock()
	defer f.Unlock()
	f.now = capture(request.Reset)
}

// end returns the state as it was after Request.Keep writes.
func (f *writeFollower) end() *moment {
	f.check("", "", false)
	f.Lock()
	defer f.Unlock()
	f.now = nil
	return f.kept
}

// pass is called for the nth time that a place is reached.
func (f *writeFollower) pass(n uint64, ended, place string) {
	if sampled(n) {
		f.check(ended, place, ended != "" && n <= alwaysSampled)
	} else {
		atomic.StoreInt32(&f.skipped, 1)
	}
}

// check puts any change down to the statement that has just ended or, without one, to the last that began. After
// statements that went unchecked it names none, unless the one that ended is known to span them.
func (f *writeFollower) check(ended, place string, spans bool) {
	f.Lock()
	defer f.Unlock()
	if ended == "" {
		ended = f.last
	}
	known := atomic.SwapInt32(&f.skipped, 0) == 0 || spans
	if f.last = place; f.now == nil || f.writes >= mostWrites {
		return
	}
	for _, change := range f.now.changes() {
		f.now.update(change)
		change.Kind, change.Stack = EventWrite, []string{ended}
		if places := stack().places; len(places) > 1 {
			change.Stack = append(change.Stack, places[1:]...)
		}
		if !known {
			change.Stack = nil
		}
		emit(change)
		if f.writes++; f.writes == request.Keep {
			f.kept = capture(request.Reset)
		}
	}
}
