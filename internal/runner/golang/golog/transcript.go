package golog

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
	RaceMessage = "race detected during execution of test"
	raceFence   = "=================="
	// mostLines bounds what is kept of one test's output, and of one report.
	mostLines = 400
	// deepestSubtest keeps the cost of a name linear, however many slashes it has.
	deepestSubtest = 32
)

// TestRun is one run of a test or subtest.
type TestRun struct {
	Name     string
	Status   runner.Status
	Parent   *TestRun
	children []*TestRun
	// Announced says that its start was printed. A paused test is waiting in t.Parallel.
	Announced, Parallel, paused bool
	// after is how many top-level tests had ended when it began its work.
	after    int
	Messages []message
	output   []string
	Race     []report.Place
	// Fatal is the crash or exit that ended it.
	Fatal runner.Failure
	// inSuite is the first failure of the Ginkgo suite that it ran.
	inSuite runner.Failure
}

type message struct {
	place report.Place
	lines []string
}

// Transcript reads what one test binary printed, with or without -v.
type Transcript struct {
	seed   string
	took   time.Duration
	Runs   []*TestRun
	latest map[string]*TestRun
	// ended lists the top-level tests in the order in which they did.
	ended []string
	// Outside is a failure that belongs to no test, or not only to the one that was running.
	Outside runner.Failure
	suites  []*suiteLog

	current *TestRun
	// nested holds the results above the present line, by depth, in output without -v.
	nested []*TestRun
	// open is the test whose last message may go on, on lines that start with openIndent.
	open       *TestRun
	openIndent string
	// failing holds the failures printed since the last test began: a panic follows them.
	failing             []*TestRun
	Crash, race, stray  []string
	inRace, racedLately bool
	Raced               []report.Place
}

func NewTranscript() *Transcript { return &Transcript{latest: map[string]*TestRun{}} }

func (t *Transcript) Read(line string) {
	if before, marked, ok := strings.Cut(line, "\x16"); ok {
		if before != "" {
			t.Read(before)
		}
		line = marked
	}
	t.readSuites(line)
	switch {
	case t.inRace && line == raceFence:
		if t.inRace = false; !t.racedLately {
			t.Raced, t.racedLately = readRace(t.race), true
		}
	case t.inRace:
		t.race = bounded(t.race, line)
	case line == "WARNING: DATA RACE":
		t.inRace, t.race = true, nil
	case t.readStatus(line), t.readResult(line):
	case t.Crash != nil || strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: "):
		t.Crash = bounded(t.Crash, line)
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

func (t *Transcript) start(name string) *TestRun {
	run := &TestRun{Name: name, after: len(t.ended)}
	for _, prefix := range possibleParents(name) {
		if parent := t.latest[prefix]; parent != nil && (parent.Status == runner.NotRun || !parent.Announced) {
			run.Parent, parent.children = parent, append(parent.children, run)
			break
		}
	}
	t.Runs, t.latest[name] = append(t.Runs, run), run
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

func (t *Transcript) readStatus(line string) bool {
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
		run.Announced, t.failing, t.Crash, t.stray = true, nil, nil, nil
	case run == nil:
	case match[1] == "PAUSE":
		run.Parallel, run.paused = true, true
	case match[1] == "CONT" && run.paused:
		run.paused, run.after = false, len(t.ended)
	}
	t.current, t.open = run, nil
	return true
}

func (t *Transcript) readResult(line string) bool {
	at := strings.Index(line, "--- ")
	// Text before a result is output that lacked its newline, unless a test is quoting it.
	if at < 0 || strings.TrimSpace(line[:at]) != "" && line[0] == ' ' || t.continues(line) && t.open.Announced {
		return false
	}
	match := resultLine.FindStringSubmatch(line)
	if match == nil || t.continues(line) && !strings.HasPrefix(match[2], t.open.Name+"/") {
		return false
	}
	run := t.latest[match[2]]
	if run == nil || run.Status != runner.NotRun {
		run = t.start(match[2])
	}
	run.Status = map[string]runner.Status{"PASS": runner.Passed, "FAIL": runner.Failed, "SKIP": runner.Skipped}[match[1]]
	if !strings.Contains(run.Name, "/") {
		t.ended = append(t.ended, run.Name)
		if !run.Announced {
			t.failing = nil
		}
	}
	if run.Status == runner.Failed {
		t.failing = append(t.failing, run)
		if n := len(t.suites); n > 0 && t.suites[n-1].test == nil && t.suites[n-1].first.Kind != "" {
			t.suites[n-1].test, run.inSuite = run, t.suites[n-1].first
		}
	}
	depth := (len(line) - len(strings.TrimLeft(line, " "))) / 4
	t.nested = append(t.nested[:min(depth, len(t.nested))], run)
	t.current, t.open, t.Crash, t.stray = run, nil, nil, nil
	return true
}

func (t *Transcript) continues(line string) bool {
	return t.open != nil && strings.HasPrefix(line, t.openIndent)
}

func (t *Transcript) readMessage(line string) bool {
	if t.continues(line) {
		last := &t.open.Messages[len(t.open.Messages)-1]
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
	if depth := len(match[1])/4 - 1; !owner.Announced && depth >= 0 && depth < len(t.nested) {
		owner = t.nested[depth]
	}
	if match[4] == RaceMessage {
		owner.Race, t.racedLately = append([]report.Place{}, t.Raced...), false
		return true
	}
	number, _ := strconv.Atoi(match[3])
	if len(owner.Messages) == mostLines {
		owner.Messages = slices.Delete(owner.Messages, mostLines/2, mostLines)
	}
	owner.Messages = append(owner.Messages, message{report.Place{File: match[2], Line: number}, []string{match[4]}})
	t.open, t.openIndent = owner, match[1]+"    "
	return true
}
