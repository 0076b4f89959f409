package confirm

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/diff"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/textfile"
)

// changedFunction is a function of the head whose code is not the base's.
type changedFunction struct {
	runner.Function
	file string
	// written holds the first lines of the statements that are new or edited. sites adds the one after each edit.
	written, sites []int
}

// textOf is empty for a file that is missing.
func textOf(tree fs.FS, file string) string {
	if tree == nil {
		return ""
	}
	text, _ := fs.ReadFile(tree, file)
	return string(textfile.Decode(text))
}

// changedFiles leaves out what the plan does: vendored, generated and ignored files.
func (e *engine) changedFiles() []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(e.Paths))), func(file string) bool { return !slices.Contains(e.Plan.Files, file) })
}

func (e *engine) functionsIn(file, text string) (functions []runner.Function) {
	for _, r := range e.Runners {
		if r.Functions != nil {
			functions = append(functions, r.Functions(file, []byte(text))...)
		}
	}
	return functions
}

func (e *engine) changedFunctions() (changed []changedFunction) {
	for _, file := range e.changedFiles() {
		head := textOf(e.Head, file)
		if functions := e.functionsIn(file, head); len(functions) > 0 {
			changed = append(changed, changedIn(file, functions, textOf(e.Base, file), head)...)
		}
	}
	return changed
}

func changedIn(file string, functions []runner.Function, base, head string) (changed []changedFunction) {
	isCode := func(line string) bool {
		line = strings.TrimSpace(line)
		return line != "" && !strings.HasPrefix(line, "//")
	}
	// Seen from the head, an edit takes out the new lines and adds the old ones.
	edits, lines := diff.Edits(head, base), slices.Collect(strings.Lines(head))
	for _, function := range functions {
		f := changedFunction{Function: function, file: file}
		for _, edit := range edits {
			touched := edit.Line > f.First && edit.Line <= f.Last && slices.ContainsFunc(edit.Added, isCode)
			for line := max(edit.Line, f.First); line < edit.Line+edit.Count && line <= f.Last; line++ {
				if isCode(lines[line-1]) {
					touched, f.written = true, append(f.written, statementAt(function, line))
				}
			}
			if touched {
				f.sites = append(f.sites, statementFrom(function, edit.Line+edit.Count))
			}
		}
		f.written = slices.DeleteFunc(f.written, func(line int) bool { return line == 0 })
		if f.sites = slices.Compact(slices.Sorted(slices.Values(append(f.sites, f.written...)))); len(f.sites) > 0 && len(f.Statements) > 0 {
			changed = append(changed, f)
		}
	}
	return changed
}

// statementAt returns the first line of the innermost statement that holds a line, or 0.
func statementAt(f runner.Function, line int) (first int) {
	for _, statement := range f.Statements {
		if statement.Has(line) {
			first = statement.First
		}
	}
	return first
}

// statementFrom returns the first line of the next statement or, with none, of the function's last.
func statementFrom(f runner.Function, line int) (first int) {
	for _, statement := range f.Statements {
		if first = statement.First; first >= line {
			break
		}
	}
	return first
}

// blame returns the innermost line of a fault's stacks that lies in a changed function, and whether the change wrote
// that very statement. One that it wrote comes first.
func blame(changed []changedFunction, fault runner.Fault) (place report.Place, written bool) {
	for _, frame := range slices.Concat(fault.Stacks...) {
		for _, f := range changed {
			switch {
			case f.file != frame.File || !f.Has(frame.Line):
			case slices.Contains(f.written, statementAt(f.Function, frame.Line)):
				return frame, true
			case place.File == "":
				place = frame
			}
		}
	}
	return place, false
}

// AddedTest is a test that the base does not have.
type AddedTest struct {
	Runner        *runner.Runner
	Package, Name string
	Place         report.Place
}

// addedTests takes none for new that has only moved between the files of a folder.
func (e *engine) addedTests() (added []AddedTest) {
	files := e.changedFiles()
	for i := range e.Runners {
		r := &e.Runners[i]
		if r.Declared == nil || r.Aim == nil {
			continue
		}
		tests := slices.DeleteFunc(slices.Clone(files), func(file string) bool { _, ours := r.Aim(runner.Target{}, file); return !ours })
		old := map[string][]string{}
		for _, file := range tests {
			old[path.Dir(file)] = append(old[path.Dir(file)], r.Declared(textOf(e.Base, file))...)
		}
		for _, file := range tests {
			for at, line := range slices.Collect(strings.Lines(textOf(e.Head, file))) {
				if names := r.Declared(line); len(names) > 0 && !slices.Contains(old[path.Dir(file)], names[0]) {
					added = append(added, AddedTest{Runner: r, Name: names[0], Place: report.Place{File: file, Line: at + 1}})
				}
			}
		}
	}
	return added
}
