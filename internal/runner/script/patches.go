package script

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// More than this is no set-up: the two tests are one scenario, and a person should join them.
const mostSetUpLines = 20

var fixes = map[string]func(*suite, runner.Diagnosis) ([]runner.Patch, error){
	report.CausePolluter:      (*suite).restore,
	report.CauseNonIdempotent: (*suite).restore,
	report.CauseBrittle:       (*suite).ownSetUp,
	report.CauseTimezone:      (*suite).nameZone,
	report.CauseClock:         (*suite).pinClock,
	report.CausePort:          (*suite).anyPort,
	report.CauseAsyncWait:     (*suite).waitForCondition,
	report.CauseInterleaving:  (*suite).waitToRead,
}

func (s *suite) Patches(_ context.Context, d runner.Diagnosis) ([]runner.Patch, string) {
	fix := fixes[d.Cause]
	if d.Cause == report.CauseSeed {
		return nil, "`Math.random` takes no seed; pass a generator in, or fix the code if the failing values are fair ones"
	}
	if len(d.State) > 0 && d.State[0].Kind == runner.StateTask {
		return nil, "give the code a way to wait for the timer or to clear it, and call that before the test ends"
	}
	if fix == nil {
		return nil, ""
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
	f, open, err := s.editBody(d.Test)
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
