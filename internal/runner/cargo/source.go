package cargo

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/plugin"
)

// function is a test's place in its source file.
type function struct {
	*plugin.Source
	open, closing int
}

func lastName(path string) string { return path[strings.LastIndexByte(path, ':')+1:] }

// function finds a test in the chosen binary's crate. Among files with such a function, its path must name one.
func (s *suite) function(test string) (function, bool) {
	header := "fn " + lastName(test) + "("
	files := defining(s.chosen.dir, header)
	if len(files) > 1 {
		modules := append(strings.Split(test, "::"), s.chosen.name())
		files = slices.DeleteFunc(files, func(file string) bool {
			return !slices.Contains(modules, path.Base(strings.TrimSuffix(strings.TrimSuffix(file, ".rs"), "/mod")))
		})
	}
	if len(files) != 1 {
		return function{}, false
	}
	source, err := plugin.ReadSource(s.target.Root, plugin.Relative(s.target.Root, s.target.Root, path.Join(s.chosen.dir, files[0])))
	if err != nil {
		return function{}, false
	}
	pattern := regexp.MustCompile(`\b` + regexp.QuoteMeta(header) + `.*\{$`)
	open := source.Find(0, pattern)
	if open < 0 || source.Find(open+1, pattern) >= 0 {
		return function{}, false
	}
	return function{source, open, source.End(open)}, true
}

var stackLine = regexp.MustCompile(`(?m)^(.+?):(\d+)(?::\d+)?$`)

// observedWrite keeps the innermost and the outermost of the project's lines on a write's stack.
func (s *suite) observedWrite(e plugin.Event) runner.Write {
	write := runner.Write{State: e.Name}
	for _, frame := range stackLine.FindAllStringSubmatch(e.Message, -1) {
		file, inside := strings.CutPrefix(frame[1], s.target.Root+"/")
		if at := place(path.Clean(file), frame[2])[0]; inside && write.Place.File == "" {
			write.Place = at
		} else if inside && !s.isSignature(at) {
			write.Call = at
		}
	}
	return write
}

// isSignature recognises the line to which the compiler attributes the closure that it wraps a test in.
func (s *suite) isSignature(at report.Place) bool {
	source, err := plugin.ReadSource(s.target.Root, at.File)
	return err == nil && at.Line > 0 && at.Line <= len(source.Lines) && functionStart.MatchString(source.Lines[at.Line-1])
}

// write returns the line of a test's own body that writes some state. It is read from the source, since writes to
// statics cannot be observed.
func (s *suite) write(name, kind string, tests []string) runner.Write {
	pattern := `\b` + regexp.QuoteMeta(lastName(name)) + `\b.*\.(?:store|swap|set|fetch_\w+|get_or_init|push|insert|replace)\(|\*` + regexp.QuoteMeta(lastName(name)) + `\b.* = `
	switch kind {
	case runner.StateEnv:
		pattern = `(?:set|remove)_var\(\s*"` + regexp.QuoteMeta(name[1:]) + `"`
	case runner.StateDir:
		pattern = `set_current_dir\(`
	}
	for _, test := range slices.Backward(tests) {
		if f, ok := s.function(test); ok {
			if line := f.Find(f.open, regexp.MustCompile(pattern)); line >= 0 && line < f.closing {
				return runner.Write{State: name, Place: report.Place{File: f.Path, Line: line + 1}}
			}
		}
	}
	return runner.Write{State: name}
}
