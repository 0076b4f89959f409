package history

import "math"

const (
	counterRead verb = iota
	counterAdd
)

const anyCount int64 = math.MinInt64

var counter = model{name: "counter", kinds: []string{"add", "read"}, initial: int64(0), anyState: anyCount, windows: true, shortest: shortestPiece,
	read: readCounter, apply: applyCounter}

func readCounter(s *step) (bool, error) {
	number := func(name string, v value) (any, error) {
		if n, whole := v.whole(); whole && n != anyCount {
			return n, nil
		}
		return nil, s.errorf("this %s's %s is %s, where a counter needs a whole number", s.kind, name, v.short())
	}
	var err error
	if s.kind == "add" {
		s.verb, s.gives = counterAdd, everything
		if s.b, err = number("input", s.input); err != nil || s.output == null {
			return true, err
		}
	}
	// A counter that was never written may read as absent.
	if s.a = int64(0); s.output != null && !s.unsure {
		s.a, err = number("output", s.output)
	}
	s.needs, s.observes, s.settles = everything, true, true
	return true, err
}

func applyCounter(state any, s *step) (bool, any) {
	now := state.(int64)
	if s.verb == counterAdd && now != anyCount {
		now += s.b.(int64)
	}
	if s.observes && !s.unsure {
		return now == anyCount || now == s.a.(int64), s.a
	}
	return true, now
}
