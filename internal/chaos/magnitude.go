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
	// spread is the time that follows a ±, if any does.
	spread *criteria.Quantity
}

var (
	magnitudeToken = regexp.MustCompile(`\dxx|[+-]?` + criteria.NumberPattern + `|\pL[\pL/_.-]*|[^\s,;:()]`)
	jitterFirst    = regexp.MustCompile(`\bjitter:?(?: of)? ?(\d)`)
	jitterLast     = regexp.MustCompile(`(` + criteria.NumberPattern + ` ?[a-z]+)(?: of)? jitter$`)
)

// ParseFault reads an attack's magnitude, and refuses one in which anything plays no part.
func ParseFault(attackName, text string) (Fault, error) {
	a, err := findAttack(attackName)
	if err != nil {
		return Fault{}, err
	}
	fault := Fault{Attack: a.name}
	m, err := splitMagnitude(text)
	if err == nil {
		err = a.read(m, &fault)
	}
	if err == nil {
		err = m.leftOver()
	}
	if err != nil {
		return Fault{}, fmt.Errorf("--magnitude %q: %w; for %s, write one such as %q", text, err, a.name, a.example)
	}
	return fault, nil
}

func (m *magnitude) leftOver() error {
	m.word("of", "on", "at", "with", "by", "to", "the", "a", "add", "and", "requests", "calls", "traffic")
	switch {
	case len(m.quantities) > 0:
		return fmt.Errorf("%s has no meaning here", m.quantities[0])
	case m.spread != nil:
		return fmt.Errorf("± %s has no meaning here", m.spread)
	case len(m.words) > 0:
		return fmt.Errorf("%q has no meaning here", strings.Join(m.words, " "))
	}
	return nil
}

func splitMagnitude(text string) (*magnitude, error) {
	text = strings.NewReplacer("+/-", "±", "+-", "±").Replace(strings.TrimSuffix(criteria.Normalize(text), "."))
	text = jitterLast.ReplaceAllString(jitterFirst.ReplaceAllString(text, "± $1"), "± $1")
	m := &magnitude{}
	for tokens := magnitudeToken.FindAllString(text, -1); len(tokens) > 0; {
		spread := false
		for ; len(tokens) > 1 && tokens[0] == "±" && m.spread == nil; tokens = tokens[1:] {
			spread = true
		}
		if len(tokens) > 1 && tokens[0] == "+" {
			tokens = tokens[1:]
		}
		if !isNumber(tokens[0]) && !spread {
			m.words, tokens = append(m.words, strings.TrimRight(tokens[0], ".")), tokens[1:]
			continue
		}
		q, rest, err := firstQuantity(tokens)
		if tokens = rest; err != nil {
			return nil, err
		} else if spread {
			m.spread = &q
		} else {
			m.quantities = append(m.quantities, q)
		}
	}
	return m, nil
}

func isNumber(token string) bool {
	return strings.ContainsAny(token, "0123456789") && !strings.HasSuffix(token, "xx")
}

// firstQuantity reads a number with its unit, or a time in several parts such as "1 min 30 s".
func firstQuantity(tokens []string) (q criteria.Quantity, rest []string, err error) {
	unitAt := func(i int) criteria.Quantity {
		if i >= len(tokens) || isNumber(tokens[i]) {
			return criteria.Quantity{}
		}
		unit, _ := criteria.ParseQuantity("1" + strings.TrimRight(tokens[i], ".")) // A word that is no unit gives nothing.
		return unit
	}
	unit := unitAt(1)
	if unit.Value == 0 && (len(tokens) == 1 || !strings.HasSuffix(tokens[1], "b/s")) {
		q, err = criteria.ParseQuantity(tokens[0])
		return q, tokens[1:], err
	}
	q, err = criteria.ParseQuantity(tokens[0] + strings.TrimRight(tokens[1], "."))
	if next := unitAt(3); err != nil || unit.Unit != criteria.Seconds || next.Unit != criteria.Seconds || next.Value >= unit.Value ||
		!isNumber(tokens[2]) || strings.ContainsAny(tokens[2][:1], "+-") {
		return q, tokens[2:], err
	}
	smaller, rest, err := firstQuantity(tokens[2:])
	if err == nil && smaller.Value >= unit.Value {
		err = fmt.Errorf("%s and %s are not one time", q, smaller)
	}
	q.Value += math.Copysign(smaller.Value, q.Value)
	return q, rest, err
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
	if f.Delay = m.time(); m.spread != nil && m.spread.Unit == criteria.Seconds {
		f.Jitter, m.spread = (&magnitude{quantities: []criteria.Quantity{*m.spread}}).time(), nil
	}
	m.word("latency", "delay", "slower", "extra", "added")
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
	if !sized && slices.ContainsFunc(m.quantities, func(q criteria.Quantity) bool { return q.Unit == criteria.Plain && q.Value >= 1e6 }) {
		// As Kubernetes writes it: 512M.
		size, sized = m.take(criteria.Plain)
	}
	if sized && (throttled || slices.Contains(m.words, "disk")) {
		return errors.New("only memory takes a size")
	}
	m.word("load", "stress", "usage", "full", "fill")
	switch {
	case m.word("bandwidth", "network") || throttled:
		m.word("limit")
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
	} else if f.Delay > 0 {
		m.word("ahead", "forward", "fast")
	}
	if m.word("clock", "skew"); f.Delay == 0 {
		return errors.New("it needs an offset of at least 1ms, with its unit")
	}
	return nil
}

func readInfrastructure(m *magnitude, f *Fault) (err error) {
	for _, kind := range [][]string{{Pod, "replica", "container"}, {Instance, "node", "host", "vm", "server"}, {Zone, "az"}} {
		if f.Kind == "" && m.word(kind...) {
			f.Kind = kind[0]
		}
	}
	m.word("kill", "stop", "terminate", "lose", "down", "delete", "availability", "random")
	count, counted := m.take(criteria.Plain)
	if !counted && len(m.quantities) == 0 && (m.word("one") || f.Kind != "") {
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
