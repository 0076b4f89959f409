package golang

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

var (
	statusLine  = regexp.MustCompile(`^=== (RUN|PAUSE|CONT|NAME) *(\S*)$`)
	resultLine  = regexp.MustCompile(`--- (PASS|FAIL|SKIP): (\S+)(?: \(re-run \d+\))? \([-\d.]+ ?s(?:econds)?\)$`)
	messageLine = regexp.MustCompile(`^( +|\t)([^\s:]+\.go|[A-Z]:\S+\.go):(\d+):(?: (.*))?$`)
	// These say nothing of why a process ended.
	frameworkLine = regexp.MustCompile(`^(?:PASS|FAIL|exit status \d+|coverage: .*|testing: warning: .*|Found \d+ data race.*|=== .*|)$`)
)

const (
	raceMessage = "race detected during execution of test"
	raceFence   = "=================="
	// mostLines bounds what is kept of one test's output, and of one report.
	mostLines = 400
	// deepestSubtest keeps the cost of a name linear, however many slashes it has.
	deepestSubtest = 32
)

// testRun is one run of a test or subtest.
type testRun struct {
	name     string
	status   runner.Status
	parent   *testRun
	children []*testRun
	// announced says that its start was printed. A paused test is waiting in t.Parallel.
	announced, parallel, paused bool
	// after is how many top-level tests had ended when it began its work.
	after    int
	messages []message
	output   []string
	race     []report.Place
	// fatal is the crash or exit that ended it.
	fatal runner.Failure
	// inSuite is the first failure of the Ginkgo suite that it ran.
	inSuite runner.Failure
}

type message struct {
	place report.Place
	lines []string
}

// transcript reads what one test binary printed, with or without -v.
type transcript struct {
	seed   string
	took   time.Duration
	runs   []*testRun
	latest map[string]*testRun
	// ended lists the top-level tests in the order in which they did.
	ended []string
	// outside is a failure that belongs to no test, or not only to the one that was running.
	outside runner.Failure
	suites  []*suiteLog

	current *testRun
	// nested holds the results above the present line, by depth, in output without -v.
	nested []*testRun
	// open is the test whose last message may go on, on lines that start with openIndent.
	open       *testRun
	openIndent string
	// failing holds the failures printed since the last test began: a panic follows them.
	failing             []*testRun
	crash, race, stray  []string
	inRace, racedLately bool
	raced               []report.Place
}

func newTranscript() *transcript { return &transcript{latest: map[string]*testRun{}} }

func (t *transcript) read(line string) {
	if before, marked, ok := strings.Cut(line, "\x16"); ok {
		if before != "" {
			t.read(before)
		}
		line = marked
	}
	t.readSuites(line)
	switch {
	case t.inRace && line == raceFence:
		if t.inRace = false; !t.racedLately {
			t.raced, t.racedLately = readRace(t.race), true
		}
	case t.inRace:
		t.race = bounded(t.race, line)
	case line == "WARNING: DATA RACE":
		t.inRace, t.race = true, nil
	case t.readStatus(line), t.readResult(line):
	case t.crash != nil || strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: "):
		t.crash = bounded(t.crash, line)
	case strings.HasPrefix(line, "-test.shuffle "):
		t.seed = strings.TrimPrefix(line, "-test.shuffle ")
	case t.readMessage(line), line == raceFence, frameworkLine.MatchString(line):
	default:
		t.stray = append(t.stray[max(0, len(t.stray)-mostLines):], line)
		if t.current != nil {
			t.current.output = bounded(t.current.output, line)
		}
	}
}

func bounded(lines []string, line string) []string {
	if len(lines) >= mostLines {
		return lines
	}
	return append(lines, line)
}

func (t *transcript) start(name string) *testRun {
	run := &testRun{name: name, after: len(t.ended)}
	for _, prefix := range possibleParents(name) {
		if parent := t.latest[prefix]; parent != nil && (parent.status == runner.NotRun || !parent.announced) {
			run.parent, parent.children = parent, append(parent.children, run)
			break
		}
	}
	t.runs, t.latest[name] = append(t.runs, run), run
	return run
}

// possibleParents returns a name up to each of its slashes, longest first. A subtest's own name may hold slashes, so
// not all of them are tests.
func possibleParents(name string) []string {
	var prefixes []string
	for i := 0; i < len(name) && len(prefixes) < deepestSubtest; i++ {
		if name[i] == '/' {
			prefixes = append(prefixes, name[:i])
		}
	}
	slices.Reverse(prefixes)
	return prefixes
}

func (t *transcript) readStatus(line string) bool {
	if !strings.HasPrefix(line, "=== ") {
		return false
	}
	match := statusLine.FindStringSubmatch(line)
	if match == nil {
		return false
	}
	run := t.latest[match[2]]
	switch {
	case match[1] == "RUN":
		run = t.start(match[2])
		// The process lives, so what looked like a crash was only printed.
		run.announced, t.failing, t.crash, t.stray = true, nil, nil, nil
	case run == nil:
	case match[1] == "PAUSE":
		run.parallel, run.paused = true, true
	case match[1] == "CONT" && run.paused:
		run.paused, run.after = false, len(t.ended)
	}
	t.current, t.open = run, nil
	return true
}

func (t *transcript) readResult(line string) bool {
	at := strings.Index(line, "--- ")
	// Text before a result is output that lacked its newline, unless a test is quoting it.
	if at < 0 || strings.TrimSpace(line[:at]) != "" && line[0] == ' ' || t.continues(line) && t.open.announced {
		return false
	}
	match := resultLine.FindStringSubmatch(line)
	if match == nil || t.continues(line) && !strings.HasPrefix(match[2], t.open.name+"/") {
		return false
	}
	run := t.latest[match[2]]
	if run == nil || run.status != runner.NotRun {
		run = t.start(match[2])
	}
	run.status = map[string]runner.Status{"PASS": runner.Passed, "FAIL": runner.Failed, "SKIP": runner.Skipped}[match[1]]
	if !strings.Contains(run.name, "/") {
		t.ended = append(t.ended, run.name)
		if !run.announced {
			t.failing = nil
		}
	}
	if run.status == runner.Failed {
		t.failing = append(t.failing, run)
		if n := len(t.suites); n > 0 && t.suites[n-1].test == nil && t.suites[n-1].first.Kind != "" {
			t.suites[n-1].test, run.inSuite = run, t.suites[n-1].first
		}
	}
	depth := (len(line) - len(strings.TrimLeft(line, " "))) / 4
	t.nested = append(t.nested[:min(depth, len(t.nested))], run)
	t.current, t.open, t.crash, t.stray = run, nil, nil, nil
	return true
}

func (t *transcript) continues(line string) bool {
	return t.open != nil && strings.HasPrefix(line, t.openIndent)
}

func (t *transcript) readMessage(line string) bool {
	if t.continues(line) {
		last := &t.open.messages[len(t.open.messages)-1]
		last.lines = bounded(last.lines, line[len(t.openIndent):])
		return true
	}
	t.open = nil
	if t.current == nil || !strings.Contains(line, ".go:") {
		return false
	}
	match := messageLine.FindStringSubmatch(line)
	if match == nil {
		return false
	}
	owner := t.current
	if depth := len(match[1])/4 - 1; !owner.announced && depth >= 0 && depth < len(t.nested) {
		owner = t.nested[depth]
	}
	if match[4] == raceMessage {
		owner.race, t.racedLately = append([]report.Place{}, t.raced...), false
		return true
	}
	number, _ := strconv.Atoi(match[3])
	if len(owner.messages) == mostLines {
		owner.messages = slices.Delete(owner.messages, mostLines/2, mostLines)
	}
	owner.messages = append(owner.messages, message{report.Place{File: match[2], Line: number}, []string{match[4]}})
	t.open, t.openIndent = owner, match[1]+"    "
	return true
}
