package hook

import (
	"bytes"
	"flag"
	"reflect"
	"strings"
	"sync"
	"unsafe"
)

// largestSnapshot bounds the values looked at beneath one variable.
const largestSnapshot = 200000

// snapshot holds all that a variable leads to. It is put back in place, so pointers to any part stay good.
type snapshot struct {
	parts   []part
	seen    map[visit]bool
	visited int
}

type part interface {
	changed() bool
	restore()
}

type visit struct {
	at unsafe.Pointer
	as reflect.Type
	n  int
}

func takeSnapshot(pointer interface{}) (s *snapshot) {
	s = &snapshot{seen: map[visit]bool{}}
	// Reflection refuses some of cgo's pointers. What was recorded by then is still of use.
	defer func() { s.seen, _ = nil, recover() }()
	s.walk(reflect.ValueOf(pointer).Elem(), true)
	return s
}

func (s *snapshot) changed() bool {
	for _, p := range s.parts {
		if p.changed() {
			return true
		}
	}
	return false
}

func (s *snapshot) restore() {
	for _, p := range s.parts {
		if p.changed() {
			p.restore()
		}
	}
}

// walk takes an addressable value. It is live if it is the program's own memory, and not a copy.
func (s *snapshot) walk(v reflect.Value, live bool) {
	if s.visited++; s.visited > largestSnapshot || v.Type().Size() == 0 || isLock(v.Type()) {
		return
	}
	v = reflect.NewAt(v.Type(), unsafe.Pointer(v.UnsafeAddr())).Elem()
	switch {
	case v.Kind() == reflect.Struct:
		s.walkStruct(v, live)
		return
	case v.Kind() == reflect.Array && !isNumber(v.Type().Elem()):
		for i := 0; i < v.Len(); i++ {
			s.walk(v.Index(i), live)
		}
		return
	case live:
		s.parts = append(s.parts, cell{v, copyOf(v)})
	}
	switch v.Kind() {
	case reflect.Pointer:
		s.walkPointer(v)
	case reflect.Interface:
		if !v.IsNil() {
			s.walk(copyOf(v.Elem()), false)
		}
	case reflect.Slice:
		s.walkSlice(v)
	case reflect.Map:
		s.walkMap(v)
	}
}

func (s *snapshot) walkStruct(v reflect.Value, live bool) {
	if m, ok := v.Addr().Interface().(*sync.Map); ok {
		if live {
			s.parts = append(s.parts, syncMap{m, syncEntries(m)})
		}
		return
	}
	for i := 0; i < v.NumField(); i++ {
		s.walk(v.Field(i), live)
	}
	// An atomic.Pointer hides its target's type in an empty array.
	if t := v.Type(); t.PkgPath() == "sync/atomic" && strings.HasPrefix(t.Name(), "Pointer[") && t.Field(0).Type.Kind() == reflect.Array {
		s.walkPointer(reflect.NewAt(t.Field(0).Type.Elem(), unsafe.Pointer(v.Field(t.NumField()-1).UnsafeAddr())).Elem())
	}
}

func (s *snapshot) walkPointer(v reflect.Value) {
	if v.IsNil() || isForeign(v.Type().Elem()) || !s.first(v, 0) {
		return
	}
	// The values of the testing package's flags change from group to group.
	if f, ok := v.Interface().(*flag.Flag); !ok || !strings.HasPrefix(f.Name, "test.") {
		s.walk(v.Elem(), true)
	}
}

func (s *snapshot) walkSlice(v reflect.Value) {
	if v.Len() == 0 || !s.first(v, v.Len()) {
		return
	}
	if isNumber(v.Type().Elem()) {
		if size := v.Len() * int(v.Type().Elem().Size()); size <= 16<<20 {
			live := unsafe.Slice((*byte)(v.UnsafePointer()), size)
			s.parts = append(s.parts, span{live, append([]byte(nil), live...)})
		}
		return
	}
	for i := 0; i < v.Len() && s.visited <= largestSnapshot; i++ {
		s.walk(v.Index(i), true)
	}
}

func (s *snapshot) walkMap(v reflect.Value) {
	if v.IsNil() || v.Len() > largestSnapshot || !s.first(v, 0) {
		return
	}
	saved := table{live: copyOf(v)}
	for entries := v.MapRange(); entries.Next(); {
		saved.keys, saved.values = append(saved.keys, entries.Key()), append(saved.values, copyOf(entries.Value()))
	}
	s.parts = append(s.parts, saved)
	for _, value := range saved.values {
		s.walk(value, false)
	}
}

func (s *snapshot) first(v reflect.Value, n int) bool {
	key := visit{v.UnsafePointer(), v.Type(), n}
	seen := s.seen[key]
	s.seen[key] = true
	return !seen
}

func isNumber(t reflect.Type) bool { return t.Kind() >= reflect.Bool && t.Kind() <= reflect.Complex128 }

// isLock picks out what must never be put back: a lock as it was while held would hang the next test.
func isLock(t reflect.Type) bool {
	return t.PkgPath() == "sync" && t.Name() != "Once" && t.Name() != "Map"
}

// isForeign picks out objects that the runtime, the system or their own goroutines keep.
func isForeign(t reflect.Type) bool {
	switch t.PkgPath() {
	case "os", "os/exec", "time", "reflect", "runtime", "testing", "net", "syscall", "context", "regexp", "database/sql", "unicode":
		return true
	case "net/http":
		return t.Name() == "Transport" || t.Name() == "Server"
	}
	return strings.HasPrefix(t.PkgPath(), "internal/") || strings.HasPrefix(t.PkgPath(), "google.golang.org/protobuf/")
}

func copyOf(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

// same compares two addressable values without following pointers.
func same(a, b reflect.Value) bool {
	if a.Kind() == reflect.String {
		return a.String() == b.String()
	}
	memory := func(v reflect.Value) []byte {
		return unsafe.Slice((*byte)(unsafe.Pointer(v.UnsafeAddr())), v.Type().Size())
	}
	return bytes.Equal(memory(a), memory(b))
}

type cell struct{ live, saved reflect.Value }

func (c cell) changed() bool { return !same(c.live, c.saved) }
func (c cell) restore()      { c.live.Set(c.saved) }

type span struct{ live, saved []byte }

func (s span) changed() bool { return !bytes.Equal(s.live, s.saved) }
func (s span) restore()      { copy(s.live, s.saved) }

type table struct {
	live         reflect.Value
	keys, values []reflect.Value
}

func (t table) changed() bool {
	if t.live.Len() != len(t.keys) {
		return true
	}
	for i, key := range t.keys {
		if now := t.live.MapIndex(key); !now.IsValid() || !same(copyOf(now), t.values[i]) {
			return true
		}
	}
	return false
}

func (t table) restore() {
	for _, key := range t.live.MapKeys() {
		t.live.SetMapIndex(key, reflect.Value{})
	}
	for i, key := range t.keys {
		t.live.SetMapIndex(key, t.values[i])
	}
}

type syncMap struct {
	live  *sync.Map
	saved map[interface{}]interface{}
}

func syncEntries(m *sync.Map) map[interface{}]interface{} {
	entries := map[interface{}]interface{}{}
	m.Range(func(key, value interface{}) bool {
		entries[key] = value
		return true
	})
	return entries
}

func (m syncMap) changed() bool {
	return table{reflect.ValueOf(syncEntries(m.live)), nil, nil}.with(m.saved).changed()
}

func (t table) with(entries map[interface{}]interface{}) table {
	for each := reflect.ValueOf(entries).MapRange(); each.Next(); {
		t.keys, t.values = append(t.keys, each.Key()), append(t.values, copyOf(each.Value()))
	}
	return t
}

func (m syncMap) restore() {
	for key := range syncEntries(m.live) {
		m.live.Delete(key)
	}
	for key, value := range m.saved {
		m.live.Store(key, value)
	}
}
