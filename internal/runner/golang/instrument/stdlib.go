package instrument

import (
	"fmt"
	"go/version"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/runner/golang/hook"
)

const hookPath = "testing/dtplan"

// hashKeyFiles names the file that draws the process's hash key, for each Go release whose runtime the patches were
// checked against. A patch can compile against another and still break it.
var hashKeyFiles = map[string]string{
	"go1.24": "runtime/alg.go",
	"go1.25": "runtime/alg.go",
	"go1.26": "runtime/alg.go",
	"go1.27": "internal/runtime/maps/runtime_alg.go",
}

// edit changes one file of the standard library. It keeps every line's number.
type edit struct {
	file, pattern, with string
	// count is how often the pattern must match. 0 allows any number.
	count int
}

var testingEdits = []edit{
	{"testing/testing.go", `testRan, testOk := (runTests\(.*m\.tests, deadline\))`,
		`testRan, testOk := dtplanRun(m, deadline, func() (bool, bool) { return $1 })`, 1},
	{"testing/testing.go", `(?m)^func tRunner\(t \*T, .*\{$`, `$0 dtplanBegin(t.name)`, 1},
	{"testing/testing.go", `if !ok \|\| shouldFailFast\(\) \{`, `if !ok || shouldFailFast() || t.level == 0 && dtplanStopped() {`, 0},
	{"testing/testing.go", `\bw: +os\.Stdout,`, `w: dtplanStdout(),`, 0},
	// Verbose panics once a test has replaced flag.CommandLine, which a plain run asks only before its first test.
	{"testing/testing.go", `if Verbose\(\) \{`, `if dtplanVerbose() {`, 0},
	{"testing/fuzz.go", `if Verbose\(\) \{`, `if dtplanVerbose() {`, 0},
}

const testingGlue = `package testing

import (
	"os"
	hook "testing/dtplan"
	"time"
)

func dtplanStdout() *os.File {
	if hook.Active() {
		return hook.Stdout
	}
	return os.Stdout
}

func dtplanVerbose() bool { return hook.Active() || Verbose() }

func dtplanStopped() bool { return hook.Stopped() }

func dtplanBegin(test string) { hook.Begin(test) }

func dtplanRun(m *M, deadline time.Time, run func() (bool, bool)) (bool, bool) {
	if !hook.Active() {
		return run()
	}
	tests, targets, examples, ok := m.tests, m.fuzzTargets, m.examples, true
	hook.Run(func(group hook.Group) {
		m.tests, m.fuzzTargets, m.examples, *match = nil, nil, nil, group.Pattern
		for _, name := range group.Tests {
			for _, test := range tests {
				if test.Name == name {
					m.tests = append(m.tests, test)
				}
			}
			for _, target := range targets {
				if target.Name == name {
					m.fuzzTargets = append(m.fuzzTargets, target)
				}
			}
			for _, example := range examples {
				if example.Name == name {
					m.examples = append(m.examples, example)
				}
			}
		}
		_, testsOK := run()
		_, targetsOK := runFuzzTests(m.deps, m.fuzzTargets, deadline)
		_, examplesOK := runExamples(m.deps.MatchString, m.examples)
		ok = ok && testsOK && targetsOK && examplesOK
	})
	m.fuzzTargets, m.examples = nil, nil
	return true, ok
}
`

const startGlue = `package hook

import "internal/testlog"

var started = Start()

func init() {
	if started {
		testlog.SetLogger(FileLog{})
	}
}
`

// Reaching the generator by its linker name leaves math/rand, and all that imports it, as it was compiled.
const randGlue = `package hook

import (
	"math/rand"
	"sync/atomic"
	_ "unsafe"
)

//go:linkname globalRand math/rand.globalRandGenerator
var globalRand atomic.Pointer[rand.Rand]

func init() { Var("` + GlobalGenerator + `", &globalRand) }
`

const GlobalGenerator = "math/rand's global generator"

const switchSource = `package dtplanswitch

var (
	Draw        = func(natural uint64) uint64 { return natural }
	Seed        = func(natural int64) int64 { return natural }
	ClockShift  = func() int64 { return 0 }
	LocalZone   = func() any { return nil }
	PortTaken   = func(string) bool { return false }
	Unreachable = func(string) bool { return false }
)
`

const runtimeGlue = `package hook

import (
	"internal/dtplanswitch"
	"internal/runtime/maps"
	"runtime"
)

func init() {
	if started {
		maps.DtplanOffset, runtime.DtplanFirstCase = MapOffset, FirstCase
		dtplanswitch.Draw, dtplanswitch.Seed = Draw, Seed
		dtplanswitch.ClockShift, dtplanswitch.LocalZone = ClockShift, LocalZone
		dtplanswitch.PortTaken, dtplanswitch.Unreachable = PortTaken, Unreachable
		SetClock()
		SelfTest()
	}
}
`

const mapsGlue = `package maps

var DtplanOffset func(uint64) uint64

func dtplanOffset() uint64 {
	if DtplanOffset != nil {
		return DtplanOffset(rand())
	}
	return rand()
}
`

const selectGlue = `package runtime

var DtplanFirstCase func(int) int

func dtplanOrder(order []uint16) {
	if DtplanFirstCase == nil || len(order) < 2 || len(order) > 64 {
		return
	}
	first := DtplanFirstCase(len(order))
	if first < 0 {
		return
	}
	var sorted [64]uint16
	for _, a := range order {
		below := 0
		for _, b := range order {
			if b < a {
				below++
			}
		}
		sorted[below] = a
	}
	for i := range order {
		order[i] = sorted[(first+i)%len(order)]
	}
}
`

// Rounding a time, or adding days to it, never asks for its zone, and yet shows another wall clock in each. A line that
// is given another zone gets the wall clock that it would get there.
const timeGlue = `package time

import "internal/dtplanswitch"

func dtplanZone() *Location {
	other, _ := dtplanswitch.LocalZone().(*Location)
	return other
}

func dtplanElsewhere(t Time, d Duration, op func(Time, Duration) Time) (Time, bool) {
	if t.loc != &localLoc {
		return t, false
	}
	other := dtplanZone()
	if other == nil {
		return t, false
	}
	localOnce.Do(initLocal)
	own := localLoc
	return dtplanSameWall(op(dtplanSameWall(t.In(&own), other), d), &own).In(&localLoc), true
}

func dtplanSameWall(t Time, loc *Location) Time {
	return Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), loc)
}
`

const netGlue = `//go:build unix || windows

package net

import (
	"internal/dtplanswitch"
	"os"
	"syscall"
)

func dtplanSocket(network string, laddr, raddr sockaddr) error {
	if len(network) < 3 || network[:3] != "tcp" && network[:3] != "udp" {
		return nil
	}
	if raddr != nil {
		if host, _, err := SplitHostPort(raddr.String()); err == nil && dtplanswitch.Unreachable(host) {
			return os.NewSyscallError("connect", syscall.ENETUNREACH)
		}
	} else if laddr != nil && dtplanswitch.PortTaken(laddr.String()) {
		return os.NewSyscallError("bind", syscall.EADDRINUSE)
	}
	return nil
}

func dtplanLookup(host string) error {
	if ParseIP(host) == nil && dtplanswitch.Unreachable(host) {
		return &DNSError{Err: "no such host", Name: host, IsNotFound: true}
	}
	return nil
}
`

func importSwitch(file string) edit {
	return edit{file, `(?m)^package \w+$`, `$0; import "internal/dtplanswitch"`, 1}
}

// A map's order comes from the process's hash key, the map's seed and the offset of each walk. The first two become
// constants.
var runtimeEdits = []edit{
	{"internal/runtime/maps/table.go", `it\.entryOffset = rand\(\)`, `it.entryOffset = dtplanOffset()`, 1},
	{"internal/runtime/maps/table.go", `it\.dirOffset = rand\(\)`, `it.dirOffset = it.entryOffset >> 32`, 1},
	{"internal/sync/hashtriemap.go", `ht\.seed = uintptr\(runtime_rand\(\)\)`, `ht.seed = 0`, 1},
	{"runtime/select.go", `pollorder = pollorder\[:norder\]`, `$0; dtplanOrder(pollorder)`, 1},
	importSwitch("math/rand/rand.go"),
	{"math/rand/rand.go", `(return (?:int64\()?)runtime_rand\(\)`, `${1}dtplanswitch.Draw(runtime_rand())`, 2},
	importSwitch("math/rand/rng.go"),
	{"math/rand/rng.go", `func \(rng \*rngSource\) Seed\(seed int64\) \{`, `$0 seed = dtplanswitch.Seed(seed)`, 1},
	importSwitch("math/rand/v2/rand.go"),
	{"math/rand/v2/rand.go", `return runtime_rand\(\)`, `return dtplanswitch.Draw(runtime_rand())`, 1},
	importSwitch("math/rand/v2/pcg.go"),
	{"math/rand/v2/pcg.go", `func NewPCG\(seed1, seed2 uint64\) \*PCG \{`,
		`$0 seed1, seed2 = uint64(dtplanswitch.Seed(int64(seed1))), uint64(dtplanswitch.Seed(int64(seed2)))`, 1},
	importSwitch("time/time.go"),
	{"time/time.go", `func Now\(\) Time \{\n\tsec, nsec, mono := \w+\(\)`,
		`$0; if shift := dtplanswitch.ClockShift(); shift != 0 && mono != 0 { shift += sec*1e9 + int64(nsec); sec, nsec = shift/1e9, int32(shift%1e9) }`, 1},
	{"time/time.go", `func \(t Time\) (Truncate|Round)\(d Duration\) Time \{`,
		`$0 if d > Minute { if moved, ok := dtplanElsewhere(t, d, Time.$1); ok { return moved } }`, 2},
	{"time/time.go", `func \(t Time\) Add\(d Duration\) Time \{`,
		`$0 if d != 0 && d%(24*Hour) == 0 { if moved, ok := dtplanElsewhere(t, d, Time.Add); ok { return moved } }`, 1},
	{"time/zoneinfo.go", `localOnce\.Do\(initLocal\)`, `$0; if other := dtplanZone(); other != nil { return other }`, 1},
	{"net/sock_posix.go", `(?m)^func socket\(.*\{$`, `$0 if err := dtplanSocket(net, laddr, raddr); err != nil { return nil, err }`, 1},
	{"net/lookup.go", `(?m)^func \(r \*Resolver\) (?:lookupIPAddr|LookupHost)\(.*\{$`, `$0 if err := dtplanLookup(host); err != nil { return nil, err }`, 2},
}

// Overlay holds contents by the absolute path at which the compiler is to see them.
type Overlay map[string][]byte

func (o Overlay) apply(src string, edits ...edit) error {
	for _, e := range edits {
		path := filepath.Join(src, e.file)
		text, known := o[path]
		if !known {
			var err error
			if text, err = os.ReadFile(path); err != nil {
				return err
			}
		}
		pattern := regexp.MustCompile(e.pattern)
		switch found := len(pattern.FindAllIndex(text, -1)); {
		case e.count > 0 && found != e.count:
			return fmt.Errorf("this Go release's %s is not as dtplan knows it", e.file)
		case found > 0:
			o[path] = pattern.ReplaceAll(text, []byte(e.with))
		}
	}
	return nil
}

// HookTesting adds the hook package, and hands it the running of tests. Only package testing is compiled again.
func (o Overlay) HookTesting(src string) error {
	files, _ := hook.Source.ReadDir(".")
	for _, file := range files {
		if !strings.HasSuffix(file.Name(), "_test.go") && file.Name() != "source.go" {
			o[filepath.Join(src, hookPath, file.Name())], _ = hook.Source.ReadFile(file.Name())
		}
	}
	o[filepath.Join(src, hookPath, "glue.go")] = []byte(startGlue)
	o[filepath.Join(src, "testing/dtplan.go")] = []byte(testingGlue)
	if text, _ := os.ReadFile(filepath.Join(src, "math/rand/rand.go")); strings.Contains(string(text), "\nvar globalRandGenerator atomic.Pointer[Rand]\n") {
		o[filepath.Join(src, hookPath, "glue_rand.go")] = []byte(randGlue)
	}
	return o.apply(src, testingEdits...)
}

// HookRuntime takes control of map order, selects, random seeds, the clock and sockets. Everything is compiled again.
func (o Overlay) HookRuntime(src, release string) error {
	hashKeyFile, known := hashKeyFiles[version.Lang(release)]
	if !known {
		return fmt.Errorf("dtplan patches the runtime only of %s, and this is %s", strings.Join(slices.Sorted(maps.Keys(hashKeyFiles)), ", "), release)
	}
	o[filepath.Join(src, hookPath, "glue_runtime.go")] = []byte(runtimeGlue)
	o[filepath.Join(src, "internal/dtplanswitch/switch.go")] = []byte(switchSource)
	o[filepath.Join(src, "internal/runtime/maps/dtplan.go")] = []byte(mapsGlue)
	o[filepath.Join(src, "runtime/dtplan.go")] = []byte(selectGlue)
	o[filepath.Join(src, "time/dtplan.go")] = []byte(timeGlue)
	o[filepath.Join(src, "net/dtplan.go")] = []byte(netGlue)
	edits := append(slices.Clone(runtimeEdits), edit{hashKeyFile, `bootstrapRand\(\)`, `(uint64(i+1) * 0x9e3779b97f4a7c15)`, 2})
	files, err := os.ReadDir(filepath.Join(src, "internal/runtime/maps"))
	if err != nil {
		return err
	}
	// The compiler sets the seed of some maps itself, so it is where the seed is read that it must be dropped.
	for _, file := range files {
		if name := file.Name(); strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			edits = append(edits, edit{"internal/runtime/maps/" + name, `\bm\.seed([^ ]| [^=])`, `(m.seed&0)$1`, 0})
		}
	}
	return o.apply(src, edits...)
}
