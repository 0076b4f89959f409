package history

import "slices"

const (
	regRead verb = iota
	regWrite
	regSwap
	regNoSwap
	regAppend
)

// anyValue is no JSON value.
const anyValue value = "?"

var (
	register    = registerModel("register", nil, "read", "write", "get", "put")
	casRegister = registerModel("cas-register", nil, "read", "write", "cas", "get", "put")
	mapModel    = registerModel("map", hashOf[value], "get", "put", "delete", "append", "cas", "read", "write")
)

func registerModel(name string, hash func(any) uint64, kinds ...string) model {
	return model{name: name, kinds: kinds, initial: null, anyState: anyValue, windows: true, shortest: shortestPiece,
		read: readRegister, relate: relateRegister, prune: pruneRegister, apply: applyRegister, walker: walkRegister, hash: hash}
}

func readRegister(s *step) (bool, error) {
	switch s.kind {
	case "read", "get":
		s.verb, s.a, s.needs, s.observes, s.settles = regRead, s.output, s.output, true, true
	case "write", "put":
		s.verb, s.b, s.gives, s.settles = regWrite, s.input, s.input, true
	case "delete":
		s.verb, s.b, s.gives, s.settles = regWrite, null, null, true
	case "append":
		if s.input[0] != '"' {
			return false, s.errorf("this append's input is %s, where a map needs text; for lists, use --model log", s.input.short())
		}
		s.verb, s.b, s.gives, s.needs = regAppend, s.input, everything, everything
	case "cas":
		pair, _ := s.input.list()
		if len(pair) != 2 {
			return false, s.errorf("this cas's input is %s, not [old, new]", s.input.short())
		}
		if s.output == "0" || s.output == `"false"` {
			return false, s.errorf("this cas's output is %s; write false if the comparison failed", s.output)
		}
		if s.a, s.b, s.observes = pair[0], pair[1], true; s.output == no && !s.unsure {
			s.verb, s.needs = regNoSwap, everything
		} else {
			s.verb, s.needs, s.gives, s.settles = regSwap, pair[0], pair[1], true
		}
	}
	return true, nil
}

// relateRegister lets an absent key read as empty text, unless empty text is ever stored.
func relateRegister(steps []step) {
	const empty value = `""`
	if slices.ContainsFunc(steps, func(s step) bool { return s.b == empty }) {
		return
	}
	for i := range steps {
		if s := &steps[i]; s.kind == "get" && s.a == empty {
			s.a, s.needs = null, null
		}
	}
}

// pruneRegister drops unsure writes that nobody saw. Each would double the search, and none can explain anything.
func pruneRegister(steps []step) []step {
	if !slices.ContainsFunc(steps, func(s step) bool { return s.unsure }) {
		return steps
	}
	seen := map[value]bool{}
	for _, s := range steps {
		seen[s.needs] = true
	}
	return slices.DeleteFunc(slices.Clone(steps), func(s step) bool { return s.unsure && !seen[s.gives] && !seen[everything] })
}

func applyRegister(state any, s *step) (bool, any) {
	now := state.(value)
	switch s.verb {
	case regWrite:
		return true, s.b
	case regRead:
		return now == anyValue || now == s.a.(value), s.a
	case regNoSwap:
		return now != s.a.(value), state
	case regSwap:
		if now == s.a.(value) || now == anyValue && !s.unsure {
			return true, s.b
		}
		return s.unsure, state
	}
	switch {
	case now == anyValue:
		return true, state
	case now[0] != '"':
		return true, s.b
	}
	return true, now[:len(now)-1] + s.b.(value)[1:]
}
