package history

import (
	"slices"

	"github.com/anishathalye/porcupine"
)

// walker holds an object's state while steps are done to it in turn. A step that does not fit leaves the state as it was.
type walker func(*step) (fits bool)

// walk tries the order in which the steps were called, which takes linear time. That order always fits their times, so
// if it fits the model the piece is legal. If no calls overlap it is the only order, and stuck is the step that breaks it.
func (m *model) walk(p piece) (result porcupine.CheckResult, stuck int) {
	firstMisfit := func(withUnsure bool) int {
		fits := m.newWalker(p.start)
		for i := range p.steps {
			if s := &p.steps[i]; (withUnsure || !s.unsure) && !fits(s) && !s.unsure {
				return i
			}
		}
		return -1
	}
	stuck = firstMisfit(false)
	if stuck < 0 || slices.ContainsFunc(p.steps, func(s step) bool { return s.unsure }) && firstMisfit(true) < 0 {
		return porcupine.Ok, -1
	}
	// What is called after the misfit has returned cannot mend it.
	for i := range p.steps[:stuck+1] {
		if i+1 < len(p.steps) && p.steps[i].end() >= p.steps[i+1].invoke {
			return porcupine.Unknown, -1
		}
	}
	return porcupine.Illegal, stuck
}

func (m *model) newWalker(state any) walker {
	if m.walker != nil {
		return m.walker(state)
	}
	return func(s *step) bool {
		fits, after := m.apply(state, s)
		if fits {
			state = after
		}
		return fits
	}
}

// walkQueue starts empty, as every piece of a queue does.
func walkQueue(any) walker {
	var items []value
	return func(s *step) bool {
		switch {
		case s.verb == enqueue:
			items = append(items, s.input)
		case len(items) == 0:
			return s.output == null
		case s.unsure || items[0] == s.output:
			items = items[1:]
		default:
			return false
		}
		return true
	}
}

// walkRegister lets a text grow in place.
func walkRegister(start any) walker {
	now := []byte(start.(value))
	return func(s *step) bool {
		switch {
		case s.verb == regAppend && now[0] == '"':
			now = append(now[:len(now)-1], s.b.(value)[1:]...)
			return true
		case s.verb == regNoSwap:
			return string(now) != string(s.a.(value))
		case s.verb == regWrite:
			now = append(now[:0], s.b.(value)...)
			return true
		}
		fits, after := applyRegister(value(now), s)
		if fits {
			now = append(now[:0], after.(value)...)
		}
		return fits
	}
}
