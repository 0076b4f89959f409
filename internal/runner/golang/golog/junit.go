package golog

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/org/dtplan-action/internal/junit"
	"github.com/org/dtplan-action/internal/runner"
)

var goPackageClass = regexp.MustCompile(`^[\w.~-]+(?:/[\w.~+-]+)*$`)

// ReadJUnit reads the reports of gotestsum and go-junit-report.
func ReadJUnit(cases []junit.Case) []runner.Symptom {
	passed := map[[2]string]bool{}
	for _, c := range cases {
		passed[[2]string{c.Suite, c.Name}] = passed[[2]string{c.Suite, c.Name}] || !c.Failed && !c.Skipped
	}
	var symptoms []runner.Symptom
	for _, c := range cases {
		unbuilt := c.Name == "[build failed]" || strings.Contains(c.Text, " [build failed]")
		isGo := c.Properties["go.version"] != "" || strings.HasSuffix(c.Suite, c.Class) && (GoTestName.MatchString(c.Name) || unbuilt)
		if !c.Failed || !isGo || !goPackageClass.MatchString(cmp.Or(c.Suite, c.Class)) {
			continue
		}
		s := runner.Symptom{Package: cmp.Or(c.Suite, c.Class), Test: c.Name, Passed: c.Flaky || passed[[2]string{c.Suite, c.Name}]}
		if unbuilt {
			s.Test, s.Failure = "", compilerFailure(s.Package, c.Text)
		} else {
			s.Test, s.Failure = junitFailure(c)
		}
		symptoms = append(symptoms, s)
	}
	return innermost(symptoms)
}

func compilerFailure(pkg, text string) runner.Failure {
	r := &logReader{errors: map[string]*runner.Failure{}, compiling: pkg}
	for line := range strings.Lines(text) {
		r.readCompiler(strings.TrimRight(line, "\r\n"))
	}
	return *cmp.Or(r.lastError, &runner.Failure{Kind: runner.KindBuild, Message: unknownError})
}

func junitFailure(c junit.Case) (test string, failure runner.Failure) {
	t := NewTranscript()
	if c.Name != "TestMain" && !strings.Contains(c.Text, "=== RUN") {
		t.Read("--- FAIL: " + c.Name + " (0.00s)")
	}
	for line := range strings.Lines(c.Text) {
		if line = strings.TrimRight(line, "\r\n"); !packageEnd.MatchString(line) {
			t.Read(line)
		}
	}
	t.Finish(true)
	for _, s := range t.symptoms("") {
		if s.Test == c.Name || c.Name == "TestMain" {
			return s.Test, s.Failure
		}
	}
	return c.Name, runner.Failure{Kind: runner.KindFailure}
}
