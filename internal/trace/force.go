package trace

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/suggest"
)

// forcing is a condition as --force spells it: NAME=VALUE.
type forcing struct {
	name  string
	write func(c runner.Conditions) []string
	read  func(c *runner.Conditions, value string) error
}

var forcings = []forcing{
	companyForcing("after", false),
	companyForcing("beside", true),
	pinForcing("iteration", func(c *runner.Conditions) **runner.Pin { return &c.Iteration }),
	pinForcing("seed", func(c *runner.Conditions) **runner.Pin { return &c.Random }),
	{"clock",
		func(c runner.Conditions) []string { return when(!c.Clock.IsZero(), c.Clock.Format(time.RFC3339Nano)) },
		func(c *runner.Conditions, value string) (err error) {
			c.Clock, err = time.Parse(time.RFC3339Nano, value)
			return err
		}},
	{"zone",
		func(c runner.Conditions) []string { return when(c.Zone != "", c.Zone) },
		func(c *runner.Conditions, value string) error { c.Zone = value; return nil }},
	{"delay", writeDelay, readDelay},
	{"pause", writeHolds, readHold},
	pinForcing("select", func(c *runner.Conditions) **runner.Pin { return &c.Select }),
	{"port",
		func(c runner.Conditions) []string { return when(c.BusyPort != 0, strconv.Itoa(c.BusyPort)) },
		func(c *runner.Conditions, value string) error {
			port, err := strconv.ParseUint(value, 10, 16)
			c.BusyPort = int(port)
			return err
		}},
	switchForcing("alone", func(runner.Conditions) bool { return false }, func(*runner.Conditions) {}),
	switchForcing("race", func(c runner.Conditions) bool { return c.Race }, func(c *runner.Conditions) { c.Race = true }),
	switchForcing("offline", func(c runner.Conditions) bool { return c.Offline }, func(c *runner.Conditions) { c.Offline = true }),
	switchForcing("jitter", func(c runner.Conditions) bool { return c.Jitter != 0 }, func(c *runner.Conditions) { c.Jitter = 1 }),
}

func when(set bool, value string) []string {
	if set {
		return []string{value}
	}
	return nil
}

func companyForcing(name string, together bool) forcing {
	return forcing{name,
		func(c runner.Conditions) []string {
			if c.Together != together {
				return nil
			}
			return c.Tests
		},
		func(c *runner.Conditions, value string) error {
			c.Tests, c.Together = append(c.Tests, value), c.Together || together
			return nil
		}}
}

func pinForcing(name string, field func(*runner.Conditions) **runner.Pin) forcing {
	return forcing{name,
		func(c runner.Conditions) []string {
			if pin := *field(&c); pin != nil {
				return []string{strconv.FormatInt(pin.Value, 10)}
			}
			return nil
		},
		func(c *runner.Conditions, value string) error {
			number, err := strconv.ParseUint(value, 10, 63)
			*field(c) = &runner.Pin{Value: int64(number)}
			return err
		}}
}

func switchForcing(name string, on func(runner.Conditions) bool, set func(*runner.Conditions)) forcing {
	return forcing{name,
		func(c runner.Conditions) []string { return when(on(c), "on") },
		func(c *runner.Conditions, value string) error {
			if value != "on" {
				return errors.New("its only value is on")
			}
			set(c)
			return nil
		}}
}

func writeDelay(c runner.Conditions) []string {
	if c.Delay == nil {
		return nil
	}
	return []string{fmt.Sprintf("%s@%s:%d", c.Delay.For, c.Delay.Site.File, c.Delay.Site.Line)}
}

func readDelay(c *runner.Conditions, value string) error {
	length, place, _ := strings.Cut(value, "@")
	colon := strings.LastIndexByte(place, ':')
	duration, err := time.ParseDuration(length)
	line, lineErr := strconv.Atoi(place[colon+1:])
	if err != nil || lineErr != nil || colon < 1 {
		return errors.New("write it as 50ms@FILE:LINE")
	}
	c.Delay = &runner.Pause{For: duration, Site: report.Place{File: place[:colon], Line: line}}
	return nil
}

func writeHolds(c runner.Conditions) []string {
	var values []string
	for _, hold := range c.Holds {
		value := fmt.Sprintf("%s@%s:%d", hold.For, hold.Place.File, hold.Place.Line)
		if hold.Thread != runner.TestThread {
			value += ",in=" + hold.Thread
		}
		if hold.Arrival > 0 {
			value += ",arrival=" + strconv.Itoa(hold.Arrival)
		}
		values = append(values, value)
	}
	return values
}

var spelledHold = regexp.MustCompile(`^(.+?:\d+)(?:,in=([^,]+))?(?:,arrival=([1-9]\d{0,8}))?$`)

func readHold(c *runner.Conditions, value string) error {
	var read runner.Conditions
	parts := spelledHold.FindStringSubmatch(value)
	if parts == nil || readDelay(&read, parts[1]) != nil {
		return errors.New("write it as 50ms@FILE:LINE, and then ,in=THREAD unless it is the test's own, and ,arrival=N unless it is each")
	}
	arrival, _ := strconv.Atoi(parts[3])
	c.Holds = append(c.Holds, runner.Hold{Place: read.Delay.Site, Thread: parts[2], Arrival: arrival, For: read.Delay.For})
	return nil
}

// writeForce spells conditions whose Tests leave out the traced one.
func writeForce(c runner.Conditions) []string {
	var words []string
	for _, f := range forcings {
		for _, value := range f.write(c) {
			words = append(words, f.name+"="+value)
		}
	}
	return words
}

func readForce(words []string) (runner.Conditions, error) {
	var c runner.Conditions
	var names []string
	for _, f := range forcings {
		names = append(names, f.name)
	}
	for _, word := range words {
		name, value, _ := strings.Cut(word, "=")
		i := slices.Index(names, name)
		if i < 0 {
			return c, fmt.Errorf("--force %q: %s", word, suggest.Hint(name, names))
		}
		if value == "" {
			return c, fmt.Errorf("--force %q: write it as %s=VALUE", word, name)
		}
		if err := forcings[i].read(&c, value); err != nil {
			return c, fmt.Errorf("--force %q: %w", word, err)
		}
	}
	return c, nil
}

// forcedRuns is how often a forced condition is tried, since some fail only now and then.
const forcedRuns = 200

// force runs the test under the conditions that --force gave, until it fails.
func (q *inquiry) force(words []string) (trial, error) {
	c, err := readForce(words)
	if err != nil {
		return trial{}, err
	}
	c.Tests = q.after(c.Tests...).Tests
	q.allow(0.25)
	var t trial
	for run := 0; run < forcedRuns && (run == 0 || t.sight == passed && q.more()); run++ {
		t = q.try(arm{"with " + report.Code(strings.Join(words, " ")), c})
	}
	return t, nil
}
