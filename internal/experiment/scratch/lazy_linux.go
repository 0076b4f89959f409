package scratch

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const hasLazyFiles = true

// lazyFiles stand in for files that are seldom needed. Each is a hole of the right size on which this process holds a
// lease, so the kernel holds up whoever opens it until the content has been filled in. A link would be as cheap, but a
// test could write through it.
type lazyFiles struct {
	mu      sync.Mutex
	empty   map[*os.File]*node
	err     error
	signals chan os.Signal
	ended   chan struct{}
}

// add puts a stand-in at a path, and reports whether the file system allowed it.
func (l *lazyFiles) add(path string, n *node) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.signals == nil {
		l.empty, l.signals, l.ended = map[*os.File]*node{}, make(chan os.Signal, 1), make(chan struct{})
		signal.Notify(l.signals, unix.SIGIO)
		go l.serve()
	}
	hole, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, n.mode.Perm())
	if err != nil {
		return false
	}
	_, err = unix.FcntlInt(hole.Fd(), unix.F_SETLEASE, unix.F_WRLCK)
	if errors.Join(err, hole.Truncate(n.size), setModified(hole, n.modified)) != nil {
		hole.Close()
		os.Remove(path)
		return false
	}
	l.empty[hole] = n
	return true
}

// setModified goes by the descriptor, since a test may have moved the file.
func setModified(file *os.File, modified time.Time) error {
	return os.Chtimes(fmt.Sprint("/proc/self/fd/", file.Fd()), time.Time{}, modified)
}

func (l *lazyFiles) serve() {
	defer close(l.ended)
	for range l.signals {
		l.mu.Lock()
		for hole, n := range l.empty {
			if lease, _ := unix.FcntlInt(hole.Fd(), unix.F_GETLEASE, 0); lease != unix.F_WRLCK {
				l.err = errors.Join(l.err, fill(hole, n))
				delete(l.empty, hole)
			}
		}
		l.mu.Unlock()
	}
}

// fill lets the opener go on by closing the hole.
func fill(hole *os.File, n *node) error {
	defer hole.Close()
	source, err := os.Open(n.source)
	if err != nil {
		return hole.Truncate(0)
	}
	defer source.Close()
	size, err := io.Copy(hole, source)
	if err = errors.Join(err, hole.Truncate(size), setModified(hole, n.modified)); err != nil {
		return fmt.Errorf("a test opened %s, which could not be copied: %w", n.source, err)
	}
	return nil
}

// lstat never sees a file half filled.
func (l *lazyFiles) lstat(path string) (fs.FileInfo, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return os.Lstat(path)
}

// fault returns what went wrong in filling, and lets go of the holes that have been deleted.
func (l *lazyFiles) fault() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for hole := range l.empty {
		var stat unix.Stat_t
		if unix.Fstat(int(hole.Fd()), &stat) == nil && stat.Nlink == 0 {
			hole.Close()
			delete(l.empty, hole)
		}
	}
	return l.err
}

func (l *lazyFiles) close() {
	if l.signals == nil {
		return
	}
	signal.Stop(l.signals)
	close(l.signals)
	<-l.ended
	for hole := range l.empty {
		hole.Close()
	}
	l.signals, l.empty = nil, nil
}
