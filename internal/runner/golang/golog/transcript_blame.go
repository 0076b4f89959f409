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

// Finish takes the end of the process, and finds who is to answer for it if it failed.
func (t *Transcript) Finish(failed bool) {
	if !failed {
		return
	}
	running := t.running()
	fatal := runner.Failure{Kind: runner.KindExit, Message: t.LastWords()}
	switch {
	case t.Crash != nil:
		c := readCrash(t.Crash)
		fatal = c.Failure
		if len(c.running) > 0 {
			running = t.named(c.running)
		} else if c.inTest && len(t.failing) > 0 {
			deepest(t.failing).Fatal = fatal
			return
		}
		t.Outside = fatal
	case len(running) > 0:
		t.Outside = fatal
	case slices.ContainsFunc(t.Runs, func(run *TestRun) bool { return run.Status == runner.Failed }):
	case t.racedLately:
		t.Outside = runner.Failure{Kind: runner.KindRace, Message: "race detected outside of test execution", Race: t.Raced, Places: t.Raced}
	default:
		t.Outside = fatal
	}
	for _, run := range running {
		run.Fatal = fatal
		for ; run != nil; run = run.Parent {
			run.Status = runner.Failed
		}
	}
}

// deepest returns the innermost test of the last chain of failures, whichever way round that was printed.
func deepest(failing []*TestRun) *TestRun {
	found := failing[len(failing)-1]
	for _, run := range slices.Backward(failing) {
		if strings.HasPrefix(run.Name, found.Name+"/") && run.Parent == found {
			found = run
		}
	}
	return found
}

// running returns the innermost tests that were at work when the process ended.
func (t *Transcript) running() []*TestRun {
	atWork := func(run *TestRun) bool { return run.Status == runner.NotRun && !run.paused }
	// With -v, the results of subtests are held back until their parent ends, so only the last can be at work.
	return slices.DeleteFunc(slices.Clone(t.Runs), func(run *TestRun) bool {
		superseded := run.Parent != nil && !run.Parallel && run != run.Parent.children[len(run.Parent.children)-1]
		return !atWork(run) || superseded || slices.ContainsFunc(run.children, atWork)
	})
}

func (t *Transcript) named(names []string) []*TestRun {
	var runs []*TestRun
	for _, name := range names {
		if slices.ContainsFunc(names, func(other string) bool { return strings.HasPrefix(other, name+"/") }) {
			continue
		}
		run := t.latest[name]
		if run == nil || run.Status != runner.NotRun {
			run = t.start(name)
		}
		runs = append(runs, run)
	}
	return runs
}

func (t *Transcript) LastWords() string {
	if len(t.stray) == 0 {
		return "the test binary ended with no message"
	}
	// This is how goleak, the usual check in TestMain, begins its long report.
	if i := slices.IndexFunc(t.stray, func(line string) bool { return strings.HasPrefix(line, "goleak: ") }); i >= 0 {
		return strings.Join(t.stray[i:], "\n")
	}
	return t.stray[len(t.stray)-1]
}

// FirstFailed returns the first innermost failure at or beneath a failed test.
func (run *TestRun) FirstFailed() *TestRun {
	for _, child := range run.children {
		if child.Status == runner.Failed {
			return child.FirstFailed()
		}
	}
	return run
}

// Failure says how the test itself failed. Messages for which isLog holds are left out if there are others.
func (run *TestRun) Failure(isLog func(report.Place) bool) runner.Failure {
	if run.Race != nil {
		return runner.Failure{Kind: runner.KindRace, Message: RaceMessage, Race: run.Race, Places: run.Race}
	}
	// A check that ends a synctest test early leaves its goroutines blocked, and that is what then panics.
	cutShort := len(run.Messages) > 0 && strings.Contains(run.Fatal.Message, "main bubble goroutine has exited")
	if run.Fatal.Kind != "" && !cutShort {
		return run.Fatal
	}
	if run.inSuite.Kind != "" {
		return run.inSuite
	}
	messages := run.Messages
	if complaints := slices.DeleteFunc(slices.Clone(messages), func(m message) bool { return isLog(m.place) }); len(complaints) > 0 {
		messages = complaints
	}
	failure := runner.Failure{Kind: runner.KindFailure}
	var texts []string
	for _, m := range messages {
		if !slices.Contains(failure.Places, m.place) {
			if inner, known := m.assertion(); known && (inner.Line != m.place.Line || inner.File != path.Base(m.place.File)) {
				failure.Places = append(failure.Places, inner)
			}
			failure.Places, texts = append(failure.Places, m.place), append(texts, m.text())
		}
	}
	if len(texts) == 0 {
		texts = run.output
	}
	failure.Message = strings.TrimSpace(strings.Join(texts, "\n"))
	return failure
}

var errorTrace = regexp.MustCompile(`^\tError Trace:\s+(?:.*[/\\])?([^/\\]+_test\.go):(\d+)$`)

// assertion returns the line of a testify check. Beneath t.Helper, the message itself bears only the helper's call.
func (m message) assertion() (report.Place, bool) {
	for _, line := range m.lines {
		if match := errorTrace.FindStringSubmatch(line); match != nil {
			number, _ := strconv.Atoi(match[2])
			return report.Place{File: match[1], Line: number}, true
		}
	}
	return report.Place{}, false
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
