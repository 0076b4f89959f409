package golog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// mostOrders bounds the failures of one package for which the order is kept, which keeps a log's cost linear.
const mostOrders = 200

// innermost drops each test that failed because a subtest did. A panic is printed beneath the top-level test.
func innermost(symptoms []runner.Symptom) []runner.Symptom {
	beneath := map[[2]string]int{}
	for i, s := range symptoms {
		for _, name := range possibleParents(s.Test) {
			if earlier, known := beneath[[2]string{s.Package, name}]; !known || !strings.HasPrefix(symptoms[earlier].Test, s.Test+"/") {
				beneath[[2]string{s.Package, name}] = i
			}
		}
	}
	for _, s := range symptoms {
		if i, isParent := beneath[[2]string{s.Package, s.Test}]; isParent && s.Kind == runner.KindPanic {
			symptoms[i].Failure = s.Failure
		}
	}
	return slices.DeleteFunc(symptoms, func(s runner.Symptom) bool {
		_, isParent := beneath[[2]string{s.Package, s.Test}]
		return isParent
	})
}

// symptoms returns each innermost failed test once.
func (t *Transcript) symptoms(pkg string) []runner.Symptom {
	passed, seen := map[string]bool{}, map[string]bool{}
	for _, run := range t.Runs {
		passed[run.Name] = passed[run.Name] || run.Status == runner.Passed
	}
	base := runner.Symptom{Package: pkg, Seed: t.seed, Shuffled: t.seed != "", Took: t.took}
	var symptoms []runner.Symptom
	explained := false
	for _, run := range t.Runs {
		if run.Status != runner.Failed || run.FirstFailed() != run && run.Fatal.Kind == "" || seen[run.Name] || !GoTestName.MatchString(run.Name) {
			continue
		}
		s := base
		if l := t.suiteOf(run); l != nil && !l.outside && run.Race == nil {
			continue
		} else if l != nil {
			s.Package = cmp.Or(pkg, l.dir)
		}
		s.Test, s.Failure, s.Passed = run.Name, run.Failure(func(report.Place) bool { return false }), passed[run.Name]
		if run.Announced && len(symptoms) < mostOrders {
			s.Before, s.Ordered = t.before(run), true
		}
		symptoms, seen[run.Name], explained = append(symptoms, s), true, explained || run.Fatal.Kind != ""
	}
	if t.Outside.Kind != "" && !explained {
		base.Failure = t.Outside
		symptoms = append(symptoms, base)
	}
	if len(symptoms) == 0 {
		symptoms = t.untoldSuites(pkg)
	}
	return append(symptoms, t.specs(pkg)...)
}

// before lists the top-level tests that had ended when a test began, and then its earlier siblings at each level.
func (t *Transcript) before(run *TestRun) []string {
	if run.Parent == nil {
		return slices.Clip(t.ended[:run.after])
	}
	names := t.before(run.Parent)
	for _, sibling := range run.Parent.children {
		if sibling == run && !run.Parallel {
			break
		}
		if !sibling.Parallel {
			names = append(names, sibling.Name)
		}
	}
	return names
}

func ReadTests(log string) []runner.Symptom {
	return WithParents(slices.DeleteFunc(readLog(log), isSpec))
}

func WithParents(symptoms []runner.Symptom) []runner.Symptom {
	for i, s := range symptoms {
		if top := TopLevel(s.Test); top != s.Test {
			symptoms[i].Within = top
		}
	}
	return symptoms
}
