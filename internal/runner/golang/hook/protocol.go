// Package hook runs inside a user's test binary, into whose standard library an overlay puts it as "testing/dtplan".
// It does nothing unless it is given a Request. The user's toolchain compiles it, so it keeps to Go 1.18.
package hook

import "time"

// RequestVariable names the environment variable that holds the path of the Request.
const RequestVariable = "DTPLAN_GO_REQUEST"

// Boundary is printed on a line of its own before each group, and after the last.
const Boundary = "\x16=== DTPLAN"

// SpecBoundary is printed before each Ginkgo spec.
const SpecBoundary = "\n=== DTPLAN SPEC\n"

// Request says what to do in one process. A place is "FILE:LINE", with the file's path from Root.
type Request struct {
	// Events is the file to which each Event is added, as a line of JSON.
	Events string
	// Root is the repository's root, and Dirs are the directories of its packages.
	Root string
	Dirs map[string]bool
	// Groups run one after the other.
	Groups []Group

	Watch, Follow bool
	Reset         []string
	Keep          int
	// First and Last, if set, are subtests of one run of their parent, or Ginkgo specs. State is then watched from the
	// start of one to the start of the other, instead of from the first group to the last.
	First, Last string
	// List asks for an EventSpec for each spec of a dry run.
	List bool

	Probe             map[string]bool
	Iteration, Random *Pin
	Select            *Pin
	Clock             time.Time
	Exempt            Exemption
	Delay, Stretch    *Pause
	Steps             bool
	Within            map[string]bool
	Holds             []Hold
	Jitter            int64
	BusyPort          int
	Offline           bool

	// SelfTest asks for a check of the patched runtime instead of any tests.
	SelfTest bool
}

// Group is a set of top-level tests, and the -run pattern that picks among their subtests.
type Group struct {
	Tests   []string
	Pattern string
}

// Pin makes a source of randomness repeatable. If there are Places, only those get Value, and the rest Else.
type Pin struct {
	Value, Else int64
	Places      map[string]bool
}

// Exemption is the clock or the time zone that some places see instead of the process's.
type Exemption struct {
	Places map[string]bool
	Clock  time.Time
	Zone   string
}

// Pause adds time at a place.
type Pause struct {
	Place string
	For   time.Duration
}

// Hold pauses a thread before a place, on one arrival or, with 0, on each.
type Hold struct {
	Place, Thread string
	Arrival       int
	For           time.Duration
}

// KindPoll is the kind of site for the sleep of a polling loop.
const KindPoll = "poll"

// The kinds of event, besides the kinds of site.
const (
	EventChange   = "change"
	EventWrite    = "write"
	EventSelfTest = "self-test"
	EventHeld     = "held"
	// The Name of a step is its thread's, and its Duration the real clock's reading.
	EventStep = "step"
	// The Name of one is a spec's text, and of the other its report, as JSON.
	EventBeginSpec = "begin-spec"
	EventSpec      = "spec"
)

// Event is something that the process saw.
type Event struct {
	Kind string
	// Name is that of a piece of state, a file or a host. StateKind says what kind of state.
	Name      string `json:",omitempty"`
	StateKind string `json:",omitempty"`
	// Stack holds the places in the repository that led here, innermost first.
	Stack    []string      `json:",omitempty"`
	Duration time.Duration `json:",omitempty"`
	Port     int           `json:",omitempty"`
}
