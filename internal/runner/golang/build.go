package golang

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang/code"
	"github.com/org/dtplan-action/internal/runner/golang/gocmd"
	"github.com/org/dtplan-action/internal/runner/golang/golog"
	"github.com/org/dtplan-action/internal/runner/golang/hook"
	"github.com/org/dtplan-action/internal/runner/golang/instrument"
)

// variant is a way to build the test binary. Each is built when a run first needs it, since they cost more in turn.
type variant struct {
	// instrumented puts hooks into the repository's code, and patched into the runtime. foreign adds dependencies to
	// the instrumented code.
	instrumented, foreign, patched, race bool
}

type binary struct {
	path string
	err  error
}

func (s *suite) binary(ctx context.Context, v variant) (string, error) {
	b, known := s.binaries[v]
	if !known {
		if b.path, b.err = s.build(ctx, v); b.err == nil && v.patched {
			b.err = s.selfTest(ctx, b.path)
		}
		if ctx.Err() == nil {
			s.binaries[v] = b
		}
	}
	return b.path, b.err
}

func (s *suite) build(ctx context.Context, v variant) (string, error) {
	files, err := s.overlay(v)
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(s.target.Scratch, "build")
	if err != nil {
		return "", err
	}
	list, err := s.writeOverlay(files, dir)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, binaryName(s.pkg.ImportPath))
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	args := slices.Concat([]string{"test", "-c", "-o", path, "-overlay", list, "-vet=off"},
		// GOFLAGS may turn these on.
		[]string{"-cover=false", "-trimpath=false", "-race=" + strconv.FormatBool(v.race)},
		s.call.Build, []string{s.linkerFlags(), s.pkg.ImportPath})
	tool := s.tool
	// What an interrupted build leaves behind then goes with the rest.
	tool.Env = append(slices.Clip(tool.Env), "GOTMPDIR="+dir)
	if _, err := tool.GoCommand(ctx, args...); err != nil {
		return "", err
	}
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("%s has no tests under these build tags", s.pkg.ImportPath)
	}
	return path, nil
}

var majorVersion = regexp.MustCompile(`/v(?:[2-9]|[1-9]\d+)$`)

// binaryName returns the name that "go test" gives, which some tests look for in os.Args.
func binaryName(importPath string) string {
	return path.Base(majorVersion.ReplaceAllString(importPath, "")) + ".test"
}

// linkerFlags adds ours to the user's, since the go command heeds only the last -ldflags.
func (s *suite) linkerFlags() string {
	flags := "-ldflags="
	for _, flag := range append(strings.Fields(s.goEnv.GOFLAGS), s.call.Build...) {
		if strings.HasPrefix(flag, "-ldflags=") {
			flags = flag + " "
		}
	}
	// Like "go test", leave out debug information, which halves the time to link.
	flags += "-s -w"
	if gocmd.AtLeast(s.goEnv.GOVERSION, "go1.23") {
		flags += " -checklinkname=0"
	}
	return flags
}

func (s *suite) overlay(v variant) (instrument.Overlay, error) {
	files, src := instrument.Overlay{}, filepath.Join(s.goEnv.GOROOT, "src")
	for name, text := range s.target.Patch {
		files[filepath.Join(s.target.Root, name)] = text
	}
	if s.unhooked != nil {
		return files, nil
	}
	if err := files.HookTesting(src); err != nil {
		return nil, err
	}
	if s.specs {
		files[filepath.Join(s.pkg.Dir, "dtplan_ginkgo_test.go")] = fmt.Appendf(nil, specGlue, strings.TrimSuffix(s.pkg.Name, "_test"))
	}
	if v.patched {
		if err := files.HookRuntime(src, s.goEnv.GOVERSION); err != nil {
			return nil, err
		}
	}
	if v.foreign {
		if err := s.reachForeign(files); err != nil {
			return nil, err
		}
	}
	if !v.instrumented && !v.patched {
		return files, nil
	}
	for _, name := range s.ownFiles() {
		file, err := s.parse(token.NewFileSet(), name)
		switch path := filepath.Join(s.target.Root, name); {
		case err != nil:
			// Its syntax is newer than dtplan, or the compiler is about to say what is wrong with it.
		case v.instrumented && !ast.IsGenerated(file.File):
			files[path] = instrument.File(file, s.names)
		default:
			files[path] = instrument.WithHookImport(file)
		}
	}
	return files, nil
}

func (s *suite) parse(set *token.FileSet, name string) (*code.Source, error) {
	text, err := s.read(name)
	if err != nil {
		return nil, err
	}
	return code.ParseSource(set, name, text, s.names)
}

// parseAll returns those of the repository's files in the binary that parse.
func (s *suite) parseAll(set *token.FileSet) []*code.Source {
	var files []*code.Source
	for _, name := range s.ownFiles() {
		if file, err := s.parse(set, name); err == nil {
			files = append(files, file)
		}
	}
	return files
}

func (s *suite) writeOverlay(files instrument.Overlay, dir string) (string, error) {
	list := struct{ Replace map[string]string }{map[string]string{}}
	if s.call.Overlay != "" {
		text, err := os.ReadFile(gocmd.Within(s.call.Dir, s.call.Overlay))
		if err = errors.Join(err, json.Unmarshal(text, &list)); err != nil {
			return "", fmt.Errorf("-overlay: %w", err)
		}
	}
	// Before Go 1.26, the go command finds an added standard package only through its index, which leaves out files
	// that were written in the last two seconds.
	old := time.Now().Add(-time.Minute)
	for path, text := range files {
		backing := filepath.Join(dir, strconv.Itoa(len(list.Replace))+"-"+filepath.Base(path))
		if err := errors.Join(os.WriteFile(backing, text, 0o600), os.Chtimes(backing, old, old)); err != nil {
			return "", err
		}
		list.Replace[path] = backing
	}
	text, _ := json.Marshal(list)
	path := filepath.Join(dir, "overlay.json")
	return path, os.WriteFile(path, text, 0o600)
}

// selfTest checks that the patched runtime's maps work, and that one pin gives one order and another a different one.
func (s *suite) selfTest(ctx context.Context, path string) error {
	var digests []string
	for _, value := range []int64{9, 9, 10} {
		request := hook.Request{SelfTest: true, Iteration: &hook.Pin{Value: value}, Random: &hook.Pin{}, Clock: time.Unix(3e9, 0)}
		_, events, err := s.startHooked(ctx, path, request, nil, nil, time.Minute)
		if err != nil {
			return err
		}
		for _, event := range events {
			if event.Kind == hook.EventSelfTest {
				digests = append(digests, event.Name)
			}
		}
	}
	if len(digests) != 3 || digests[0] != digests[1] || digests[0] == digests[2] {
		return fmt.Errorf("the patched runtime of %s failed its self-test", s.goEnv.GOVERSION)
	}
	return nil
}

// buildError picks the compiler's first complaint out of what the go command said.
func (s *suite) buildError(err error) error {
	for line := range strings.Lines(err.Error()) {
		if match := golog.CompileError.FindStringSubmatch(strings.TrimSpace(line)); match != nil {
			number, _ := strconv.Atoi(match[2])
			return &runner.BuildError{Message: match[3], Place: report.Place{File: s.relative(gocmd.Within(s.call.Dir, match[1])), Line: number}, Output: err.Error()}
		}
	}
	return err
}
