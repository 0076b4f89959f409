package history

import (
	"hash/maphash"
	"slices"
)

const (
	logRead verb = iota
	logAppend
)

// logState holds a digest in place of the entries, so that a step costs the same however long the log is.
type logState struct {
	// length is -1 if it is not known, and digest 0.
	length int64
	digest uint64
}

var emptyLog = logState{0, 1}

func (l logState) with(entry value) logState {
	if l.digest != 0 {
		l.digest = maphash.Comparable(seed, [2]uint64{l.digest, maphash.String(seed, string(entry))}) | 1
	}
	if l.length >= 0 {
		l.length++
	}
	return l
}

// offsets are the least and the greatest place that an entry can have.
type offsets [2]int64

var log = model{name: "log", kinds: []string{"append", "read"}, initial: emptyLog, anyState: logState{-1, 0}, windows: true, shortest: shortestPiece,
	read: readLog, relate: relateLog, prune: pruneLog, apply: applyLog, hash: hashOf[logState]}

func readLog(s *step) (bool, error) {
	if s.kind == "append" {
		s.verb, s.gives = logAppend, everything
		offset, whole := s.output.whole()
		if s.output != null && !s.unsure {
			s.a, s.needs, s.observes = offset, everything, true
		}
		if s.observes && (!whole || offset < 0 || offset == never) {
			return false, s.errorf("this append's output is %s, where a log needs its offset from 0, or null", s.output.short())
		}
		return true, nil
	}
	if s.unsure {
		return false, nil
	}
	entries, err := listOf(s.op)
	state := emptyLog
	for _, entry := range entries {
		state = state.with(entry)
	}
	s.a, s.needs, s.observes, s.settles = state, everything, true, true
	return true, err
}

// relateLog gives a range of offsets only to entries that are appended once, since only those can be found in a read.
func relateLog(steps []step) {
	appended := map[value]int{}
	for _, s := range steps {
		if s.verb == logAppend {
			appended[s.input]++
		}
	}
	for i, s := range steps {
		if s.verb == logAppend && appended[s.input] == 1 {
			steps[i].b = offsets{0, never}
		}
	}
}

// pruneLog takes each entry's place from the longest read. Without that, every order of concurrent appends would be tried.
func pruneLog(steps []step) []step {
	steps = slices.Clone(steps)
	longest := null
	for _, s := range steps {
		if s.verb == logRead && (longest == null || len(s.output) > len(longest)) {
			longest = s.output
		}
	}
	entries, _ := longest.list()
	place := make(map[value]int64, len(entries))
	for i, entry := range entries {
		place[entry] = int64(i)
	}
	for i, s := range steps {
		if at, read := place[s.input]; s.b != nil && read {
			steps[i].b = offsets{at, at}
		} else if s.b != nil {
			steps[i].b = offsets{int64(len(entries)), never}
		}
	}
	return steps
}

func applyLog(state any, s *step) (bool, any) {
	now := state.(logState)
	if s.verb == logRead {
		read := s.a.(logState)
		return (now.length < 0 || now.length == read.length) && (now.digest == 0 || now.digest == read.digest), s.a
	}
	if s.observes && !s.unsure {
		if now.length >= 0 && now.length != s.a.(int64) {
			return false, state
		}
		now.length = s.a.(int64)
	}
	// An unsure entry that was read is put in the last place if it lies before the start of a window.
	if allowed, known := s.b.(offsets); known && now.length >= 0 && (now.length < allowed[0] || now.length > allowed[1]) {
		return s.unsure && now.length > allowed[1], state
	}
	return true, now.with(s.input)
}
