// Package golog reads what go test, gotestsum and Ginkgo print. It runs and reads nothing else.
package golog

import (
	"cmp"
	"encoding/json"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

var (
	packageEnd   = regexp.MustCompile(`^(ok|FAIL)[ \t]+(\S+)[ \t]+(?:([\d.]+s)|\(cached\)|\[(build|setup) failed\])(?:[ \t].*)?$`)
	buildHeader  = regexp.MustCompile(`^# \[?([^\s\]]+)(?: \[\S+\]|\])?$`)
	CompileError = regexp.MustCompile(`^(?:vet: )?(\S+\.go):(\d+)(?::\d+)?: (.+)$`)
	// gotestsum's summary names each failure again, with the package's path from its module.
	summaryEntry = regexp.MustCompile(`^=== FAIL: (\S+) (\S*)(?: \(re-run \d+\))? \((?:[-\d.]+s|unknown)\)$`)
	summarySeed  = regexp.MustCompile(`^(?:✖|FAIL) +(\S+) .*\(-test\.shuffle (-?\d+)\)`)
	spreadEvent  = regexp.MustCompile(`^\s*\{\n(?:[ \t]*"\w+": .*\n){1,12}[ \t]*\},?\n?`)
	GoTestName   = regexp.MustCompile(`^(?:Test|Example|Fuzz)[\pL\pN_]*(?:/|$)`)
)

const unknownError = "the package could not be built"

// logReader splits a log into the output of each package.
type logReader struct {
	symptoms []runner.Symptom
	plain    *Transcript
	streams  map[string]*stream
	order    []string
	// errors holds what the compiler said, under the package of the header above it.
	errors    map[string]*runner.Failure
	compiling string
	lastError *runner.Failure
	reported  map[*runner.Failure]bool
	// summarised is the package of the entry of gotestsum's summary that is being read.
	summarised string
	summary    []runner.Symptom
	seeds      map[string]string
}

// stream is one package's share of -json output.
type stream struct {
	*Transcript
	partial  []byte
	failedAt map[string]time.Time
}

func readLog(log string) []runner.Symptom {
	r := &logReader{plain: NewTranscript(), streams: map[string]*stream{}, errors: map[string]*runner.Failure{},
		reported: map[*runner.Failure]bool{}, seeds: map[string]string{}}
	for line := range withEventsJoined(log) {
		if !r.readEvent(line) {
			r.readLine(line)
		}
	}
	r.endEntry()
	// The log may be cut short, or be that of a test binary run by itself.
	r.symptoms = append(r.symptoms, r.plain.unfinished("")...)
	for _, pkg := range r.order {
		if s := r.streams[pkg]; s != nil {
			r.symptoms = append(r.symptoms, s.unfinished(pkg)...)
			delete(r.streams, pkg)
		}
	}
	return r.merged()
}

// withEventsJoined gives the lines of a log, with each event that a tool such as jq has spread over several on one.
func withEventsJoined(log string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for log != "" {
			line, rest, _ := strings.Cut(log, "\n")
			if strings.TrimSpace(line) == "{" {
				if event := spreadEvent.FindString(log); strings.Contains(event, `"Action"`) {
					line, rest = "{"+strings.TrimSpace(strings.TrimSpace(strings.TrimRight(event, ",\n"))[1:]), log[len(event):]
				}
			}
			if log = rest; !yield(line) {
				return
			}
		}
	}
}

// RanNothing reports whether every package of a passing run says that it had no tests to run.
func RanNothing(log string) bool {
	const none = "[no tests to run]"
	if !strings.Contains(log, none) {
		return false
	}
	for line := range strings.Lines(log) {
		if (strings.HasPrefix(line, "ok  \t") || strings.Contains(line, `"Output":"ok  \t`)) && !strings.Contains(line, none) {
			return false
		}
	}
	return true
}

func (t *Transcript) unfinished(pkg string) []runner.Symptom {
	if len(t.Runs) == 0 && len(t.suites) == 0 {
		return nil
	}
	running := t.running()
	t.Finish(t.Crash != nil || len(running) > 0)
	for _, run := range running {
		if t.Crash == nil {
			run.Fatal = runner.CutShort()
		}
	}
	return t.symptoms(pkg)
}

func (r *logReader) readEvent(line string) bool {
	if !strings.HasPrefix(line, `{"`) || !strings.Contains(line, `"Action"`) {
		return false
	}
	var event struct {
		Time                          time.Time
		Action, Package, Test, Output string
	}
	if json.Unmarshal([]byte(line), &event) != nil {
		return false
	}
	if event.Action == "build-output" {
		r.readCompiler(strings.TrimSuffix(event.Output, "\n"))
		return true
	}
	s := r.streams[event.Package]
	if s == nil {
		s = &stream{Transcript: NewTranscript(), failedAt: map[string]time.Time{}}
		r.streams[event.Package], r.order = s, append(r.order, event.Package)
	}
	switch {
	case event.Action == "output":
		r.readOutput(s, event.Test, event.Output)
	case event.Action == "fail" && event.Test != "":
		s.failedAt[event.Test] = cmp.Or(s.failedAt[event.Test], event.Time)
	case event.Test == "" && slices.Contains([]string{"pass", "fail", "skip"}, event.Action):
		s.Finish(event.Action == "fail")
		for _, symptom := range s.symptoms(event.Package) {
			symptom.Time = s.failedAt[symptom.Test]
			r.symptoms = append(r.symptoms, symptom)
		}
		delete(r.streams, event.Package)
	}
	return true
}

func (r *logReader) readOutput(s *stream, test, output string) {
	// A long line comes in pieces.
	if !strings.HasSuffix(output, "\n") && len(s.partial) < 64<<10 {
		s.partial = append(s.partial, output...)
		return
	}
	output, s.partial = runner.StripColor(string(s.partial)+output), nil
	if run := s.latest[test]; run != s.current {
		s.current, s.open = run, nil
	}
	for line := range strings.SplitSeq(strings.TrimSuffix(output, "\n"), "\n") {
		if end := packageEnd.FindStringSubmatch(line); end == nil {
			s.Read(strings.TrimSuffix(line, "\r"))
		} else if end[4] != "" {
			r.buildFailed(end[2])
		} else {
			s.took, _ = time.ParseDuration(end[3])
		}
	}
}

func (r *logReader) readLine(line string) {
	// Text that was copied from a browser has no-break spaces, and from a terminal, padding.
	if line = strings.ReplaceAll(line, "\u00a0", " "); !r.plain.continues(line) {
		line = strings.TrimRight(line, " ")
	}
	if strings.HasPrefix(line, "ok") || strings.HasPrefix(line, "FAIL") {
		if end := packageEnd.FindStringSubmatch(line); end != nil {
			r.plain.took, _ = time.ParseDuration(end[3])
			r.endPackage(end[2], end[1] == "FAIL", end[4] != "")
			return
		}
	}
	if strings.Contains(line, "(-test.shuffle ") {
		if match := summarySeed.FindStringSubmatch(line); match != nil {
			r.seeds[match[1]] = match[2]
		}
	}
	if strings.HasPrefix(line, "=== FAIL: ") {
		if match := summaryEntry.FindStringSubmatch(line); match != nil {
			r.endEntry()
			r.summarised, r.plain = match[1], NewTranscript()
			if match[2] != "" {
				r.plain.Read("--- FAIL: " + match[2] + " (0.00s)")
			}
			return
		}
	}
	if line == "=== Errors" || strings.HasPrefix(line, "DONE ") {
		r.endEntry()
		r.compiling = line
	}
	if !r.readCompiler(line) && (r.summarised == "" || !strings.HasPrefix(line, "=== ")) {
		r.plain.Read(line)
	}
}

func (r *logReader) endPackage(pkg string, failed, unbuilt bool) {
	switch {
	case unbuilt:
		r.buildFailed(pkg)
		r.summarised = ""
	case r.summarised != "":
		return
	default:
		r.plain.Finish(failed)
		if failed {
			r.symptoms = append(r.symptoms, r.plain.symptoms(pkg)...)
		} else {
			r.symptoms = append(r.symptoms, r.plain.specs(pkg)...)
		}
	}
	r.plain, r.compiling = NewTranscript(), ""
}

func (r *logReader) endEntry() {
	if r.summarised == "" {
		return
	}
	r.plain.Finish(true)
	for _, symptom := range r.plain.symptoms(r.summarised) {
		symptom.Seed = cmp.Or(symptom.Seed, r.seeds[r.summarised])
		symptom.Shuffled = symptom.Seed != ""
		r.summary = append(r.summary, symptom)
	}
	r.summarised, r.plain = "", NewTranscript()
}

func (r *logReader) readCompiler(line string) bool {
	if strings.HasPrefix(line, "# ") {
		if match := buildHeader.FindStringSubmatch(line); match != nil {
			r.compiling = strings.TrimSuffix(match[1], "_test")
			return true
		}
	}
	if r.compiling == "" {
		return false
	}
	match := CompileError.FindStringSubmatch(line)
	if match == nil {
		return false
	}
	failure := r.errors[r.compiling]
	if failure == nil {
		number, _ := strconv.Atoi(match[2])
		failure = &runner.Failure{Kind: runner.KindBuild, Message: match[3], Places: []report.Place{{File: strings.TrimPrefix(match[1], "./"), Line: number}}}
		r.errors[r.compiling], r.lastError = failure, failure
	} else if len(failure.Message) < 2000 {
		failure.Message += "\n" + line
	}
	return true
}

// buildFailed reports one compiler error once, however many packages it stops.
func (r *logReader) buildFailed(pkg string) {
	failure := cmp.Or(r.errors[pkg], r.lastError, &runner.Failure{Kind: runner.KindBuild, Message: unknownError})
	if !r.reported[failure] {
		r.reported[failure] = true
		r.symptoms = append(r.symptoms, runner.Symptom{Package: pkg, Failure: *failure})
	}
}

// merged takes gotestsum's summary only where the log does not hold the packages' own output.
func (r *logReader) merged() []runner.Symptom {
	unbuilt, named := map[string]bool{}, false
	for i, s := range r.symptoms {
		// gotestsum prints the compiler's words last.
		if s.Kind == runner.KindBuild && s.Message == unknownError && r.lastError != nil {
			r.symptoms[i].Failure = *r.lastError
		}
		unbuilt[s.Package] = unbuilt[s.Package] || s.Kind == runner.KindBuild
		named = named || s.Kind != runner.KindBuild && s.Package != ""
	}
	symptoms := slices.DeleteFunc(r.symptoms, func(s runner.Symptom) bool {
		return s.Kind != runner.KindBuild && (unbuilt[s.Package] || s.Package == "" && len(r.summary) > 0)
	})
	if !named {
		symptoms = append(symptoms, innermost(r.summary)...)
	}
	return symptoms
}
