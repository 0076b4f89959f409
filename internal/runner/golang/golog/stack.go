package golog

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

var (
	frameLine   = regexp.MustCompile(`^\s+(\S.*\.go):(\d+)(?: \+0x[0-9a-f]+| fp=.*)*$`)
	raceAccess  = regexp.MustCompile(`(?i)^(?:previous )?(?:atomic )?(read|write) (?:of size \d+ )?at \S+ by (?:goroutine (\d+)|main goroutine)`)
	raceCreator = regexp.MustCompile(`^Goroutine (\d+) \(\w+\) created at:`)
	recovered   = regexp.MustCompile(` \[recovered.*\]$`)
	testFrame   = regexp.MustCompile(`(?m)^(?:created by )?[^\s(]+\.(Test\w*)\b.*\n\s+\S.*_test\.go:\d+`)
	runningTest = regexp.MustCompile(`^\s+(\S+) \([\d.hmsµn]+\)$`)
)

// ownFrames returns the lines of a printed stack that are neither the standard library's nor another module's.
func ownFrames(lines []string) []report.Place {
	var places []report.Place
	for i := 1; i < len(lines); i++ {
		match := frameLine.FindStringSubmatch(lines[i])
		if match != nil && !isLibrary(strings.TrimPrefix(strings.TrimSpace(lines[i-1]), "created by "), match[1]) {
			line, _ := strconv.Atoi(match[2])
			places = append(places, report.Place{File: match[1], Line: line})
		}
	}
	return places
}

// isLibrary goes by the text alone, since the log may be another machine's.
func isLibrary(function, file string) bool {
	dir := path.Dir(file)
	if strings.Contains(dir, "@v") || strings.Contains(dir, "/vendor/") || path.Base(file) == "_testmain.go" {
		return true
	}
	// Functions of the runtime go by other packages' names too.
	for _, std := range []string{"runtime", "testing", "internal/runtime/maps"} {
		if dir == std || strings.HasSuffix(dir, "/src/"+std) {
			return true
		}
	}
	pkg, _, _ := strings.Cut(function, ".")
	return strings.HasSuffix(dir, "/src/"+pkg) && !strings.HasSuffix(file, "_test.go")
}

// crash is a panic, a fatal error or the time-out, with the stacks that follow it.
type crash struct {
	runner.Failure
	// inTest says that it began on a test's own goroutine. running names the tests that the time-out cut off.
	inTest  bool
	running []string
}

func readCrash(lines []string) crash {
	c := crash{Failure: runner.Failure{Kind: runner.KindPanic, Message: recovered.ReplaceAllString(lines[0], "")}}
	start := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "goroutine ") })
	if start < 0 {
		start = len(lines)
	}
	if strings.HasPrefix(lines[0], "panic: test timed out") {
		c.Kind = runner.KindTimeout
		for _, line := range lines[1:start] {
			if match := runningTest.FindStringSubmatch(line); match != nil {
				c.running = append(c.running, match[1])
			}
		}
		return c
	}
	first := lines[start:]
	if end := slices.Index(first, ""); end >= 0 {
		first = first[:end]
	}
	c.inTest = slices.ContainsFunc(first, func(line string) bool { return strings.HasPrefix(line, "testing.tRunner") })
	if match := testFrame.FindStringSubmatch(strings.Join(first, "\n")); match != nil && !c.inTest && match[1] != "TestMain" {
		c.Owner = match[1]
	}
	if frames := ownFrames(first); len(frames) > 0 {
		c.Places = frames[:1]
		if i := slices.IndexFunc(first, func(line string) bool { return strings.HasPrefix(line, "created by ") }); i >= 0 && len(ownFrames(first[i:])) > 0 {
			c.Started = frames[len(frames)-1]
		}
		if i := slices.IndexFunc(frames, IsTestPlace); i > 0 {
			c.Places = []report.Place{frames[0], frames[i]}
		}
	}
	return c
}

// readRace returns the two accesses of a race report, the write first. An access that lies wholly in a library is
// given as the line that started its goroutine.
func readRace(lines []string) []report.Place {
	type access struct {
		write     bool
		goroutine string
		frames    []report.Place
	}
	var accesses []access
	created := map[string][]report.Place{}
	for len(lines) > 0 {
		end := slices.Index(lines, "")
		if end < 0 {
			end = len(lines)
		}
		if match := raceAccess.FindStringSubmatch(lines[0]); match != nil {
			accesses = append(accesses, access{strings.EqualFold(match[1], "write"), match[2], ownFrames(lines[:end])})
		} else if match := raceCreator.FindStringSubmatch(lines[0]); match != nil {
			created[match[1]] = ownFrames(lines[:end])
		}
		lines = lines[min(end+1, len(lines)):]
	}
	if len(accesses) == 2 && accesses[1].write && (!accesses[0].write || len(accesses[0].frames) == 0) {
		slices.Reverse(accesses)
	}
	var places []report.Place
	for _, a := range accesses {
		if frames := append(a.frames, created[a.goroutine]...); len(frames) > 0 {
			places = append(places, frames[0])
		}
	}
	return places
}
