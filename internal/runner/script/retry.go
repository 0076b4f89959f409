package script

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/plugin"
)

var (
	jestRetry     = regexp.MustCompile(`^ ?LOGGING RETRY ERRORS +(.+)$`)
	vitestRetry   = regexp.MustCompile(`(?m)^ +✓ (?:\S+ +)??(` + sourceFile + `)( > .*?)(?: +\d+ms)? \(retry x\d+\)`)
	vitestVerbose = regexp.MustCompile(`(?m)^ +✓ (?:\S+ +)??` + sourceFile + ` > `)

	jestSummary   = regexp.MustCompile(`(?m)^Test Suites: `)
	vitestSummary = regexp.MustCompile(`(?m)^ Test Files  `)
	retryOption   = regexp.MustCompile(`--retry(?:\.count)?[= ]+[1-9]`)
	retrySetting  = regexp.MustCompile(`\bretry: *(?:[1-9]|process\.env|isCI)`)
	quietRetries  = regexp.MustCompile(`\bjest\.retryTimes\([^,\n]+\)`)
	settingsFile  = regexp.MustCompile(`(?i)(?:setup|config)[^/]*\.[cm]?[jt]s$`)
)

// retried returns the tests that passed on a retry, or a note if retries are on and the output would not show one.
func (f *framework) retried(_ context.Context, target runner.Target, log string) ([]runner.Symptom, string) {
	if symptoms := once(f.readRetries(log)); len(symptoms) > 0 {
		return symptoms, ""
	}
	switch {
	case f == jest && jestSummary.MatchString(log) && sourcesHave(target.Dir, quietRetries, true):
		return nil, "`jest.retryTimes` is on, and may have hidden failures. Give it `{ logErrorsBeforeRetry: true }` to have them traced."
	case f == vitest && vitestSummary.MatchString(log) && !vitestVerbose.MatchString(log) &&
		(retryOption.MatchString(strings.Join(target.Command, " ")+"\n"+log) || sourcesHave(target.Dir, retrySetting, false)):
		return nil, "vitest's retries are on, and may have hidden failures. Add `--reporter=verbose` to have them traced."
	}
	return nil, ""
}

// sourcesHave searches the set-up and configuration files and, if asked, the tests.
func sourcesHave(dir string, pattern *regexp.Regexp, tests bool) bool {
	files := plugin.Sources(dir, func(path string) bool { return settingsFile.MatchString(path) || tests && testFile.MatchString(path) })
	return slices.ContainsFunc(files, func(file string) bool {
		text, _ := os.ReadFile(filepath.Join(dir, file))
		return pattern.Match(text)
	})
}

// readJestRetries reads the errors that jest logs before it names their file.
func readJestRetries(log string) []runner.Symptom {
	var symptoms []runner.Symptom
	type retry struct {
		test  string
		lines []string
	}
	var pending []retry
	for line := range strings.Lines(log) {
		line = strings.TrimRight(line, " \n")
		if match := jestRetry.FindStringSubmatch(line); match != nil {
			pending = append(pending, retry{test: match[1]})
		} else if match := jestFile.FindStringSubmatch(line); match != nil {
			for _, r := range pending {
				s := failed(match[2], r.test)
				for _, line := range r.lines {
					explain(&s, line, jestFrame)
				}
				symptoms = append(symptoms, s)
			}
			pending = nil
		} else if last := len(pending) - 1; last >= 0 && !strings.HasPrefix(strings.TrimSpace(line), "RETRY ") {
			pending[last].lines = append(pending[last].lines, line)
		}
	}
	return symptoms
}

// readVitestRetries reads the verbose reporter's lines, which do not say how the first try failed.
func readVitestRetries(log string) []runner.Symptom {
	var symptoms []runner.Symptom
	for _, match := range vitestRetry.FindAllStringSubmatch(log, -1) {
		symptoms = append(symptoms, failed(match[1], match[1]+match[2]))
	}
	return symptoms
}
