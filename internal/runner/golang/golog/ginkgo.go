package golog

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/junit"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

var (
	suiteStart = regexp.MustCompile(`^Running Suite: .* - (/.*|[A-Za-z]:.*)$`)
	suiteSeed  = regexp.MustCompile(`^Random Seed: (-?\d+)( - will randomize all specs)?`)
	// With several suites, the ginkgo command gives each one line.
	briefStart = regexp.MustCompile(`^\[(-?\d+)\] .* - \d+/\d+ specs( - \d+ procs)?`)
	suiteEnd   = regexp.MustCompile(`^Ran \d+ of \d+ Specs in | SUCCESS! [\d.]+`)
	specHeader = regexp.MustCompile(`^(?:[•+] \[(FAILED|PANICKED|TIMEDOUT|INTERRUPTED|ABORTED)\]|[↺R] \[FLAKEY TEST)`)
	specPlace  = regexp.MustCompile(`^\s*(?:\[[\w ()]+\] )?((?:/|[A-Za-z]:|\S+/).*\.go):\d+$`)
	nodeMark   = regexp.MustCompile(`(?:^TOP-LEVEL )?\[(?:It|(?:Just|Report)?(?:Before|After)(?:Each|All)|DeferCleanup(?: \(\w+\))?)\]`)
	// The first is a failure in full. A timeline has it in brief too, as "[FAILED] in [It] - FILE:LINE @ TIME".
	failureStart = regexp.MustCompile(`^ {0,2}\[(FAILED|PANICKED|TIMEDOUT|INTERRUPTED|ABORTED)\] (.*)$`)
	briefFailure = regexp.MustCompile(`^in \[[\w ()]+\] - `)
	failureEnd   = regexp.MustCompile(`^\s*(?:In \[[\w ()]+\] at: (.+?\.\w+):(\d+)|::error file=(.+),line=(\d+))`)
)

const (
	specFence = "------------------------------"
	// inSpecs marks the symptoms of specs, in Within, while they are among those of Go's own tests.
	inSpecs = "a Ginkgo suite"
)

func isSpec(s runner.Symptom) bool { return s.Within == inSpecs }

func ReadSpecs(log string) []runner.Symptom {
	if !strings.Contains(log, specFence) {
		return nil
	}
	specs := slices.DeleteFunc(readLog(log), func(s runner.Symptom) bool { return !isSpec(s) })
	for i := range specs {
		specs[i].Within = ""
	}
	return specs
}

// suiteLog is what Ginkgo printed of one suite.
type suiteLog struct {
	dir, seed     string
	spread, ended bool
	// block holds the lines since the last fence.
	block []string
	specs []runner.Symptom
	// first is the first failure, of a spec or of the suite's set-up. outside says that one was not a spec's.
	first   runner.Failure
	outside bool
	// test is the Go test that failed with it.
	test *TestRun
}

// readSuites follows the Ginkgo suites in a binary's output.
func (t *Transcript) readSuites(line string) {
	if strings.HasPrefix(line, "Running Suite: ") {
		if match := suiteStart.FindStringSubmatch(line); match != nil {
			t.suites = append(t.suites, &suiteLog{dir: strings.TrimSpace(match[1])})
		}
	} else if strings.HasPrefix(line, "[") {
		if match := briefStart.FindStringSubmatch(line); match != nil {
			t.suites = append(t.suites, &suiteLog{seed: match[1], spread: match[2] != ""})
		}
	}
	if n := len(t.suites); n > 0 && !t.suites[n-1].ended {
		t.suites[n-1].read(line)
	}
}

func (l *suiteLog) read(line string) {
	if match := suiteSeed.FindStringSubmatch(line); match != nil && l.seed == "" {
		if l.seed = match[1]; match[2] != "" {
			l.seed += EverySpec
		}
	}
	l.spread = l.spread || strings.HasPrefix(line, "Running in parallel across ")
	if l.ended = suiteEnd.MatchString(line); line != specFence && !l.ended {
		l.block = append(l.block, line)
		return
	}
	l.readBlock(l.block)
	l.block = nil
}

func (l *suiteLog) readBlock(lines []string) {
	at := slices.IndexFunc(lines, specHeader.MatchString)
	failure := readSpecFailure(lines[max(at, 0):])
	if failure.Kind == "" {
		// With -vv, it is printed as it happens.
		failure = readSpecFailure(lines)
	}
	if strings.HasPrefix(failure.Message, "Interrupted by Other Ginkgo Process") {
		return
	}
	s := runner.Symptom{Within: inSpecs, Failure: failure, Seed: l.seed, Shuffled: true, Spread: l.spread}
	if s.Passed = at >= 0 && strings.Contains(lines[at], "[FLAKEY"); !s.Passed && l.first.Kind == "" {
		l.first = failure
	}
	if at < 0 {
		l.outside = l.outside || failure.Kind != ""
		return
	}
	var file string
	if s.Test, file = specName(lines[at+1:]); file == "" {
		// With -v, the name of a spec that passed stands only at its start.
		s.Test, file = specName(lines)
	}
	if l.dir = cmp.Or(l.dir, path.Dir(file)); file != "" {
		s.Kind = cmp.Or(s.Kind, runner.KindFailure)
		l.specs = append(l.specs, s)
	}
}

// specName reads a name, and the file below it. With -vv each container has its own line and place.
func specName(lines []string) (name, file string) {
	var texts []string
	for i, line := range lines[:min(len(lines), 2*deepestSubtest)] {
		if match := specPlace.FindStringSubmatch(line); match != nil {
			file = match[1]
		} else if file != "" && (line == "" || i+1 == len(lines) || !specPlace.MatchString(lines[i+1])) {
			break
		} else {
			texts = append(texts, nodeMark.ReplaceAllString(line, ""))
		}
	}
	return OneLine(strings.Join(texts, " ")), file
}

func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func readSpecFailure(lines []string) runner.Failure {
	for i, line := range lines {
		start := failureStart.FindStringSubmatch(line)
		if start == nil || briefFailure.MatchString(start[2]) {
			continue
		}
		text, rest := []string{start[2]}, lines[i+1:]
		for j, line := range rest {
			if end := failureEnd.FindStringSubmatch(line); end != nil {
				place := ReadPlaces([]string{end[1] + end[3] + ":" + end[2] + end[4]})[0]
				return SpecFailure(start[1], strings.Join(text, "\n"), strings.Join(rest[j+1:min(len(rest), j+3)], "\n"), place)
			}
			text = bounded(text, strings.TrimPrefix(line, "  "))
		}
		return SpecFailure(start[1], strings.Join(text, "\n"), "", report.Place{})
	}
	return runner.Failure{}
}

// SpecFailure gives a failure from a log and one from a rerun the same form.
func SpecFailure(state, message, panicked string, place report.Place) runner.Failure {
	failure := runner.Failure{Kind: runner.KindFailure, Message: strings.TrimSpace(message)}
	switch strings.ToUpper(state) {
	case "PANICKED":
		failure.Kind, failure.Message = runner.KindPanic, "panic: "+strings.TrimSpace(panicked)
	case "TIMEDOUT", "INTERRUPTED":
		failure.Kind = runner.KindTimeout
	}
	// The paths of Go and of other modules differ between machines.
	if place.File != "" && !strings.Contains(place.File, "/src/runtime/") && !strings.Contains(place.File, "@v") {
		failure.Places = []report.Place{place}
	}
	return failure
}

// suiteOf returns the suite with which a test failed, if any.
func (t *Transcript) suiteOf(run *TestRun) *suiteLog {
	if i := slices.IndexFunc(t.suites, func(l *suiteLog) bool { return l.test == run }); i >= 0 {
		return t.suites[i]
	}
	return nil
}

// specs returns the specs that failed, or passed only on a retry.
func (t *Transcript) specs(pkg string) []runner.Symptom {
	var specs []runner.Symptom
	for _, l := range t.suites {
		for _, s := range l.specs {
			s.Package, s.Took = cmp.Or(pkg, l.dir), t.took
			specs = append(specs, s)
		}
	}
	return specs
}

// untoldSuites returns the suites that failed outside any spec, or never ended, where the log names no Go test for them.
func (t *Transcript) untoldSuites(pkg string) []runner.Symptom {
	var symptoms []runner.Symptom
	for _, l := range t.suites {
		s := runner.Symptom{Package: cmp.Or(pkg, l.dir), Failure: l.first}
		if !l.ended {
			s.Failure = runner.CutShort()
		}
		if l.test == nil && (l.outside || !l.ended) {
			symptoms = append(symptoms, s)
		}
	}
	return symptoms
}

// ReadSpecReport reads what --junit-report writes.
func ReadSpecReport(cases []junit.Case) []runner.Symptom {
	var symptoms []runner.Symptom
	for _, c := range cases {
		seed := c.Properties["RandomSeed"]
		if !c.Failed || seed == "" || c.Properties["SuiteSucceeded"] == "" {
			continue
		}
		if c.Properties["RandomizeAllSpecs"] == "true" {
			seed += EverySpec
		}
		s := runner.Symptom{Test: OneLine(nodeMark.ReplaceAllString(c.Name, "")), Failure: readSpecFailure(strings.Split(c.Text, "\n")),
			Seed: seed, Shuffled: true, Spread: c.Properties["ParallelTotal"] != "1"}
		if s.Kind = cmp.Or(s.Kind, runner.KindFailure); len(s.Places) > 0 {
			s.Package = path.Dir(s.Places[0].File)
		}
		symptoms = append(symptoms, s)
	}
	return symptoms
}

// EverySpec ends a seed under which all specs were shuffled, not only the top-level containers.
const EverySpec = " --randomize-all"
