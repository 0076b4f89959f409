package history

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// ParseTimeUnit reads the unit of a history's times. It is 0 if none is stated.
func ParseTimeUnit(text string) (time.Duration, error) {
	unit, known := map[string]time.Duration{"": 0, "ns": 1, "us": time.Microsecond, "µs": time.Microsecond, "ms": time.Millisecond, "s": time.Second}[text]
	if !known {
		return 0, fmt.Errorf("--time-unit %q is not one of ns, us, ms and s", text)
	}
	return unit, nil
}

func (r *reader) time(name string, f field) (int64, error) {
	const farthest = 1<<62 - 1
	unit := int64(max(r.unit, 1))
	nanoseconds, err := strconv.ParseInt(f.text(), 10, 64)
	dated := false
	if err == nil && nanoseconds <= farthest/unit && nanoseconds >= -farthest/unit {
		nanoseconds *= unit
	} else if number, err := strconv.ParseFloat(f.text(), 64); err == nil && math.Abs(number)*float64(unit) < 4e18 {
		nanoseconds, r.fractional = int64(math.Round(number*float64(unit))), true
	} else if t, err := time.Parse(time.RFC3339Nano, strings.Replace(f.text(), " ", "T", 1)); err == nil && t.Year() > 1850 && t.Year() < 2110 {
		nanoseconds, dated = t.UnixNano(), true
	} else {
		return 0, fmt.Errorf("%q is %s; write nanoseconds (or the --time-unit), or a time with its zone such as 2026-03-01T12:00:00.123Z", name, f.value().short())
	}
	if r.dated == nil {
		r.dated = new(dated)
	}
	if *r.dated != dated {
		return 0, fmt.Errorf("%q is %s, which cannot be on the same clock as the other times", name, f.value().short())
	}
	return nanoseconds, nil
}

// checkScale refuses times in seconds: rounded to whole numbers, all calls would overlap and any history would pass.
func (r *reader) checkScale() error {
	brief := filter(r.ops, func(o *op) bool {
		return r.unit == 0 && r.fractional && o.complete != never && o.complete-o.invoke < 20
	})
	if len(brief) > len(r.ops)/2 {
		return brief[0].errorf("the times have fractions and most calls last under 20 units, so they are not nanoseconds; give --time-unit")
	}
	return nil
}

// doubtUnit keeps latencies from passing a limit, in seconds, when their unit is likely to be larger than a nanosecond.
func (j *job) doubtUnit(limit float64) {
	if j.unit != 0 || j.untimed {
		return
	}
	const advice = "Say which unit they are in with --time-unit."
	first, last, slowest := j.ops[0].invoke, j.ops[len(j.ops)-1].invoke, int64(0)
	for _, o := range j.ops {
		if o.complete != never {
			slowest = max(slowest, o.complete-o.invoke)
		}
	}
	for i, name := range []string{"seconds", "milliseconds", "microseconds"} {
		// From 2014 to 2039, within a day.
		if perSecond := math.Pow(1000, float64(i)); float64(first) > 1.4e9*perSecond && float64(last) < 2.2e9*perSecond &&
			float64(last-first+slowest) < 86400*perSecond && float64(slowest) < 600*perSecond {
			j.undecided("The times look like %s since 1970, and not like nanoseconds. %s", name, advice)
		}
	}
	if slowest < int64(100*time.Microsecond) && float64(slowest)/1e9 < limit/1000 {
		j.undecided("Read as nanoseconds, the slowest call took %s, which is under a thousandth of the limit. %s", span(slowest), advice)
	}
}

// doubtTicks notices a clock so coarse that calls in a row seem to overlap, and so seem free to come in any order.
func (j *job) doubtTicks() {
	blurred := 0
	for i, o := range j.ops {
		if o.complete == o.invoke && (i > 0 && j.ops[i-1].invoke == o.invoke || i+1 < len(j.ops) && j.ops[i+1].invoke == o.invoke) {
			blurred++
		}
	}
	if blurred > len(j.ops)/4 {
		j.undecided("The clock is too coarse to order the calls: %d of %d begin and end on a tick on which another begins. Record finer times.", blurred, len(j.ops))
	}
}
