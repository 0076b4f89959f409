package script

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/plugin"
)

// file is a test file under edit. New code is given with semicolons and single quotes, and takes on the file's habits.
type file struct {
	*plugin.Source
	*framework
	text  string
	needs []string
}

var (
	firstTest = regexp.MustCompile(`^(?:describe|suite|it|test)\b`)
	opensBody = regexp.MustCompile(`(?:=>|\))\s*\{\s*$`)
)

func (s *suite) edit(test string) (*file, error) {
	name, _ := s.split(s.home, test)
	source, err := plugin.ReadSource(s.target.Root, plugin.Relative(s.target.Root, s.target.Root, s.path(name)))
	if err != nil {
		return nil, err
	}
	return &file{Source: source, framework: s.framework, text: strings.Join(source.Lines, "\n")}, nil
}

// editBody also returns the line that opens the test's function.
func (s *suite) editBody(test string) (f *file, open int, err error) {
	if f, err = s.edit(test); err == nil {
		open, _, err = f.body(test)
	}
	return f, open, err
}

func (f *file) typed() bool { return strings.Contains(f.Path[max(0, len(f.Path)-4):], "ts") }

func (f *file) styled(lines []string) []string {
	lines = slices.Clone(lines)
	for i, line := range lines {
		if !strings.Contains(f.text, ";\n") {
			line = strings.TrimSuffix(line, ";")
		}
		if strings.Count(f.text, `"`) > strings.Count(f.text, "'") && !strings.Contains(line, `"`) {
			line = strings.ReplaceAll(line, "'", `"`)
		}
		lines[i] = line
	}
	return lines
}

func (f *file) add(before int, indent string, lines ...string) {
	f.Insert(before, indent, f.styled(lines)...)
}

// use returns a name that the framework provides, and sees to its import.
func (f *file) use(name string) string {
	f.needs = append(f.needs, name)
	return name
}

// addHook puts declarations and an afterEach hook above the file's first test.
func (f *file) addHook(saved, body []string) error {
	at := f.Find(0, firstTest)
	if at < 0 {
		return fmt.Errorf("`%s` has no top-level test to put a hook above", f.Path)
	}
	if len(saved) > 0 {
		saved = append(saved, "")
	}
	lines := append(saved, f.use("afterEach")+"(() => {")
	for _, line := range body {
		lines = append(lines, "\t"+line)
	}
	f.add(f.Above(at), "", append(lines, "});", "")...)
	return nil
}

// body returns the line that opens a test's function and the one that closes it.
func (f *file) body(test string) (open, closing int, err error) {
	_, titles := f.split("", test)
	at := 0
	for i, title := range titles {
		found := f.Find(at, regexp.MustCompile("\\(\\s*['\"`]"+regexp.QuoteMeta(title)+"['\"`]\\s*,"))
		if found < 0 && i == len(titles)-1 {
			return 0, 0, fmt.Errorf("`%s` is generated, and has no body of its own", title)
		}
		at = max(at, found)
	}
	if !opensBody.MatchString(f.Lines[at]) {
		return 0, 0, fmt.Errorf("`%s` has no body of its own to add to", titles[len(titles)-1])
	}
	return at, f.End(at), nil
}

func (f *file) patch(summary string) runner.Patch {
	f.importNeeds()
	return runner.Patch{Summary: summary, Files: map[string][]byte{f.Path: f.Bytes()}}
}

// importNeeds extends the file's import from the framework. A file with none relies on globals.
func (f *file) importNeeds() {
	last := f.Find(0, regexp.MustCompile(`\}\s*(?:from |= require\()['"]`+regexp.QuoteMeta(f.module)+`['"]`))
	if last < 0 {
		return
	}
	first := last
	for first > 0 && !strings.Contains(f.Lines[first], "{") {
		first--
	}
	head, rest, _ := strings.Cut(strings.Join(f.Lines[first:last+1], "\n"), "{")
	inside, tail, _ := strings.Cut(rest, "}")
	names := strings.FieldsFunc(inside, func(r rune) bool { return r == ',' })
	for i := range names {
		names[i] = strings.TrimSpace(names[i])
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	sorted, had := slices.IsSorted(names), len(names)
	for _, name := range f.needs {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if sorted {
		slices.Sort(names)
	}
	if len(names) == had {
		return
	}
	gap := inside[:len(inside)-len(strings.TrimLeft(inside, " "))]
	list := gap + strings.Join(names, ", ") + gap
	if first < last {
		list = "\n" + f.Unit + strings.Join(names, ",\n"+f.Unit) + ",\n"
	}
	for line := first; line < last; line++ {
		f.Replace(line)
	}
	f.Replace(last, strings.Split(head+"{"+list+"}"+tail, "\n")...)
}
