// Package skeleton turns a scenario into a test file in the project's own language and test framework.
package skeleton

import (
	"errors"

	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/analysis/internal/source"
)

// Request is one scenario to write a test for.
type Request struct {
	// Finding may lie outside any function, as in a migration. The test then goes beside the nearest source file.
	Finding finding.Finding
	Family  string
	// Base may be nil. With it, a test of mixed formats can spell out the old format.
	Base, Head *source.Tree
	// Plan is the path of the saved document, and Scenario an id such as S1.
	Plan, Scenario string
	// Claim is the promise at stake, or empty.
	Claim string
	// Taken holds the files of the plan's earlier skeletons.
	Taken []string
}

// Skeleton is a test file.
type Skeleton struct {
	// File is the path from the repository root. The head has no such file, unless this same scenario wrote it.
	File   string
	Source string
	// Run is the shell line that runs the test from the repository root.
	Run string
	// Holes says what the author must still supply. With none, the test runs as it is.
	Holes []string
	// Check holds the flags with which dtplan check judges the recorded history, or is empty if none is recorded.
	Check string
}

// ErrNoLanguage means that the repository has no code in a language for which tests can be written.
var ErrNoLanguage = errors.New("no source file in a supported language is near this change")

// Generate writes the test. After an error the scenario has no skeleton, and the error's text says why.
func Generate(Request) (Skeleton, error) {
	return Skeleton{}, ErrNoLanguage
}
