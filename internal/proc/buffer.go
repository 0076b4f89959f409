package proc

import (
	"bytes"
	"fmt"
	"sync"
)

// buffer keeps the start and the end of what is written to it.
type buffer struct {
	mu         sync.Mutex
	half       int
	head, tail []byte
	dropped    int
}

func newBuffer(keep int) *buffer {
	if keep <= 0 {
		keep = defaultKeep
	}
	return &buffer{half: (keep + 1) / 2}
}

func (b *buffer) write(p []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	n := min(len(p), b.half-len(b.head))
	b.head, b.tail = append(b.head, p[:n]...), append(b.tail, p[n:]...)
	if len(b.tail) > 2*b.half {
		b.trim()
	}
}

func (b *buffer) trim() {
	if extra := len(b.tail) - b.half; extra > 0 {
		b.dropped += extra
		b.tail = b.tail[:copy(b.tail, b.tail[extra:])]
	}
}

func (b *buffer) bytes() []byte {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.trim()
	if b.dropped > 0 {
		return append(fmt.Appendf(b.head, "\n[%d bytes left out]\n", b.dropped), b.tail...)
	}
	return append(b.head, b.tail...)
}

// lineWriter passes on whole lines, so that two streams do not cut into each other's.
type lineWriter struct {
	to      *buffer
	pending []byte
}

func (w *lineWriter) write(p []byte) {
	w.pending = append(w.pending, p...)
	end := bytes.LastIndexByte(w.pending, '\n') + 1
	if len(w.pending) > 1<<20 {
		end = len(w.pending)
	}
	w.to.write(w.pending[:end])
	w.pending = w.pending[:copy(w.pending, w.pending[end:])]
}

func (w *lineWriter) flush() { w.to.write(w.pending) }
