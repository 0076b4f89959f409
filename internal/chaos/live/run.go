package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/org/dtplan-action/internal/chaos"
	"github.com/org/dtplan-action/internal/criteria"
	"github.com/org/dtplan-action/internal/report"
)

const rollbackLimit = 30 * time.Second

var errTimeUp = errors.New("the time is up")

// run is the state of one run.
type run struct {
	*Runner
	result   report.ChaosRun
	events   chan report.ChaosEvent
	address  string
	before   []criteria.Values
	baseline criteria.Values
	// due is when the next reading starts.
	due time.Time
	// since holds when each abort condition became true.
	since                    map[*criteria.Condition]time.Time
	landed, readSinceLanding bool
	// broken says how the hypothesis first failed.
	broken   string
	readings int
}

// Run runs the experiment and passes each event to publish. Ending ctx aborts it.
func (r *Runner) Run(ctx context.Context, header report.ChaosRun, publish func(report.ChaosEvent)) *report.ChaosRun {
	// The queue keeps a stalled terminal from holding up the watch.
	x := &run{Runner: r, result: header, events: make(chan report.ChaosEvent, 1<<14), since: map[*criteria.Condition]time.Time{}}
	var publishing sync.WaitGroup
	publishing.Go(func() {
		for e := range x.events {
			publish(e)
		}
	})
	defer publishing.Wait()
	defer close(x.events)

	if err := x.start(ctx); err != nil {
		x.result.Outcome, x.result.Reason = report.OutcomeNotStarted, sentence(err.Error())
	} else {
		x.result.Outcome, x.result.Reason = x.experiment(ctx)
	}
	x.record(report.ChaosEvent{Event: report.EventEnd, Outcome: x.result.Outcome, Text: x.result.Reason})
	return &x.result
}

func (x *run) record(e report.ChaosEvent) {
	if e.Time.IsZero() {
		e.Time = time.Now().UTC()
	}
	x.result.Events = append(x.result.Events, e)
	x.events <- e
}

func (x *run) say(event, text string) {
	x.record(report.ChaosEvent{Event: event, Text: sentence(text)})
}

func sentence(text string) string { return strings.TrimRight(text, ".") + "." }

// start returns why the fault must not be injected.
func (x *run) start(ctx context.Context) error {
	address, notes, err := x.proxy.prepare(ctx)
	if x.spec.Unmeasurable != "" {
		notes = append(notes, x.spec.Unmeasurable)
	}
	for _, note := range notes {
		x.say(report.EventNote, note)
	}
	if x.address = address; err != nil {
		return err
	}
	for deadline := time.Now().Add(x.options.Wait); len(x.before) < chaos.BaselineReadings; {
		values, err := x.read(ctx, report.PhaseBefore)
		if stop := x.stopped(ctx); stop != nil {
			return stop
		}
		x.before = append(x.before, values)
		if x.baseline = chaos.Mean(x.before); err == nil {
			err = x.healthy(values)
		}
		if err != nil && !time.Now().Before(deadline) {
			return fmt.Errorf("there is no steady state to start from: %w", err)
		} else if err != nil {
			x.before = nil
		}
	}
	if longest, c := x.longestLimit(x.baseline); x.options.Probe != "" && longest >= x.options.Timeout {
		return fmt.Errorf("a probe gives up after %s, so it could not judge %s; raise --timeout", x.options.Timeout, report.Code(c.String()))
	}
	x.say(report.EventNote, "The steady state holds. Baseline: "+x.describe(x.baseline))
	return nil
}

func (x *run) healthy(values criteria.Values) error {
	switch s := x.spec; {
	case values[probeFailures] == 1:
		return errors.New("every probe failed")
	case !s.Steady.Kept(values, x.baseline):
		return fmt.Errorf("%s, against %s", chaos.Readings(s.Steady, false, values, x.baseline), report.Code(s.Steady.String()))
	case s.Abort.Holds(values, x.baseline):
		return fmt.Errorf("%s, which meets the abort criteria", chaos.Readings(s.Abort, true, values, x.baseline))
	}
	return nil
}

// stopped returns the reason if a person or the clock has ended the run.
func (x *run) stopped(ctx context.Context) error {
	if _, err := os.Stat(x.options.KillFile); x.options.KillFile != "" && !errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("the kill switch %s was thrown", report.Code(x.options.KillFile))
	}
	if cause := context.Cause(ctx); errors.Is(cause, errTimeUp) {
		return cause
	} else if cause != nil {
		return fmt.Errorf("the run was stopped: %w", cause)
	}
	return nil
}

// read waits for the next interval, and takes a reading.
func (x *run) read(ctx context.Context, phase string) (criteria.Values, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(time.Until(x.due)):
	}
	x.due = time.Now().Add(x.options.Interval)
	values, err := x.measure(ctx, x.address)
	if ctx.Err() != nil {
		// Calls that were cut short say nothing about the target.
		return nil, ctx.Err()
	}
	shown := criteria.Values{}
	for _, metric := range criteria.Metrics(x.watched()) {
		if value, measured := values[metric]; measured {
			shown[metric] = value
		} else if err == nil {
			err = fmt.Errorf("there was no reading of %s", metric)
		}
	}
	if len(shown) > 0 {
		x.record(report.ChaosEvent{Event: report.EventSample, Phase: phase, Values: shown, Text: x.describe(shown)})
	}
	return values, err
}

func (x *run) describe(values criteria.Values) string {
	var parts []string
	for _, metric := range criteria.Metrics(x.watched()) {
		if value, measured := values[metric]; measured {
			parts = append(parts, metric+" "+criteria.Quantity{Value: value, Unit: criteria.Unit(x.result.Units[metric])}.Rounded())
		}
	}
	return strings.Join(parts, ", ")
}

func (x *run) experiment(ctx context.Context) (outcome, reason string) {
	abort, stuck := x.underFault(ctx)
	recovered := stuck == nil && x.recovers(ctx)
	switch claim := report.Code(x.spec.Claim.String()); {
	case abort != nil:
		return report.OutcomeAborted, sentence(abort.Error())
	case x.readings == 0:
		return report.OutcomeInconclusive, "No reading finished under the fault; make it last longer than an interval."
	case !x.landed:
		return report.OutcomeInconclusive, "Nothing shows that the fault hit any traffic. Check that it passes the proxy, or give --landed-if."
	case x.broken != "":
		return report.OutcomeRefuted, fmt.Sprintf("Under the fault %s, against %s.", x.broken, claim)
	case x.spec.Unmeasurable != "" && !recovered && ctx.Err() == nil && stuck == nil:
		return report.OutcomeRefuted, "The steady state did not come back after the fault."
	case x.spec.Unmeasurable != "":
		return report.OutcomeInconclusive, x.spec.Unmeasurable
	case !x.readSinceLanding:
		return report.OutcomeInconclusive, "The fault landed only after the last reading; make it last longer."
	case !recovered && (ctx.Err() != nil || stuck != nil):
		return report.OutcomeInconclusive, claim + " held under the fault, but no recovery was seen."
	case !recovered:
		return report.OutcomeRefuted, claim + " held under the fault, but the steady state did not come back."
	}
	return report.OutcomeHeld, fmt.Sprintf("%s held in all %d readings under the fault, and the steady state came back.", report.Code(x.spec.Claim.String()), x.readings)
}

// underFault injects, watches and rolls back. It returns why it ended early, and why the rollback failed.
func (x *run) underFault(parent context.Context) (abort, stuck error) {
	ctx, cancel := context.WithTimeoutCause(parent, x.spec.Duration, errTimeUp)
	defer cancel()
	toxic := x.spec.Fault.Toxic(x.spec.Share)
	toxic.Name = toxicName(x.spec.Name, time.Now().Add(x.spec.Duration+rollbackLimit))
	guard, err := x.startGuard(toxic.Name)
	if err != nil {
		return fmt.Errorf("nothing was injected, since the guard that would outlast this process could not start: %w", err), nil
	}
	defer guard.release()
	// A signal does not cut the injection short: one still on its way could arrive after the rollback.
	injecting, done := context.WithTimeout(context.WithoutCancel(ctx), rollbackLimit)
	abort = x.proxy.inject(injecting, toxic)
	done()

	var rolledBack time.Time
	rollback := sync.OnceValue(func() error {
		limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), rollbackLimit)
		defer cancel()
		defer func() { rolledBack = time.Now().UTC() }()
		return x.proxy.remove(limited)
	})
	// The rollback waits for neither the watch nor a panic in it.
	context.AfterFunc(ctx, func() { _ = rollback() })
	defer rollback() //nolint:errcheck // Its result is reported below.
	if abort != nil {
		abort = fmt.Errorf("the fault could not be injected: %w", abort)
	} else {
		x.say(report.EventInjected, fmt.Sprintf("%s %s on %s%% of the connections through %s, for %s", x.spec.Attack, report.Code(x.spec.Fault.String()),
			criteria.Number(x.spec.Share*100), x.address, x.spec.Duration))
		abort = x.watch(ctx)
		if gap := guard.longestGap(); gap >= patience-beat {
			abort = fmt.Errorf("this process was stopped for %s, and nothing watched the experiment in that time", gap.Round(time.Second))
		}
	}
	decided := time.Now().UTC()
	if stuck = rollback(); abort != nil {
		if rolledBack.Before(decided) {
			decided = rolledBack
		}
		x.record(report.ChaosEvent{Time: decided, Event: report.EventAborted, Text: sentence(abort.Error())})
	}
	if stuck != nil {
		x.say(report.EventStuck, "The fault may still be on: "+stuck.Error())
	} else {
		x.record(report.ChaosEvent{Time: rolledBack, Event: report.EventRolledBack, Text: "The fault is gone from the proxy."})
	}
	return abort, stuck
}

// watch returns the reason to abort, or nil once the time is up.
func (x *run) watch(ctx context.Context) error {
	for x.due = time.Now(); ; {
		values, blind := x.read(ctx, report.PhaseFault)
		if x.judge(values, blind == nil); x.mustAbort(values) {
			return fmt.Errorf("%s, which meets %s", chaos.Readings(x.spec.Abort, true, values, x.baseline), report.Code(x.spec.Abort.String()))
		}
		if blind == nil {
			limited, cancel := context.WithTimeout(ctx, x.options.Timeout)
			blind = x.proxy.holds(limited)
			cancel()
		}
		switch stop := x.stopped(ctx); {
		case errors.Is(stop, errTimeUp):
			return nil
		case stop != nil:
			return stop
		case blind != nil:
			return fmt.Errorf("it could no longer be watched: %w", blind)
		}
	}
}

// judge takes in a reading under the fault, which is whole if it has every metric.
func (x *run) judge(values criteria.Values, whole bool) {
	if whole {
		if x.readings++; !x.spec.Claim.Empty() && !x.spec.Claim.Kept(values, x.baseline) {
			x.broken = cmp.Or(x.broken, chaos.Readings(x.spec.Claim, false, values, x.baseline))
		}
	}
	if evidence := x.evidence(values); evidence != "" && !x.landed {
		x.landed = true
		x.say(report.EventLanded, evidence)
	}
	x.readSinceLanding = x.readSinceLanding || whole && x.landed
}

func (x *run) mustAbort(values criteria.Values) bool {
	now := time.Now()
	return x.spec.Abort.Eval(func(c *criteria.Condition) bool {
		if !c.Met(values, x.baseline) {
			delete(x.since, c)
			return false
		}
		if _, already := x.since[c]; !already {
			x.since[c] = now
		}
		return now.Sub(x.since[c]) >= c.For
	})
}

func (x *run) recovers(ctx context.Context) bool {
	start := time.Now()
	for {
		values, err := x.read(ctx, report.PhaseAfter)
		if ctx.Err() != nil {
			return false
		}
		if err == nil {
			err = x.healthy(values)
		}
		if err == nil {
			x.say(report.EventRecovered, fmt.Sprintf("The steady state held %.1fs after the rollback", time.Since(start).Seconds()))
			return true
		}
		if time.Since(start) >= x.options.Wait {
			x.say(report.EventNotRecovered, fmt.Sprintf("%.1fs after the rollback, %v", time.Since(start).Seconds(), err))
			return false
		}
	}
}
