package trace

import (
	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

func (q *inquiry) race() *finding {
	q.progress("running it under the race detector")
	runs := 10 + 40*q.round
	if found := q.detect(q.alone(), runs); found != nil {
		return found
	}
	// A race with another test explains a failure only if the failure was that race.
	if !q.hunting() && q.want.Kind != runner.KindRace {
		return nil
	}
	others := q.companions()
	if len(others) == 0 && !q.hunting() {
		others = without(q.recordedOrder(), q.test)
	}
	q.allow(0.15)
	races := func(tests []string) bool {
		_, search := q.raceIn(q.together("", tests), min(runs, 5))
		return search.Failed > 0
	}
	if len(others) == 0 || !races(others) {
		return nil
	}
	q.allow(0.3)
	culprits := experiment.Minimize(others, races, func() bool { return !q.more() })
	found := q.detect(q.together("", culprits), runs)
	if found != nil {
		found.Culprits, q.result.Polluters = culprits, culprits
	}
	return found
}

func underDetector(a arm) arm {
	a.Race, a.label = true, "under the race detector"
	if len(a.Tests) > 1 {
		a.label += ", with other tests"
	}
	return a
}

// raceIn returns the first race that the detector reports in the traced test, and counts the runs until then.
func (q *inquiry) raceIn(a arm, runs int) (runner.Failure, experiment.Tally) {
	for run := 0; run < runs && (run == 0 || q.more()); run++ {
		t := q.try(underDetector(a))
		if t.own.Kind == runner.KindRace && (t.sight == failed || q.want.Kind != runner.KindRace) {
			return t.own.Failure, experiment.Tally{Failed: 1, Runs: run + 1}
		}
	}
	return runner.Failure{}, experiment.Tally{}
}

// goesWith reports whether a recorded failure of another kind can be laid on a race: it must crash on one of the race's
// lines, or come in a run that has the detector's report. A test may have a race and fail for other reasons.
func (q *inquiry) goesWith(race runner.Failure, a arm, runs int) bool {
	if q.want.Kind == runner.KindPanic && len(q.want.Places) > 0 && experiment.Mentions(race.Race, q.want.Places[0]) {
		return true
	}
	for run := 0; run < 3*runs && (run == 0 || q.more()) && (q.everPassed || q.symptom.Passed); run++ {
		if t := q.try(underDetector(a)); t.sight == failed && t.own.Kind == runner.KindRace {
			return true
		}
	}
	if len(race.Race) > 0 {
		q.note("The race detector reports a data race at %s, which was not shown to go with this failure.", spellPlace(race.Race[0]))
	}
	return false
}

// detect takes the detector's report as the proof. The arms show how often it comes.
func (q *inquiry) detect(a arm, runs int) *finding {
	race, search := q.raceIn(a, runs)
	if search.Failed == 0 {
		return nil
	}
	if q.want.Kind != runner.KindRace && !q.hunting() {
		if !q.goesWith(race, a, runs) {
			return nil
		}
		q.note("The recorded failure is no report of the race detector. The race is proven, and came with this failure; that it led to it is inferred.")
	}
	q.want = race
	if q.hunting() {
		q.shown = race
	}
	p := proof{treated: underDetector(a), control: arm{"without the detector", a.Conditions}}
	p.control.NoRace = true
	q.allow(0.1)
	fresh := q.count(p.treated, experiment.FirstLook)
	p.treatedTally = experiment.Tally{Failed: search.Failed + fresh.Failed, Runs: search.Runs + fresh.Runs}
	p.controlTally = q.count(p.control, experiment.FirstLook)
	q.result.Related = nil
	found := q.accept(report.CauseRace, "it has a data race", p)
	for i, place := range race.Race {
		found.Sites = append(found.Sites, runner.Site{Place: place})
		if i == 0 {
			q.rootAt(place, place, "writes what another goroutine uses, with nothing to order the two")
		} else if place != race.Race[0] {
			q.relate(place, "the other access")
		}
	}
	return found
}
