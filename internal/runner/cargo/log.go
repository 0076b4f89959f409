package cargo

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/junit"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

var (
	runningLine = regexp.MustCompile(`^\s+(?:Running .*[/\\]([\w-]+)-[0-9a-f]{16}\b|Doc-tests \S+$)`)
	countLine   = regexp.MustCompile(`^running \d+ tests?(?: \(shuffle seed: (\d+)\))?$`)
	resultLine  = regexp.MustCompile(`^test (.+?)(?: - should panic)? \.\.\. ?(ok|FAILED|ignored)?`)
	slowLine    = regexp.MustCompile(`^test (.+) has been running for over \d+ seconds$`)
	outputLine  = regexp.MustCompile(`^---- (.+) stdout ----$`)
	// Before Rust 1.73 the message stands in quotes before the place.
	panicLine    = regexp.MustCompile(`^\s*thread '(.+?)' (?:\(\d+\) )?panicked at (?:'(.*?)(?:', (\S+):(\d+):\d+)?|(\S+):(\d+):\d+:)$`)
	oldPanicEnd  = regexp.MustCompile(`', (\S+\.rs):(\d+):\d+$`)
	crashLine    = regexp.MustCompile(`process didn't exit successfully: .*[/\\]deps[/\\].*\(((?:signal|exit status): .*)\)$`)
	nextestLine  = regexp.MustCompile(`^\s*(?:TRY \d+ )?(PASS|FAIL|FLAKY \S+|SIG[A-Z]+|ABORT|TIMEOUT|TMT|LEAK) \[[ >\d.]+s\] (?:\([^)]*\) )?([\w:/-]+) (\S+)$`)
	compileError = regexp.MustCompile(`^error(?:\[E\d+\])?: (.+)$`)
	compilePlace = regexp.MustCompile(`^\s*--> (\S+):(\d+):\d+$`)
	notCompiled  = regexp.MustCompile("^error: could not compile `([\\w-]+)`")
)

// ended is one test of a binary's run, in the order of the log. Its outcome is empty if it never ended.
type ended struct{ test, outcome string }

// transcript is the output of one test binary.
type transcript struct {
	target, seed string
	tests        []ended
	failures     map[string]*runner.Failure
	crash        string
	// open says that the binary has begun its tests, and not yet given their result.
	open bool
	// slow lists the tests of which libtest said that they take long.
	slow []string
	// reading is the test whose captured output this is, and awaited a failure whose message comes on the next line.
	reading string
	awaited *runner.Failure
}

func newTranscript(target string) *transcript {
	return &transcript{target: target, failures: map[string]*runner.Failure{}}
}

func place(file, line string) []report.Place {
	number, _ := strconv.Atoi(line)
	return []report.Place{{File: strings.ReplaceAll(file, `\`, "/"), Line: number}}
}

func (t *transcript) failure(test string) *runner.Failure {
	if t.failures[test] == nil {
		t.failures[test] = &runner.Failure{Kind: runner.KindFailure}
	}
	return t.failures[test]
}

func (t *transcript) read(line string) {
	if t.awaited != nil {
		t.awaited.Message, t.awaited = strings.TrimSpace(line), nil
	} else if match := resultLine.FindStringSubmatch(line); match != nil && t.reading == "" {
		t.tests = append(t.tests, ended{match[1], match[2]})
	} else if last := len(t.tests) - 1; last >= 0 && t.tests[last].outcome == "" && (line == "ok" || line == "FAILED") {
		t.tests[last].outcome = line
	} else if match := slowLine.FindStringSubmatch(line); match != nil {
		t.slow = append(t.slow, match[1])
	} else if match := outputLine.FindStringSubmatch(line); match != nil {
		t.reading = match[1]
	} else if strings.HasPrefix(line, "test result: ") || line == "failures:" {
		t.reading, t.open = "", false
	} else if match := panicLine.FindStringSubmatch(line); match != nil {
		// The test's own panic comes after any that it caught.
		f := t.failure(cmp.Or(t.reading, match[1]))
		if f.Message, f.Places = match[2], nil; match[3]+match[5] != "" {
			f.Places = place(match[3]+match[5], match[4]+match[6])
		}
		if match[5] != "" {
			t.awaited = f
		}
	} else if match := oldPanicEnd.FindStringSubmatch(line); match != nil && t.reading != "" {
		t.failure(t.reading).Places = place(match[1], match[2])
	} else if t.reading != "" && (strings.HasPrefix(line, "Error: ") || strings.HasPrefix(line, "note: test did not panic")) {
		*t.failure(t.reading) = runner.Failure{Kind: runner.KindFailure, Message: line}
	} else if match := crashLine.FindStringSubmatch(line); match != nil && !strings.HasSuffix(match[1], " 101") {
		t.crash = match[1]
	}
}

// symptoms gives no order: the log has that of ending, and does not say whether the tests overlapped.
func (t *transcript) symptoms() []runner.Symptom {
	var symptoms []runner.Symptom
	crash := runner.Failure{Kind: runner.KindExit}
	for i, e := range t.tests {
		s := runner.Symptom{Package: t.target, Test: e.test, Failure: *t.failure(e.test), Seed: t.seed, Shuffled: t.seed != ""}
		if t.crash != "" && e.outcome == "" && i == len(t.tests)-1 {
			s.Failure, t.crash = crash, ""
		} else if e.outcome != "FAILED" {
			continue
		}
		symptoms = append(symptoms, s)
	}
	if t.crash != "" {
		symptoms = append(symptoms, runner.Symptom{Package: t.target, Failure: crash})
	}
	return symptoms
}

// running returns the test that has not ended, if the log names one.
func (t *transcript) running() string {
	for _, test := range slices.Backward(t.slow) {
		if !slices.ContainsFunc(t.tests, func(e ended) bool { return e.test == test && e.outcome != "" }) {
			return test
		}
	}
	if last := len(t.tests) - 1; last >= 0 && t.tests[last].outcome == "" {
		return t.tests[last].test
	}
	return ""
}

func readLog(log string) []runner.Symptom {
	if strings.Contains(log, "Nextest run ID") || strings.Contains(log, " tests run: ") {
		return append(readNextest(log), readBuild(log)...)
	}
	if !strings.Contains(log, "\nrunning ") && !strings.HasPrefix(log, "running ") {
		return readBuild(log)
	}
	var symptoms []runner.Symptom
	all := transcripts(log)
	for i, t := range all {
		cut := i == len(all)-1 && t.open && t.crash == ""
		if symptoms = append(symptoms, t.symptoms()...); cut && (t.running() != "" || len(symptoms) == 0) {
			symptoms = append(symptoms, runner.Symptom{Package: t.target, Test: t.running(), Failure: runner.CutShort(), Seed: t.seed, Shuffled: t.seed != ""})
		}
	}
	return append(symptoms, readBuild(log)...)
}

var somePassed = regexp.MustCompile(`(?m)^test result: \w+\. [1-9]`)

func ranNothing(output string) bool {
	output = runner.StripColor(output)
	return strings.Contains(output, "test result: ok. 0 passed") && !somePassed.MatchString(output)
}

// transcripts splits a log by test binary.
func transcripts(log string) []*transcript {
	var all []*transcript
	var targets []string
	t, next := newTranscript(anyTarget), anyTarget
	for line := range strings.Lines(log) {
		line = strings.TrimRight(line, " \n")
		if match := runningLine.FindStringSubmatch(line); match != nil {
			next = cmp.Or(match[1], anyTarget)
			targets = append(targets, next)
		} else if match := countLine.FindStringSubmatch(line); match != nil && t.reading == "" {
			t, next = newTranscript(next), anyTarget
			t.seed, t.open, all = match[1], true, append(all, t)
		} else {
			t.read(line)
		}
	}
	// cargo names each binary on standard error, which a log may show earlier or later than the binary's own output.
	if len(targets) == len(all) {
		for i, target := range targets {
			all[i].target = target
		}
	}
	return all
}

// readBuild returns the compiler's first error for each crate that it gave up on.
func readBuild(log string) []runner.Symptom {
	if !strings.Contains(log, "could not compile") {
		return nil
	}
	var symptoms []runner.Symptom
	var first runner.Failure
	for line := range strings.Lines(log) {
		line = strings.TrimRight(line, " \n")
		if match := notCompiled.FindStringSubmatch(line); match != nil && first.Kind != "" {
			symptoms, first = append(symptoms, runner.Symptom{Package: match[1], Failure: first}), runner.Failure{}
		} else if match := compileError.FindStringSubmatch(line); match != nil && first.Kind == "" && !notCompiled.MatchString(line) {
			first = runner.Failure{Kind: runner.KindBuild, Message: match[1]}
		} else if match := compilePlace.FindStringSubmatch(line); match != nil && first.Kind != "" && first.Places == nil {
			first.Places = place(match[1], match[2])
		}
	}
	return symptoms
}

// nextestTarget returns the crate name in a binary's id, such as "my-crate" or "my-crate::bin/tool".
func nextestTarget(id string) string {
	return strings.ReplaceAll(id[strings.LastIndexAny(id, ":/")+1:], "-", "_")
}

// readNextest marks each test as having run after none, since each has a process of its own.
func readNextest(log string) []runner.Symptom {
	var symptoms []runner.Symptom
	index := map[[2]string]int{}
	t := newTranscript("")
	for line := range strings.Lines(log) {
		line = strings.TrimRight(line, " \n")
		match := nextestLine.FindStringSubmatch(line)
		if match == nil {
			t.read(line)
			continue
		}
		key := [2]string{nextestTarget(match[2]), match[3]}
		i, failed := index[key]
		switch passed := match[1] == "PASS" || match[1] == "LEAK" || strings.HasPrefix(match[1], "FLAKY"); {
		case failed:
			symptoms[i].Passed = symptoms[i].Passed || passed
		case match[1] == "PASS" || match[1] == "LEAK":
		default:
			kind := map[string]string{"FAIL": runner.KindFailure, "TIMEOUT": runner.KindTimeout, "TMT": runner.KindTimeout}[match[1]]
			if passed {
				// The failed tries are not shown at every status level.
				kind = runner.KindFailure
			}
			index[key] = len(symptoms)
			symptoms = append(symptoms, runner.Symptom{Package: key[0], Test: key[1], Ordered: true, Passed: passed, Failure: runner.Failure{Kind: cmp.Or(kind, runner.KindExit)}})
		}
	}
	for i, s := range symptoms {
		if s.Kind == runner.KindFailure {
			symptoms[i].Failure = *t.failure(s.Test)
		}
	}
	if len(symptoms) == 0 && strings.Contains(log, "    Starting ") && !strings.Contains(log, " run: ") {
		symptoms = append(symptoms, runner.Symptom{Package: anyTarget, Failure: runner.CutShort()})
	}
	return symptoms
}

func readJUnit(cases []junit.Case) []runner.Symptom {
	var symptoms []runner.Symptom
	for _, c := range cases {
		if !c.Failed || c.Report != "nextest-run" && !strings.Contains(c.Text+c.Output, "panicked at ") {
			continue
		}
		t := newTranscript("")
		for line := range strings.Lines(c.Text + "\n" + c.Output) {
			t.read(strings.TrimRight(line, " \r\n"))
		}
		id, _, _ := strings.Cut(c.Suite, "@")
		symptoms = append(symptoms, runner.Symptom{Package: cmp.Or(nextestTarget(id), anyTarget), Test: c.Name, Failure: *t.failure(c.Name),
			Ordered: true, Passed: c.Flaky, Time: c.Time})
	}
	return symptoms
}
