package chaos

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/criteria"
)

// magnitude is what remains to be read of one: its quantities and its words.
type magnitude struct {
	quantities []criteria.Quantity
	words      []string
}

var (
	magnitudeToken = regexp.MustCompile(`\dxx|[+-]?` + criteria.NumberPattern + `|%|\pL[\pL\d/_.-]*`)
	compoundTime   = regexp.MustCompile(`\b(?:\d+[hm]){1,2}\d+[ms]\b`)
)

// ParseFault reads an attack's magnitude. It also returns the words that played no part.
func ParseFault(attackName, text string) (Fault, []string, error) {
	a, err := findAttack(attackName)
	if err != nil {
		return Fault{}, nil, err
	}
	fault := Fault{Attack: a.name}
	m, err := splitMagnitude(text)
	if err == nil {
		err = a.read(m, &fault)
	}
	if err == nil && len(m.quantities) > 0 {
		err = fmt.Errorf("%s has no meaning here", m.quantities[0])
	}
	if err != nil {
		return Fault{}, nil, fmt.Errorf("--magnitude %q: %w; for %s, write one such as %q", text, err, a.name, a.example)
	}
	m.word("of", "on", "at", "with", "by", "to", "the", "a", "add", "requests", "calls", "traffic")
	return fault, m.words, nil
}

func splitMagnitude(text string) (*magnitude, error) {
	text = strings.NewReplacer("+/-", " ", "+-", " ").Replace(criteria.Normalize(text))
	text = compoundTime.ReplaceAllStringFunc(text, func(compound string) string {
		d, _ := time.ParseDuration(compound) // One that overflows reads as 0, which every attack refuses.
		return criteria.Number(d.Seconds()) + "s"
	})
	m := &magnitude{}
	for tokens := magnitudeToken.FindAllString(text, -1); len(tokens) > 0; tokens = tokens[1:] {
		token := tokens[0]
		if !strings.ContainsAny(token[:1], "+-.0123456789") || strings.HasSuffix(token, "xx") {
			m.words = append(m.words, strings.TrimRight(token, "."))
			continue
		}
		if len(tokens) > 1 && criteria.IsUnit(strings.TrimRight(tokens[1], ".")) {
			token, tokens = token+strings.TrimRight(tokens[1], "."), tokens[1:]
		}
		q, err := criteria.ParseQuantity(token)
		if err != nil {
			return nil, err
		}
		m.quantities = append(m.quantities, q)
	}
	return m, nil
}

// take removes the first quantity in a unit, and returns 0 if there is none.
func (m *magnitude) take(unit criteria.Unit) (float64, bool) {
	i := slices.IndexFunc(m.quantities, func(q criteria.Quantity) bool { return q.Unit == unit })
	if i < 0 {
		return 0, false
	}
	value := m.quantities[i].Value
	m.quantities = slices.Delete(m.quantities, i, i+1)
	return value, true
}

// word removes the given words and their plurals, and reports whether there was one.
func (m *magnitude) word(words ...string) bool {
	before := len(m.words)
	m.words = slices.DeleteFunc(m.words, func(w string) bool {
		return slices.Contains(words, w) || slices.Contains(words, strings.TrimSuffix(w, "s"))
	})
	return len(m.words) < before
}

// rate takes a percentage, or returns fallback if there is none.
func (m *magnitude) rate(fallback float64) (float64, error) {
	rate, given := m.take(criteria.Ratio)
	if !given {
		rate = fallback
	}
	if rate <= 0 || rate > 1 {
		return 0, errors.New("it needs a percentage above 0 and up to 100")
	}
	return rate, nil
}

func (m *magnitude) time() time.Duration {
	const century = 100 * 365 * 86400
	seconds, _ := m.take(criteria.Seconds)
	if math.Abs(seconds) > century {
		return 0
	}
	return time.Duration(math.Round(seconds*1e3)) * time.Millisecond
}

func readLatency(m *magnitude, f *Fault) error {
	f.Delay, f.Jitter = m.time(), m.time()
	m.word("latency", "delay", "jitter", "slower", "extra", "added")
	switch {
	case f.Delay <= 0:
		return errors.New("it needs a delay of at least 1ms, with its unit")
	case f.Jitter < 0 || f.Jitter > f.Delay:
		return errors.New("the jitter must be between 0 and the delay")
	}
	return nil
}

func readError(m *magnitude, f *Fault) (err error) {
	fallback := 0.0
	if m.word("reset", "all") {
		fallback = 1
	}
	if m.word("5xx") {
		f.Status, fallback = 500, 1
	}
	switch number, given := m.take(criteria.Plain); {
	case number >= 400 && number <= 599 && number == math.Trunc(number):
		f.Status, fallback = int(number), 1
	case number > 0 && number < 1:
		fallback = number
	case given:
		return fmt.Errorf("%v is neither a percentage nor an HTTP error status", number)
	}
	m.word("http", "status", "error", "rate", "fail", "failure", "return", "connection", "response")
	f.Rate, err = m.rate(fallback)
	return err
}

func readResource(m *magnitude, f *Fault) (err error) {
	speed, throttled := m.take(criteria.BytesPerSecond)
	size, sized := m.take(criteria.Bytes)
	m.word("load", "stress", "usage", "full", "fill", "limit")
	switch {
	case m.word("bandwidth", "network") || throttled:
		if f.Kind, f.Amount = Bandwidth, speed; speed < 1000 {
			err = errors.New("bandwidth needs a rate of at least 1KB/s")
		}
	case m.word("disk"):
		f.Kind = Disk
		f.Rate, err = m.rate(0)
	case sized:
		m.word("memory", "mem", "ram")
		if f.Kind, f.Amount = Memory, size; size < 1e6 {
			err = errors.New("memory needs at least 1MB")
		}
	case m.word("memory", "mem", "ram"):
		f.Kind = Memory
		f.Rate, err = m.rate(0)
	default:
		if !m.word("cpu") && len(m.words) > 0 {
			return errors.New("name one of cpu, memory, disk or bandwidth")
		}
		f.Kind = CPU
		f.Rate, err = m.rate(0)
	}
	return err
}

func readPartition(m *magnitude, f *Fault) (err error) {
	m.word("full", "total", "complete", "partition", "isolate", "both", "way", "blackhole", "drop", "packet", "loss", "all")
	f.Rate, err = m.rate(1)
	return err
}

func readDependencyFailure(m *magnitude, f *Fault) (err error) {
	if f.Kind = Down; m.word("hang", "timeout", "time-out", "blackhole") {
		f.Kind = Hang
	}
	m.word("down", "outage", "unavailable", "refused", "full", "total", "fail", "failure", "all")
	f.Rate, err = m.rate(1)
	return err
}

func readTimeSkew(m *magnitude, f *Fault) error {
	if f.Delay = m.time(); m.word("behind", "back", "backward", "slow") {
		f.Delay = -f.Delay.Abs()
	}
	if m.word("ahead", "forward", "fast", "clock", "skew"); f.Delay == 0 {
		return errors.New("it needs an offset of at least 1ms, with its unit")
	}
	return nil
}

func readInfrastructure(m *magnitude, f *Fault) (err error) {
	for _, kind := range [][]string{{Pod, "replica", "container"}, {Instance, "node", "host", "vm", "server"}, {Zone, "az"}} {
		if m.word(kind...) {
			f.Kind = cmp.Or(f.Kind, kind[0])
		}
	}
	m.word("kill", "stop", "terminate", "lose", "down", "delete", "availability", "random")
	count, counted := m.take(criteria.Plain)
	if m.word("one") || !counted && f.Kind != "" && len(m.quantities) == 0 {
		count, counted = 1, true
	}
	if f.Kind == "" && len(m.words) > 0 {
		return errors.New("name one of pod, instance or zone")
	}
	if f.Kind = cmp.Or(f.Kind, Pod); !counted {
		f.Rate, err = m.rate(0)
		return err
	}
	if f.Count = int(count); count < 1 || count > 1e6 || count != math.Trunc(count) {
		return errors.New("it needs a whole number, or a percentage")
	}
	return nil
}
