// Package pytest traces tests that pytest runs, unittest classes included.
package pytest

import (
	"context"
	"embed"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/plugin"
)

//go:embed plugin/sitecustomize.py plugin/dtplan_pytest/*.py plugin/dtplan_pytest/fixes/*.py
var embedded embed.FS

// session is the one package: any two tests that pytest collects can share a process.
const session = "."

// Runner is pytest.
var Runner = runner.Runner{
	Name: "pytest",
	Abilities: []runner.Ability{runner.CanOrder, runner.CanRepeat, runner.CanWatch, runner.CanReset, runner.CanRewind, runner.CanIterate,
		runner.CanSeed, runner.CanClock, runner.CanZone, runner.CanExempt, runner.CanDelay, runner.CanHold, runner.CanPort, runner.CanNetwork},
	Programs:  []string{"pytest", "py.test"},
	ReadLog:   readLog,
	ReadJUnit: readJUnit,
	Retried:   retried,
	Hint:      hint,
	Rerun:     rerun,
	Find:      find,
	Open:      open,
	Aim:       aim,
	Reaching:  reaching,
	ReproEnv:  func(s runner.Suite) []string { return s.(*suite).relocating(s.(*suite).target.Env) },
}

func rerun(s runner.Symptom) string {
	switch {
	case strings.HasPrefix(s.Message, workersDisagree):
		return proc.Join([]string{"pytest", "-n2", s.Package})
	case s.Test == "":
		return proc.Join([]string{"pytest", s.Package})
	case s.Seed != "":
		return proc.Join([]string{"pytest", "--randomly-seed=" + s.Seed})
	case generated.MatchString(parametersOf(s.Test)):
		return proc.Join([]string{"pytest", functionOf(s.Test)})
	}
	return proc.Join([]string{"pytest", s.Test})
}

func fileOf(test string) string {
	file, _, _ := strings.Cut(test, "::")
	return file
}

var unittestSummary = regexp.MustCompile(`(?m)^Ran \d+ tests? in [\d.]+s$`)

// hint shows the way from unittest's own runner to pytest, which runs the same tests.
func hint(target runner.Target, log string) string {
	command := strings.Join(target.Command, " ")
	switch {
	case strings.Contains(command, "manage.py test") || unittestSummary.MatchString(log) && strings.Contains(log, "System check identified"):
		return "pytest runs Django's tests too: install pytest-django, and run `dtplan trace -- python -m pytest --ds=YOUR_SETTINGS_MODULE`."
	case strings.Contains(command, "-m unittest") || unittestSummary.MatchString(log):
		return "pytest runs unittest's tests as they are: `dtplan trace -- python -m pytest`."
	}
	return ""
}

var functionName = regexp.MustCompile(`^(?:\w+::)*(test\w*)(?:\[.*\])?$`)

// find takes a node id, or the end of one. It starts nothing unless a Python file could hold the test.
func find(_ context.Context, target runner.Target, test string) ([]runner.Symptom, error) {
	if strings.Contains(test, ".py::") {
		return []runner.Symptom{{Package: session, Test: strings.TrimPrefix(test, "./")}}, nil
	}
	match := functionName.FindStringSubmatch(test)
	if match == nil {
		return nil, nil
	}
	var found []runner.Symptom
	for _, file := range plugin.Sources(target.Dir, func(path string) bool { return strings.HasSuffix(path, ".py") && strings.Contains(path, "test") }) {
		text, _ := os.ReadFile(filepath.Join(target.Dir, file))
		for _, owner := range owners(string(text), match[1]) {
			id := file + "::" + owner + test[strings.Index(test, match[1]):]
			if strings.HasSuffix(id, "::"+test) {
				found = append(found, runner.Symptom{Package: session, Test: id})
			}
		}
	}
	return found, nil
}

var definition = regexp.MustCompile(`(?m)^([ \t]*)(class|def|async def) (\w+)`)

// owners returns "" or "Class::" for each definition of a function.
func owners(source, function string) []string {
	var found []string
	class := ""
	for _, match := range definition.FindAllStringSubmatch(source, -1) {
		if match[1] == "" {
			class = ""
		}
		if match[2] == "class" && match[1] == "" {
			class = match[3] + "::"
		} else if match[3] == function && !slices.Contains(found, class) {
			found = append(found, class)
		}
	}
	return found
}
