package hook

import (
	"path"
	"runtime"
	"strings"
	"sync/atomic"
	"time"
	_ "unsafe" // for linkname
)

// These mirror package runner's.
const (
	anyThread = "*"
	mostSteps = 64
	mostHolds = 256
)

// mainThread runs init functions and TestMain, which are neither listed nor held.
const mainThread = "-"

// nanotime is the real clock, even in a synctest bubble.
//
//go:linkname nanotime runtime.nanotime
func nanotime() int64

type armed struct {
	Hold
	arrivals uint64
}

var (
	// holds is only read once the tests have begun, so it needs no lock.
	holds      map[string][]*armed
	everHeld   uint64
	heldLine   = []byte(`{"Kind":"` + EventHeld + `"}` + "\n")
	threadName = strings.NewReplacer("(*", "", "(", "", ")", "", "[...]", "", "%2e", ".", ",", "")
)

func armHolds() {
	holds = map[string][]*armed{}
	for _, hold := range request.Holds {
		holds[hold.Place] = append(holds[hold.Place], &armed{Hold: hold})
	}
}

// listStep reports an arrival.
func listStep(place string) {
	if hit("step "+place) > mostSteps {
		return
	}
	if name := thread(); name != mainThread {
		emit(Event{Kind: EventStep, Name: name, Stack: []string{place}, Duration: time.Duration(nanotime())})
	}
}

// holdAt pauses the calling goroutine, if it is to be. Nothing here orders two goroutines in the race detector's eyes.
func holdAt(place string) {
	candidates := holds[place]
	if candidates == nil {
		return
	}
	name := thread()
	for _, hold := range candidates {
		if name == mainThread || hold.Thread != name && hold.Thread != anyThread {
			continue
		}
		n := count(&hold.arrivals)
		if n != uint64(hold.Arrival) && (hold.Arrival != 0 || n > mostHolds) {
			continue
		}
		if count(&everHeld) == 1 {
			hideFromDetector()
			_, _ = events.Write(heldLine)
			showToDetector()
		}
		length := hold.For
		if request.Jitter != 0 && length > 0 {
			length = time.Duration(mix(uint64(request.Jitter)<<32+count(&jitters)) % uint64(length))
		}
		// To sleep in a bubble would move its clock, and let synctest.Wait return: a mere slow goroutine does neither.
		for end := nanotime() + int64(length); nanotime() < end; {
			runtime.Gosched()
			doze(time.Duration(end - nanotime()))
		}
	}
}

func count(counter *uint64) uint64 {
	hideFromDetector()
	defer showToDetector()
	return atomic.AddUint64(counter, 1)
}

// thread names the calling goroutine after its outermost function in the repository or, lacking one, in another module.
func thread() string {
	pcs := make([]uintptr, 128)
	n := runtime.Callers(2, pcs)
	for ; n == len(pcs); n = runtime.Callers(2, pcs) {
		pcs = make([]uintptr, 4*n)
	}
	foreign := ""
	for i := n - 1; i >= 0; i-- {
		function := runtime.FuncForPC(pcs[i] - 1)
		if function == nil {
			continue
		}
		name := function.Name()
		file, _ := function.FileLine(pcs[i] - 1)
		slash := strings.IndexByte(name, '/')
		switch {
		case name == "runtime.main":
			return mainThread
		case name == "testing.tRunner" || strings.HasPrefix(name, specRunner):
			return ""
		case request.Dirs[path.Dir(file)]:
			return threadName.Replace(path.Base(name))
		case foreign == "" && slash > 0 && strings.Contains(name[:slash], "."):
			foreign = name
		}
	}
	return threadName.Replace(path.Base(foreign))
}

// inBubble reports whether time is synctest's, which starts in 2000.
func inBubble() bool { return time.Now().UTC().Year() == 2000 }
