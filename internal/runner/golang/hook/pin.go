package hook

import (
	"math/rand"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// The functions of this file are called from the patched standard library.

var (
	draws, seeds uint64
	clockShift   int64
	exemptZone   *time.Location
)

// in reports whether the innermost line of the repository is one of the places.
func (s *callers) in(places map[string]bool) bool { return len(s.places) > 0 && places[s.places[0]] }

// at returns the pin's value for the calling line, and notes that line as a site.
func (pin *Pin) at(kind string) int64 {
	if !request.Probe[kind] && len(pin.Places) == 0 {
		return pin.Value
	}
	s := stack()
	if !s.ours {
		note(Event{Kind: kind, Stack: s.places})
	}
	if len(pin.Places) > 0 && !s.in(pin.Places) {
		return pin.Else
	}
	return pin.Value
}

// MapOffset returns the slot at which a walk over a map starts.
func MapOffset(natural uint64) uint64 {
	pin := request.Iteration
	if pin == nil {
		return natural
	}
	value := pin.at("iteration")
	// A small map has eight slots, and so eight orders.
	if value < 8 {
		return uint64(value)
	}
	return mix(uint64(value))
}

// mostChoices keeps a loop that always has a case ready from starving the others.
const mostChoices = 16

// FirstCase returns the case that a select looks at first, or -1 to leave that to chance.
func FirstCase(cases int) int {
	if request.Select == nil && !request.Probe["select"] {
		return -1
	}
	s := stack()
	if len(s.places) == 0 || hit("select "+s.places[0]) > mostChoices {
		return -1
	}
	if request.Select == nil {
		note(Event{Kind: "select", Stack: s.places})
		return -1
	}
	return int(request.Select.at("select") % int64(cases))
}

// Draw returns the next value of the generators that seed themselves.
func Draw(natural uint64) uint64 {
	if request.Random == nil {
		return natural
	}
	return mix(mix(uint64(request.Random.at("random"))+1) + atomic.AddUint64(&draws, 1)*0x9e3779b97f4a7c15)
}

// Seed replaces a seed that was read from the clock, and leaves a constant alone.
func Seed(natural int64) int64 {
	if request.Random == nil {
		return natural
	}
	now := time.Now().Unix()
	for unit := int64(1); unit <= 1e9; unit *= 1000 {
		if age := now - natural/unit; age > -3600 && age < 3600 && !stack().byGinkgo {
			return int64(mix(mix(uint64(request.Random.at("random"))+1)+atomic.AddUint64(&seeds, 1)) >> 33)
		}
	}
	return natural
}

// SetClock makes the wall clock read as the request says.
func SetClock() {
	if !request.Clock.IsZero() {
		atomic.AddInt64(&clockShift, request.Clock.UnixNano()-time.Now().UnixNano())
	}
}

// ClockShift returns the nanoseconds to add to the wall clock.
func ClockShift() int64 {
	if request.Probe["clock"] {
		// The standard library reads the clock for its time-outs and logs, which a shift does not upset.
		if s := stack(); !s.ours && (len(s.via) == 1 || len(s.via) > 1 && strings.Contains(s.via[1], "/") && strings.Contains(strings.Split(s.via[1], "/")[0], ".")) {
			note(Event{Kind: "clock", Stack: s.places})
		}
	}
	shift := atomic.LoadInt64(&clockShift)
	if e := request.Exempt; !e.Clock.IsZero() && stack().in(e.Places) {
		shift += int64(e.Clock.Sub(request.Clock))
	}
	return shift
}

// LocalZone hears of each use of the local time zone. It returns the *time.Location to use instead, if there is one.
func LocalZone() interface{} {
	if request.Probe["zone"] && !stack().ours {
		note(Event{Kind: "zone", Stack: stack().places})
	}
	if exemptZone != nil && stack().in(request.Exempt.Places) {
		return exemptZone
	}
	return nil
}

// PortTaken reports whether listening on an address must fail.
func PortTaken(address string) bool {
	port, _ := strconv.Atoi(address[strings.LastIndexByte(address, ':')+1:])
	if port == 0 {
		return false
	}
	note(Event{Kind: "listen", Stack: stack().places, Port: port})
	return port == request.BusyPort
}

// Unreachable reports whether a call to a host, or the look-up of its name, must fail.
func Unreachable(host string) bool {
	if isLoopback(host) {
		return false
	}
	if request.Probe["dial"] {
		// An HTTP client dials on a goroutine of its own, where no line of the repository shows.
		emit(Event{Kind: "dial", Stack: stack().places, Name: host})
	}
	return request.Offline
}

func isLoopback(host string) bool {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	switch host {
	case "", "<nil>", "localhost", "::1", "::", "0.0.0.0":
		return true
	}
	return strings.HasSuffix(host, ".localhost") || strings.HasPrefix(host, "127.") && strings.Trim(host, "0123456789.") == ""
}

// SelfTest, if it was asked for, reports what a sound patch makes the same in every process, and ends this one.
func SelfTest() {
	if !request.SelfTest {
		return
	}
	byNumber, byText := map[int]bool{}, map[string]int{}
	for i := 0; i < 3000; i++ {
		byNumber[i], byText[strconv.Itoa(i)] = true, i
	}
	digest, sound := uint64(0), len(byNumber) == 3000 && len(byText) == 3000
	for text, i := range byText {
		sound = sound && byNumber[i] && byText[text] == i
		digest = mix(digest + uint64(i))
	}
	if shift := time.Now().Unix() - request.Clock.Unix(); sound && shift >= 0 && shift < 3600 {
		emit(Event{Kind: EventSelfTest, Name: strconv.FormatUint(digest, 16) + " " + strconv.Itoa(rand.New(rand.NewSource(time.Now().UnixNano())).Int())})
	}
	os.Exit(0)
}
