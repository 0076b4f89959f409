package cargo

import (
	"context"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/plugin"
	"github.com/org/dtplan-action/internal/runner/wrapper"
)

// call is how CI ran the tests, in the terms of cargo test.
type call struct {
	// program is cargo with any toolchain. args are the options that choose and build targets, and nil if the command
	// is not known.
	program, args []string
	// filters choose tests, and options are libtest's others.
	filters, options []string
	dir              string
	env              []string
	// serial says that tests never overlapped in one process.
	serial bool
}

// The options of cargo test that bear on what is built, with whether each takes a value.
var building = map[string]bool{
	"-p": true, "--package": true, "--exclude": true, "--features": true, "-F": true, "--test": true, "--bin": true, "--example": true,
	"--bench": true, "--target": true, "--manifest-path": true, "--config": true, "-Z": true, "--profile": true,
	"--workspace": false, "--all": false, "--all-features": false, "--no-default-features": false, "--lib": false, "--bins": false,
	"--tests": false, "--examples": false, "--benches": false, "--all-targets": false, "--release": false, "-r": false,
	"--locked": false, "--frozen": false, "--offline": false,
}

// Other options of cargo, libtest and nextest that take a value, which must not be taken for a filter.
var otherValued = map[string]bool{
	"-j": true, "--jobs": true, "--color": true, "--message-format": true, "--format": true, "--test-threads": true, "--shuffle-seed": true,
	"--logfile": true, "-E": true, "--retries": true, "-P": true, "--partition": true, "--status-level": true, "--failure-output": true,
}

// findCall prefers what was recorded beneath a wrapper, since that holds the flags that the wrapper adds.
func findCall(ctx context.Context, target runner.Target) call {
	for _, recorded := range slices.Concat(target.Calls, wrapper.Read(ctx, target)) {
		// The copy has a target folder of its own.
		recorded.Args = plugin.Without(wrapper.Known(recorded.Args), map[string]bool{"--target-dir": true})
		recorded.Env = append(slices.Clip(recorded.Env), "CARGO_TARGET_DIR="+proc.Getenv(target.Env, "CARGO_TARGET_DIR"))
		if c, ok := parse(recorded); ok {
			return c
		}
	}
	return call{program: []string{"cargo"}, dir: target.Dir, env: target.Env, serial: proc.Getenv(target.Env, "RUST_TEST_THREADS") == "1"}
}

func parse(recorded runner.Call) (call, bool) {
	words := recorded.Args
	at := slices.IndexFunc(words, func(word string) bool { return word == "test" || word == "t" || word == "nextest" })
	if at < 1 || plugin.Name(words[0]) != "cargo" {
		return call{}, false
	}
	c := call{program: words[:at:at], args: []string{}, dir: recorded.Dir, env: recorded.Env, serial: proc.Getenv(recorded.Env, "RUST_TEST_THREADS") == "1"}
	rest := words[at+1:]
	if words[at] == "nextest" {
		// Its --profile is one of its own.
		c.serial, rest = true, plugin.Without(rest[min(1, len(rest)):], map[string]bool{"--profile": true})
	}
	ours := true
	for i := 0; i < len(rest); i++ {
		name, value, joined := strings.Cut(rest[i], "=")
		valued, builds := building[name]
		option := rest[i : i+1]
		if (valued || otherValued[name] || name == "--skip") && !joined && i+1 < len(rest) {
			option, value, i = rest[i:i+2], rest[i+1], i+1
		}
		switch {
		case name == "--":
			ours = false
		case builds && ours:
			c.args = append(c.args, option...)
		case name == "--test-threads":
			c.serial = c.serial || value == "1"
		case name == "--ignored" || name == "--include-ignored":
			c.options = append(c.options, name)
		case name == "--skip" || name == "--exact" || !strings.HasPrefix(name, "-"):
			c.filters = append(c.filters, option...)
		}
	}
	return c, true
}

var selecting = []string{"--lib", "--bin", "--bins", "--test", "--tests", "--example", "--examples", "--bench", "--benches", "--all-targets"}

// targets returns the arguments for every test binary that CI built. Doc tests have none.
func (c call) targets() []string {
	args := slices.Clone(c.args)
	if c.args == nil {
		args = []string{"--workspace"}
	}
	if !slices.ContainsFunc(args, func(arg string) bool { name, _, _ := strings.Cut(arg, "="); return slices.Contains(selecting, name) }) {
		args = append(args, "--tests")
	}
	return args
}
