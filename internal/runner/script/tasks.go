package script

import (
	"path"
	"regexp"
	"strings"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// Turborepo begins each line with "package:task: ", Lerna with "package: ", and pnpm with "folder task: ".
var taskLabel = regexp.MustCompile(`^[\w@./-]+(?:[: ][\w:-]+)?:(?: |$)`)

// npm names the workspace whose script failed after that script's output.
var failedWorkspace = regexp.MustCompile(`(?m)^npm (?:error|ERR!) +(?:in )?workspace:? .*\nnpm (?:error|ERR!) +(?:at )?location:? .*[/\\](.+)$`)

// byTask reads a log as it is, and then the lines of each failed task of a monorepo's runner, which interleave.
func byTask(read func(string) []runner.Symptom) func(string) []runner.Symptom {
	return func(log string) []runner.Symptom {
		symptoms := byWorkspace(read, log)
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
			found := read(tasks[label].String())
			if folder, _, ok := strings.Cut(label, " "); ok {
				found = inFolder(folder, found)
			}
			symptoms = append(symptoms, found...)
		}
		return once(symptoms)
	}
}

// byWorkspace tells apart files of one name in several of npm's workspaces. Of a workspace's path, which may be on
// another machine, only the last folder is known to be in the repository.
func byWorkspace(read func(string) []runner.Symptom, log string) []runner.Symptom {
	var symptoms []runner.Symptom
	start := 0
	for _, at := range failedWorkspace.FindAllStringSubmatchIndex(log, -1) {
		symptoms, start = append(symptoms, inFolder(log[at[2]:at[3]], read(log[start:at[0]]))...), at[1]
	}
	return append(symptoms, read(log[start:])...)
}

func inFolder(folder string, symptoms []runner.Symptom) []runner.Symptom {
	for i, s := range symptoms {
		if len(s.Places) > 0 && s.Places[0].File == s.Package {
			symptoms[i].Places = []report.Place{{File: path.Join(folder, s.Package), Line: s.Places[0].Line}}
		}
		symptoms[i].Package = path.Join(folder, s.Package)
	}
	return symptoms
}
