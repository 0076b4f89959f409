// Package golang traces the tests that "go test" runs. It compiles a package's test binary with an overlay that puts
// package hook into the standard library, and runs that binary directly. No file of the user's or of Go's is changed.
package golang

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/junit"
	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang/gocmd"
	"github.com/org/dtplan-action/internal/runner/golang/golog"
)

// Runner is go test, by itself or under gotestsum.
var Runner = runner.Runner{
	Name: "go test",
	Abilities: []runner.Ability{
		runner.CanOrder, runner.CanRepeat, runner.CanWatch, runner.CanReset, runner.CanRewind, runner.CanIterate, runner.CanSeed,
		runner.CanClock, runner.CanZone, runner.CanParallel, runner.CanJitter, runner.CanRace, runner.CanDelay, runner.CanPort,
		runner.CanNetwork, runner.CanHalt, runner.CanExempt, runner.CanHold, runner.CanForeign, runner.CanSelect,
	},
	Programs:   []string{"go", "ginkgo"},
	ReadLog:    golog.ReadTests,
	ReadJUnit:  func(cases []junit.Case) []runner.Symptom { return golog.WithParents(golog.ReadJUnit(cases)) },
	RanNothing: golog.RanNothing,
	Retried:    retried,
	Rerun:      rerun,
	Find:       find,
	Open:       open,
	Aim:        aim,
	Declared:   declared,
	Reaching:   reaching,
	Functions:  functions,
	Overlays:   true,
	Suspects:   func(s runner.Suite, tests []string) []string { return s.(*suite).suspects(tests) },
	Complaints: func(s runner.Suite, f runner.Failure) runner.Failure { return s.(*suite).complaints(f) },
	Env:        func(s runner.Suite) []string { return s.(*suite).call.Env },
}

func rerun(s runner.Symptom) string {
	pkg := cmp.Or(s.Package, "./...")
	if first, _, _ := strings.Cut(pkg, "/"); !strings.Contains(first, ".") || gocmd.IsDirectory(pkg) {
		// gotestsum gives the path from the module's root.
		pkg = "./..."
	}
	args := []string{"go", "test", pkg, "-count=1"}
	if s.Kind == runner.KindRace {
		args = append(args, "-race")
	}
	if s.Seed != "" {
		// The order is that of the whole package.
		args = append(args, "-shuffle="+s.Seed)
	} else if s.Test != "" {
		args = append(args, "-run", runPattern(s.Test))
	}
	return proc.Join(args)
}

// runPattern returns the value of -run that picks exactly these tests and subtests.
func runPattern(tests ...string) string {
	if len(tests) > 1 && !strings.Contains(strings.Join(tests, ""), "/") {
		return "^(" + strings.Join(tests, "|") + ")$"
	}
	var patterns []string
	for _, test := range tests {
		patterns = append(patterns, "^"+strings.ReplaceAll(regexp.QuoteMeta(test), "/", "$/^")+"$")
	}
	return strings.Join(patterns, "|")
}

// find takes "TestName", "TestName/subtest" or "path/to/pkg.TestName".
func find(ctx context.Context, target runner.Target, test string) ([]runner.Symptom, error) {
	within := ""
	if dot := strings.Index(test, ".Test"); dot > 0 && !golog.GoTestName.MatchString(test) {
		within, test = strings.TrimPrefix(test[:dot], "./"), test[dot+1:]
	}
	if _, err := proc.LookPath("go", target.Dir, target.Env); err != nil || !golog.GoTestName.MatchString(test) {
		return nil, nil
	}
	declared := regexp.MustCompile(`(?m)^func ` + regexp.QuoteMeta(golog.TopLevel(test)) + `\(`)
	calls := gocmd.Invocations(ctx, target)
	if len(calls) == 0 {
		calls = defaultInvocations(target)
	}
	var symptoms []runner.Symptom
	var fault error
	for _, call := range calls {
		packages, err := call.List(ctx, call.Packages...)
		fault = cmp.Or(fault, err)
		for _, p := range packages {
			known := slices.ContainsFunc(symptoms, func(s runner.Symptom) bool { return s.Package == p.ImportPath })
			if !known && (within == "" || p.IsNamed(within)) && p.HasTestFile(declared.Match) {
				symptoms = append(symptoms, runner.Symptom{Package: p.ImportPath, Test: strings.ReplaceAll(test, " ", "_")})
			}
		}
	}
	if len(symptoms) > 0 {
		return symptoms, nil
	}
	return nil, fault
}
