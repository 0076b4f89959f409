package action

import (
	"bytes"
	"sync"
)

// relay passes the tests' output on to the job's log as it is, workflow commands included.
// Both streams go to standard output, since the runner keeps no order between the two.
type relay struct {
	*workflow
	holding sync.Mutex
	streams []*relayStream
}

func (w *workflow) relay() *relay { return &relay{workflow: w} }

// longestHeld bounds how much of an unfinished line is held back.
const longestHeld = 16 << 20

// relayStream is one of the two streams. The runner shows whole lines only, so holding back a part delays nothing.
type relayStream struct {
	relay *relay
	held  []byte
}

func (r *relay) stream() *relayStream {
	stream := &relayStream{relay: r}
	r.streams = append(r.streams, stream)
	return stream
}

func (s *relayStream) Write(data []byte) (int, error) {
	s.relay.holding.Lock()
	defer s.relay.holding.Unlock()
	s.held = append(s.held, data...)
	if end := bytes.LastIndexByte(data, '\n'); end >= 0 {
		whole := len(s.held) - len(data) + end + 1
		s.relay.pass(s.held[:whole])
		s.held = append(s.held[:0], s.held[whole:]...)
	}
	if len(s.held) > longestHeld {
		s.flush()
	}
	return len(data), nil
}

func (s *relayStream) flush() {
	if len(s.held) > 0 {
		s.relay.pass(append(s.held, '\n'))
		s.held = nil
	}
}

func (r *relay) pass(lines []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// A log that has gone away must not stop the tests.
	_, _ = r.stdout.Write(lines)
}

// Close ends unfinished lines, so that what dtplan prints next starts one of its own.
func (r *relay) Close() {
	r.holding.Lock()
	defer r.holding.Unlock()
	for _, stream := range r.streams {
		stream.flush()
	}
}
