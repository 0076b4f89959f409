package golang

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang/golog"
	"github.com/org/dtplan-action/internal/runner/golang/hook"
)

const boundary = "\n" + hook.Boundary + "\n"

// Since Go 1.27, the output for test2json has ^O and ^N around each error, and an escape before any mark that a test
// itself prints.
var errorMarks = strings.NewReplacer("\x1b\x1b", "\x1b", "\x1b\x16", "", "\x1b\x0e", "", "\x1b\x0f", "", "\x0e", "", "\x0f", "")

func readOutput(output string) *golog.Transcript {
	t := golog.NewTranscript()
	for line := range strings.SplitSeq(runner.StripColor(errorMarks.Replace(output)), "\n") {
		t.Read(strings.TrimSuffix(line, "\r"))
	}
	return t
}

// outcome reads the output of each group by itself, since one test may run in several.
func (s *suite) outcome(ran proc.Result, groups [][]string) runner.Outcome {
	outcome := runner.Outcome{Elapsed: ran.Elapsed}
	parts := strings.Split(string(ran.Output), boundary)
	failed := false
	for i, part := range parts {
		t := readOutput(part)
		if i == len(parts)-1 {
			if ran.TimedOut && t.Crash == nil {
				t.Read("panic: test timed out, and had to be killed")
			}
			t.Finish(ran.Status != 0 && (!failed || t.Crash != nil || len(t.Runs) > 0))
			outcome.Outside = s.located(t.Outside)
		}
		if i > 0 && i <= len(groups) {
			outcome.Results = append(outcome.Results, s.results(t, groups[i-1])...)
		}
		failed = failed || slices.ContainsFunc(t.Runs, func(run *golog.TestRun) bool { return run.Status == runner.Failed })
	}
	return outcome
}

func (s *suite) results(t *golog.Transcript, tests []string) []runner.Result {
	s.learn(t.Runs, tests)
	asked := map[string]bool{}
	for _, test := range tests {
		asked[test] = true
	}
	var results []runner.Result
	for _, run := range t.Runs {
		if !asked[run.Name] || !run.Announced || run.Status == runner.NotRun {
			continue
		}
		result := runner.Result{Test: run.Name, Status: run.Status, Parallel: run.Parallel}
		for above := run.Parent; above != nil; above = above.Parent {
			result.Parallel = result.Parallel || above.Parallel
		}
		if run.Status == runner.Failed {
			failed := run.FirstFailed()
			if result.Failure = s.located(failed.Failure(s.isLog)); failed != run {
				result.Part = failed.Name
			}
			if failed.Race != nil && (len(failed.Messages) > 0 || failed.Fatal.Kind != "") {
				besides := *failed
				besides.Race = nil
				result.Besides = s.located(besides.Failure(s.isLog))
			}
		}
		results = append(results, result)
	}
	return results
}

// located gives a failure's places from the repository's root. A message names only its file.
func (s *suite) located(failure runner.Failure) runner.Failure {
	locate := func(places []report.Place) []report.Place {
		places = slices.Clone(places)
		for i := range places {
			places[i].File = s.locateFile(places[i].File)
		}
		return places
	}
	failure.Places, failure.Race = locate(failure.Places), locate(failure.Race)
	return failure
}

func (s *suite) locateFile(file string) string {
	if strings.Contains(file, "/") {
		return s.relative(file)
	}
	if near := path.Join(s.relative(s.pkg.Dir), file); s.line(report.Place{File: near, Line: 1}) != "" {
		return near
	}
	for _, own := range s.ownFiles() {
		if path.Base(own) == file {
			return own
		}
	}
	return file
}

// line returns the text at a place of the repository, or "".
func (s *suite) line(place report.Place) string {
	lines, known := s.lines[place.File]
	if !known {
		text, _ := s.read(place.File)
		lines = strings.SplitAfter(string(text), "\n")
		s.lines[place.File] = lines
	}
	if place.Line < 1 || place.Line > len(lines) {
		return ""
	}
	return lines[place.Line-1]
}

var logCall = regexp.MustCompile(`(?i)^\s*(?:[\w.()]+\.)?(?:log|debug|info|warn|print)(?:f|ln|w|ing)?\(`)

// isLog goes by the source. A line of another module is a logger's, since assertions name the line of their caller.
func (s *suite) isLog(place report.Place) bool {
	line := s.line(report.Place{File: s.locateFile(place.File), Line: place.Line})
	return line == "" || logCall.MatchString(line)
}

func (s *suite) complaints(recorded runner.Failure) runner.Failure {
	if places := slices.DeleteFunc(slices.Clone(recorded.Places), s.isLog); recorded.Kind == runner.KindFailure && len(places) > 0 {
		recorded.Places = places
	}
	return recorded
}

func (s *suite) readEvents(outcome *runner.Outcome, events []hook.Event) {
	outcome.Steps = s.readSteps(events)
	for _, event := range events {
		stack := golog.ReadPlaces(event.Stack)
		switch event.Kind {
		case hook.EventSelfTest, hook.EventBeginSpec, hook.EventSpec, hook.EventStep:
		case hook.EventHeld:
			outcome.Held++
		case hook.EventChange:
			outcome.Changes = append(outcome.Changes, runner.Change{Name: event.Name, Kind: event.StateKind, Write: s.write(event, stack)})
		case hook.EventWrite:
			outcome.Writes = append(outcome.Writes, s.write(event, stack))
		default:
			site := runner.Site{Kind: runner.SiteKind(event.Kind), Call: outermostTest(stack), Duration: event.Duration, Port: event.Port, Host: event.Name}
			if event.Kind == hook.KindPoll {
				site.Kind, site.Polls = runner.SiteDeadline, true
			}
			if len(stack) > 0 {
				site.Place = stack[0]
			}
			if !slices.ContainsFunc(outcome.Sites, func(o runner.Site) bool { return o.Kind == site.Kind && o.Place == site.Place && o.Port == site.Port }) {
				outcome.Sites = append(outcome.Sites, site)
			}
		}
	}
}

func outermostTest(stack []report.Place) report.Place {
	for _, place := range slices.Backward(stack) {
		if golog.IsTestPlace(place) {
			return place
		}
	}
	return report.Place{}
}

// write picks the line to show for a change. One that reaches the variable through a pointer, deep in some method,
// says less than the nearest line that names the variable or belongs to a test.
func (s *suite) write(event hook.Event, stack []report.Place) runner.Write {
	write := runner.Write{State: event.Name, Call: outermostTest(stack)}
	if len(stack) == 0 {
		return write
	}
	write.Place = stack[0]
	if event.StateKind == runner.StateVariable {
		named := regexp.MustCompile(`\b` + regexp.QuoteMeta(golog.BareName(event.Name)) + `\b`)
		if i := slices.IndexFunc(stack, func(p report.Place) bool { return golog.IsTestPlace(p) || named.MatchString(s.line(p)) }); i >= 0 {
			write.Place = stack[i]
		}
	}
	return write
}
