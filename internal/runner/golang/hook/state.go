package hook

import (
	"flag"
	"log"
	"os"
	"reflect"
	"sort"
	"strings"
	"time"
	"unsafe"
)

const workingDirectory = "the working directory"

var variables = map[string]interface{}{"flag.CommandLine": &flag.CommandLine, "log.Default()": log.Default()}

// Var makes a package-level variable known by its address.
func Var(name string, pointer interface{}) {
	// Two packages can share a name.
	for variables[name] != nil && variables[name] != pointer {
		name += "'"
	}
	variables[name] = pointer
}

// Local makes a variable of a test known, which its subtests share.
func Local(name string, pointer interface{}) {
	if request.First != "" && start == nil {
		Var(name, pointer)
	}
}

// Fields makes the fields of a testify suite known, and returns the suite.
func Fields(suite interface{}) interface{} {
	v := reflect.Indirect(reflect.ValueOf(suite))
	for i := 0; v.Kind() == reflect.Struct && v.CanAddr() && i < v.NumField(); i++ {
		// The embedded suite holds the running test, which must never be put back.
		if field := v.Type().Field(i); !field.Anonymous {
			Local(v.Type().Name()+"."+field.Name, reflect.NewAt(field.Type, unsafe.Pointer(v.Field(i).UnsafeAddr())).Interface())
		}
	}
	return suite
}

// moment is the state of the process at one time.
type moment struct {
	only       []string
	variables  map[string]*snapshot
	env        map[string]string
	dir        string
	files      map[string]bool
	goroutines map[string]string
}

// capture records the state with these names, or all state if there are none.
func capture(only []string) *moment {
	m := &moment{only: only, variables: map[string]*snapshot{}, env: environment(), files: createdFiles()}
	m.dir, _ = os.Getwd()
	for name, pointer := range variables {
		if m.holds(name) {
			m.variables[name] = takeSnapshot(pointer)
		}
	}
	if request.Watch || halts() {
		m.goroutines = goroutines()
	}
	return m
}

func (m *moment) holds(name string) bool {
	for _, held := range m.only {
		if held == name {
			return true
		}
	}
	return len(m.only) == 0
}

func environment() map[string]string {
	env := map[string]string{}
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		env["$"+name] = entry
	}
	return env
}

// changes lists what differs now, by name.
func (m *moment) changes() []Event {
	var found []Event
	add := func(kind, name string, stack []string) {
		if m.holds(name) {
			found = append(found, Event{Kind: EventChange, StateKind: kind, Name: name, Stack: stack})
		}
	}
	for name, saved := range m.variables {
		if saved.changed() {
			add("variable", name, nil)
		}
	}
	env := environment()
	for name, entry := range env {
		if m.env[name] != entry {
			add("env", name, nil)
		}
	}
	for name := range m.env {
		if env[name] == "" {
			add("env", name, nil)
		}
	}
	if dir, _ := os.Getwd(); dir != m.dir {
		add("directory", workingDirectory, nil)
	}
	for name := range createdFiles() {
		if !m.files[name] {
			add("file", name, fileNamed(name).stack)
		}
	}
	sort.Slice(found, func(i, j int) bool { return found[i].Name < found[j].Name })
	return found
}

// update takes in one change.
func (m *moment) update(change Event) {
	if change.StateKind == "variable" {
		m.variables[change.Name] = takeSnapshot(variables[change.Name])
		return
	}
	m.env, m.files = environment(), createdFiles()
	m.dir, _ = os.Getwd()
}

func (m *moment) restore(name string) {
	switch file := fileNamed(name); {
	case m.variables[name] != nil:
		m.variables[name].restore()
	case strings.HasPrefix(name, taskPrefix):
		m.halt(name)
	case name == workingDirectory:
		_ = os.Chdir(m.dir)
	case file.path != "":
		file.discard()
	case m.env[name] != "":
		os.Setenv(name[1:], m.env[name][len(name):])
	case strings.HasPrefix(name, "$"):
		os.Unsetenv(name[1:])
	}
}

// newGoroutines lists those that the repository's code has started since, and that do not end within a moment.
func (m *moment) newGoroutines() []Event {
	var found []Event
	for wait := time.Millisecond; ; wait *= 2 {
		found = nil
		for number, text := range goroutines() {
			if function, place := startedAt(text); place != "" && m.goroutines[number] == "" {
				found = append(found, Event{Kind: EventChange, StateKind: "task", Name: taskPrefix + function, Stack: []string{place}})
			}
		}
		if len(found) == 0 || wait > 2*time.Millisecond {
			break
		}
		time.Sleep(wait)
	}
	sort.Slice(found, func(i, j int) bool { return found[i].Stack[0] < found[j].Stack[0] })
	return found
}
