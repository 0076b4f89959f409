package golang

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang/code"
	"github.com/org/dtplan-action/internal/runner/golang/fix"
	"github.com/org/dtplan-action/internal/runner/golang/gocmd"
)

// suite is the tests of one package.
type suite struct {
	target runner.Target
	call   gocmd.Invocation
	pkg    gocmd.Listed
	// tool is the call with which binaries are built. Its GOROOT may be a link to the user's.
	tool  gocmd.Invocation
	goEnv struct{ GOROOT, GOVERSION, GOMODCACHE, GOFLAGS, GOMOD, GOWORK string }
	// own lists the repository's packages that go into the binary, and foreign those of other modules. names holds all
	// packages' names by import path.
	own, foreign []gocmd.Listed
	names        map[string]string
	importer     types.Importer
	// unhooked says why this toolchain's testing package could not be hooked.
	unhooked error
	binaries map[variant]binary
	runs     int
	// suiteTests lists the Go tests that run a Ginkgo suite.
	suiteTests []string
	// specs says that the tests are Ginkgo's, and specPlace where each is declared.
	specs     bool
	specPlace func(name string) report.Place
	// declared lists the binary's tests in their own order, and children the subtests seen beneath each test.
	declared []string
	children map[string][]string
	explored map[string]bool
	parallel map[string]bool
	lines    map[string][]string
}

func open(ctx context.Context, target runner.Target) (runner.Suite, error) {
	return openPackage(ctx, target, false)
}

func openPackage(ctx context.Context, target runner.Target, specs bool) (*suite, error) {
	call, pkg, err := locate(ctx, target)
	if err != nil {
		return nil, err
	}
	s := &suite{target: target, call: call, tool: call, pkg: pkg, specs: specs, names: map[string]string{}, binaries: map[variant]binary{},
		children: map[string][]string{}, explored: map[string]bool{}, parallel: map[string]bool{}, lines: map[string][]string{}}
	if err := errors.Join(s.findToolchain(ctx), s.findPackages(ctx)); err != nil {
		return nil, err
	}
	s.suiteTests = s.findSuiteTests()
	plain := variant{race: call.Race}
	if _, err = s.binary(ctx, plain); err != nil && ctx.Err() == nil {
		// The fault may be the overlay's, and must not be laid on the user's code.
		s.unhooked = fmt.Errorf("dtplan could not hook the testing package of %s (%s)", s.goEnv.GOVERSION, complaint(err))
		delete(s.binaries, plain)
		_, err = s.binary(ctx, plain)
	}
	if err != nil {
		return nil, s.buildError(err)
	}
	return s, nil
}

func (s *suite) findToolchain(ctx context.Context) error {
	output, err := s.call.GoCommand(ctx, "env", "-json", "GOROOT", "GOVERSION", "GOMODCACHE", "GOFLAGS", "GOMOD", "GOWORK")
	if err == nil {
		err = json.Unmarshal(output, &s.goEnv)
	}
	if err != nil {
		return fmt.Errorf("go env: %w", err)
	}
	s.goEnv.GOVERSION, _, _ = strings.Cut(strings.ReplaceAll(s.goEnv.GOVERSION, "-X:", " "), " ")
	// The go command refuses to overlay a toolchain that it has downloaded, unless it is reached by another path.
	if link := filepath.Join(s.target.Scratch, "goroot"); isInside(s.goEnv.GOROOT, s.goEnv.GOMODCACHE) && os.Symlink(s.goEnv.GOROOT, link) == nil {
		s.tool.Program, s.tool.Env = filepath.Join(link, "bin", "go"), append(slices.Clip(s.call.Env), "GOROOT="+link, "GOTOOLCHAIN=local")
		s.goEnv.GOROOT = link
	}
	return nil
}

func (s *suite) findPackages(ctx context.Context) error {
	packages, err := s.call.List(ctx, "-deps", "-test", s.pkg.ImportPath)
	s.importer = fix.NewImporter(packages)
	for _, p := range packages {
		importPath, _, _ := strings.Cut(p.ImportPath, " ")
		s.names[importPath] = p.Name
		foreign := isInside(p.Dir, s.goEnv.GOMODCACHE) || p.Module == nil && p.Dir != s.pkg.Dir || slices.Contains(strings.Split(s.relative(p.Dir), "/"), "vendor")
		if isInside(p.Dir, s.target.Root) && !foreign && !strings.HasSuffix(importPath, ".test") {
			s.own = append(s.own, p)
		} else if p.Module != nil && p.Module.Version != "" {
			s.foreign = append(s.foreign, p)
		}
	}
	return err
}

// ownFiles returns the repository's files that go into the binary, by their path from its root.
func (s *suite) ownFiles() []string {
	var files []string
	for _, p := range s.own {
		for _, name := range p.GoFiles {
			files = append(files, s.relative(filepath.Join(p.Dir, name)))
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// relative returns a path from the repository's root, with slashes.
func (s *suite) relative(path string) string {
	if relative, err := filepath.Rel(s.target.Root, path); err == nil && filepath.IsLocal(relative) {
		path = relative
	}
	return filepath.ToSlash(path)
}

// read returns a file of the repository, as patched.
func (s *suite) read(name string) ([]byte, error) {
	if text, patched := s.target.Patch[name]; patched {
		return text, nil
	}
	return os.ReadFile(filepath.Join(s.target.Root, name))
}

func (s *suite) Close() error { return nil }

// start runs the test binary as "go test" would.
func (s *suite) start(ctx context.Context, binary string, flags, env []string, limit time.Duration) (proc.Result, error) {
	args := slices.Concat(strings.Fields(s.call.Exec), []string{binary, "-test.paniconexit0"}, flags, s.call.Extra)
	env = slices.Concat(s.call.Env, env, []string{
		"TMPDIR=" + proc.Getenv(s.target.Env, "TMPDIR"),
		"PATH=" + filepath.Join(s.goEnv.GOROOT, "bin") + string(filepath.ListSeparator) + proc.Getenv(s.call.Env, "PATH"),
		// By default the race detector idles for a second before the process ends.
		"GORACE=atexit_sleep_ms=0 " + proc.Getenv(s.call.Env, "GORACE"),
	})
	return s.target.Run(ctx, proc.Command{Args: args, Dir: s.pkg.Dir, Env: env, Limit: limit})
}

// findSuiteTests returns the tests that run a suite of either major version of Ginkgo, by themselves or through helpers.
func (s *suite) findSuiteTests() []string {
	if s.names[code.GinkgoPath] == "" && s.names[strings.TrimSuffix(code.GinkgoPath, "/v2")] == "" {
		return nil
	}
	runsSuite := func(fn code.Function) bool {
		return code.Calls(fn, "RunSpecs") || code.Calls(fn, "RunSpecsWithDefaultAndCustomReporters") || code.Calls(fn, "RunSpecsWithCustomReporters")
	}
	var tests []string
	functions := code.FunctionsOf(s.parseAll(token.NewFileSet()))
	for _, fn := range functions {
		if code.IsTestFunction(fn) && slices.ContainsFunc(code.ReachedFrom(fn, functions), runsSuite) {
			tests = append(tests, fn.Name.Name)
		}
	}
	return tests
}

func (s *suite) Patches(_ context.Context, d runner.Diagnosis) ([]runner.Patch, string) {
	p := fix.Package{Root: s.target.Root, Tested: s.pkg, Own: s.own, Set: token.NewFileSet(), Names: s.names, Importer: s.importer, SpecPlace: s.specPlace}
	p.Sources = s.parseAll(p.Set)
	return fix.Patches(p, d)
}
