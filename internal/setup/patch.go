package setup

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"go.yaml.in/yaml/v3"
)

// patch returns the diff that makes a workflow's test steps use the Action. It edits lines, so comments and layout stay.
func (w *workflow) patch(app bool) (diff string, notes []string) {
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
		change, obstacle := w.rewrite(lines, test, id)
		if obstacle != "" {
			notes = append(notes, fmt.Sprintf("%s:%d: this test step is not in the patch, as %s.", w.path, test.step.Line, obstacle))
			continue
		}
		edits = append(edits, change)
		if advice := w.advice(test, app); advice != "" && !slices.Contains(notes, advice) {
			notes = append(notes, advice)
		}
	}
	for _, change := range slices.Backward(edits) {
		lines = slices.Replace(lines, change.start, change.end, change.text)
	}
	return udiff.Unified("a/"+w.path, "b/"+w.path, w.text, strings.Join(lines, "")), notes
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
	case !w.runsOnPullRequests() && !w.runsOn("workflow_call"):
		return w.path + " does not run on pull_request, so its traces go to the job summary only."
	case granted.IsZero():
		return w.path + " runs tests with the repository's default permissions; " + least + " is all that dtplan needs there."
	case app && (pulls == "write" || granted.Value == "write-all"):
		return w.path + " may comment, so the Action and the App would both do so; give it " + least + "."
	case pulls == "" && granted.Kind == yaml.MappingNode:
		return w.path + ": add the permission pull-requests: read, which /trace needs in a private repository."
	}
	return ""
}

// setting returns what a step has for "shell" or "working-directory", itself or by default.
func (w *workflow) setting(test testStep, key string) string {
	return cmp.Or(child(test.step, key).Value, child(test.job, "defaults", "run", key).Value, child(w.root, "defaults", "run", key).Value)
}

var (
	// Such lines mean the same to PowerShell and to bash.
	portable  = regexp.MustCompile(`^(?:[\w\n ./:=,@+-]|\$\{\{[^}\n]*\}\})*$`)
	stepStart = regexp.MustCompile(`^ *- +$`)
)

const followInstead = `; save its output, and follow it with the Action's input "from"`

// obstacle says why a step would not work the same through the Action, or returns "".
func (w *workflow) obstacle(test testStep) string {
	script, shell := child(test.step, "run").Value, w.setting(test, "shell")
	switch {
	case w.runsOn("pull_request_target", "issue_comment", "workflow_run"):
		return "a pull request can start its workflow with secrets and a write token, where dtplan runs no tests"
	case shell != "" && shell != "bash" && shell != "sh":
		return "the Action runs bash, not " + shell + followInstead
	case shell == "" && !portable.MatchString(script) && (mentions(child(test.job, "runs-on"), "windows") || mentions(child(test.job, "strategy"), "windows")):
		return "on Windows it runs in PowerShell, and the Action runs bash" + followInstead
	case mentions(child(test.job, "container"), "alpine"):
		return "the Action needs bash, which its container may lack"
	case strings.Contains(script, "GITHUB_OUTPUT"):
		return "its outputs would be lost" + followInstead
	case test.step.Kind != yaml.MappingNode || test.step.Style == yaml.FlowStyle || test.step.Anchor != "" || child(test.job, "steps").Anchor != "" || test.job.Anchor != "":
		return "it is written on one line, or shared through an anchor"
	}
	return ""
}

func mentions(node *yaml.Node, word string) bool {
	return strings.Contains(strings.ToLower(node.Value), word) || slices.ContainsFunc(node.Content, func(n *yaml.Node) bool { return mentions(n, word) })
}

func (w *workflow) rewrite(lines []string, test testStep, id string) (change edit, obstacle string) {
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
	body := w.wrapped(test, id, entries(lines, test.step))
	text := indented(body, dash, indent) + indented(w.uploadStep(test, id), dash, indent)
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

func (w *workflow) wrapped(test testStep, id string, byKey map[string][]string) (body []string) {
	for _, key := range keys(test.step) {
		switch key {
		case "shell", "working-directory":
		case "run":
			if byKey["id"] == nil {
				body = append(body, "id: "+id)
			}
			body = append(body, "uses: "+actionRef, "with:")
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
		"if: failure() && steps." + id + ".outputs.trace-path",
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
