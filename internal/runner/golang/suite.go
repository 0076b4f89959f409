package golang

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/runner"
)

// suite is the tests of one package.
type suite struct {
	target runner.Target
	call   invocation
	pkg    listed
	// tool is the call with which binaries are built. Its GOROOT may be a link to the user's.
	tool  invocation
	goEnv struct{ GOROOT, GOVERSION, GOMODCACHE, GOFLAGS string }
	// own lists the repository's packages that go into the binary, and names all packages' names by import path.
	own      []listed
	names    map[string]string
	importer *sourceImporter
	// unhooked says why this toolchain's testing package could not be hooked.
	unhooked error
	binaries map[variant]binary
	// declared lists the binary's tests in their own order, and children the subtests seen beneath each test.
	declared []string
	children map[string][]string
	explored map[string]bool
	parallel map[string]bool
	lines    map[string][]string
	// existing holds what lay beneath the package's directory before any run. A directory that was read is true.
	existing map[string]bool
	litter   map[string]bool
}

func open(ctx context.Context, target runner.Target) (runner.Suite, error) {
	call, pkg, err := locate(ctx, target)
	if err != nil {
		return nil, err
	}
	s := &suite{target: target, call: call, tool: call, pkg: pkg, names: map[string]string{}, binaries: map[variant]binary{},
		children: map[string][]string{}, explored: map[string]bool{}, parallel: map[string]bool{}, lines: map[string][]string{}}
	if err := errors.Join(s.findToolchain(ctx), s.findPackages(ctx)); err != nil {
		return nil, err
	}
	s.existing, s.litter = s.survey(), map[string]bool{}
	plain := variant{race: call.race}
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
	output, err := s.call.goCommand(ctx, "env", "-json", "GOROOT", "GOVERSION", "GOMODCACHE", "GOFLAGS")
	if err == nil {
		err = json.Unmarshal(output, &s.goEnv)
	}
	if err != nil {
		return fmt.Errorf("go env: %w", err)
	}
	s.goEnv.GOVERSION, _, _ = strings.Cut(strings.ReplaceAll(s.goEnv.GOVERSION, "-X:", " "), " ")
	// The go command refuses to overlay a toolchain that it has downloaded, unless it is reached by another path.
	if link := filepath.Join(s.target.Scratch, "goroot"); isInside(s.goEnv.GOROOT, s.goEnv.GOMODCACHE) && os.Symlink(s.goEnv.GOROOT, link) == nil {
		s.tool.program, s.tool.env = filepath.Join(link, "bin", "go"), append(slices.Clip(s.call.env), "GOROOT="+link, "GOTOOLCHAIN=local")
		s.goEnv.GOROOT = link
	}
	return nil
}

func (s *suite) findPackages(ctx context.Context) error {
	packages, err := s.call.list(ctx, "-deps", "-test", s.pkg.ImportPath)
	s.importer = newSourceImporter(packages)
	for _, p := range packages {
		importPath, _, _ := strings.Cut(p.ImportPath, " ")
		s.names[importPath] = p.Name
		foreign := isInside(p.Dir, s.goEnv.GOMODCACHE) || p.Module == nil && p.Dir != s.pkg.Dir || slices.Contains(strings.Split(s.relative(p.Dir), "/"), "vendor")
		if isInside(p.Dir, s.target.Root) && !foreign && !strings.HasSuffix(importPath, ".test") {
			s.own = append(s.own, p)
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

func (s *suite) Close() error {
	s.sweep()
	return nil
}

func (s *suite) Tests(ctx context.Context, test, seed string) ([]string, error) {
	if err := s.listDeclared(ctx); err != nil {
		return nil, err
	}
	var tests []string
	for _, name := range s.shuffled(seed) {
		switch {
		case name == topLevel(test):
			tests = append(tests, s.around(ctx, name, test)...)
		case s.selects(name):
			tests = append(tests, name)
		}
	}
	return tests, nil
}

func (s *suite) listDeclared(ctx context.Context) error {
	if s.declared != nil {
		return nil
	}
	path, err := s.binary(ctx, variant{race: s.call.race})
	if err != nil {
		return err
	}
	ran, err := s.start(ctx, path, []string{"-test.list=."}, nil, 2*time.Minute)
	if err != nil {
		return err
	}
	for line := range strings.Lines(string(ran.Output)) {
		if name := strings.TrimSpace(line); goTestName.MatchString(name) && !strings.Contains(name, "/") {
			s.declared = append(s.declared, name)
		}
	}
	if s.declared == nil && ran.Status != 0 {
		return fmt.Errorf("the test binary ended with status %d", ran.Status)
	}
	return nil
}

// shuffled orders the tests as -shuffle does. Fuzz targets and examples come last, and are not shuffled.
func (s *suite) shuffled(seed string) []string {
	names := slices.Clone(s.declared)
	if number, err := strconv.ParseInt(seed, 10, 64); err == nil {
		tests := slices.IndexFunc(append(names, ""), func(name string) bool { return !strings.HasPrefix(name, "Test") })
		rand.New(rand.NewSource(number)).Shuffle(tests, func(i, j int) { names[i], names[j] = names[j], names[i] })
	}
	return names
}

// selects reports whether CI's -run and -skip let a top-level test start.
func (s *suite) selects(name string) bool {
	matches := func(pattern string, whole bool) bool {
		return slices.ContainsFunc(splitPattern(pattern, '|'), func(alternative string) bool {
			levels := splitPattern(alternative, '/')
			matched, _ := regexp.MatchString(levels[0], name)
			return matched && (!whole || len(levels) == 1)
		})
	}
	return matches(s.call.test["run"], false) && (s.call.test["skip"] == "" || !matches(s.call.test["skip"], true))
}

// splitPattern cuts a pattern where the testing package does: outside brackets and parentheses.
func splitPattern(pattern string, at byte) []string {
	var parts []string
	start, parentheses, inClass := 0, 0, false
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case inClass:
		case c == '(':
			parentheses++
		case c == ')':
			parentheses--
		case c == at && parentheses == 0:
			parts, start = append(parts, pattern[start:i]), i+1
		}
	}
	return append(parts, pattern[start:])
}

// around lists a test in the place of its ancestor, with its siblings at each level, since those can pollute it too.
func (s *suite) around(ctx context.Context, ancestor, test string) []string {
	if ancestor == test {
		return []string{test}
	}
	if !s.explored[topLevel(ancestor)] {
		// Subtests are known only by running them. If that fails, the test is listed without its siblings.
		_, _ = s.Run(ctx, runner.Conditions{Tests: []string{ancestor}, Limit: time.Minute})
	}
	var tests []string
	for _, child := range s.children[ancestor] {
		if (child == test || strings.HasPrefix(test, child+"/") && len(s.children[child]) > 0) && !slices.Contains(tests, test) {
			tests = append(tests, s.around(ctx, child, test)...)
		} else {
			tests = append(tests, child)
		}
	}
	if !slices.Contains(tests, test) && s.children[ancestor] != nil {
		// An earlier sibling ended the process.
		return append(tests, test)
	}
	return tests
}

// learn keeps what a run shows of the subtests.
func (s *suite) learn(runs []*testRun, whole []string) {
	for _, run := range runs {
		s.parallel[run.name] = run.parallel
		if top := topLevel(run.name); run.parent != nil && !s.explored[top] && slices.Contains(whole, top) {
			s.children[run.parent.name] = append(s.children[run.parent.name], run.name)
		}
	}
	for _, run := range runs {
		s.explored[run.name] = s.explored[run.name] || slices.Contains(whole, run.name)
	}
}

// start runs the test binary as "go test" would, but with a temporary directory that lasts for this run only.
func (s *suite) start(ctx context.Context, binary string, flags, env []string, limit time.Duration) (proc.Result, error) {
	// The name is short because that of a Unix socket must be.
	temp, err := os.MkdirTemp(proc.Getenv(s.call.env, "TMPDIR"), "dt")
	if err != nil {
		return proc.Result{}, err
	}
	defer runner.RemoveAll(temp)
	args := slices.Concat(strings.Fields(s.call.exec), []string{binary, "-test.paniconexit0"}, flags, s.call.extra)
	env = slices.Concat(s.call.env, env, []string{
		"TMPDIR=" + temp,
		"PATH=" + filepath.Join(s.goEnv.GOROOT, "bin") + string(filepath.ListSeparator) + proc.Getenv(s.call.env, "PATH"),
		// By default the race detector idles for a second before the process ends.
		"GORACE=atexit_sleep_ms=0 " + proc.Getenv(s.call.env, "GORACE"),
	})
	return proc.Run(ctx, proc.Command{Args: args, Dir: s.pkg.Dir, Env: env, Limit: limit})
}
