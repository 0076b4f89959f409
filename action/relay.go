package action

import (
	"bytes"
	"crypto/rand"
	"io"
	"regexp"
	"sync"
)

// relay passes the tests' output on to the job's log, with the runner told to take none of it for a command.
// Both streams go to standard output, since the runner keeps no order between the two.
type relay struct {
	mu      sync.Mutex
	out     io.Writer
	token   string
	paused  bool
	streams []*relayStream
}

func (w *workflow) relay() *relay { return &relay{out: w.stdout, token: rand.Text()} }

// These commands still reach the runner: they only tidy the log, or keep a secret out of it.
var harmlessCommand = regexp.MustCompile(`^::(?:add-mask|group|endgroup)::`)

// longestHeld bounds how much of an unfinished line is held back.
const longestHeld = 64 << 10

// relayStream is one of the two streams. The runner shows whole lines only, so holding back a part delays nothing.
type relayStream struct {
	relay *relay
	held  []byte
}

func (r *relay) stream() io.Writer {
	stream := &relayStream{relay: r}
	r.streams = append(r.streams, stream)
	return stream
}

func (s *relayStream) Write(data []byte) (int, error) {
	s.relay.mu.Lock()
	defer s.relay.mu.Unlock()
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
	var out bytes.Buffer
	for line := range bytes.Lines(lines) {
		// The runner ends a line at a lone carriage return too.
		obey := harmlessCommand.Match(line) && !bytes.ContainsRune(bytes.TrimRight(line, "\r\n"), '\r')
		out.WriteString(r.pause(!obey))
		out.Write(line)
	}
	// A log that has gone away must not stop the tests.
	_, _ = r.out.Write(out.Bytes())
}

// pause returns the line, if any, that brings the runner into that state.
func (r *relay) pause(paused bool) string {
	was := r.paused
	switch r.paused = paused; {
	case was == paused:
		return ""
	case paused:
		return "::stop-commands::" + r.token + "\n"
	}
	return "::" + r.token + "::\n"
}

// Close lets the runner obey commands again.
func (r *relay) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, stream := range r.streams {
		stream.flush()
	}
	_, _ = io.WriteString(r.out, r.pause(false))
}
