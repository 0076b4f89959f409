package skeleton

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// How much of an existing test is quoted.
const hookLines, openingLines, widestLine = 6, 12, 110

var (
	setUpNames = strings.Fields("setUp setup_method asyncSetUp beforeEach SetupTest")
	// idleLine matches what sets nothing up.
	idleLine = regexp.MustCompile(`^\s*($|//|#|""".*"""$|t\.(Parallel|Helper)\(\))`)
)

// opening quotes how the project's own test of this code begins. It stays a comment: the helpers that such a test uses
// are often local to it, or rest on what its suite has set up.
func (d *draft) opening() []string {
	test, marker := d.request.Example, d.dialect.comment
	if test == nil {
		return nil
	}
	source := strings.Split(d.text(test.File.Path), "\n")
	var quoted []string
	if hook := first(test.File.Funcs, func(f *syntax.Func) bool { return f.Owner == test.Owner && slices.Contains(setUpNames, f.Name) }); hook != nil {
		quoted = d.quote(source, hook, hookLines)
	}
	quoted = append(quoted, d.quote(source, test, openingLines)...)
	if len(quoted) == 0 {
		return nil
	}
	lead := wrap(marker, fmt.Sprintf("Start as the test at %s:%d does:", test.File.Path, test.Line))
	return append(lead, strings.Split(commented(marker, strings.Join(quoted, "\n")), "\n")...)
}

// quote returns the start of a function's body, up to its first call of the code under test.
func (d *draft) quote(source []string, f *syntax.Func, most int) []string {
	if !f.HasBody() || len(f.Body().Kids) == 0 {
		return nil
	}
	var lines []string
	margin, end := -1, min(f.EndLine, len(source))
	for _, line := range source[min(max(f.Line, f.Body().Kids[0].Line-1), end):end] {
		line = strings.ReplaceAll(line, "\t", "    ")
		indent := len(line) - len(strings.TrimLeft(line, " "))
		if idleLine.MatchString(line) {
			continue
		}
		if margin < 0 {
			margin = indent
		}
		if indent < margin {
			break
		}
		if len(lines) == most {
			return append(lines, "  …")
		}
		lines = append(lines, "  "+strings.Repeat(" ", min(indent-margin, widestLine))+report.Clip(plain(line), widestLine))
		if d.fn != nil && strings.Contains(line, d.fn.Name+"(") {
			break
		}
	}
	return lines
}

// fillPythonOutline gives an outline the base class or the shared fixtures of the project's own test.
func fillPythonOutline(d *draft) {
	test := d.request.Example
	if test == nil || test.File.Language != syntax.Python {
		return
	}
	suite := first(test.File.Types, func(t *syntax.Type) bool { return t.Name == test.Owner })
	if suite != nil && len(suite.Bases) == 1 {
		imported := test.File.Imports[suite.Bases[0]]
		if dot := strings.LastIndex(imported, "."); dot > 0 && pythonModule.MatchString(imported) {
			d.guesses["import"], d.guesses["base"] = "from "+imported[:dot]+" import "+imported[dot+1:], imported[dot+1:]
			d.guesses["class"] = "Test" + camel(d.nameWords())
			return
		}
	}
	var fixtures []string
	for _, parameter := range test.Params {
		if d.sharedFixture(func(f *syntax.Func) bool { return f.Name == parameter.Name && pythonModule.MatchString(f.Name) }) != "" {
			fixtures = append(fixtures, parameter.Name)
		}
	}
	d.guesses["fixtures"] = strings.Join(fixtures, ", ")
}

// sharedFixture names a function that fits in the conftest.py files which the new test can see, or returns "".
func (d *draft) sharedFixture(fits func(*syntax.Func) bool) string {
	for dir := path.Dir(d.file); ; dir = path.Dir(dir) {
		if file, err := d.head.File(path.Join(dir, "conftest.py")); err == nil {
			if found := first(file.Funcs, fits); found != nil {
				return found.Name
			}
		}
		if dir == path.Dir(dir) {
			return ""
		}
	}
}
