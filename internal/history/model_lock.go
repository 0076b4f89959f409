package history

type lockState uint8

const (
	free lockState = iota
	held
	anyLock
)

var lock = model{name: "lock", kinds: []string{"acquire", "release"}, initial: free, anyState: anyLock, windows: true, shortest: shortestPiece,
	read: func(s *step) (bool, error) {
		if s.b = free; s.kind == "acquire" {
			s.b = held
		}
		s.gives, s.needs, s.observes, s.settles = everything, everything, true, true
		// A lock may be refused while it is free, so a refusal shows nothing.
		return s.output != no || s.unsure, nil
	},
	apply: func(state any, s *step) (bool, any) { return state != s.b || s.unsure, s.b },
}
