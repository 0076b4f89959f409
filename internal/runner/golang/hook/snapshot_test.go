package hook

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

type world struct {
	name    string
	next    *world
	numbers []int
	byName  map[string]*world
	any     interface{}
	once    sync.Once
	shared  sync.Map
	current atomic.Pointer[world]
	hook    func() int
	lock    sync.Mutex
}

func newWorld() *world {
	w := &world{name: "a", numbers: []int{1, 2}, byName: map[string]*world{"k": {name: "b"}}, any: &world{name: "c"}}
	w.next = w
	w.shared.Store("k", 1)
	w.current.Store(&world{name: "d"})
	return w
}

func TestSnapshotSeesAndUndoesEveryChange(t *testing.T) {
	for name, change := range map[string]func(*world){
		"a field":             func(w *world) { w.name = "z" },
		"an element":          func(w *world) { w.numbers[1] = 9 },
		"a longer slice":      func(w *world) { w.numbers = append(w.numbers, 3) },
		"a new key":           func(w *world) { w.byName["n"] = nil },
		"a deleted key":       func(w *world) { delete(w.byName, "k") },
		"behind a map":        func(w *world) { w.byName["k"].name = "z" },
		"behind an interface": func(w *world) { w.any.(*world).name = "z" },
		"a Once":              func(w *world) { w.once.Do(func() {}) },
		"a sync.Map":          func(w *world) { w.shared.Store("k", 2) },
		"an atomic pointer":   func(w *world) { w.current.Load().name = "z" },
		"a function":          func(w *world) { w.hook = func() int { return 1 } },
	} {
		w := newWorld()
		first, s := w, takeSnapshot(&w)
		assert.False(t, s.changed(), name)
		change(w)
		assert.True(t, s.changed(), name)
		s.restore()
		assert.False(t, s.changed(), name)
		assert.Same(t, first, w, name)
		assert.Equal(t, "abcd", w.name+w.byName["k"].name+w.any.(*world).name+w.current.Load().name, name)
		assert.Equal(t, []int{1, 2}, w.numbers, name)
	}
}

func TestSnapshotLeavesLocksAlone(t *testing.T) {
	w := newWorld()
	w.lock.Lock()
	s := takeSnapshot(&w)
	w.lock.Unlock()
	s.restore()
	assert.True(t, w.lock.TryLock())
}

func TestOnlyLoopbackCountsAsLocal(t *testing.T) {
	for host, want := range map[string]bool{"127.0.0.1": true, "::1": true, "LocalHost.": true, "a.localhost": true, "": true, "127.example.com": false, "192.0.2.1": false} {
		assert.Equal(t, want, isLoopback(host), host)
	}
}
