// Package script traces JavaScript and TypeScript tests under jest and vitest, which share one plugin.
// A package is a test file.
package script

import (
	"embed"
	"regexp"
	"strings"

	"github.com/org/dtplan-action/internal/junit"
	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/runner"
)

//go:embed plugin/*.cjs
var embedded embed.FS

// framework is what differs between the two.
type framework struct {
	name string
	// entry is its program, from node_modules.
	entry string
	// separator joins the parts of a test's name. Under vitest the first part is the file; under jest it is so only
	// for the tests of another file than the package.
	separator string
	namesFile bool
	// mocks is the object that controls mocks and timers, and module exports it and the hooks.
	mocks, module string
	// shuffle and seed are its options for a shuffled order, and disturbing those that a repro line leaves out.
	shuffle    []string
	seed       string
	disturbing map[string]bool

	readLog   func(string) []runner.Symptom
	readJUnit func([]junit.Case) []runner.Symptom
	// readRetries finds the tests of a green log that passed on a retry.
	readRetries func(string) []runner.Symptom
}

var jest = &framework{
	name: "jest", entry: "jest/bin/jest.js", separator: " › ", mocks: "jest", module: "@jest/globals",
	shuffle: []string{"--randomize"}, seed: "--seed=",
	disturbing: map[string]bool{"--randomize": false, "--seed": true, "--coverage": false, "--json": false, "--outputFile": true,
		"--reporters": true, "--shard": true, "-t": true, "--testNamePattern": true, "--bail": false, "--watch": false, "--watchAll": false},
	readLog: byTask(readJestLog), readJUnit: readJestJUnit, readRetries: readJestRetries,
}

var vitest = &framework{
	name: "vitest", entry: "vitest/vitest.mjs", separator: " > ", namesFile: true, mocks: "vi", module: "vitest",
	shuffle: []string{"--sequence.shuffle.tests"}, seed: "--sequence.seed=",
	disturbing: map[string]bool{"--sequence.shuffle": false, "--sequence.shuffle.tests": false, "--sequence.shuffle.files": false,
		"--sequence.seed": true, "--coverage": false, "--reporter": true, "--outputFile": true, "--outputFile.junit": true, "--shard": true,
		"-t": true, "--testNamePattern": true, "--bail": true, "--retry": true, "run": false, "--run": false, "watch": false, "dev": false},
	readLog: byTask(readVitestLog), readJUnit: readVitestJUnit, readRetries: readVitestRetries,
}

// The runners.
var (
	Jest   = jest.runner()
	Vitest = vitest.runner()
)

func (f *framework) runner() runner.Runner {
	return runner.Runner{
		Name: f.name,
		Abilities: []runner.Ability{runner.CanOrder, runner.CanRepeat, runner.CanWatch, runner.CanReset, runner.CanRewind, runner.CanSeed,
			runner.CanClock, runner.CanZone, runner.CanExempt, runner.CanHalt, runner.CanDelay, runner.CanHold, runner.CanPort, runner.CanNetwork},
		ReadLog: f.readLog, ReadJUnit: f.readJUnit, RanNothing: ranNothing, Rerun: f.rerun, Find: f.find, Open: f.open,
		Retried: f.retried, Hint: unsupported, Aim: f.aim, Reaching: f.reaching,
	}
}

func (f *framework) program() []string {
	if f.namesFile {
		return []string{"npx", f.name, "run"}
	}
	return []string{"npx", f.name}
}

func (f *framework) rerun(s runner.Symptom) string {
	args := append(f.program(), s.Package)
	switch {
	case s.Seed != "":
		args = append(append(args, f.shuffle...), f.seed+s.Seed)
	case s.Test != "":
		args = append(args, "-t", f.pattern(s.Package, s.Test))
	}
	return proc.Join(args)
}

const sourceFile = `\S+\.[cm]?[jt]sx?`

var isSourceFile = regexp.MustCompile(`^` + sourceFile + `$`).MatchString

// split returns the file of a test, and the titles within it. home is the package.
func (f *framework) split(home, test string) (file string, titles []string) {
	parts := strings.Split(test, f.separator)
	if len(parts) > 1 && (f.namesFile || testFile.MatchString(parts[0]) && isSourceFile(parts[0])) {
		return parts[0], parts[1:]
	}
	return home, parts
}

// pattern returns the value of -t that selects exactly these tests. Both frameworks join titles with spaces for it.
func (f *framework) pattern(home string, tests ...string) string {
	var names []string
	for _, test := range tests {
		_, titles := f.split(home, test)
		names = append(names, regexp.QuoteMeta(strings.Join(titles, " ")))
	}
	// Before version 3, vitest begins a name with a space.
	start := "^"
	if f.namesFile {
		start = "^ ?"
	}
	if len(names) == 1 {
		return start + names[0] + "$"
	}
	return start + "(" + strings.Join(names, "|") + ")$"
}
