package script

import (
	"regexp"
	"strings"

	"github.com/org/dtplan-action/internal/runner"
)

// Turborepo begins each line with "package:task: ", Lerna with "package: ", and pnpm with "folder task: ".
var taskLabel = regexp.MustCompile(`^[\w@./-]+(?:[: ][\w:-]+)?:(?: |$)`)

// byTask reads a log as it is, and then the lines of each failed task of a monorepo's runner, which interleave.
func byTask(read func(string) []runner.Symptom) func(string) []runner.Symptom {
	return func(log string) []runner.Symptom {
		symptoms := read(log)
		if len(symptoms) > 0 || !strings.Contains(log, ": FAIL ") && !strings.Contains(log, ":  FAIL ") {
			return symptoms
		}
		var labels []string
		tasks := map[string]*strings.Builder{}
		for line := range strings.Lines(log) {
			line = strings.TrimSuffix(line, "\n")
			head := taskLabel.FindString(line)
			label := strings.TrimSpace(head)
			if tasks[label] == nil {
				labels, tasks[label] = append(labels, label), &strings.Builder{}
			}
			tasks[label].WriteString(line[len(head):] + "\n")
		}
		for _, label := range labels {
			symptoms = append(symptoms, read(tasks[label].String())...)
		}
		return once(symptoms)
	}
}
