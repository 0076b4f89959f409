package hook

import (
	"encoding/json"
	"os"
	"strconv"
	"sync"
	"time"
)

var (
	request Request
	// Stdout is where results go, whatever a test makes of os.Stdout.
	Stdout = os.Stdout
	events *os.File
	noted  sync.Map
	// start is the state before the first test.
	start *moment
)

// Start reads the request, if there is one, and reports whether there was.
func Start() bool {
	path := os.Getenv(RequestVariable)
	if path == "" {
		return false
	}
	// A test that starts its own binary again must get a plain one.
	os.Unsetenv(RequestVariable)
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &request)
	}
	if err == nil {
		events, err = os.OpenFile(request.Events, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	}
	if err == nil && request.Exempt.Zone != "" {
		exemptZone, err = time.LoadLocation(request.Exempt.Zone)
	}
	if err != nil {
		panic("dtplan: " + err.Error())
	}
	armHolds()
	shaking = request.Jitter != 0 && len(holds) == 0
	tracking = request.Follow || shaking || request.Delay != nil || request.Probe["work"] || halts()
	stepping = tracking || request.Steps || len(holds) > 0
	return true
}

// Active reports whether the process has a request.
func Active() bool { return events != nil }

// Run calls run for each group, and watches or resets state on the way.
func Run(run func(Group)) {
	if request.First == "" {
		beforeFirst()
	}
	for i, group := range request.Groups {
		if Stopped() {
			break
		}
		if i == len(request.Groups)-1 && request.Last == "" {
			beforeLast()
		}
		_, _ = Stdout.WriteString("\n" + Boundary + "\n")
		run(group)
	}
	_, _ = Stdout.WriteString("\n" + Boundary + "\n")
}

// Begin hears of the start of each test and subtest.
func Begin(test string) {
	switch test {
	case "":
	case request.First:
		beforeFirst()
	case request.Last:
		beforeLast()
	}
}

func beforeFirst() {
	if request.Watch || request.Follow || len(request.Reset) > 0 {
		start = capture(nil)
	}
	if request.Follow {
		follower.begin()
	}
}

func beforeLast() {
	if kept := follower.end(); kept != nil {
		start = kept
	}
	if request.Watch {
		for _, change := range append(start.changes(), start.newGoroutines()...) {
			emit(change)
		}
	}
	for _, name := range request.Reset {
		start.restore(name)
	}
	SetClock()
}

// emit writes at once, since the process may crash.
func emit(event Event) {
	if line, err := json.Marshal(event); err == nil {
		_, _ = events.Write(append(line, '\n'))
	}
}

// note reports a site the first time that it is reached, if its kind was asked for.
func note(event Event) {
	if !request.Probe[event.Kind] || len(event.Stack) == 0 {
		return
	}
	if _, seen := noted.LoadOrStore(event.Kind+event.Stack[0]+event.Name+strconv.Itoa(event.Port), true); !seen {
		emit(event)
	}
}

// mix is the finishing step of SplitMix64.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
