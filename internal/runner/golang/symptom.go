package golang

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
func (t *transcript) symptoms(pkg string) []runner.Symptom {
	passed, seen := map[string]bool{}, map[string]bool{}
	for _, run := range t.runs {
		passed[run.name] = passed[run.name] || run.status == runner.Passed
	}
	base := runner.Symptom{Package: pkg, Seed: t.seed, Shuffled: t.seed != "", Took: t.took}
	var symptoms []runner.Symptom
	explained := false
	for _, run := range t.runs {
		if run.status != runner.Failed || run.firstFailed() != run && run.fatal.Kind == "" || seen[run.name] || !goTestName.MatchString(run.name) {
			continue
		}
		s := base
		if l := t.suiteOf(run); l != nil && !l.outside && run.race == nil {
			continue
		} else if l != nil {
			s.Package = cmp.Or(pkg, l.dir)
		}
		s.Test, s.Failure, s.Passed = run.name, run.failure(func(report.Place) bool { return false }), passed[run.name]
		if run.announced && len(symptoms) < mostOrders {
			s.Before, s.Ordered = t.before(run), true
		}
		symptoms, seen[run.name], explained = append(symptoms, s), true, explained || run.fatal.Kind != ""
	}
	if t.outside.Kind != "" && !explained {
		base.Failure = t.outside
		symptoms = append(symptoms, base)
	}
	if len(symptoms) == 0 {
		symptoms = t.untoldSuites(pkg)
	}
	return append(symptoms, t.specs(pkg)...)
}

// before lists the top-level tests that had ended when a test began, and then its earlier siblings at each level.
func (t *transcript) before(run *testRun) []string {
	if run.parent == nil {
		return slices.Clip(t.ended[:run.after])
	}
	names := t.before(run.parent)
	for _, sibling := range run.parent.children {
		if sibling == run && !run.parallel {
			break
		}
		if !sibling.parallel {
			names = append(names, sibling.name)
		}
	}
	return names
}
