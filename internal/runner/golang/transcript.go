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

// finish takes the end of the process, and finds who is to answer for it if it failed.
func (t *transcript) finish(failed bool) {
	if !failed {
		return
	}
	running := t.running()
	fatal := runner.Failure{Kind: runner.KindExit, Message: t.lastWords()}
	switch {
	case t.crash != nil:
		c := readCrash(t.crash)
		fatal = c.Failure
		if len(c.running) > 0 {
			running = t.named(c.running)
		} else if c.inTest && len(t.failing) > 0 {
			deepest(t.failing).fatal = fatal
			return
		}
		t.outside = fatal
	case len(running) > 0:
		t.outside = fatal
	case slices.ContainsFunc(t.runs, func(run *testRun) bool { return run.status == runner.Failed }):
	case t.racedLately:
		t.outside = runner.Failure{Kind: runner.KindRace, Message: "race detected outside of test execution", Race: t.raced, Places: t.raced}
	default:
		t.outside = fatal
	}
	for _, run := range running {
		run.fatal = fatal
		for ; run != nil; run = run.parent {
			run.status = runner.Failed
		}
	}
}

// deepest returns the innermost test of the last chain of failures, whichever way round that was printed.
func deepest(failing []*testRun) *testRun {
	found := failing[len(failing)-1]
	for _, run := range slices.Backward(failing) {
		if strings.HasPrefix(run.name, found.name+"/") && run.parent == found {
			found = run
		}
	}
	return found
}

// running returns the innermost tests that were at work when the process ended.
func (t *transcript) running() []*testRun {
	atWork := func(run *testRun) bool { return run.status == runner.NotRun && !run.paused }
	// With -v, the results of subtests are held back until their parent ends, so only the last can be at work.
	return slices.DeleteFunc(slices.Clone(t.runs), func(run *testRun) bool {
		superseded := run.parent != nil && !run.parallel && run != run.parent.children[len(run.parent.children)-1]
		return !atWork(run) || superseded || slices.ContainsFunc(run.children, atWork)
	})
}

func (t *transcript) named(names []string) []*testRun {
	var runs []*testRun
	for _, name := range names {
		if slices.ContainsFunc(names, func(other string) bool { return strings.HasPrefix(other, name+"/") }) {
			continue
		}
		run := t.latest[name]
		if run == nil || run.status != runner.NotRun {
			run = t.start(name)
		}
		runs = append(runs, run)
	}
	return runs
}

func (t *transcript) lastWords() string {
	if len(t.stray) == 0 {
		return "the test binary ended with no message"
	}
	// This is how goleak, the usual check in TestMain, begins its long report.
	if i := slices.IndexFunc(t.stray, func(line string) bool { return strings.HasPrefix(line, "goleak: ") }); i >= 0 {
		return strings.Join(t.stray[i:], "\n")
	}
	return t.stray[len(t.stray)-1]
}

// firstFailed returns the first innermost failure at or beneath a failed test.
func (run *testRun) firstFailed() *testRun {
	for _, child := range run.children {
		if child.status == runner.Failed {
			return child.firstFailed()
		}
	}
	return run
}

// failure says how the test itself failed. Messages for which isLog holds are left out if there are others.
func (run *testRun) failure(isLog func(report.Place) bool) runner.Failure {
	if run.race != nil {
		return runner.Failure{Kind: runner.KindRace, Message: raceMessage, Race: run.race, Places: run.race}
	}
	if run.fatal.Kind != "" {
		return run.fatal
	}
	messages := run.messages
	if complaints := slices.DeleteFunc(slices.Clone(messages), func(m message) bool { return isLog(m.place) }); len(complaints) > 0 {
		messages = complaints
	}
	failure := runner.Failure{Kind: runner.KindFailure}
	var texts []string
	for _, m := range messages {
		if !slices.Contains(failure.Places, m.place) {
			failure.Places, texts = append(failure.Places, m.place), append(texts, m.text())
		}
	}
	if len(texts) == 0 {
		texts = run.output
	}
	failure.Message = strings.TrimSpace(strings.Join(texts, "\n"))
	return failure
}

// text drops the frame that testify puts around its message.
func (m message) text() string {
	lines := m.lines
	if i := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "\tError:  ") }); i >= 0 {
		lines = nil
		for _, line := range m.lines[i:] {
			if label, rest, _ := strings.Cut(strings.TrimPrefix(line, "\t"), "\t"); !strings.HasPrefix(label, "Test:") {
				lines = append(lines, rest)
			}
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
