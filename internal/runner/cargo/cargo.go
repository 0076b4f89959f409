// Package cargo traces Rust tests that cargo test or nextest runs. A package is a test target, by its crate's name.
package cargo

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

//go:embed plugin/*.rs
var embedded embed.FS

// anyTarget is the package of a test whose target is not known.
const anyTarget = "."

// Runner is cargo test.
var Runner = runner.Runner{
	Name: "cargo",
	Abilities: []runner.Ability{runner.CanOrder, runner.CanRepeat, runner.CanWatch, runner.CanReset, runner.CanRewind,
		runner.CanIterate, runner.CanClock, runner.CanZone, runner.CanParallel, runner.CanJitter},
	Programs:   []string{"cargo"},
	ReadLog:    readLog,
	ReadJUnit:  readJUnit,
	RanNothing: ranNothing,
	Rerun:      rerun,
	Find:       find,
	Aim:        aim,
	Reaching:   reaching,
	Open:       open,
}

func rerun(s runner.Symptom) string {
	switch {
	case s.Test == "":
		return "cargo test --no-run"
	case isDocTest(s.Test):
		return "cargo test --doc"
	case s.Seed != "":
		return "RUSTC_BOOTSTRAP=1 cargo test -- -Zunstable-options --shuffle-seed=" + proc.Quote(s.Seed)
	}
	return proc.Join([]string{"cargo", "test", "--", "--exact", s.Test})
}

func isDocTest(test string) bool { return strings.Contains(test, " (line ") }

var testPath = regexp.MustCompile(`^(?:\w+::)*(\w+)$`)

// find takes a test's path, or the end of it. It builds nothing unless a Rust file defines such a function.
func find(ctx context.Context, target runner.Target, test string) ([]runner.Symptom, error) {
	match := testPath.FindStringSubmatch(test)
	if match == nil || len(defining(target.Dir, "fn "+match[1]+"(")) == 0 || !plugin.Exists(filepath.Join(target.Dir, "Cargo.toml")) && findCall(ctx, target).args == nil {
		return nil, nil
	}
	target.Package = anyTarget
	s, err := newSuite(ctx, target)
	if err != nil {
		return nil, err
	}
	var found []runner.Symptom
	for _, b := range s.binaries {
		names, err := b.list(ctx, nil)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if strings.HasSuffix("::"+name, "::"+test) && !slices.ContainsFunc(found, func(f runner.Symptom) bool { return f.Test == name && f.Package == b.name() }) {
				found = append(found, runner.Symptom{Package: b.name(), Test: name})
			}
		}
	}
	return found, s.Close()
}

// defining lists the Rust files under dir that hold some text.
func defining(dir, text string) []string {
	return plugin.Sources(dir, func(path string) bool {
		if !strings.HasSuffix(path, ".rs") {
			return false
		}
		source, _ := os.ReadFile(filepath.Join(dir, path))
		return strings.Contains(string(source), text)
	})
}
