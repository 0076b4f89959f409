package runner

import (
	"time"

	"github.com/org/dtplan-action/internal/report"
)

// Ability names a field of Conditions that a runner can set. Every runner can run one test alone.
type Ability string

// The abilities.
const (
	CanOrder    Ability = "order"    // Tests, in any order
	CanRepeat   Ability = "repeat"   // Tests, with a name given twice
	CanWatch    Ability = "watch"    // Watch
	CanReset    Ability = "reset"    // Reset
	CanRewind   Ability = "rewind"   // Follow and Keep
	CanHalt     Ability = "halt"     // Reset, for state of the kind StateTask
	CanExempt   Ability = "exempt"   // Exempt
	CanIterate  Ability = "iterate"  // Iteration
	CanSeed     Ability = "seed"     // Random
	CanClock    Ability = "clock"    // Clock
	CanZone     Ability = "zone"     // Zone
	CanParallel Ability = "parallel" // Together
	CanJitter   Ability = "jitter"   // Jitter
	CanRace     Ability = "race"     // Race
	CanDelay    Ability = "delay"    // Delay and Stretch, with Probe for SiteWork, SiteSleep and SiteDeadline
	CanHold     Ability = "hold"     // Steps and Holds
	CanForeign  Ability = "foreign"  // Foreign
	CanSelect   Ability = "select"   // Select, with Probe for SiteSelect
	CanPort     Ability = "port"     // BusyPort, with Probe for SiteListen
	CanNetwork  Ability = "network"  // Offline, with Probe for SiteDial
)

// Conditions describe one run. A zero field leaves things as CI had them.
type Conditions struct {
	// Tests run in this order in one process, each ending before the next starts. With none, the package is only
	// set up and torn down.
	Tests []string
	// Together lets the tests overlap as far as the framework would let them.
	Together bool
	// Jitter, if not 0, seeds short random pauses that shake the interleaving. With Holds it adds none of its own, but
	// cuts each of theirs to a random part of its length.
	Jitter int64
	// Limit bounds the tests' running time, not a build's. A test that it cuts off fails with KindTimeout.
	Limit time.Duration

	// Watch asks for Outcome.Changes: what differs, just before the last test, from how it was before the first.
	Watch bool
	// Reset names state, as Change.Name does, to put back just before the last test as it was before the first.
	Reset []string
	// Follow asks for Outcome.Writes: each write to the state in Reset before the last test. With Keep above 0, Reset
	// puts the state back as it was after that many writes.
	Follow bool
	Keep   int

	// Probe asks for Outcome.Sites of these kinds.
	Probe []SiteKind
	// Iteration pins the order of maps and sets, or the hash seed. Random pins unseeded generators.
	Iteration, Random *Pin
	// Clock is what the wall clock reads as the last test starts. It keeps ticking.
	Clock time.Time
	// Zone is an IANA name, for TZ.
	Zone string
	// Exempt gives some lines another Clock or Zone than the rest.
	Exempt *Exemption
	// Race turns on the race detector, and NoRace turns it off where CI had it on.
	Race, NoRace bool
	// Delay holds up the background work at a SiteWork. Stretch lengthens a SiteSleep or SiteDeadline.
	Delay, Stretch *Pause
	// Steps asks for Outcome.Steps. With Foreign, those in dependencies are listed too.
	Steps, Foreign bool
	// Within, if any, confines Steps to these lines.
	Within []report.Place
	// Faults asks for Outcome.Faults. Limit then ends the tests at once, to show where each thread stands.
	Faults bool
	// Holds pause threads at statements.
	Holds []Hold
	// Select pins which case a select takes when several are ready.
	Select *Pin
	// BusyPort makes listening on this port fail as if it were taken.
	BusyPort int
	// Offline refuses connections and name look-ups beyond loopback.
	Offline bool
}

// Pin makes a source of randomness repeatable. Values count from 0.
type Pin struct {
	Value int64
	// Sites, if any, confines Value to those places, and the rest get Else. The engine sets it only if Probe gave
	// sites and none of them is Fixed.
	Sites []report.Place
	Else  int64
}

// Exemption is the clock or the time zone that some lines see. The one that is not set is left alone.
type Exemption struct {
	Sites []report.Place
	Clock time.Time
	Zone  string
}

// Pause adds time at a site.
type Pause struct {
	Site report.Place
	For  time.Duration
}

// SiteKind says what happens at a site.
type SiteKind string

// The kinds of site.
const (
	SiteIteration SiteKind = "iteration" // a map or set is walked
	SiteRandom    SiteKind = "random"    // an unseeded generator is drawn from, or one is seeded from the clock
	SiteClock     SiteKind = "clock"     // the wall clock is read
	SiteZone      SiteKind = "zone"      // the local time zone is used
	SiteWork      SiteKind = "work"      // code runs in the background, where it can be delayed
	SiteSleep     SiteKind = "sleep"     // the test sleeps, outside any polling loop
	SiteDeadline  SiteKind = "deadline"  // a time-out is set, or a polling loop with a bound sleeps
	SiteElapsed   SiteKind = "elapsed"   // the time since some moment is measured; Stretch takes time off it
	SiteSelect    SiteKind = "select"    // one of several channels is chosen
	SiteRead      SiteKind = "read"      // the test reads too early what it goes on to assert; only in a Diagnosis
	SiteListen    SiteKind = "listen"    // a fixed port is bound
	SiteDial      SiteKind = "dial"      // a host beyond loopback is called or looked up
)

// Site is a line of the repository that a run reached.
type Site struct {
	Kind  SiteKind
	Place report.Place
	// Call is the line of the test that led there, if known.
	Call report.Place
	// Fixed says that a Pin cannot be confined to this site.
	Fixed bool
	// Polls says that a SiteDeadline is the sleep of a polling loop, so that Stretch also makes the test late.
	Polls bool
	// Duration is that of a sleep or deadline, Port that of a listener, and Host that of a dial.
	Duration time.Duration
	Port     int
	Host     string
}
