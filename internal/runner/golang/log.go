package golang

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/junit"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

var (
	packageEnd   = regexp.MustCompile(`^(ok|FAIL)[ \t]+(\S+)[ \t]+(?:[\d.]+s|\(cached\)|\[(build|setup) failed\])(?:[ \t].*)?$`)
	buildHeader  = regexp.MustCompile(`^# \[?([^\s\]]+)(?: \[\S+\]|\])?$`)
	compileError = regexp.MustCompile(`^(?:vet: )?(\S+\.go):(\d+)(?::\d+)?: (.+)$`)
	// gotestsum's summary names each failure again, with the package's path from its module.
	summaryEntry = regexp.MustCompile(`^=== FAIL: (\S+) (\S*)(?: \(re-run \d+\))? \((?:[-\d.]+s|unknown)\)$`)
	summarySeed  = regexp.MustCompile(`^(?:✖|FAIL) +(\S+) .*\(-test\.shuffle (-?\d+)\)`)
	goTestName   = regexp.MustCompile(`^(?:Test|Example|Fuzz)[\pL\pN_]*(?:/|$)`)
)

// mostOrders bounds the failures of one package for which the order is kept, which keeps a log's cost linear.
const mostOrders = 200

// logReader splits a log into the output of each package.
type logReader struct {
	symptoms []runner.Symptom
	plain    *transcript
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
	*transcript
	partial  string
	failedAt map[string]time.Time
}

func readLog(log string) []runner.Symptom {
	r := &logReader{plain: newTranscript(), streams: map[string]*stream{}, errors: map[string]*runner.Failure{},
		reported: map[*runner.Failure]bool{}, seeds: map[string]string{}}
	for line := range strings.Lines(log) {
		if line = strings.TrimSuffix(line, "\n"); !r.readEvent(line) {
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

func (t *transcript) unfinished(pkg string) []runner.Symptom {
	if len(t.runs) == 0 {
		return nil
	}
	t.finish(t.crash != nil)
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
		s = &stream{transcript: newTranscript(), failedAt: map[string]time.Time{}}
		r.streams[event.Package], r.order = s, append(r.order, event.Package)
	}
	switch {
	case event.Action == "output":
		r.readOutput(s, event.Test, event.Output)
	case event.Action == "fail" && event.Test != "":
		s.failedAt[event.Test] = cmp.Or(s.failedAt[event.Test], event.Time)
	case event.Test == "" && slices.Contains([]string{"pass", "fail", "skip"}, event.Action):
		s.finish(event.Action == "fail")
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
		s.partial += output
		return
	}
	output, s.partial = runner.StripColor(s.partial+output), ""
	if run := s.latest[test]; run != s.current {
		s.current, s.open = run, nil
	}
	for line := range strings.SplitSeq(strings.TrimSuffix(output, "\n"), "\n") {
		if end := packageEnd.FindStringSubmatch(line); end == nil {
			s.read(strings.TrimSuffix(line, "\r"))
		} else if end[3] != "" {
			r.buildFailed(end[2])
		}
	}
}

func (r *logReader) readLine(line string) {
	if strings.HasPrefix(line, "ok") || strings.HasPrefix(line, "FAIL") {
		if end := packageEnd.FindStringSubmatch(line); end != nil {
			r.endPackage(end[2], end[1] == "FAIL", end[3] != "")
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
			r.summarised, r.plain = match[1], newTranscript()
			if match[2] != "" {
				r.plain.read("--- FAIL: " + match[2] + " (0.00s)")
			}
			return
		}
	}
	if line == "=== Errors" || strings.HasPrefix(line, "DONE ") {
		r.endEntry()
	}
	if !r.readCompiler(line) {
		r.plain.read(line)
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
		r.plain.finish(failed)
		if failed {
			r.symptoms = append(r.symptoms, r.plain.symptoms(pkg)...)
		}
	}
	r.plain, r.compiling = newTranscript(), ""
}

func (r *logReader) endEntry() {
	if r.summarised == "" {
		return
	}
	r.plain.finish(true)
	for _, symptom := range r.plain.symptoms(r.summarised) {
		symptom.Seed = cmp.Or(symptom.Seed, r.seeds[r.summarised])
		symptom.Shuffled = symptom.Seed != ""
		r.summary = append(r.summary, symptom)
	}
	r.summarised, r.plain = "", newTranscript()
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
	match := compileError.FindStringSubmatch(line)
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
	failure := cmp.Or(r.errors[pkg], r.lastError, &runner.Failure{Kind: runner.KindBuild, Message: "the package could not be built"})
	if !r.reported[failure] {
		r.reported[failure] = true
		r.symptoms = append(r.symptoms, runner.Symptom{Package: pkg, Failure: *failure})
	}
}

// merged takes gotestsum's summary only where the log does not hold the packages' own output.
func (r *logReader) merged() []runner.Symptom {
	unbuilt, named := map[string]bool{}, false
	for _, s := range r.symptoms {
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

// innermost drops each test that failed because a subtest did. A panic is printed beneath the top-level test.
func innermost(symptoms []runner.Symptom) []runner.Symptom {
	beneath := map[[2]string]int{}
	for i, s := range symptoms {
		for name := s.Test; strings.Contains(name, "/"); {
			name = name[:strings.LastIndexByte(name, '/')]
			if earlier, known := beneath[[2]string{s.Package, name}]; !known || !strings.HasPrefix(symptoms[earlier].Test, s.Test+"/") {
				beneath[[2]string{s.Package, name}] = i
			}
		}
	}
	for _, s := range symptoms {
		if i, isParent := beneath[[2]string{s.Package, s.Test}]; isParent && s.Kind == runner.KindPanic {
			symptoms[i].Failure = s.Failure
		}
	}
	return slices.DeleteFunc(symptoms, func(s runner.Symptom) bool {
		_, isParent := beneath[[2]string{s.Package, s.Test}]
		return isParent
	})
}

// symptoms returns each innermost failed test once.
func (t *transcript) symptoms(pkg string) []runner.Symptom {
	passed, seen := map[string]bool{}, map[string]bool{}
	for _, run := range t.runs {
		passed[run.name] = passed[run.name] || run.status == runner.Passed
	}
	base := runner.Symptom{Package: pkg, Seed: t.seed, Shuffled: t.seed != ""}
	var symptoms []runner.Symptom
	explained := false
	for _, run := range t.runs {
		if run.status != runner.Failed || run.firstFailed() != run && run.fatal.Kind == "" || seen[run.name] || !goTestName.MatchString(run.name) {
			continue
		}
		s := base
		s.Test, s.Failure, s.Passed = run.name, run.failure(func(report.Place) bool { return false }), passed[run.name]
		if run.announced && len(symptoms) < mostOrders {
			s.Before, s.Ordered = t.before(run), true
		}
		symptoms, seen[run.name], explained = append(symptoms, s), true, explained || run.fatal.Kind != ""
	}
	if t.outside.Kind != "" && !explained {
		base.Failure = t.outside
		symptoms = append(symptoms, base)
	}
	return symptoms
}

// before lists the top-level tests that had ended when a test began, and then its earlier siblings at each level.
func (t *transcript) before(run *testRun) []string {
	if run.parent == nil {
		return slices.Clone(t.ended[:run.after])
	}
	names := t.before(run.parent)
	for _, sibling := range run.parent.children {
		if sibling == run && !run.parallel {
			break
		}
		if !sibling.parallel {
			names = append(names, sibling.name)
		}
	}
	return names
}

var goPackageClass = regexp.MustCompile(`^[\w.~-]+(?:/[\w.~+-]+)*$`)

// readJUnit reads the reports of gotestsum and go-junit-report.
func readJUnit(cases []junit.Case) []runner.Symptom {
	passed := map[[2]string]bool{}
	for _, c := range cases {
		passed[[2]string{c.Suite, c.Name}] = passed[[2]string{c.Suite, c.Name}] || !c.Failed && !c.Skipped
	}
	var symptoms []runner.Symptom
	for _, c := range cases {
		unbuilt := c.Name == "[build failed]" || strings.Contains(c.Text, " [build failed]")
		isGo := c.Properties["go.version"] != "" || strings.HasSuffix(c.Suite, c.Class) && (goTestName.MatchString(c.Name) || unbuilt)
		if !c.Failed || !isGo || !goPackageClass.MatchString(cmp.Or(c.Suite, c.Class)) {
			continue
		}
		s := runner.Symptom{Package: cmp.Or(c.Suite, c.Class), Test: c.Name, Passed: c.Flaky || passed[[2]string{c.Suite, c.Name}]}
		if unbuilt {
			s.Test, s.Failure = "", readLog("# " + s.Package + "\n" + c.Text + "\nFAIL " + s.Package + " [build failed]\n")[0].Failure
		} else {
			s.Test, s.Failure = junitFailure(c)
		}
		symptoms = append(symptoms, s)
	}
	return innermost(symptoms)
}

func junitFailure(c junit.Case) (test string, failure runner.Failure) {
	t := newTranscript()
	if c.Name != "TestMain" && !strings.Contains(c.Text, "=== RUN") {
		t.read("--- FAIL: " + c.Name + " (0.00s)")
	}
	for line := range strings.Lines(c.Text) {
		if line = strings.TrimRight(line, "\r\n"); !packageEnd.MatchString(line) {
			t.read(line)
		}
	}
	t.finish(true)
	for _, s := range t.symptoms("") {
		if s.Test == c.Name || c.Name == "TestMain" {
			return s.Test, s.Failure
		}
	}
	return c.Name, runner.Failure{Kind: runner.KindFailure}
}
