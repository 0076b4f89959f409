package script

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/junit"
	"github.com/org/dtplan-action/internal/runner"
)

// The names that the two reporters give a report, unless told otherwise.
const jestReport, vitestReport = "jest tests", "vitest tests"

const suiteFailed = "Test suite failed to run"

func fromCase(c junit.Case, file, test string, frame *regexp.Regexp) runner.Symptom {
	s := failed(file, test)
	// A report holds no seed, so the order may have been any.
	s.Shuffled, s.Passed, s.Time = true, c.Flaky, c.Time
	for line := range strings.Lines(c.Text) {
		if !strings.Contains(line, "● "+suiteFailed) {
			explain(&s, strings.TrimRight(line, " \r\n"), frame)
		}
	}
	s.Message = cmp.Or(s.Message, c.Message)
	return s
}

func readVitestJUnit(cases []junit.Case) []runner.Symptom {
	var symptoms []runner.Symptom
	for _, c := range cases {
		if !c.Failed || !isSourceFile(c.Class) || c.Report == jestReport {
			continue
		}
		s := fromCase(c, c.Class, c.Class+" > "+c.Name, vitestFrame)
		if c.Name == c.Class {
			s.Test, s.Kind = "", runner.KindBuild
		}
		symptoms = append(symptoms, s)
	}
	return symptoms
}

// readJestJUnit reads what jest-junit writes, whose templates can put the file and the titles in any attribute.
func readJestJUnit(cases []junit.Case) []runner.Symptom {
	var symptoms []runner.Symptom
	for _, c := range cases {
		if !c.Failed || c.Report == vitestReport {
			continue
		}
		inStack, labels := fileInStack(c.Text), []string{c.File, c.Class, c.Suite}
		unloadable := strings.Contains(c.Class+c.Name, suiteFailed)
		if unloadable {
			labels = append(labels, strings.TrimSpace(strings.TrimPrefix(c.Name, suiteFailed)))
		}
		// A label may hold only the file's base name, and the stack the path of another machine.
		file := inStack
		if i := slices.IndexFunc(labels, isSourceFile); i >= 0 {
			file = labels[i]
		}
		switch {
		case file == "" || isSourceFile(c.Class) && c.Report != jestReport && inStack == "":
		case unloadable:
			s := fromCase(c, file, "", jestFrame)
			s.Kind = runner.KindBuild
			symptoms = append(symptoms, s)
		default:
			symptoms = append(symptoms, fromCase(c, file, jestTitle(c), jestFrame))
		}
	}
	return symptoms
}

// fileInStack returns the outermost test file of a stack in jest's form.
func fileInStack(text string) (file string) {
	for line := range strings.Lines(text) {
		if match := jestFrame.FindStringSubmatch(strings.TrimRight(line, " \r\n")); match != nil &&
			testFile.MatchString(match[1]) && !strings.Contains(match[1], "node_modules") {
			file = match[1]
		}
	}
	return file
}

// jestTitle joins a case's titles with spaces, as -t matches them.
func jestTitle(c junit.Case) string {
	flat := func(titles string) string { return strings.TrimSpace(strings.ReplaceAll(titles, " › ", " ")) }
	class, name := flat(c.Class), flat(c.Name)
	if class == "" || isSourceFile(class) || strings.HasPrefix(name+" ", class+" ") {
		return name
	}
	if strings.HasSuffix(class, " "+name) {
		return class
	}
	return class + " " + name
}
