package pytest

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

const (
	outcomes = `(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS|RERUN)`
	nodeID   = `(\S[^:]*\.\w+::.+?)`
)

var (
	banner      = regexp.MustCompile(`^={3,} (.+?) ={3,}$`)
	seedLine    = regexp.MustCompile(`^Using --(randomly|random-order)-seed=(\S+)`)
	workersLine = regexp.MustCompile(`^(?:created: \d+/\d+ workers?|\d+ workers? \[|gw0 |bringing up nodes)`)
	// The outcome is missing from a verbose line if the test prints, or ends the process.
	verboseLine = regexp.MustCompile(`^\S[^:]*\.py::[^\s\[]+`)
	afterID     = regexp.MustCompile(`^(?: <- \S+)? ` + outcomes + `(?: |$)`)
	workerLine  = regexp.MustCompile(`^\[(gw\d+)\] (?:\[[ \d%/]+\] )?` + outcomes + ` ` + nodeID + `(?: <- \S+)? ?$`)
	dotsLine    = regexp.MustCompile(`^(\S+\.py) [.FEsxXR]+ *(?:\[[ \d%/]+\])?$`)
	summaryLine = regexp.MustCompile(`^(FAILED|ERROR|RERUN|SUBFAILED(?:\(.*?\)|\[.*?\])*) ([^\s:]+\.py(?:::.+| - .*)?|[^:]+\.\w+::.+)$`)
	headline    = regexp.MustCompile(`^_+ (ERROR at (?:setup|teardown) of |ERROR collecting )?(\S.*?) _+$`)
	frameLine   = regexp.MustCompile(`^(?:([^\s:>][^:]*\.py|[A-Z]:[^:]+\.py):(\d+):(?: in \S+| [\w.]+| )?| *File "(.+\.py)", line (\d+)(?:, in .*)?)$`)
	errorLine   = regexp.MustCompile(`^E {3,}(\S.*)$`)
	conftest    = regexp.MustCompile(`^\w+ while loading conftest '(.+)'\.$`)
)

// attempt is one test that the log shows running.
type attempt struct{ worker, test, outcome string }

// section is the traceback of one failure.
type section struct {
	title      string
	collecting bool
	message    string
	frames     []report.Place
	// closed is set once the captured output begins, which may hold tracebacks of its own.
	closed, inError bool
	// said holds what a doctest's report has after its source, and diff the ids on which xdist's workers disagree.
	said, diff []string
}

// transcript is one session in a log. tox and its like print several.
type transcript struct {
	part, seed string
	shuffled   bool
	attempts   []attempt
	files      []string
	sections   []*section
	summary    []runner.Symptom
	// lost says, of each test in the summary, whether it failed for good.
	lost map[string]bool
}

func readLog(log string) []runner.Symptom {
	if !strings.Contains(log, ".py") {
		return nil
	}
	var symptoms []runner.Symptom
	t := &transcript{}
	for line := range strings.Lines(log) {
		line = strings.TrimSuffix(line, "\n")
		match := banner.FindStringSubmatch(line)
		switch {
		case match == nil:
			t.read(line)
		case match[1] == "test session starts" && (t.part != "FAILURES" || !t.current().closed):
			symptoms, t = append(symptoms, t.symptoms()...), &transcript{}
		default:
			t.part = match[1]
		}
	}
	return append(symptoms, t.symptoms()...)
}

func (t *transcript) current() *section {
	if len(t.sections) == 0 {
		return &section{}
	}
	return t.sections[len(t.sections)-1]
}

func (t *transcript) read(line string) {
	switch t.part {
	case "FAILURES", "ERRORS":
		if match := headline.FindStringSubmatch(line); match != nil && strings.Trim(match[2], "_ ") != "" {
			t.sections = append(t.sections, &section{title: strings.TrimPrefix(match[2], "[doctest] "), collecting: match[1] == "ERROR collecting "})
		} else {
			t.current().read(line)
		}
	case "":
		t.readProgress(line)
	default:
		t.readSummary(line)
	}
}

func (t *transcript) readProgress(line string) {
	if match := conftest.FindStringSubmatch(line); match != nil {
		t.part, t.sections = "ERRORS", append(t.sections, &section{title: match[1], collecting: true})
	} else if match := seedLine.FindStringSubmatch(line); match != nil {
		t.seed, t.shuffled = match[2], true
	} else if workersLine.MatchString(line) {
		t.shuffled = true
	} else if match := workerLine.FindStringSubmatch(line); match != nil {
		t.attempts = append(t.attempts, attempt{match[1], match[3], match[2]})
	} else if t.readSummary(line) {
		return
	} else if function := verboseLine.FindString(line); function != "" {
		end := idEnd(line, len(function), afterID.MatchString, func(rest string) bool { return rest == "" || rest[0] == ' ' })
		a := attempt{test: line[:end]}
		if match := afterID.FindStringSubmatch(line[end:]); match != nil {
			a.outcome = match[1]
		}
		t.attempts = append(t.attempts, a)
	} else if match := dotsLine.FindStringSubmatch(line); match != nil {
		t.files = append(t.files, match[1])
	} else if last := len(t.attempts) - 1; last >= 0 && t.attempts[last].outcome == "" {
		if word, _, _ := strings.Cut(line, " "); word == "PASSED" || word == "FAILED" {
			t.attempts[last].outcome = word
		}
	}
}

func (t *transcript) readSummary(line string) bool {
	match := summaryLine.FindStringSubmatch(line)
	if match == nil {
		return false
	}
	id, message := splitSummary(match[2])
	if strings.HasSuffix(message, "...") {
		// It was cut to the terminal's width, and would match no rerun.
		message = ""
	}
	t.summary = append(t.summary, runner.Symptom{Package: session, Test: id, Failure: runner.Failure{Kind: runner.KindFailure, Message: message}})
	// A test that is rerun and never said to fail has passed.
	if t.lost == nil {
		t.lost = map[string]bool{}
	}
	t.lost[id] = t.lost[id] || match[1] != "RERUN"
	return true
}

// splitSummary parts an id from its message at the first " - " outside the brackets of its parameters.
func splitSummary(text string) (id, message string) {
	open, dash := strings.IndexByte(text, '['), strings.Index(text, " - ")
	if open >= 0 && open < dash {
		dash = idEnd(text, open, func(rest string) bool { return rest == "" || strings.HasPrefix(rest, " - ") })
	}
	if dash < 0 || !strings.HasPrefix(text[dash:], " - ") {
		return strings.TrimSpace(text), ""
	}
	return text[:dash], text[dash+len(" - "):]
}

// idEnd returns where the parameters that may open at text[open] end. They can hold any text, so that is at a bracket
// after which the rest fits: the one that balances the first, or else the earliest.
func idEnd(text string, open int, fits ...func(rest string) bool) int {
	if !strings.HasPrefix(text[open:], "[") {
		return open
	}
	for _, fit := range fits {
		depth, earliest := 0, 0
		for i := open; i < len(text); i++ {
			switch text[i] {
			case '[':
				depth++
			case ']':
				if depth--; !fit(text[i+1:]) {
					continue
				} else if depth == 0 {
					return i + 1
				}
				earliest = cmp.Or(earliest, i+1)
			}
		}
		if earliest > 0 {
			return earliest
		}
	}
	return len(text)
}

func (s *section) read(line string) {
	if s.closed = s.closed || strings.HasPrefix(line, "---") && strings.Contains(line, " Captured "); s.closed {
		return
	}
	if s.readDoctest(line) || s.readMismatch(line) {
		return
	}
	match := errorLine.FindStringSubmatch(line)
	if match != nil && (!s.inError || s.collecting && strings.Contains(match[1], "Error")) {
		// Of chained exceptions, the last is the one that failed the test.
		s.message = match[1]
	}
	s.inError = match != nil || strings.TrimSpace(line) == "E"
	if s.collecting {
		line = strings.TrimPrefix(line, "E ")
	}
	if match := frameLine.FindStringSubmatch(line); match != nil {
		number, _ := strconv.Atoi(match[2] + match[4])
		s.frames = append(s.frames, report.Place{File: strings.ReplaceAll(match[1]+match[3], `\`, "/"), Line: number})
	}
}

// failure gives the innermost line of the test's file or else of the project, as the plugin does.
func (s *section) failure(file string) runner.Failure {
	failure := runner.Failure{Kind: runner.KindFailure, Message: s.message}
	for _, frame := range slices.Backward(s.frames) {
		if strings.HasSuffix("/"+frame.File, "/"+file) {
			failure.Places = []report.Place{{File: file, Line: frame.Line}}
			break
		}
		if failure.Places == nil && !strings.Contains(frame.File, "-packages/") && !strings.Contains(frame.File, "/lib/python") {
			failure.Places = []report.Place{frame}
		}
	}
	return failure
}

// title returns how a traceback's headline names a test.
func title(test string) string {
	name, parameters, found := strings.Cut(strings.TrimPrefix(test, fileOf(test)+"::"), "[")
	name = strings.ReplaceAll(name, "::", ".")
	if found {
		name += "[" + parameters
	}
	return name
}

func (t *transcript) symptoms() []runner.Symptom {
	byTitle := map[string][]*section{}
	var symptoms []runner.Symptom
	for _, s := range t.sections {
		if s.diff != nil {
			// Each worker that differs from the first has a report.
			if found := s.mismatch(); !slices.ContainsFunc(symptoms, func(other runner.Symptom) bool { return other.Package == found.Package }) {
				symptoms = append(symptoms, found)
			}
		} else if s.collecting {
			// A conftest's title is its whole path, on a machine that may not be this one.
			for _, frame := range s.frames {
				if strings.HasSuffix(s.title, "/"+frame.File) {
					s.title = frame.File
				}
			}
			failure := s.failure(s.title)
			failure.Kind = runner.KindBuild
			symptoms = append(symptoms, runner.Symptom{Package: s.title, Failure: failure})
		} else {
			name, _, _ := strings.Cut(s.title, " (")
			if strings.Contains(name, "[") {
				name = s.title
			}
			byTitle[name] = append(byTitle[name], s)
		}
	}
	order, seen := t.order(), map[string]bool{}
	shuffled := t.shuffled || !slices.IsSortedFunc(t.files, comparePaths)
	for _, symptom := range t.failed() {
		if seen[symptom.Test] {
			continue
		}
		seen[symptom.Test] = true
		if !strings.Contains(symptom.Test, "::") {
			if len(t.sections) == 0 {
				symptom.Package, symptom.Test, symptom.Kind = symptom.Test, "", runner.KindBuild
				symptoms = append(symptoms, symptom)
			}
			continue
		}
		if s := pickSection(byTitle[title(symptom.Test)], fileOf(symptom.Test)); s != nil {
			failure := s.failure(fileOf(symptom.Test))
			if failure.Message == "" {
				failure.Message = symptom.Message
			}
			symptom.Failure = failure
		}
		symptom.Seed, symptom.Shuffled = t.seed, shuffled
		order.describe(&symptom)
		if lost, listed := t.lost[symptom.Test]; listed && !lost && len(byTitle[title(symptom.Test)]) == 0 {
			symptom.Passed = true
		}
		symptoms = append(symptoms, symptom)
	}
	return symptoms
}

func comparePaths(a, b string) int {
	return slices.Compare(strings.Split(a, "/"), strings.Split(b, "/"))
}

// pickSection tells apart tests of one name in several files.
func pickSection(sections []*section, file string) *section {
	for _, s := range sections {
		if len(sections) == 1 || slices.ContainsFunc(s.frames, func(p report.Place) bool { return strings.HasSuffix("/"+p.File, "/"+file) }) {
			return s
		}
	}
	return nil
}

// failed lists the failures of the summary, and those that only the progress or a traceback shows.
func (t *transcript) failed() []runner.Symptom {
	failed := slices.Clone(t.summary)
	add := func(test string) {
		failed = append(failed, runner.Symptom{Package: session, Test: test, Failure: runner.Failure{Kind: runner.KindFailure}})
	}
	for _, a := range t.attempts {
		if a.outcome == "FAILED" || a.outcome == "ERROR" || a.outcome == "RERUN" {
			add(a.test)
		}
	}
	if len(failed) > 0 {
		return failed
	}
	for _, s := range t.sections {
		if !s.collecting && len(s.frames) > 0 {
			own := slices.IndexFunc(s.frames, func(p report.Place) bool { return strings.Contains(path.Base(p.File), "test") })
			add(s.frames[max(own, 0)].File + "::" + withSeparators(s.title))
		}
	}
	return failed
}

func withSeparators(title string) string {
	name, _, _ := strings.Cut(title, "[")
	return strings.ReplaceAll(name, ".", "::") + title[len(name):]
}
