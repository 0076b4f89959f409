package trace

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// explain names the two things that race: the step that was held, and the one that must not get ahead of it.
func (v *interleaver) explain(found *finding, hold runner.Hold, ahead point) {
	v.progress("finding what it races with")
	held, who := hold.Place, threadName(hold.Thread)
	foreign := v.passing[v.passing.index(hold)].foreign
	found.Sites = []runner.Site{{Kind: runner.SiteWork, Place: held}}
	// A line of a dependency is no place to point at in this repository.
	relate := func(p point, role string) {
		if !p.foreign && p.Place != held {
			v.relate(p.Place, role)
		}
	}
	if step, early := v.earlyRead(hold); early {
		read := step.Place
		found.Sites = slices.Insert(found.Sites, 0, runner.Site{Kind: runner.SiteRead, Place: read})
		v.result.Summary = fmt.Sprintf("it reads at %s what %s has yet to do at %s", spellPlace(read), who, spellPlace(held))
		v.rootAt(read, read, "reads the result without waiting for "+who)
		if !foreign {
			v.rootAt(held, held, v.runs(held)+", and the test does not wait for that")
			v.relate(read, "the test reads the result here")
		}
		if signal, known := v.signal(hold); known {
			relate(signal, "this has already let the test go on")
		}
		v.note("The fault looks like the test's: under the same pause it passes if it reads later.")
		return
	}
	v.result.Summary = fmt.Sprintf("it fails when %s is late at %s", who, spellPlace(held))
	switch {
	case ahead.Place.File == "":
	case !v.curedByHolding(ahead, hold):
		relate(ahead, "in a failing run, "+threadName(ahead.Thread)+" got here meanwhile; whether that matters was not shown")
	default:
		v.result.Summary = fmt.Sprintf("it fails when %s gets to %s before %s gets past %s", threadName(ahead.Thread), spellPlace(ahead.Place), who, spellPlace(held))
		relate(ahead, threadName(ahead.Thread)+" gets here first")
	}
	if !foreign {
		v.rootAt(held, held, v.runs(held)+", and nothing keeps other threads from getting ahead of that")
	}
	if v.passing.inTest(held, v.want) {
		v.note("The fault looks like the test's: the step that must not be late is its own.")
	} else {
		v.note("The fault may be the product's: the step that must not be late is outside the test's file, and no later read was seen to mend the result. " +
			"If this order is allowed, the test must accept it.")
	}
}

// runs quotes a line of the repository, if it is short.
func (v *interleaver) runs(place report.Place) string {
	text, _ := os.ReadFile(filepath.Join(v.target.Root, place.File))
	if lines := strings.Split(string(text), "\n"); place.Line <= len(lines) {
		if line := strings.TrimPrefix(strings.Trim(lines[place.Line-1], " \t\r{"), "if "); line != "" && len(line) <= 80 {
			return "runs " + report.Code(line)
		}
	}
	return "runs in its own time"
}

// earlyRead returns the last line before which the test has only to wait, for the hold of another thread to do no harm.
func (v *interleaver) earlyRead(hold runner.Hold) (point, bool) {
	if hold.Thread == runner.TestThread {
		return point{}, false
	}
	check := v.passing.check(v.want)
	lines := v.passing[:check+1].of(runner.TestThread).where(func(p point) bool { return p.Place.File == v.passing[check].Place.File })
	for _, p := range slices.Backward(lines[max(0, len(lines)-4):]) {
		if v.curedByHolding(p, hold) {
			return p, true
		}
	}
	return point{}, false
}

// curedByHolding reports whether the test passes under a hold if another thread's step waits until that is over.
func (v *interleaver) curedByHolding(step point, hold runner.Hold) bool {
	later := lasting(step.Hold, 3*hold.For+50*time.Millisecond)
	later.Waits = true
	return v.more() && v.streakOf(v.holding("with "+threadName(step.Thread)+" paused too", hold, later), passed, 3)
}

// signal returns the step of the held thread after which a pause first fails the test.
func (v *interleaver) signal(hold runner.Hold) (point, bool) {
	steps := v.passing[:v.passing.index(hold)+1].of(hold.Thread)
	steps = steps[max(0, len(steps)-int(mostPaused/hold.For)):]
	first := 0
	for last := len(steps) - 1; first < last; {
		if !v.more() {
			return point{}, false
		}
		middle := (first + last) / 2
		var holds []runner.Hold
		for _, p := range steps[first : middle+1] {
			holds = append(holds, lasting(p.Hold, hold.For))
		}
		if v.forces(v.holding("with earlier pauses", holds...)) {
			last = middle
		} else {
			first = middle + 1
		}
	}
	if first == 0 || !steps[first-1].syncs {
		return point{}, false
	}
	return steps[first-1], true
}
