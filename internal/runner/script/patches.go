package script

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// More than this is no set-up: the two tests are one scenario, and a person should join them.
const mostSetUpLines = 20

var fixes = map[string]func(*suite, runner.Diagnosis) ([]runner.Patch, error){
	report.CausePolluter:      (*suite).restore,
	report.CauseNonIdempotent: (*suite).restore,
	report.CauseBrittle:       (*suite).ownSetUp,
	report.CauseClock:         (*suite).pinClock,
	report.CauseAsyncWait:     (*suite).waitForCondition,
}

var blockers = map[string]string{
	report.CauseSeed:     "`Math.random` takes no seed; pass a generator in, or fix the code if the failing values are fair ones",
	report.CauseTimezone: "a running test cannot change its time zone; set `TZ` in the test script, or use UTC in the code",
	report.CausePort:     "listen on port 0, and read the port from `server.address()`",
}

func (s *suite) Patches(_ context.Context, d runner.Diagnosis) ([]runner.Patch, string) {
	if err := s.journal.Settle(); err != nil {
		return nil, err.Error()
	}
	fix := fixes[d.Cause]
	if fix == nil {
		return nil, blockers[d.Cause]
	}
	patches, err := fix(s, s.spell(d))
	if len(patches) == 0 && err != nil {
		return nil, err.Error()
	}
	return patches, ""
}

// spell gives a diagnosis the plugin's names for its tests.
func (s *suite) spell(d runner.Diagnosis) runner.Diagnosis {
	names := append(slices.Clone(d.Culprits), d.Test)
	for i, test := range names {
		if name, known := s.spelled[test]; known {
			names[i] = name
		}
	}
	d.Culprits, d.Test = names[:len(names)-1], names[len(names)-1]
	return d
}

var assertion = regexp.MustCompile(`^\s*(?:await )?(?:expect|assert)\b`)

// ownSetUp copies into a brittle test what the test that it needs does, less the assertions.
func (s *suite) ownSetUp(d runner.Diagnosis) ([]runner.Patch, error) {
	f, err := s.edit(d.Test)
	if err != nil {
		return nil, err
	}
	open, _, err := f.body(d.Test)
	if err != nil {
		return nil, err
	}
	own, _ := s.split(s.home, d.Test)
	var lines []string
	for _, setter := range d.Culprits {
		from, to, err := f.body(setter)
		if file, _ := s.split(s.home, setter); err != nil || file != own {
			return nil, errors.New("the set-up is in a generated test or in another file; move it to a hook")
		}
		lines = append(lines, f.setUp(from, to)...)
	}
	if len(lines) == 0 || len(lines) > mostSetUpLines {
		return nil, errors.New("what the other test sets up cannot be lifted out in a few lines; move it to a hook")
	}
	if strings.Contains(strings.Join(lines, "\n"), "await ") {
		f.makeAsync(open)
	}
	f.Insert(open+1, f.Indent(open)+f.Unit, append(lines, "")...)
	return []runner.Patch{f.patch("do the set-up that the other test did")}, nil
}

// setUp returns a body's statements that are no assertions and declare nothing for assertions alone.
func (f *file) setUp(open, closing int) []string {
	var statements []string
	for at := open + 1; at < closing; at = f.End(at) + 1 {
		if code := strings.TrimSpace(f.Lines[at]); code != "" && !strings.HasPrefix(code, "//") && !assertion.MatchString(code) {
			statements = append(statements, strings.ReplaceAll("\n"+strings.Join(f.Lines[at:f.End(at)+1], "\n"), "\n"+f.Indent(at), "\n")[1:])
		}
	}
	for i, statement := range slices.Backward(statements) {
		if match := declares.FindStringSubmatch(statement); match != nil && !strings.Contains(strings.Join(statements[i+1:], "\n"), match[1]) {
			if statements[i] = statement[len(match[0]):]; !strings.Contains(statements[i], "(") {
				statements = slices.Delete(statements, i, i+1)
			}
		}
	}
	return strings.FieldsFunc(strings.Join(statements, "\n"), func(r rune) bool { return r == '\n' })
}

var (
	declares  = regexp.MustCompile(`^(?:const|let) ([\w$]+) = `)
	syncStart = regexp.MustCompile(`, (\([^()]*\) =>|function\b[^{]*) \{\s*$`)
)

func (f *file) makeAsync(open int) {
	f.Replace(open, syncStart.ReplaceAllString(f.Lines[open], ", async $1 {"))
}

func (s *suite) pinClock(d runner.Diagnosis) ([]runner.Patch, error) {
	f, err := s.edit(d.Test)
	if err != nil {
		return nil, err
	}
	open, _, err := f.body(d.Test)
	if err != nil {
		return nil, err
	}
	moment := "new Date('" + d.Passing.Clock.UTC().Format(time.RFC3339) + "')"
	pin := f.use(f.mocks) + ".setSystemTime(" + moment + ");"
	if s.framework == jest {
		pin = "jest.useFakeTimers({ now: " + moment + ", advanceTimers: true });"
	}
	f.add(open+1, f.Indent(open)+f.Unit, pin)
	if err := f.addHook(nil, []string{f.mocks + ".useRealTimers();"}); err != nil {
		return nil, err
	}
	return []runner.Patch{f.patch("pin the clock; if the code should work at the failing time, fix the code instead")}, nil
}

var (
	comparison = regexp.MustCompile(`^expect\((.+)\)\.(toBe|toHaveLength|toHaveBeenCalledTimes|toHaveBeenCalled|toBeTruthy)\((.*)\);?$`)
	sleepTime  = regexp.MustCompile(`\b\d[\d_]*(\)+;?)$`)
	unmet      = map[string]string{"toBe": "%s !== %s", "toHaveLength": "%s.length !== %s", "toHaveBeenCalledTimes": "%s.mock.calls.length < %s",
		"toHaveBeenCalled": "%s.mock.calls.length === 0%s", "toBeTruthy": "!%s%s"}
)

// waitForCondition replaces a sleep with a wait for the assertion that follows it.
func (s *suite) waitForCondition(d runner.Diagnosis) ([]runner.Patch, error) {
	f, err := s.edit(d.Test)
	if err != nil {
		return nil, err
	}
	if len(d.Sites) == 0 || d.Sites[0].Place.File != f.Path || d.Sites[0].Place.Line >= len(f.Lines) {
		return nil, errors.New("the sleep is not in the test's file")
	}
	sleep := d.Sites[0].Place.Line - 1
	next := f.Find(sleep+1, regexp.MustCompile(`\S`))
	if next < 0 || f.End(sleep) != sleep || f.End(next) != next || !assertion.MatchString(f.Lines[next]) {
		return nil, errors.New("no assertion follows the sleep directly, so the condition to wait for is unknown")
	}
	check, indent := strings.TrimSpace(f.Lines[next]), f.Indent(sleep)
	match := comparison.FindStringSubmatch(check)
	switch {
	case s.framework == vitest:
		f.add(next, indent, "await "+f.use("vi")+".waitFor(() => "+strings.TrimSuffix(check, ";")+", { timeout: 4000 });")
		f.Replace(next)
	case match != nil && sleepTime.MatchString(f.Lines[sleep]):
		f.add(sleep, indent, "const deadline = Date.now() + 4000;", "while ("+fmt.Sprintf(unmet[match[2]], match[1], match[3])+" && Date.now() < deadline) {",
			"\t"+sleepTime.ReplaceAllString(strings.TrimSpace(f.Lines[sleep]), "10$1"), "}")
	default:
		return nil, errors.New("jest has no way to wait for this assertion; have the code return a promise, and await that")
	}
	f.Replace(sleep)
	return []runner.Patch{f.patch("wait until the asserted condition holds, for up to 4 s")}, nil
}
