package golang

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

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
	// A check that ends a synctest test early leaves its goroutines blocked, and that is what then panics.
	cutShort := len(run.messages) > 0 && strings.Contains(run.fatal.Message, "main bubble goroutine has exited")
	if run.fatal.Kind != "" && !cutShort {
		return run.fatal
	}
	if run.inSuite.Kind != "" {
		return run.inSuite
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
