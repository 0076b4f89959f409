package setup

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/org/dtplan-action/internal/diff"
)

const notWrapped = "is not wrapped here"

// patch returns the diff that makes a workflow's test steps use the Action. It edits lines, so comments and layout stay.
func (w *workflow) patch(app bool, pins pins) (unified string, notes []string) {
	if len(w.tests) > 0 && !w.checksChanges() {
		return "", []string{w.leftWhole()}
	}
	lines := strings.SplitAfter(w.text, "\n")
	var edits []edit
	taken := map[string]bool{}
	for _, test := range w.tests {
		for _, step := range child(test.job, "steps").Content {
			taken[test.jobID+"/"+child(step, "id").Value] = true
		}
		if usesAction(test.step) {
			continue
		}
		id := cmp.Or(child(test.step, "id").Value, unusedID("dtplan", func(id string) bool { return taken[test.jobID+"/"+id] }))
		taken[test.jobID+"/"+id] = true
		change, obstacle := w.rewrite(lines, test, id, pins)
		if obstacle != "" {
			notes = append(notes, fmt.Sprintf("%s:%d: job %s %s, as %s.", w.path, test.step.Line, test.jobID, notWrapped, obstacle))
			continue
		}
		edits = append(edits, change)
		notes = append(notes, w.advice(test, app))
		if w.setting(test, "shell") == "" && w.shellInput(test) != "" {
			notes = append(notes, `Keep the patch's "shell" inputs: a plain step runs without pipefail, which the Action's default shell has.`)
		}
	}
	for _, change := range slices.Backward(edits) {
		lines = slices.Replace(lines, change.start, change.end, change.text)
	}
	return diff.Unified("a/"+w.path, "b/"+w.path, w.text, strings.Join(lines, "")), notes
}

func (w *workflow) leftWhole() string {
	var jobs []string
	for _, test := range w.tests {
		if !usesAction(test.step) {
			jobs = append(jobs, test.jobID)
		}
	}
	why := "it runs neither for pull requests nor on a push to a branch"
	switch {
	case len(jobs) == 0:
		return ""
	case w.runsOn("workflow_call") && len(w.calls) == 0:
		why = "no workflow of this repository calls it, so its events are not known"
	}
	return fmt.Sprintf("%s is left alone, as %s. Its test jobs: %s.", w.path, why, strings.Join(slices.Compact(jobs), ", "))
}

// edit replaces the lines from start up to end, counted from 0.
type edit struct {
	start, end int
	text       string
}

func (w *workflow) advice(test testStep, app bool) string {
	granted := child(test.job, "permissions")
	if granted.IsZero() {
		granted = child(w.root, "permissions")
	}
	const least = "permissions: {contents: read, pull-requests: read}"
	pulls := child(granted, "pull-requests").Value
	switch {
	case len(w.pullRequestRuns()) == 0:
		return w.path + " does not run on pull_request, so its traces go to the job summary only."
	case granted.IsZero() && len(w.calls) > 0:
		return w.path + " runs tests with the permissions that " + w.callers() + " gives it; " + least + " is all that dtplan needs there."
	case granted.IsZero():
		return w.path + " runs tests with the repository's default permissions; " + least + " is all that dtplan needs there."
	case app && (pulls == "write" || granted.Value == "write-all"):
		return w.path + " may comment, so the Action and the App would both do so; give it " + least + "."
	case pulls == "" && granted.Kind == yaml.MappingNode && len(w.calls) > 0:
		return w.path + ": /trace needs the permission pull-requests: read in a private repository. Grant it to the calling job in " + w.callers() +
			" first, and then here: a workflow that asks for more than its caller has does not start."
	case pulls == "" && granted.Kind == yaml.MappingNode:
		return w.path + ": add the permission pull-requests: read, which /trace needs in a private repository."
	}
	return ""
}

func (w *workflow) callers() string {
	var paths []string
	for _, caller := range w.withCallers()[1:] {
		paths = append(paths, caller.path)
	}
	return strings.Join(paths, " and ")
}

// setting returns what a step has for "shell" or "working-directory", itself or by default.
func (w *workflow) setting(test testStep, key string) string {
	return cmp.Or(child(test.step, key).Value, child(test.job, "defaults", "run", key).Value, child(w.root, "defaults", "run", key).Value)
}

var stepStart = regexp.MustCompile(`^ *- +$`)

func (w *workflow) rewrite(lines []string, test testStep, id string, pins pins) (change edit, obstacle string) {
	if obstacle = w.obstacle(test); obstacle != "" {
		return change, obstacle
	}
	const unusual = "its layout or encoding is unusual"
	first := test.step.Content[0]
	start, column := first.Line-1, first.Column-1
	if test.step.Content[len(test.step.Content)-2].Line > len(lines) || len(lines[start]) < column || !stepStart.MatchString(lines[start][:column]) {
		return change, unusual
	}
	dash, indent := lines[start][:column], strings.Repeat(" ", column)
	body := w.wrapped(test, id, pins, entries(lines, test.step))
	text := indented(body, dash, indent) + pins.apply(indented(w.uploadStep(test, id), dash, indent))
	if !readsAs(text, child(test.step, "run").Value) {
		return change, unusual
	}
	if strings.HasSuffix(lines[start], "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return edit{start, stepEnd(lines, test.step), text}, ""
}

// stepEnd returns the index of the line after a step's last.
func stepEnd(lines []string, step *yaml.Node) int {
	last := step.Content[len(step.Content)-2]
	end := last.Line
	for i := end; i < len(lines); i++ {
		if strings.TrimSpace(lines[i]) == "" {
			continue
		}
		if !strings.HasPrefix(lines[i], strings.Repeat(" ", last.Column)) {
			break
		}
		end = i + 1
	}
	return end
}

// entries returns the lines of each of a step's keys, without the step's own indentation.
func entries(lines []string, step *yaml.Node) map[string][]string {
	byKey := map[string][]string{}
	end := stepEnd(lines, step)
	for i := len(step.Content) - 2; i >= 0; i -= 2 {
		key := step.Content[i]
		for _, line := range lines[min(key.Line-1, end):end] {
			margin := min(key.Column-1, len(line)-len(strings.TrimLeft(line, " -")))
			byKey[key.Value] = append(byKey[key.Value], strings.TrimRight(line[margin:], "\r\n"))
		}
		end = min(key.Line-1, end)
	}
	return byKey
}

func (w *workflow) wrapped(test testStep, id string, pins pins, byKey map[string][]string) (body []string) {
	for _, key := range keys(test.step) {
		switch key {
		case "shell", "working-directory":
		case "run":
			if byKey["id"] == nil {
				body = append(body, "id: "+id)
			}
			body = append(body, pins.apply("uses: "+actionRef), "with:")
			inputs := append(w.inputs(test), byKey["run"]...)
			body = append(body, strings.Split(strings.TrimSuffix(indented(inputs, "  ", "  "), "\n"), "\n")...)
		default:
			body = append(body, byKey[key]...)
		}
	}
	return body
}

// inputs returns the lines of the Action's inputs other than "run".
func (w *workflow) inputs(test testStep) (lines []string) {
	// Calls of one workflow differ in nothing but their inputs.
	if called := !child(w.root, "on", "workflow_call", "inputs").IsZero(); called && test.hasMatrix() {
		lines = append(lines, `leg: "[${{ toJSON(inputs) }}, ${{ toJSON(matrix) }}]"`)
	} else if called {
		lines = append(lines, "leg: ${{ toJSON(inputs) }}")
	}
	if shell := w.shellInput(test); shell != "" {
		lines = append(lines, "shell: "+shell)
	}
	if dir := w.setting(test, "working-directory"); dir != "" {
		lines = append(lines, "working-directory: "+scalar(dir))
	}
	return lines
}

func (t testStep) hasMatrix() bool { return !child(t.job, "strategy", "matrix").IsZero() }

func (w *workflow) uploadStep(test testStep, id string) []string {
	// No two artifacts of a run may have one name.
	name := "dtplan-" + test.jobID
	if id != "dtplan" {
		name += "-" + id
	}
	if w.runsOn("workflow_call") {
		name += "-${{ job.check_run_id }}"
	} else if test.hasMatrix() {
		name += "-${{ strategy.job-index }}"
	}
	return []string{
		"uses: " + uploadRef,
		"if: always() && steps." + id + ".outputs.verdict",
		"continue-on-error: true",
		"with:",
		"  name: " + name + "-${{ github.run_attempt }}",
		"  path: ${{ steps." + id + ".outputs.trace-path }}",
	}
}

func indented(lines []string, first, rest string) string {
	var text strings.Builder
	for _, line := range lines {
		if line != "" {
			text.WriteString(first + line)
		}
		text.WriteString("\n")
		first = rest
	}
	return text.String()
}

// readsAs checks that the new steps parse, and still hold the same script.
func readsAs(text, script string) bool {
	var steps []struct{ With struct{ Run string } }
	return yaml.Unmarshal([]byte(text), &steps) == nil && len(steps) == 2 && strings.TrimSpace(steps[0].With.Run) == strings.TrimSpace(script)
}
