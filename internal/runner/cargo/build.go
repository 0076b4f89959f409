package cargo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/plugin"
)

// The harness needs an unstable attribute. Only the test crates are allowed it, so dependencies are not rebuilt. The
// script's own path goes into cargo's hash, which keeps these binaries apart from the user's. Line tables place the
// writes to state, and the coverage pass calls the harness from every function, where it can pause a thread.
const compilerWrapper = `#!/bin/sh
for word; do
	[ "$word" = --test ] && [ -f %[1]s ] && RUSTC_BOOTSTRAP=1 exec "$@" --extern dtplan_harness=%[1]s --cap-lints=allow \
		'-Zcrate-attr=feature(custom_test_frameworks)' '-Zcrate-attr=test_runner(dtplan_harness::run)' -Cdebuginfo=1 -Cstrip=none \
		-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=1 -Cllvm-args=-sanitizer-coverage-trace-pc
done
exec "$@"
`

// cargo starts this in place of each test binary, and so shows the directory and environment that it gives them.
const binaryRecorder = `#!/bin/sh
printf '%%s\0' "$(pwd -P)" "$1" >%[1]s/$$
env -0 >>%[1]s/$$
`

// binary is a built test target.
type binary struct {
	path, dir string
	env       []string
}

func (b binary) name() string {
	name := filepath.Base(b.path)
	return name[:max(0, strings.LastIndexByte(name, '-'))]
}

// list returns the tests that the arguments select.
func (b binary) list(ctx context.Context, args []string) ([]string, error) {
	ran, err := proc.Run(ctx, proc.Command{Args: append([]string{b.path, "--list", "--format=terse"}, args...), Dir: b.dir, Env: b.env})
	var tests []string
	for line := range strings.Lines(string(ran.Output)) {
		if test, ok := strings.CutSuffix(line, ": test\n"); ok {
			tests = append(tests, test)
		}
	}
	return tests, err
}

// build compiles the tests with the harness or, if this toolchain or crate will not have it, without.
func (s *suite) build(ctx context.Context) error {
	if runtime.GOOS == "windows" {
		return errors.New("tracing Rust tests needs a POSIX shell, which Windows lacks")
	}
	plugins, err := plugin.Extract(embedded, s.target.Scratch)
	if err != nil {
		return err
	}
	library := filepath.Join(plugins, "libdtplan_harness.rlib")
	rustc := append([]string{cmp.Or(proc.Getenv(s.call.env, "RUSTC"), "rustc")}, slices.DeleteFunc(slices.Clone(s.call.program), func(word string) bool { return !strings.HasPrefix(word, "+") })...)
	compiled, err := proc.Run(ctx, proc.Command{Dir: s.call.dir, Env: append(slices.Clone(s.call.env), "RUSTC_BOOTSTRAP=1"), Args: append(rustc,
		"--edition=2021", "--crate-type=rlib", "--crate-name=dtplan_harness", "-Ccodegen-units=1", "--cap-lints=allow", "-o", library, filepath.Join(plugins, "harness.rs"))})
	if err != nil {
		return err
	}
	s.harnessed = compiled.Status == 0
	if err = s.compile(ctx, library); s.harnessed && errors.As(err, new(*runner.BuildError)) {
		s.harnessed = false
		err = errors.Join(os.Remove(library), s.compile(ctx, library))
	}
	return err
}

func (s *suite) compile(ctx context.Context, library string) error {
	dir, err := os.MkdirTemp(s.target.Scratch, "build")
	if err != nil {
		return err
	}
	wrapper, recorder, notes := filepath.Join(dir, "rustc"), filepath.Join(dir, "record"), filepath.Join(dir, "notes")
	if err := errors.Join(os.Mkdir(notes, 0o700), proc.WriteScript(wrapper, fmt.Sprintf(compilerWrapper, proc.Quote(library))),
		proc.WriteScript(recorder, fmt.Sprintf(binaryRecorder, proc.Quote(notes)))); err != nil {
		return err
	}
	env := append(slices.Clone(s.call.env), "RUSTC_WORKSPACE_WRAPPER="+wrapper, "CARGO_INCREMENTAL=0", "CARGO_TERM_COLOR=never")
	args := slices.Concat(s.call.program, []string{"test", "--config", `target."cfg(all())".runner=[` + strconv.Quote(recorder) + "]"}, s.call.targets())
	ran, err := proc.Run(ctx, proc.Command{Args: args, Dir: s.call.dir, Env: env})
	if err != nil {
		return err
	}
	for _, symptom := range readBuild(string(ran.Output)) {
		return &runner.BuildError{Message: symptom.Message, Place: s.located(symptom.Failure, s.call.dir), Output: string(ran.Output)}
	}
	entries, _ := os.ReadDir(notes)
	for _, entry := range entries {
		data, _ := os.ReadFile(filepath.Join(notes, entry.Name()))
		if fields := strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00"); len(fields) > 2 {
			// A test that runs cargo in turn must get the plain compiler.
			env := append(fields[2:], "RUSTC_WORKSPACE_WRAPPER="+proc.Getenv(s.call.env, "RUSTC_WORKSPACE_WRAPPER"))
			s.binaries = append(s.binaries, binary{fields[1], fields[0], env})
		}
	}
	if len(s.binaries) == 0 {
		return fmt.Errorf("cargo built no test binary: %s", plugin.Tail(string(ran.Output)))
	}
	// A build script may write beside the sources.
	return s.target.Files.Keep()
}
