package script

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/runner"
)

const waitSummary = "wait until the asserted condition holds, for up to 4 s"

var (
	comparison = regexp.MustCompile(`^expect\((.+)\)\.(toBe|toHaveLength|toHaveBeenCalledTimes|toHaveBeenCalled|toBeTruthy)\((.*)\);?$`)
	unmet      = map[string]string{"toBe": "%s !== %s", "toHaveLength": "%s.length !== %s", "toHaveBeenCalledTimes": "%s.mock.calls.length < %s",
		"toHaveBeenCalled": "%s.mock.calls.length === 0%s", "toBeTruthy": "!%s%s"}
	// operand matches what can stand beside an operator without brackets.
	operand     = regexp.MustCompile(`^(?:[\w$.?]|\([^()]*\)|\[[^\[\]]*\]|'[^']*'|"[^"]*")*$`)
	declaration = regexp.MustCompile(`^\s*(?:const|let) ([\w$]+|[{\[][^=]*[}\]])(?::[^=]+)? =`)
	identifier  = regexp.MustCompile(`[\w$]+`)
	called      = regexp.MustCompile(`(new )?([\w$]+)\(`)
	code        = regexp.MustCompile(`^\s*(?:[^\s/]|/[^/])`)
	// Testing Library's, which a project that has it uses for this.
	importsWaitFor = regexp.MustCompile(`\bwaitFor\b[^{}]*\}\s*(?:from |= require\()['"]@testing-library/`)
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
	if f.End(sleep) != sleep {
		return nil, errors.New("the sleep is part of a longer statement")
	}
	if err := f.await(f.Find(sleep+1, code), "sleep"); err != nil {
		return nil, err
	}
	first, last := f.Above(sleep), sleep
	if first > 0 && f.Lines[first-1] == "" && f.Lines[last+1] == "" {
		last++
	}
	for line := first; line <= last; line++ {
		f.Replace(line)
	}
	return []runner.Patch{f.patch(waitSummary)}, nil
}

// waitToRead waits for an assertion that comes too early.
func (s *suite) waitToRead(d runner.Diagnosis) ([]runner.Patch, error) {
	if len(d.Sites) == 0 || d.Sites[0].Kind != runner.SiteRead {
		return nil, nil
	}
	f, err := s.edit(d.Test)
	if err != nil {
		return nil, err
	}
	if read := d.Sites[0].Place; read.File != f.Path || read.Line > len(f.Lines) {
		return nil, errors.New("the read is not in the test's file")
	}
	if err := f.await(d.Sites[0].Place.Line-1, "read"); err != nil {
		return nil, err
	}
	return []runner.Patch{f.patch(waitSummary)}, nil
}

// check is some declarations and the assertions that follow them.
type check struct {
	first, last int
	// lines lack the indentation of the first.
	lines []string
	// needed says that later code uses what is declared.
	needed bool
}

func (f *file) checkAt(first int) (c check, found bool) {
	at := first
	var names []string
	for ; at >= 0 && declaration.MatchString(f.Lines[at]); at = f.Find(f.End(at)+1, code) {
		names = append(names, identifier.FindAllString(declaration.FindStringSubmatch(f.Lines[at])[1], -1)...)
	}
	for ; at >= 0 && assertion.MatchString(f.Lines[at]); at = f.Find(c.last+1, code) {
		c.first, c.last, found = first, f.End(at), true
	}
	if !found {
		return c, false
	}
	for _, line := range f.Lines[first : c.last+1] {
		c.lines = append(c.lines, strings.TrimPrefix(line, f.Indent(first)))
	}
	for ; at >= 0 && strings.HasPrefix(f.Indent(at), f.Indent(first)); at = f.Find(at+1, code) {
		c.needed = c.needed || slices.ContainsFunc(identifier.FindAllString(f.Lines[at], -1), func(name string) bool { return slices.Contains(names, name) })
	}
	return c, true
}

// await repeats the check that starts at a line until it passes.
func (f *file) await(at int, after string) error {
	c, found := f.checkAt(at)
	if !found {
		return fmt.Errorf("no assertion follows the %s directly, so the condition to wait for is unknown", after)
	}
	text, indent := strings.Join(c.lines, "\n"), f.Indent(at)
	for _, call := range called.FindAllStringSubmatch(text, -1) {
		// An array's `join` changes nothing, nor does a path's.
		if call[1] == "" && call[2] != "join" && runner.Acts.MatchString(call[2]) {
			return fmt.Errorf("to wait would repeat the call of `%s`, which seems to change something", call[2])
		}
	}
	const deadline, sleep = "const deadline = Date.now() + 4000;", "await new Promise((resolve) => setTimeout(resolve, 10));"
	repeat := func(depth int) {
		for _, line := range c.lines {
			f.Insert(at, indent+strings.Repeat(f.Unit, depth), line)
		}
	}
	switch match := comparison.FindStringSubmatch(text); {
	case f.framework == vitest || importsWaitFor.MatchString(f.text):
		open := "await waitFor("
		if f.framework == vitest && !importsWaitFor.MatchString(f.text) {
			open = "await " + f.use("vi") + ".waitFor("
		}
		if strings.Contains(text, "await ") {
			open += "async "
		}
		if len(c.lines) == 1 {
			f.add(at, indent, open+"() => "+strings.TrimSuffix(text, ";")+", { timeout: 4000 });")
			break
		}
		f.Insert(at, indent, open+"() => {")
		repeat(1)
		f.add(at, indent, "}, { timeout: 4000 });")
	case match != nil && operand.MatchString(match[1]) && operand.MatchString(match[3]):
		f.add(at, indent, deadline, "while ("+fmt.Sprintf(unmet[match[2]], match[1], match[3])+" && Date.now() < deadline) {", "\t"+sleep, "}")
		return nil
	default:
		f.add(at, indent, "for ("+deadline+" ; ) {", "\ttry {")
		repeat(2)
		f.add(at, indent, "\t\tbreak;", "\t} catch (error) {", "\t\tif (Date.now() > deadline) throw error;", "\t\t"+sleep, "\t}", "}")
	}
	for line := c.first; line <= c.last && !c.needed; line++ {
		f.Replace(line)
	}
	return nil
}
