// Package runner is what the engines know of a test framework: conditions go in, results come out.
// Each framework lives in a subpackage and is listed in package all.
package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/org/dtplan-action/internal/experiment/scratch"
	"github.com/org/dtplan-action/internal/junit"
	"github.com/org/dtplan-action/internal/report"
)

// Runner is one test framework.
type Runner struct {
	Name string
	// Abilities lists the conditions that its suites can set. The report names the others as not tried.
	Abilities []Ability
	// SeededOrders says that its suites run tests only in the orders that some seed gives.
	SeededOrders bool
	// Programs are the names on PATH whose calls are recorded beneath a wrapped command.
	Programs []string
	// ReadLog finds this framework's failures in a cleaned log, and nothing in another's. It runs and reads nothing.
	ReadLog func(log string) []Symptom
	// ReadJUnit does the same for the cases of one JUnit report, passing ones included.
	ReadJUnit func(cases []junit.Case) []Symptom
	// RanNothing, if set, reports whether the output of a command that succeeded shows that it ran no test.
	RanNothing func(output string) bool
	// Retried, if set, is asked after a command that succeeded, with its cleaned output. It returns the tests that passed
	// only on a retry and that ReadLog does not mark as Passed, and a note if retries may have hidden more.
	Retried func(ctx context.Context, target Target, log string) (symptoms []Symptom, note string)
	// Hint, if set, says how to go on when the output of a failed command names no test, or returns "".
	Hint func(target Target, log string) string
	// Rerun returns a shell line that reruns the failed test, from the symptom alone.
	Rerun func(Symptom) string
	// Find looks for a test that the user named, and returns a symptom with no failure for each package that has it.
	// It returns nothing, and no error, if the name, command or repository is not this framework's.
	Find func(ctx context.Context, target Target, test string) ([]Symptom, error)
	// Open prepares target.Package. A *BuildError says that it does not compile or load.
	Open func(ctx context.Context, target Target) (Suite, error)
	// Aim, if set, returns the target that runs a test file, by its path from Root, if that is one of this framework's.
	Aim func(target Target, file string) (Target, bool)
	// Declared, if set, names the tests in a file's source. It is for a framework whose Aim takes more than the file.
	Declared func(source string) []string
	// Reaching, if set, returns the targets whose tests could run a source file, nearest first, and whether those are all.
	Reaching func(ctx context.Context, target Target, file string) (targets []Target, all bool)
	// Functions, if set, lists those of a source file of this framework's language that holds no tests. Its suites
	// then heed Conditions.Within and Conditions.Faults.
	Functions func(file string, source []byte) []Function
	// Overlays says that Open takes a Patch. Otherwise it gets a copy with the patch on disk.
	Overlays bool
	// ReproEnv, if set, returns what must be added to the environment for a repro line to stay within the copy.
	ReproEnv func(Suite) []string
	// Suspects, if set, picks from the tests of a suite that Open gave those whose code writes shared state. They are
	// tried first where the whole order takes long.
	Suspects func(suite Suite, tests []string) []string
	// Complaints, if set, drops from a recorded failure the places that the source shows to be mere logging.
	Complaints func(suite Suite, recorded Failure) Failure
	// Env, if set, returns a suite's environment with what a wrapper added to it, which a repro line leaves out.
	Env func(suite Suite) []string
}

// Target says which tests to open, and how CI ran them.
type Target struct {
	// Root is the repository's root, and Dir the directory in which Command runs. Both are absolute.
	Root, Dir string
	// Files is the scratch copy in which Find and Open get their target, and Origin the user's own Root. Every run of
	// tests ends with its Restore, as Run sees to.
	Files  *scratch.Copy
	Origin string
	// Copy returns the target in a scratch copy. Retried, which gets the user's own, calls it before it starts anything.
	Copy func(context.Context) (Target, error)
	// Changed says that the code in Root is not the user's, but patched or of another commit.
	Changed bool
	// RealHome has In leave $HOME alone. Nothing there is put back then.
	RealHome bool
	// Command is the user's test command, which may be empty or a wrapper such as "make test".
	Command []string
	// Calls are the calls of the runner's Programs that were recorded beneath Command, failed ones first.
	Calls []Call
	// Env is the whole environment for tests, without the GitHub token.
	Env []string
	// Package is the Symptom's.
	Package string
	// File, if set, is the one file whose tests the suite is to have, by its path from Root.
	File string
	// Scratch is an empty directory of this suite's own, which the engine removes.
	Scratch string
	// Patch holds new contents by path from Root, for a runner that Overlays.
	Patch map[string][]byte

	users *Target
}

// Suite is a set of tests that can run in one process. The engine makes one call at a time.
type Suite interface {
	// Tests lists CI's selection in the order that it runs under the seed, or unshuffled if that is empty or of no
	// use. The list holds test, the one being traced, under exactly that name, if it exists.
	Tests(ctx context.Context, test, seed string) ([]string, error)
	// Run starts one process under the conditions. A failing test is no error. Unsupported gives the error for a
	// condition that cannot be set here.
	Run(ctx context.Context, c Conditions) (Outcome, error)
	// Repro returns a shell line, for the repository root, that sets the conditions with the framework's own flags,
	// or "" if there is none. The engine runs it, and falls back on a dtplan command.
	Repro(ctx context.Context, c Conditions) string
	// Command returns the plain command that runs this suite and its directory, relative to Root, for that fallback.
	Command() (dir string, args []string)
	// Patches proposes fixes, best first. With none, blocker may say why.
	Patches(ctx context.Context, d Diagnosis) (patches []Patch, blocker string)
	Close() error
}

// Diagnosis is a proven cause, from which a patch is made.
type Diagnosis struct {
	Test string
	// Cause is one of report's Cause constants.
	Cause   string
	Failure Failure
	// Culprits are the polluters, the tests that a brittle one needs, or those that interfere in parallel.
	Culprits []string
	// State is what was shown to carry the failure.
	State []Change
	// Sites are the guilty iterations, draws, clock reads, sleep, deadline or listener. For an interleaving they are
	// the SiteRead, if the test only looks too early, and then the SiteWork that was held or the SiteSelect.
	Sites []Site
	// Failing forces the failure. Passing differs from it in one condition.
	Failing, Passing Conditions
}

// Patch is a candidate fix.
type Patch struct {
	// Summary says what it does, as in "restore `log.level` in `t.Cleanup`".
	Summary string
	// Files holds the whole new contents, by path from the repository root.
	Files map[string][]byte
	// OtherPolluters are the tests besides the culprits after which the traced one was seen to fail. The patch must hold
	// after each.
	OtherPolluters []string
}

// BuildError says that the tests do not compile or load.
type BuildError struct {
	Message string
	Place   report.Place
	// Output is all that the compiler said, where that is more than Message.
	Output string
}

func (e *BuildError) Error() string { return e.Message }

// ErrNoSuchOrder is what Run returns for an order that no seed gives. Other orders may still be asked for.
var ErrNoSuchOrder = errors.New("no seed runs the tests in that order")

// Unsupported returns the error for a condition that cannot be set here. The report quotes its text.
func Unsupported(format string, args ...any) error {
	return unsupported(fmt.Sprintf(format, args...))
}

type unsupported string

func (u unsupported) Error() string      { return string(u) }
func (unsupported) Is(target error) bool { return target == errors.ErrUnsupported }
